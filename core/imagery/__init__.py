"""The image as a stack of bands on one grid, read a window at a time."""
