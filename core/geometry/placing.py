"""Brings geometries into a grid's CRS, also across the 180th meridian."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np
from osgeo import ogr

from ..runtime.gdal_errors import gdal_failures
from .crs import in_degrees, near_longitude, reproject, transformation
from .grid import Grid

# A side that spans more degrees than this, yet not the whole circle, goes the short way round.
_LONGEST_SIDE = 300


class Placer:
    """Moves geometries from `crs` to the CRS of `grid`."""

    def __init__(self, grid: Grid, crs: str) -> None:
        self._to_grid = transformation(crs, grid.crs)
        self._from_degrees = in_degrees(crs or grid.crs)
        self._to_degrees = self._to_grid is not None and in_degrees(grid.crs)
        around = grid.to_map(grid.window.grown(max(grid.window.shape) // 8 + 1).lattice(21))
        self._grid_middle = around[10, 10, 0]
        around = reproject(around, transformation(grid.crs, crs))
        if self._from_degrees and self._to_grid is not None:
            around = near_longitude(around, around[10, 10, 0])
        self._surroundings = _box(around.reshape(-1, 2)) if np.isfinite(around).all() else None

    def place(self, part: ogr.Geometry) -> Iterator[tuple[list[np.ndarray], int]]:
        """For each piece of a simple geometry, its (vertices, 2) rings and its dimension."""
        for copy in self._copies(part) if self._from_degrees else [part]:
            for piece in _simple_parts(self._clipped(copy)):
                rings = self._transformed(piece)
                if rings and all(np.isfinite(ring).all() for ring in rings):
                    yield rings, piece.GetDimension()

    def _copies(self, part: ogr.Geometry) -> list[ogr.Geometry]:
        """The part at each turn of the globe at which it comes near the grid."""
        rings = [_unwrapped(ring) for ring in rings_of(part)]
        if self._surroundings is None:
            return [from_rings(rings, part.GetDimension())]
        west, east = self._surroundings.GetEnvelope()[:2]
        longitudes = rings[0][:, 0]
        turns = [
            t
            for t in (0, -360, 360)
            if west <= longitudes.max() + t and longitudes.min() + t <= east
        ]
        if self._to_grid is not None and east - west > _LONGEST_SIDE:
            turns = [0]  # around a pole, every turn would land on the same pixels
        shifted = ([ring + np.array([turn, 0]) for ring in rings] for turn in turns)
        return [from_rings(each, part.GetDimension()) for each in shifted]

    def _clipped(self, part: ogr.Geometry) -> ogr.Geometry:
        if self._to_grid is None or self._surroundings is None or not part.GetDimension():
            return part
        # A long straight side curves in another CRS, and a distant corner may have no place in it.
        size = _diagonal(self._surroundings)
        if _diagonal(part) > size:
            with gdal_failures():
                part = part.Intersection(self._surroundings) or part
        part.Segmentize(max(size, _diagonal(part)) / 256)
        return part

    def _transformed(self, piece: ogr.Geometry) -> list[np.ndarray]:
        if self._to_grid is None:
            return rings_of(piece)
        with gdal_failures():
            if piece.Transform(self._to_grid) == 0:
                rings = rings_of(piece)
                if self._to_degrees:
                    return [near_longitude(ring, self._grid_middle) for ring in rings]
                return rings
        return []


def parts_of(wkb: bytes | None) -> list[ogr.Geometry]:
    """The 2-D, straight-sided points, lines and polygons of a geometry. Empty if it is damaged."""
    with gdal_failures():
        geometry = ogr.CreateGeometryFromWkb(wkb) if wkb else None
        if geometry is not None:
            geometry.FlattenTo2D()
            return _simple_parts(geometry.GetLinearGeometry())
    return []


def rings_of(part: ogr.Geometry) -> list[np.ndarray]:
    """A polygon's rings, or the one row of a point's or line's vertices, each (vertices, 2)."""
    rings = [part.GetGeometryRef(index) for index in range(part.GetGeometryCount())] or [part]
    return [np.array(ring.GetPoints())[:, :2] for ring in rings if ring.GetPointCount()]


def from_rings(rings: Sequence[np.ndarray], dimension: int) -> ogr.Geometry:
    """Builds a point (`dimension` 0), line (1) or polygon (2) from (vertices, 2) `rings`."""
    if dimension < 2:
        return _with_vertices(ogr.wkbLineString if dimension else ogr.wkbPoint, rings[0])
    polygon = ogr.Geometry(ogr.wkbPolygon)
    for ring in rings:
        closed = ring if (ring[0] == ring[-1]).all() else np.vstack([ring, ring[:1]])
        polygon.AddGeometry(_with_vertices(ogr.wkbLinearRing, closed))
    return polygon


def _with_vertices(kind: int, vertices: np.ndarray) -> ogr.Geometry:
    geometry = ogr.Geometry(kind)
    for x, y in vertices.tolist():
        geometry.AddPoint_2D(x, y)
    return geometry


def _simple_parts(geometry: ogr.Geometry) -> list[ogr.Geometry]:
    if geometry.IsEmpty():
        return []
    if geometry.GetGeometryName() in ("POINT", "LINESTRING", "POLYGON", "TRIANGLE"):
        return [geometry.Clone()]
    members = map(geometry.GetGeometryRef, range(geometry.GetGeometryCount()))
    return [part for member in members for part in _simple_parts(member)]


def _unwrapped(ring: np.ndarray) -> np.ndarray:
    sides = np.diff(ring[:, 0], prepend=ring[0, 0])
    crosses = (np.abs(sides) > _LONGEST_SIDE) & (np.abs(sides) < 360)
    return np.column_stack([ring[:, 0] - 360 * np.cumsum(np.sign(sides) * crosses), ring[:, 1]])


def _box(points: np.ndarray) -> ogr.Geometry:
    (west, south) = points.min(axis=0)
    (east, north) = points.max(axis=0)
    return from_rings([np.array([(west, south), (east, south), (east, north), (west, north)])], 2)


def _diagonal(geometry: ogr.Geometry) -> float:
    west, east, south, north = geometry.GetEnvelope()
    return float(np.hypot(east - west, north - south))
