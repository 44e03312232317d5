"""The spellings that work from QGIS 3.22 to QGIS 4, on Qt 5 and Qt 6."""

from __future__ import annotations

from qgis.core import (
    NULL,
    Qgis,
    QgsField,
    QgsProcessing,
    QgsProcessingFeatureSource,
    QgsProcessingParameterDefinition,
    QgsProcessingParameterNumber,
    QgsVectorFileWriter,
    QgsWkbTypes,
)
from qgis.PyQt.QtCore import QMetaType, QVariant

ADVANCED = QgsProcessingParameterDefinition.Flag.FlagAdvanced
INTEGER = QgsProcessingParameterNumber.Type.Integer
DOUBLE = QgsProcessingParameterNumber.Type.Double
RASTER = QgsProcessing.SourceType.TypeRaster
ANY_TABLE = QgsProcessing.SourceType.TypeVector
POINTS = QgsProcessing.SourceType.TypeVectorPoint
POLYGONS = QgsProcessing.SourceType.TypeVectorPolygon
POINT_GEOMETRY = QgsWkbTypes.Type.Point
NO_GEOMETRY = QgsWkbTypes.Type.NoGeometry
SKIP_VALIDITY_CHECKS = QgsProcessingFeatureSource.Flag.FlagSkipGeometryValidityChecks
WRITER_OK = QgsVectorFileWriter.WriterError.NoError


def new_field(name: str, kind: type) -> QgsField:
    if Qgis.QGIS_VERSION_INT >= 33800:
        types = {int: QMetaType.Type.Int, float: QMetaType.Type.Double, str: QMetaType.Type.QString}
    else:
        types = {int: QVariant.Int, float: QVariant.Double, str: QVariant.String}
    return QgsField(name, types[kind])


def plain(value: object) -> object:
    """An attribute, with None for null."""
    return None if value is None or value == NULL else value
