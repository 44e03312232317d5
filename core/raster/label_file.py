"""Reads labels from a vector file with OGR, for use without QGIS."""

from __future__ import annotations

import os

from osgeo import gdal, ogr

from ..errors import LabelError
from ..fields import CoordinateColumns, find_field
from ..inputs import FilePath, LabelFeature, Labels
from ..translation import tr
from .gdal_errors import gdal_failures, raising


def read_labels(
    path: FilePath, field: str, name_field: str = "", color_field: str = "", layer: str = ""
) -> Labels:
    """`layer` is needed where the file holds more than one."""
    title, dataset = layer or os.path.basename(path), None

    def unreadable(reason: str) -> LabelError:
        return LabelError(
            tr("Cannot read labels from “{path}” ({reason}). Check the file.").format(
                path=path, reason=reason
            )
        )

    with gdal_failures() as failures:
        dataset = gdal.OpenEx(os.fspath(path), gdal.OF_VECTOR | gdal.OF_VERBOSE_ERROR)
    if dataset is None:
        raise unreadable("; ".join(failures))
    names = [dataset.GetLayer(index).GetName() for index in range(dataset.GetLayerCount())]
    if layer not in names and (layer or len(names) != 1):
        raise LabelError(
            tr("Name one of the layers in “{path}”: {names}.").format(
                path=path, names=", ".join(names)
            )
        )
    source = dataset.GetLayer(names.index(layer) if layer else 0)
    fields = [definition.GetName() for definition in source.schema]
    value = find_field(field, fields, title)
    extras = [
        find_field(each, fields, title) if each else None for each in (name_field, color_field)
    ]
    has_geometry = source.GetGeomType() != ogr.wkbNone
    columns = None if has_geometry else CoordinateColumns.find(fields, title)
    features = []
    with raising(unreadable):
        for feature in source:
            row = [feature.GetField(index) for index in range(len(fields))]
            shape = feature.GetGeometryRef()
            wkb = bytes(shape.ExportToIsoWkb()) if shape and not shape.IsEmpty() else None
            name, color = (None if index is None else row[index] for index in extras)
            geometry = columns.point(row) if columns else wkb
            features.append(LabelFeature(feature.GetFID(), geometry, row[value], name, color))
    reference = source.GetSpatialRef()
    crs = columns.crs if columns else reference.ExportToWkt() if reference else ""
    return Labels(features, title, fields[value], crs, os.fspath(path))


def count_features(path: FilePath) -> int:
    """0 if the file cannot be read."""
    with gdal_failures():
        dataset = gdal.OpenEx(os.fspath(path), gdal.OF_VECTOR)
        layers = range(dataset.GetLayerCount() if dataset else 0)
        return sum(dataset.GetLayer(index).GetFeatureCount() for index in layers)
    return 0
