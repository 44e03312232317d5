"""Which pixels lie inside an area that is given as a raster or as polygons."""

from __future__ import annotations

import numpy as np

from ..geometry.crs import crs_name
from ..geometry.grid import Grid, Window
from ..geometry.shapes import burn, shapes_on
from ..inputs import Area, Polygons, Raster
from ..runtime.errors import ImageError
from ..runtime.translation import tr
from .alignment import AlignedReader, footprint
from .reader import RasterReader


class RasterMask:
    """Inside where the first band is neither 0 nor nodata."""

    def __init__(self, raster: Raster, grid: Grid) -> None:
        reader = RasterReader(raster)
        self.title, self.crs = raster.title, reader.grid.crs
        self.readers = [reader]
        self.bounds = footprint(reader.grid, grid)
        self._aligned = AlignedReader(reader, grid)

    def read(self, window: Window) -> np.ndarray:
        return np.abs(self._aligned.read(window, self.readers[0].bands[:1])[0]) > 0


class PolygonMask:
    def __init__(self, polygons: Polygons, grid: Grid) -> None:
        self.title, self.crs = polygons.name, polygons.crs
        self.readers: list[RasterReader] = []
        shapes = shapes_on(grid, polygons.geometries, polygons.crs)
        self._shapes = [shape for shape in shapes if shape.dimension == 2]
        self._boxes = boxes = np.array([shape.window.box for shape in self._shapes]).reshape(-1, 4)
        corners = np.vstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]])
        self.bounds = Window.of_centres(corners).intersection(grid.window)

    def read(self, window: Window) -> np.ndarray:
        touches = window.touches(self._boxes)
        near = [self._shapes[index] for index in np.flatnonzero(touches)]
        polygons = [shape.geometry for shape in near if shape.geometry]
        inside = burn(polygons, window) if polygons else np.zeros(window.shape, bool)
        for shape in near:
            if not shape.geometry:
                inside[shape.window.slices_in(window)] = True
        return inside


def open_mask(area: Area, grid: Grid) -> RasterMask | PolygonMask:
    mask = RasterMask(area, grid) if isinstance(area, Raster) else PolygonMask(area, grid)
    if not mask.bounds.size:
        raise ImageError(
            tr(
                "“{layer}” ({crs}) covers no part of the image ({image_crs}). "
                "Choose a raster or polygons that do, and check the CRS."
            ).format(layer=mask.title, crs=crs_name(mask.crs), image_crs=crs_name(grid.crs))
        )
    return mask
