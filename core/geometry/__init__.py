"""Where things are: coordinate systems, pixel grids, shapes on a grid, ground area."""
