"""Parcels on an image's grid: which of them each pixel belongs to."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from osgeo import gdal, ogr

from ..geometry.crs import crs_name, transformation
from ..geometry.grid import Grid, Window
from ..geometry.placing import from_rings
from ..geometry.shapes import scratch_vectors
from ..runtime.errors import LabelError
from ..runtime.feedback import Progress
from ..runtime.gdal_errors import gdal_failures
from ..runtime.translation import tr
from .parcels import Parcels

NO_PARCEL = -1
# Each parcel adds this and its own number to its pixels, so one burn also shows where two meet.
_CLAIM = 2**22
# Cadastres overlap by slivers. More than this share of the smaller parcel is worth a warning.
_TOLERATED_OVERLAP = 0.1


class Burnt(NamedTuple):
    """The `numbers` of parcels, and for each pixel of a window its place among those.

    That is `NO_PARCEL` where none holds the pixel's centre, or where it `is_contested`.
    """

    numbers: np.ndarray
    places: np.ndarray
    is_contested: np.ndarray


class PlacedParcels:
    """Parcels on an image's grid. Refuses parcels that are invalid, or all off the image.

    Attributes:
        areas: (parcels,) in pixels, and 0 for one with no place on the grid's map.
        narrow: the numbers of the parcels that may slip between the pixels' centres.
        narrow_pixels: (narrow, 2), the row and column of a pixel under each narrow parcel.
        overlapping: the numbers of the parcels that `burn` has found to overlap another.
    """

    def __init__(self, parcels: Parcels, grid: Grid, image_name: str, progress: Progress) -> None:
        name = parcels.outlines.name
        self._grid = grid
        self.overlapping: set[int] = set()
        self._outlines = list(parcels.outlines.geometries)
        count = len(self._outlines)
        to_grid = transformation(parcels.outlines.crs, grid.crs)
        pixel_area = abs(np.linalg.det(grid.axes))
        self.areas = np.zeros(count)
        envelopes = np.full((count, 4), np.nan)
        narrow = []
        inside = []
        invalid = []
        with gdal_failures():
            for number in range(count):
                if number % 1000 == 0:
                    progress.advance(number / count)
                shape = self._shape(number)
                if shape is None or shape.IsEmpty():
                    continue
                if shape.GetDimension() != 2:
                    problem = tr("“{layer}” holds points or lines. Choose a layer of polygons.")
                    raise LabelError(problem.format(layer=name))
                if not shape.IsValid():
                    invalid.append(number)
                    continue
                if to_grid is not None:
                    if not _transform(shape, to_grid):
                        continue
                    self._outlines[number] = bytes(shape.ExportToWkb())
                area = shape.GetArea()
                self.areas[number] = area / pixel_area
                envelopes[number] = shape.GetEnvelope()
                if area < shape.Boundary().Length() * pixel_area**0.5:
                    narrow.append(number)
                    inside.append(shape.PointOnSurface().GetPoint_2D())
        if invalid:
            problem = tr(
                "{count} feature(s) of “{layer}” are no valid polygons: {ids}. "
                "Run “Fix geometries” on the layer, and use its result."
            )
            raise LabelError(
                problem.format(count=len(invalid), layer=name, ids=parcels.name_ids(invalid))
            )
        self.narrow = np.array(narrow, int)
        columns_and_rows = np.floor(grid.to_pixels(np.reshape(inside, (-1, 2))))
        self.narrow_pixels = columns_and_rows[:, ::-1].astype(int)
        self._boxes = _boxes(envelopes, grid)
        if not len(self.near(grid.window)):
            problem = tr(
                "No parcel of “{layer}” ({crs}) lies on “{image}”. If they should overlap, one has "
                "the wrong CRS: assign the right one in its properties."
            )
            crs = crs_name(parcels.outlines.crs)
            raise LabelError(problem.format(layer=name, crs=crs, image=image_name))

    @property
    def middles(self) -> np.ndarray:
        """(parcels, 2): the row and column in the middle of each parcel's bounds."""
        middles = np.nan_to_num(self._boxes[:, :2] + self._boxes[:, 2:] // 2)
        return middles[:, ::-1].astype(int)

    def near(self, window: Window) -> np.ndarray:
        """The numbers of the parcels that may lie in `window`."""
        return np.flatnonzero(window.touches(self._boxes))

    def has_geometry(self, number: int) -> bool:
        """Whether the parcel `number` has an outline that is not empty."""
        shape = self._shape(number)
        return shape is not None and not shape.IsEmpty()

    def lies_in(self, number: int, window: Window) -> bool:
        """Whether any part of the parcel `number` lies in `window`."""
        if not window.touches(self._boxes[number, None])[0]:
            return False
        corners = self._grid.to_map(window.lattice(2).reshape(4, 2)[[0, 1, 3, 2]])
        return bool(self._shape(number).Intersects(from_rings([corners], 2)))

    def burn(self, window: Window) -> list[Burnt]:
        """Rasterises the parcels near `window`, in as many rasters as keep overlaps apart."""
        whole = self._burn(self.near(window), window)
        is_involved = self._are_at_overlaps(whole, window)
        if not is_involved.any():
            return [whole]
        involved = whole.numbers[is_involved]
        # Greedy colouring: each takes the first round that no parcel near it has.
        rounds = np.zeros(len(involved), int)
        for turn, number in enumerate(involved.tolist()):
            box = Window(*self._boxes[number, [1, 0, 3, 2]])
            earlier = np.flatnonzero(box.touches(self._boxes[involved[:turn]]))
            rounds[turn] = np.setdiff1d(np.arange(len(earlier) + 1), rounds[earlier])[0]
            for other in involved[earlier].tolist():
                self._note_overlap(number, other)
        sets = [
            whole.numbers[~is_involved],
            *(involved[rounds == each] for each in np.unique(rounds)),
        ]
        return [self._burn(numbers, window) for numbers in sets if len(numbers)]

    def _burn(self, numbers: np.ndarray, window: Window) -> Burnt:
        canvas = gdal.GetDriverByName("MEM").Create(
            "", window.columns, window.rows, 1, gdal.GDT_Int32
        )
        canvas.SetGeoTransform(self._grid.cropped(window).geotransform)
        with gdal_failures():  # GDAL warns that neither has a CRS
            source = scratch_vectors()
            layer = source.CreateLayer("parcels")
            layer.CreateField(ogr.FieldDefn("claim", ogr.OFTInteger))
            definition = layer.GetLayerDefn()
            for place, number in enumerate(numbers.tolist()):
                feature = ogr.Feature(definition)
                feature.SetFieldInteger64(0, _CLAIM + place)
                feature.SetGeometryDirectly(self._shape(number))
                layer.CreateFeature(feature)
            gdal.RasterizeLayer(canvas, [1], layer, options=["ATTRIBUTE=claim", "MERGE_ALG=ADD"])
        places = canvas.ReadAsArray() - _CLAIM
        is_contested = places >= _CLAIM
        places[is_contested] = NO_PARCEL
        return Burnt(numbers, np.maximum(places, NO_PARCEL), is_contested)

    def _are_at_overlaps(self, burnt: Burnt, window: Window) -> np.ndarray:
        # A shared border may run through the centres of a line of pixels, so it takes 2 by 2.
        lines = burnt.is_contested[1:] & burnt.is_contested[:-1]
        rows, columns = np.nonzero(lines[:, 1:] & lines[:, :-1])
        if not len(rows):
            return np.zeros(len(burnt.numbers), bool)
        is_overlap = np.zeros(window.shape, bool)
        is_overlap[rows, columns] = True
        boxes = (
            Window(row, column, down, across)
            for column, row, across, down in self._boxes[burnt.numbers].astype(int).tolist()
        )
        return np.array(
            [is_overlap[box.intersection(window).slices_in(window)].any() for box in boxes]
        )

    def _note_overlap(self, *pair: int) -> None:
        if not self.overlapping.issuperset(pair):
            one, other = map(self._shape, pair)
            smaller = min(one.GetArea(), other.GetArea())
            if one.Intersection(other).GetArea() > _TOLERATED_OVERLAP * smaller:
                self.overlapping.update(pair)

    def _shape(self, number: int) -> ogr.Geometry:
        wkb = self._outlines[number]
        shape = ogr.CreateGeometryFromWkb(wkb) if wkb else None
        return shape.GetLinearGeometry() if shape and shape.HasCurveGeometry() else shape


def _transform(shape: ogr.Geometry, transform: object) -> bool:
    """Transforms `shape` in place, and returns whether it has a place in the other CRS."""
    with gdal_failures():
        return bool(shape.Transform(transform) == 0)
    return False


def _boxes(envelopes: np.ndarray, grid: Grid) -> np.ndarray:
    """For each (west, east, south, north), the `box` of a window around it."""
    corners = grid.to_pixels(envelopes[:, [[0, 2], [0, 3], [1, 2], [1, 3]]])
    first, last = np.floor(corners.min(axis=1)), np.floor(corners.max(axis=1))
    return np.hstack([first, last - first + 1])
