"""Writes everything that a fitted model yields: rasters, tables, its file and its report."""
