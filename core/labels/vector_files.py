"""Reads vector files with OGR: their layers, and labels for use without QGIS."""

from __future__ import annotations

import codecs
import os
from collections.abc import Mapping
from dataclasses import replace
from datetime import date, datetime, time

import numpy as np
from osgeo import gdal, ogr

from ..geometry.crs import WGS84
from ..inputs import FilePath, Labels
from ..legend import name_key
from ..runtime.errors import LabelError
from ..runtime.gdal_closing import closing
from ..runtime.gdal_errors import gdal_failures, raising, side_files_enabled
from ..runtime.redaction import without_secrets
from ..runtime.translation import tr
from .class_values import class_key
from .fields import LabelColumns, find_header

# For each kind of a table's column, OGR's type and subtype.
FIELD_TYPES: dict[type, tuple[int, int]] = {
    int: (ogr.OFTInteger, ogr.OFSTNone),
    np.int64: (ogr.OFTInteger64, ogr.OFSTNone),
    float: (ogr.OFTReal, ogr.OFSTNone),
    str: (ogr.OFTString, ogr.OFSTNone),
    bool: (ogr.OFTInteger, ogr.OFSTBoolean),
    bytes: (ogr.OFTBinary, ogr.OFSTNone),
    date: (ogr.OFTDate, ogr.OFSTNone),
    time: (ogr.OFTTime, ogr.OFSTNone),
    datetime: (ogr.OFTDateTime, ogr.OFSTNone),
}
# QGIS keeps these in a GeoPackage beside the user's layers.
_QGIS_TABLES = ("layer_styles", "qgis_projects")


def read_labels(
    path: FilePath, field: str, name_field: str = "", color_field: str = "", layer: str = ""
) -> Labels:
    """Reads a vector file or a table of coordinates, with the classes in `field`.

    `name_field` and `color_field` hold the legend. `layer` is needed where several of the
    file's layers have `field`.

    Example:
        read_labels("training.gpkg", "class", color_field="color")
    """
    with side_files_enabled():
        dataset = open_labels(path)
        source = dataset.GetLayerByName(choose_layer(path, field, layer))
        with raising(lambda reason: _unreadable(path, reason)):
            features = list(source)
    title = layer or os.path.basename(without_secrets(os.fspath(path)))
    definitions = source.schema
    rows = [[each.GetField(index) for index in range(len(definitions))] for each in features]
    fields, skipped = find_header([each.GetName() for each in definitions], rows, field)
    has_geometry = source.GetGeomType() != ogr.wkbNone
    columns = LabelColumns(title, fields, (field, name_field, color_field), has_geometry)
    definition = definitions[fields.index(columns.class_field)]
    names = _coded_values(dataset, definition)
    labels = []
    for feature, row in zip(features[skipped:], rows[skipped:]):
        shape = feature.GetGeometryRef()
        wkb = bytes(shape.ExportToIsoWkb()) if shape and not shape.IsEmpty() else None
        label = columns.feature(feature.GetFID(), row, wkb)
        labels.append(replace(label, name=label.name or names.get(class_key(label.value))))
    reference = source.GetSpatialRef()
    crs = reference.ExportToWkt() if reference else ""
    if columns.in_degrees:
        crs = WGS84
    kind = kind_of(definition)
    if kind not in (int, np.int64, float):
        kind = str
    return Labels(labels, title, columns.class_field, crs, os.fspath(path), kind)


def kind_of(field: ogr.FieldDefn) -> type:
    """The key of `FIELD_TYPES` that fits `field`, or else str."""
    if field.GetSubType() == ogr.OFSTBoolean and field.GetType() == ogr.OFTInteger:
        return bool
    return next((kind for kind, (own, _) in FIELD_TYPES.items() if own == field.GetType()), str)


def open_labels(path: FilePath) -> gdal.Dataset:
    """The vector dataset at `path`, or an error that says why it cannot hold labels."""
    refuse_utf16(path)
    dataset = None
    with gdal_failures() as failures:
        dataset = gdal.OpenEx(os.fspath(path), gdal.OF_VECTOR | gdal.OF_VERBOSE_ERROR)
    if dataset is not None and dataset.GetLayerCount():
        return dataset
    with gdal_failures():
        if gdal.OpenEx(os.fspath(path), gdal.OF_RASTER) is not None:
            raise LabelError(
                tr(
                    "“{path}” is a raster, and labels must be points, lines or polygons. "
                    "To learn from a class map, give it as the old map (OLD_MAP)."
                ).format(path=path)
            )
    raise _unreadable(path, "; ".join(failures))


def refuse_utf16(path: FilePath) -> None:
    """Stops at a table saved as "Unicode text", which GDAL opens but finds no column in."""
    if os.path.isfile(path):
        with open(path, "rb") as file:
            if file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
                raise LabelError(
                    tr("“{path}” is UTF-16 text. Save it as “CSV UTF-8”.").format(path=path)
                )


def choose_layer(path: FilePath, field: str, asked: str = "") -> str:
    """The layer that is `asked` for, or else the only one that has features and `field`."""
    dataset = open_labels(path)
    layers = [dataset.GetLayer(index) for index in range(dataset.GetLayerCount())]
    layers = [each for each in layers if each.GetName() not in _QGIS_TABLES]
    if asked:
        fitting = [each for each in layers if each.GetName() == asked]
    elif len(layers) == 1:
        fitting = layers
    else:
        fitting = [each for each in layers if each.GetFeatureCount() and _has_field(each, field)]
    if len(fitting) != 1:
        names = [each.GetName() for each in fitting or layers]
        raise LabelError(
            tr(
                "“{path}” holds several layers: {names}. Name the one that you mean, "
                "as in “{path}|layername={last}”."
            ).format(path=path, names=", ".join(names), last=names[-1] if names else "")
        )
    return str(fitting[0].GetName())


def _has_field(layer: ogr.Layer, field: str) -> bool:
    return not field or name_key(field) in [name_key(each.GetName()) for each in layer.schema]


def _coded_values(dataset: gdal.Dataset, field: ogr.FieldDefn) -> Mapping[object, str]:
    domain = dataset.GetFieldDomain(field.GetDomainName()) if field.GetDomainName() else None
    if domain is None or domain.GetDomainType() != ogr.OFDT_CODED:
        return {}
    return {class_key(code): name for code, name in domain.GetEnumeration().items()}


def _unreadable(path: FilePath, reason: str) -> LabelError:
    return LabelError(
        tr("Cannot read labels from “{path}” ({reason}). Check the file.").format(
            path=path, reason=reason
        )
    )


def layer_sizes(path: FilePath) -> dict[str, int]:
    """Each layer's number of features; nothing if the file cannot be read."""
    with gdal_failures(), closing(gdal.OpenEx(os.fspath(path), gdal.OF_VECTOR)) as dataset:
        layers = map(dataset.GetLayer, range(dataset.GetLayerCount())) if dataset else ()
        return {layer.GetName(): layer.GetFeatureCount() for layer in layers}
    return {}
