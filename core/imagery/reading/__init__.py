"""Reads the pixels of a band table's rows, on one grid."""
