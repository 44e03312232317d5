"""Reads a layer of parcels, with all its attributes."""

from __future__ import annotations

import json
from collections.abc import Sequence

from qgis.core import (
    QgsFeature,
    QgsFeatureRequest,
    QgsMapLayer,
    QgsProcessingContext,
    QgsProcessingFeatureSource,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QByteArray, QDate, QDateTime, Qt, QTime

from ...core import Polygons
from ...core.labels.class_values import class_key
from ...core.labels.fields import LabelColumns
from ...core.labels.parcels import Parcels, common_type
from ...core.labels.vector_files import FIELD_TYPES
from ...core.table import Table
from ..compat import SKIP_VALIDITY_CHECKS, field_type, plain
from .labels import describe_labels, query_towards
from .sources import crs_text, layer_title


def describe_parcels(
    context: QgsProcessingContext,
    source: QgsProcessingFeatureSource,
    layer: QgsVectorLayer,
    wanted: Sequence[str | None],
    rasters: Sequence[QgsMapLayer],
) -> Parcels:
    """The parcels of `source`, with the class, name and colour fields `wanted`.

    `layer` gives the style, and `rasters` are those that the parcels will be laid over.
    """
    kinds = {each.name(): field_type(each, FIELD_TYPES) for each in source.fields()}
    column = LabelColumns(layer_title(layer), list(kinds), wanted, True).class_column
    ids = []
    rows = []
    polygons = []
    types = set()
    for feature in source.getFeatures(QgsFeatureRequest(), SKIP_VALIDITY_CHECKS):
        ids.append(feature.id())
        rows.append([_stored(value) for value in feature.attributes()])
        polygons.append(_wkb(feature))
        types.add(int(feature.geometry().wkbType()))
    crs = crs_text(source.sourceCrs())
    table = Table(kinds, rows, crs=crs, polygons=polygons, polygon_type=common_type(types))

    classed = []
    if column is not None:
        classed = [
            at
            for at, row in zip(ids, rows)
            if row[column] is not None and class_key(row[column]) is not None
        ]
    labels = describe_labels(context, source, layer, wanted, rasters, classed)
    query, placed_crs = query_towards(context, source, rasters)
    if placed_crs != source.sourceCrs():
        moved = {each.id(): _wkb(each) for each in source.getFeatures(query, SKIP_VALIDITY_CHECKS)}
        polygons = [moved.get(each) for each in ids]
    return Parcels(
        table, ids, labels, Polygons(polygons, labels.name, crs_text(placed_crs), labels.path)
    )


def _wkb(feature: QgsFeature) -> bytes | None:
    return bytes(feature.geometry().asWkb()) if feature.hasGeometry() else None


def _stored(value: object) -> object:
    """An attribute as a table holds it."""
    if isinstance(value, (str, int, float)):
        return value
    if isinstance(value, (QDate, QTime, QDateTime)):
        return value.toString(Qt.DateFormat.ISODateWithMs) or None
    if isinstance(value, QByteArray):
        return bytes(value)
    return None if plain(value) is None else json.dumps(value, ensure_ascii=False, default=str)
