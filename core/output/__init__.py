"""Writes rasters, tables and styles, and publishes them safely."""
