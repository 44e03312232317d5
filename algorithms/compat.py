"""The spellings that work from QGIS 3.22 to QGIS 4, on Qt 5 and Qt 6."""

from __future__ import annotations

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
GEOMETRY_FILTER = _member(
    "LayerFilter", "HasGeometry", lambda: QgsMapLayerProxyModel.Filter.HasGeometry
)
SKIP_VALIDITY_CHECKS = _member(
    "ProcessingFeatureSourceFlag",
    "SkipGeometryValidityChecks",
    lambda: QgsProcessingFeatureSource.Flag.FlagSkipGeometryValidityChecks,
)


def new_field(name: str, kind: type) -> QgsField:
    """A field for a table's column of int, np.int64, float or str."""
    if Qgis.QGIS_VERSION_INT >= 33800:
        types, text = QMetaType.Type, QMetaType.Type.QString
    else:
        types, text = QVariant, QVariant.String
    by_kind = {int: types.Int, np.int64: types.LongLong, float: types.Double, str: text}
    return QgsField(name, by_kind[kind])


def field_type(field: QgsField) -> type:
    """The reverse of `new_field`, with str for any other type."""
    same = (kind for kind in (int, np.int64, float) if new_field("", kind).type() == field.type())
    return next(same, str)


def raster_format(driver: str, extension: str) -> object:
    """An item of a provider's raster formats, whose type changes within QGIS 4."""
    pair = getattr(qgis.core, "QgsProcessingFormatExtensionPair", None)
    return pair(driver, extension) if pair else (driver, extension)


def plain(value: object) -> object:
    """An attribute, with None for null."""
    return None if value is None or value == NULL else value
