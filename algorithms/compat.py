"""The spellings that work from QGIS 3.22 to QGIS 4, on Qt 5 and Qt 6."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import date, datetime, time
from typing import Any, Callable

import numpy as np
import qgis.core
from qgis.core import (
    NULL,
    Qgis,
    QgsField,
    QgsMapLayerProxyModel,
    QgsProcessing,
    QgsProcessingFeatureSource,
    QgsProcessingParameterDateTime,
    QgsProcessingParameterDefinition,
    QgsProcessingParameterFile,
    QgsProcessingParameterNumber,
    QgsSymbolLayer,
    QgsWkbTypes,
)
from qgis.PyQt.QtCore import QMetaType, QVariant


def _member(enum: str, name: str, older: Callable[[], Any]) -> Any:
    """`Qgis.enum.name` where this QGIS has it. QGIS 4 is sure to keep only that spelling."""
    found = getattr(getattr(Qgis, enum, None), name, None)
    return older() if found is None else found


ADVANCED = _member(
    "ProcessingParameterFlag",
    "Advanced",
    lambda: QgsProcessingParameterDefinition.Flag.FlagAdvanced,
)
INTEGER = _member(
    "ProcessingNumberParameterType", "Integer", lambda: QgsProcessingParameterNumber.Type.Integer
)
DOUBLE = _member(
    "ProcessingNumberParameterType", "Double", lambda: QgsProcessingParameterNumber.Type.Double
)
DATE = _member(
    "ProcessingDateTimeParameterDataType", "Date", lambda: QgsProcessingParameterDateTime.Type.Date
)
FOLDER = _member(
    "ProcessingFileParameterBehavior", "Folder", lambda: QgsProcessingParameterFile.Behavior.Folder
)
RASTER = _member("ProcessingSourceType", "Raster", lambda: QgsProcessing.SourceType.TypeRaster)
ANY_TABLE = _member("ProcessingSourceType", "Vector", lambda: QgsProcessing.SourceType.TypeVector)
POINTS = _member(
    "ProcessingSourceType", "VectorPoint", lambda: QgsProcessing.SourceType.TypeVectorPoint
)
POLYGONS = _member(
    "ProcessingSourceType", "VectorPolygon", lambda: QgsProcessing.SourceType.TypeVectorPolygon
)
POINT_GEOMETRY = _member("WkbType", "Point", lambda: QgsWkbTypes.Type.Point)
LINE_GEOMETRY = _member("WkbType", "LineString", lambda: QgsWkbTypes.Type.LineString)
POLYGON_GEOMETRY = _member("WkbType", "Polygon", lambda: QgsWkbTypes.Type.Polygon)
NO_GEOMETRY = _member("WkbType", "NoGeometry", lambda: QgsWkbTypes.Type.NoGeometry)
POINT_LAYER = _member("GeometryType", "Point", lambda: QgsWkbTypes.GeometryType.PointGeometry)
LINE_LAYER = _member("GeometryType", "Line", lambda: QgsWkbTypes.GeometryType.LineGeometry)
POLYGON_LAYER = _member("GeometryType", "Polygon", lambda: QgsWkbTypes.GeometryType.PolygonGeometry)
RASTER_FILTER = _member(
    "LayerFilter", "RasterLayer", lambda: QgsMapLayerProxyModel.Filter.RasterLayer
)
POLYGON_FILTER = _member(
    "LayerFilter", "PolygonLayer", lambda: QgsMapLayerProxyModel.Filter.PolygonLayer
)
GEOMETRY_FILTER = _member(
    "LayerFilter", "HasGeometry", lambda: QgsMapLayerProxyModel.Filter.HasGeometry
)
LAYER_ENABLED = getattr(QgsSymbolLayer.Property, "LayerEnabled", None) or (
    QgsSymbolLayer.Property.PropertyLayerEnabled
)
SKIP_VALIDITY_CHECKS = _member(
    "ProcessingFeatureSourceFlag",
    "SkipGeometryValidityChecks",
    lambda: QgsProcessingFeatureSource.Flag.FlagSkipGeometryValidityChecks,
)


def _variant_types() -> dict[type, Any]:
    names = {
        int: "Int",
        np.int64: "LongLong",
        float: "Double",
        bool: "Bool",
        str: "QString",
        bytes: "QByteArray",
        date: "QDate",
        time: "QTime",
        datetime: "QDateTime",
    }
    if Qgis.QGIS_VERSION_INT >= 33800:
        return {kind: getattr(QMetaType.Type, name) for kind, name in names.items()}
    return {kind: getattr(QVariant, name.removeprefix("Q")) for kind, name in names.items()}


def new_field(name: str, kind: type) -> QgsField:
    """A field for a table's column of that `kind`."""
    return QgsField(name, _variant_types()[kind])


def field_type(field: QgsField, among: Iterable[type] = (int, np.int64, float)) -> type:
    """The Python type of a field's values, or str for any type that is not `among` these."""
    return next((kind for kind in among if new_field("", kind).type() == field.type()), str)


def geometry_type(number: int) -> Any:
    """The type that WKB gives that `number`."""
    return type(POINT_GEOMETRY)(number)


def raster_format(driver: str, extension: str) -> object:
    """An item of a provider's raster formats, whose type changes within QGIS 4."""
    pair = getattr(qgis.core, "QgsProcessingFormatExtensionPair", None)
    return pair(driver, extension) if pair else (driver, extension)


def plain(value: object) -> object:
    """An attribute, with None for null."""
    return None if value is None or value == NULL else value
