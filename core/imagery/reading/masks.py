"""Which pixels lie inside an area that is given as a raster or as polygons."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Union

import numpy as np

from ...geometry.grid import Grid, Window
from ...geometry.shapes import burn, shapes_on
from ...inputs import Polygons
from ..table.band_table import BandSource
from ..table.quality import ALPHA, SCHEMES
from .readers import Readers, read_bands


class RasterMask:
    """The pixels that none of the quality `rows` of one file hides."""

    def __init__(self, rows: Sequence[BandSource], grid: Grid, readers: Readers) -> None:
        self.title = rows[0].raster.title
        self.crs = readers.grid(rows[0]).crs
        self.scheme = "" if rows[0].scheme == ALPHA.name else rows[0].scheme
        self.bounds = readers.aligned(rows[0], grid).bounds
        self._schemes = [SCHEMES[row.scheme] for row in rows]
        self._files = readers.by_file(rows, grid)

    def read(self, window: Window) -> np.ndarray:
        """Which pixels of `window` are inside."""
        layers = zip(self._schemes, read_bands(self._files, window))
        return ~np.logical_or.reduce([scheme.hides(codes) for scheme, codes in layers])


class PolygonMask:
    """The pixels whose centres lie in a polygon."""

    def __init__(self, polygons: Polygons, grid: Grid) -> None:
        self.title = polygons.name
        self.crs = polygons.crs
        self.scheme = ""
        shapes = shapes_on(grid, polygons.geometries, polygons.crs)
        self._shapes = [shape for shape in shapes if shape.dimension == 2]
        self._boxes = np.array([shape.window.box for shape in self._shapes]).reshape(-1, 4)
        self.bounds = Window.enclosing(shape.window for shape in self._shapes).intersection(
            grid.window
        )

    def read(self, window: Window) -> np.ndarray:
        """Which pixels of `window` are inside."""
        touches = window.touches(self._boxes)
        near = [self._shapes[index] for index in np.flatnonzero(touches)]
        polygons = [shape.geometry for shape in near if shape.geometry]
        inside = burn(polygons, window) if polygons else np.zeros(window.shape, bool)
        for shape in near:
            if not shape.geometry:
                inside[shape.window.slices_in(window)] = True
        return inside


Mask = Union[RasterMask, PolygonMask]
