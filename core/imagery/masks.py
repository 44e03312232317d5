"""Which pixels lie inside an area that is given as a raster or as polygons."""

from __future__ import annotations

import os
from typing import Union

import numpy as np

from ..geometry.crs import crs_name
from ..geometry.grid import Grid, Window
from ..geometry.shapes import burn, shapes_on
from ..inputs import Area, Polygons, Raster
from ..products.catalogue import quality_band_named
from ..runtime.errors import ImageError
from ..runtime.translation import tr
from .alignment import AlignedReader
from .open_files import OpenFiles
from .reader import RasterReader


class RasterMask:
    """Inside where a quality band shows the ground, or where any other is neither 0 nor nodata."""

    def __init__(self, raster: Raster, grid: Grid, files: OpenFiles | None) -> None:
        reader = RasterReader(raster, files, trust_alpha=True)
        self.title, self.crs = raster.title, reader.grid.crs
        self._aligned = AlignedReader(reader, grid)
        self.bounds = self._aligned.bounds
        names = f"{os.path.basename(raster.path)} {reader.bands[0].name}"
        self.quality = quality_band_named(names)

    def read(self, window: Window) -> np.ndarray:
        """Which pixels of `window` are inside."""
        bands = self._aligned.reader.bands
        if self.quality is None:
            return np.abs(self._aligned.read(window, bands[:1])[0]) > 0
        values = self._aligned.read(window, bands[: len(self.quality.numbers)])
        return ~self.quality.is_bad(values).any(axis=0)


class PolygonMask:
    """Inside where a polygon holds the pixel's centre."""

    def __init__(self, polygons: Polygons, grid: Grid) -> None:
        self.title, self.crs = polygons.name, polygons.crs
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


def open_mask(area: Area, grid: Grid, files: OpenFiles | None = None) -> Mask:
    """`area` on `grid`, or an error if it covers none of it."""
    mask = RasterMask(area, grid, files) if isinstance(area, Raster) else PolygonMask(area, grid)
    if not mask.bounds.size:
        raise ImageError(
            tr(
                "“{layer}” ({crs}) covers no part of the image ({image_crs}). "
                "Choose a raster or polygons that do, and check the CRS."
            ).format(layer=mask.title, crs=crs_name(mask.crs), image_crs=crs_name(grid.crs))
        )
    return mask
