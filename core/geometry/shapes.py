"""Finds the pixels under points, lines and polygons."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from osgeo import gdal, ogr

from ..runtime.gdal_errors import gdal_failures
from .crs import reproject, transformation
from .grid import Grid, Window

_LARGEST_SLIVER = 2**22


@dataclass(frozen=True)
class Shape:
    """One part of a feature, in pixel coordinates. Without a geometry, it fills its window."""

    feature: int  # position among the geometries given
    window: Window
    geometry: ogr.Geometry | None
    dimension: int

    def burn(self, window: Window) -> np.ndarray:
        """Which pixels of `window` the shape covers: for a polygon, by their centres."""
        if self.geometry is None:
            return np.ones(window.shape, bool)
        return burn([self.geometry], window)


def shapes_on(grid: Grid, geometries: Sequence[bytes | None], crs: str) -> list[Shape]:
    """The parts that touch the grid, in an order that does not depend on the features' order."""
    to_grid = transformation(crs, grid.crs)
    surroundings = _surroundings(grid, crs) if to_grid else None
    shapes = []
    for feature, wkb in enumerate(geometries):
        for part in _parts(_geometry(wkb, surroundings)):
            rings = [part.GetGeometryRef(i) for i in range(part.GetGeometryCount())] or [part]
            vertices = [
                # Rounding makes moving by whole pixels exact, so every window agrees on an edge.
                np.round(grid.to_pixels(reproject(np.array(ring.GetPoints()), to_grid)) * 2**16)
                / 2**16
                for ring in rings
                if ring.GetPointCount()
            ]
            if vertices and all(np.isfinite(ring).all() for ring in vertices):
                shapes.append(_shape(feature, vertices, part.GetDimension()))
    touching = [shape for shape in shapes if shape.window.intersection(grid.window).size]
    return sorted(touching, key=_position)


def burn(geometries: Sequence[ogr.Geometry], window: Window) -> np.ndarray:
    canvas = gdal.GetDriverByName("MEM").Create("", window.columns, window.rows)
    canvas.SetGeoTransform((window.column, 1, 0, window.row, 0, 1))
    with gdal_failures():  # GDAL warns that pixel coordinates have no CRS
        # GDAL 3.11 merged the vector driver "Memory" into "MEM".
        source = (ogr.GetDriverByName("MEM") or ogr.GetDriverByName("Memory")).CreateDataSource("")
        layer = source.CreateLayer("shapes")
        for geometry in geometries:
            feature = ogr.Feature(layer.GetLayerDefn())
            feature.SetGeometry(geometry)
            layer.CreateFeature(feature)
        gdal.RasterizeLayer(canvas, [1], layer, burn_values=[1])
    return canvas.ReadAsArray().astype(bool)


def _surroundings(grid: Grid, crs: str) -> ogr.Geometry | None:
    """A box in `crs` that holds the grid with room to spare."""
    around = grid.to_map(grid.window.grown(max(grid.window.shape) // 8 + 1).lattice(21))
    points = reproject(around, transformation(grid.crs, crs)).reshape(-1, 2)
    if not np.isfinite(points).all():
        return None
    (west, south), (east, north) = points.min(axis=0), points.max(axis=0)
    return _polygon([np.array([(west, south), (east, south), (east, north), (west, north)])])


def _geometry(wkb: bytes | None, surroundings: ogr.Geometry | None) -> ogr.Geometry | None:
    geometry = None
    with gdal_failures():
        geometry = ogr.CreateGeometryFromWkb(wkb).GetLinearGeometry() if wkb else None
        if geometry is not None:
            geometry.FlattenTo2D()
    if geometry is None or surroundings is None or not geometry.GetDimension():
        return geometry
    # A long straight side curves in another CRS, and a distant corner may have no place in it.
    size = np.hypot(*np.diff(surroundings.GetEnvelope())[::2])
    if np.hypot(*np.diff(geometry.GetEnvelope())[::2]) > size:
        with gdal_failures():
            geometry = geometry.Intersection(surroundings) or geometry
    geometry.Segmentize(max(size, np.ptp(geometry.GetEnvelope()[:2])) / 256)
    return geometry


def _parts(geometry: ogr.Geometry | None) -> Iterator[ogr.Geometry]:
    if geometry is None or geometry.IsEmpty():
        return
    if geometry.GetGeometryName() in ("POINT", "LINESTRING", "POLYGON", "TRIANGLE"):
        yield geometry
        return
    for index in range(geometry.GetGeometryCount()):
        yield from _parts(geometry.GetGeometryRef(index))


def _shape(feature: int, rings: list[np.ndarray], dimension: int) -> Shape:
    corners = np.floor(rings[0]).clip(-(2**31), 2**31)
    window = Window.around(corners[:, 1], corners[:, 0])
    if window.size == 1:
        return Shape(feature, window, None, dimension)
    if dimension == 1:
        return Shape(feature, window, _line(ogr.wkbLineString, rings[0]), dimension)
    polygon = _polygon(rings)
    thin = polygon.GetArea() < np.hypot(*np.diff(rings[0], axis=0).T).sum()
    if thin and window.size <= _LARGEST_SLIVER and not burn([polygon], window).any():
        # It slips between the pixel centres, so it takes the pixel that it lies in.
        column, row = rings[0].mean(axis=0)
        with gdal_failures():
            inside = polygon.PointOnSurface()
            if inside and not inside.IsEmpty():
                column, row = inside.GetPoint_2D()
        return Shape(feature, Window(int(row // 1), int(column // 1), 1, 1), None, dimension)
    return Shape(feature, window, polygon, dimension)


def _polygon(rings: list[np.ndarray]) -> ogr.Geometry:
    polygon = ogr.Geometry(ogr.wkbPolygon)
    for ring in rings:
        polygon.AddGeometry(_line(ogr.wkbLinearRing, np.vstack([ring, ring[:1]])))
    return polygon


def _line(kind: int, vertices: np.ndarray) -> ogr.Geometry:
    line = ogr.Geometry(kind)
    for x, y in vertices.tolist():
        line.AddPoint_2D(x, y)
    return line


def _position(shape: Shape) -> tuple[tuple[int, ...], bytes]:
    return shape.window.box, bytes(shape.geometry.ExportToWkb()) if shape.geometry else b""
