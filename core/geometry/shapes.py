"""Finds the pixels under points, lines and polygons."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from osgeo import gdal, ogr

from ..runtime.gdal_errors import gdal_failures
from .grid import Grid, Window
from .placing import Placer, from_rings, parts_of

_LARGEST_SLIVER = 2**22


@dataclass(frozen=True)
class Shape:
    """One part of a feature, in pixel coordinates. Without a geometry, it fills its window."""

    feature: int  # position among the geometries given
    window: Window
    geometry: ogr.Geometry | None
    dimension: int

    def burn(self, window: Window, step: int = 1) -> np.ndarray:
        """Which pixels of `window` the shape covers: for a polygon, by their centres."""
        if self.geometry is None:
            return np.ones(window.shape, bool)
        return burn([self.geometry], window, step)


def shapes_on(grid: Grid, geometries: Sequence[bytes | None], crs: str) -> list[Shape]:
    """The parts of the WKB `geometries` that touch the grid, in the order of their positions."""
    placer = Placer(grid, crs)
    shapes = []
    for feature, wkb in enumerate(geometries):
        for part in parts_of(wkb):
            for rings, dimension in placer.place(part):
                # Rounding makes moving by whole pixels exact, so every window agrees on an edge.
                in_pixels = [np.round(grid.to_pixels(ring) * 2**16) / 2**16 for ring in rings]
                shapes.append(_shape(feature, in_pixels, dimension))
    touching = [shape for shape in shapes if shape.window.intersection(grid.window).size]
    return sorted(touching, key=position_of)


def burn(geometries: Sequence[ogr.Geometry], window: Window, step: int = 1) -> np.ndarray:
    """Which pixels of the window the geometries cover. Its pixels are `step` times as large."""
    canvas = gdal.GetDriverByName("MEM").Create("", window.columns, window.rows)
    canvas.SetGeoTransform((window.column * step, step, 0, window.row * step, 0, step))
    with gdal_failures():  # GDAL warns that pixel coordinates have no CRS
        source = scratch_vectors()
        layer = source.CreateLayer("shapes")
        for geometry in geometries:
            feature = ogr.Feature(layer.GetLayerDefn())
            feature.SetGeometry(geometry)
            layer.CreateFeature(feature)
        gdal.RasterizeLayer(canvas, [1], layer, burn_values=[1])
    return canvas.ReadAsArray().astype(bool)


def scratch_vectors() -> ogr.DataSource:
    """An empty data source in memory. GDAL 3.11 merged the vector driver "Memory" into "MEM"."""
    return (ogr.GetDriverByName("MEM") or ogr.GetDriverByName("Memory")).CreateDataSource("")


def _shape(feature: int, rings: list[np.ndarray], dimension: int) -> Shape:
    corners = np.floor(rings[0]).clip(-(2**31), 2**31)
    window = Window.around(corners[:, 1], corners[:, 0])
    if window.size == 1:
        return Shape(feature, window, None, dimension)
    if dimension == 1:
        return Shape(feature, window, from_rings(rings, 1), dimension)
    polygon = from_rings(rings, 2)
    perimeter = np.hypot(*np.diff(rings[0], axis=0).T).sum()
    thin = polygon.GetArea() < perimeter
    if thin and window.size <= _LARGEST_SLIVER and not burn([polygon], window).any():
        # It slips between the pixel centres, so it takes the pixel that it lies in.
        column, row = rings[0].mean(axis=0)
        with gdal_failures():
            inside = polygon.PointOnSurface()
            if inside and not inside.IsEmpty():
                column, row = inside.GetPoint_2D()
        return Shape(feature, Window(int(row // 1), int(column // 1), 1, 1), None, dimension)
    return Shape(feature, window, polygon, dimension)


def position_of(shape: Shape) -> tuple[tuple[int, ...], bytes]:
    """A sort key that does not depend on the order of features or layers."""
    return shape.window.box, bytes(shape.geometry.ExportToWkb()) if shape.geometry else b""
