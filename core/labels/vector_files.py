"""Reads vector files with OGR: their layers, and labels for use without QGIS."""

from __future__ import annotations

import os

from osgeo import gdal, ogr

from ..inputs import FilePath, Labels
from ..runtime.errors import LabelError
from ..runtime.gdal_errors import gdal_failures, raising
from ..runtime.translation import tr
from .fields import LabelColumns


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
    wanted, has_geometry = (field, name_field, color_field), source.GetGeomType() != ogr.wkbNone
    columns = LabelColumns(title, fields, wanted, has_geometry)
    features = []
    with raising(unreadable):
        for feature in source:
            row = [feature.GetField(index) for index in range(len(fields))]
            shape = feature.GetGeometryRef()
            wkb = bytes(shape.ExportToIsoWkb()) if shape and not shape.IsEmpty() else None
            features.append(columns.feature(feature.GetFID(), row, wkb))
    reference = source.GetSpatialRef()
    crs = "EPSG:4326" if columns.in_degrees else reference.ExportToWkt() if reference else ""
    return Labels(features, title, columns.class_field, crs, os.fspath(path))


def layer_sizes(path: FilePath) -> dict[str, int]:
    """Each layer's number of features; nothing if the file cannot be read."""
    with gdal_failures():
        dataset = gdal.OpenEx(os.fspath(path), gdal.OF_VECTOR)
        layers = map(dataset.GetLayer, range(dataset.GetLayerCount())) if dataset else ()
        return {layer.GetName(): layer.GetFeatureCount() for layer in layers}
    return {}
