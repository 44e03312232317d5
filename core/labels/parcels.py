"""Parcels as a user gives them: polygons with their own attributes, of which some have a class."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime

from osgeo import ogr

from ..inputs import FilePath, Labels, Polygons
from ..runtime.gdal_errors import side_files_enabled
from ..runtime.wording import first_few
from ..table import Table
from .class_values import class_key
from .vector_files import choose_layer, kind_of, open_labels, read_labels

_MOST_NAMED = 10


@dataclass(frozen=True)
class Parcels:
    """One layer of parcels.

    Attributes:
        table: their attributes and polygons, which go back unchanged.
        ids: each one's id in its layer.
        labels: those that have a class, by the same ids.
        outlines: their polygons again, in any CRS, to lay over the image.
    """

    table: Table
    ids: Sequence[int]
    labels: Labels
    outlines: Polygons

    def name_ids(self, numbers: Sequence[int]) -> str:
        """The ids of the first few parcels at these rows, so that the user can find them."""
        return first_few([str(self.ids[number]) for number in numbers], _MOST_NAMED)


def read_parcels(path: FilePath, field: str = "", layer: str = "") -> Parcels:
    """Reads a file of polygons. Those whose `field` is empty have no class yet.

    Example:
        read_parcels("fields.gpkg", "crop")
    """
    with side_files_enabled():
        dataset = open_labels(path)
        source = dataset.GetLayerByName(choose_layer(path, field, layer))
        kinds = {each.GetName(): kind_of(each) for each in source.schema}
        ids = []
        rows = []
        polygons = []
        types = set()
        for feature in source:
            shape = feature.GetGeometryRef()
            ids.append(feature.GetFID())
            rows.append([_value(feature, at, kind) for at, kind in enumerate(kinds.values())])
            polygons.append(bytes(shape.ExportToIsoWkb()) if shape else None)
            types.add(shape.GetGeometryType() if shape else ogr.wkbPolygon)
    reference = source.GetSpatialRef()
    crs = reference.ExportToWkt() if reference else ""
    labels = Labels([], layer or os.path.basename(path), crs=crs, path=os.fspath(path))
    if field:
        labels = read_labels(path, field, layer=layer)
        classed = [each for each in labels.features if class_key(each.value) is not None]
        labels = replace(labels, features=classed)
    table = Table(kinds, rows, crs=crs, polygons=polygons, polygon_type=common_type(types))
    return Parcels(table, ids, labels, Polygons(polygons, labels.name, crs, labels.path))


def common_type(types: Iterable[int]) -> int:
    """The narrowest type of polygon that holds all of these, as OGR numbers it."""
    types = list(types)
    is_curved = any(map(ogr.GT_IsNonLinear, types))
    flat = ogr.wkbCurvePolygon if is_curved else ogr.wkbPolygon
    if any(ogr.GT_IsSubClassOf(each, ogr.wkbGeometryCollection) for each in types):
        flat = ogr.GT_GetCollection(flat)
    has_z, has_m = (int(any(map(has, types))) for has in (ogr.GT_HasZ, ogr.GT_HasM))
    return int(ogr.GT_SetModifier(flat, has_z, has_m))


def _value(feature: ogr.Feature, column: int, kind: type) -> object:
    if not feature.IsFieldSetAndNotNull(column):
        return None
    if kind is bytes:
        return bytes(feature.GetFieldAsBinary(column))
    if kind in (date, datetime):
        return feature.GetFieldAsString(column).replace("/", "-").replace(" ", "T")
    return feature.GetFieldAsString(column) if kind is str else feature.GetField(column)
