"""Reads class maps and their legends, whichever tool made them."""
