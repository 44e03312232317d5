"""The spellings that work from QGIS 3.22 to QGIS 4, on Qt 5 and Qt 6."""

from __future__ import annotations

import numpy as np
import qgis.core
from qgis.core import (
    NULL,
    Qgis,
    QgsField,
    QgsProcessing,
    QgsProcessingFeatureSource,
    QgsProcessingParameterDefinition,
    QgsProcessingParameterFile,
    QgsProcessingParameterNumber,
    QgsWkbTypes,
)
from qgis.PyQt.QtCore import QMetaType, QVariant

ADVANCED = QgsProcessingParameterDefinition.Flag.FlagAdvanced
INTEGER = QgsProcessingParameterNumber.Type.Integer
DOUBLE = QgsProcessingParameterNumber.Type.Double
FOLDER = QgsProcessingParameterFile.Behavior.Folder
RASTER = QgsProcessing.SourceType.TypeRaster
ANY_TABLE = QgsProcessing.SourceType.TypeVector
POINTS = QgsProcessing.SourceType.TypeVectorPoint
POLYGONS = QgsProcessing.SourceType.TypeVectorPolygon
POINT_GEOMETRY = QgsWkbTypes.Type.Point
POINT_LAYER = QgsWkbTypes.GeometryType.PointGeometry
LINE_LAYER = QgsWkbTypes.GeometryType.LineGeometry
POLYGON_LAYER = QgsWkbTypes.GeometryType.PolygonGeometry
NO_GEOMETRY = QgsWkbTypes.Type.NoGeometry
SKIP_VALIDITY_CHECKS = QgsProcessingFeatureSource.Flag.FlagSkipGeometryValidityChecks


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
