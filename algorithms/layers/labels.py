"""Turns a layer of labels into a plain description, with its style's names and colours."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Callable

from qgis.core import (
    QgsApplication,
    QgsCoordinateReferenceSystem,
    QgsExpressionContextUtils,
    QgsFeature,
    QgsFeatureRequest,
    QgsMapLayer,
    QgsProcessingContext,
    QgsProcessingFeatureSource,
    QgsRenderContext,
    QgsVectorLayer,
)
from qgis.PyQt.QtGui import QColor

from ...core import Labels
from ...core.geometry.crs import WGS84
from ...core.labels.class_values import class_key
from ...core.labels.fields import LabelColumns, find_header
from ...core.labels.vector_files import choose_layer, layer_sizes, refuse_utf16
from ...core.legend import parse_color, tidy
from ...core.runtime.errors import LabelError
from ...core.runtime.translation import tr
from ..compat import NO_GEOMETRY, SKIP_VALIDITY_CHECKS, field_type, plain
from ..request import Request
from .sources import crs_text, is_in_project, joined_files, layer_file, layer_title


def read_training(request: Request) -> list[Labels]:
    """The labels of `TRAINING`, and then those of each layer of `MORE_TRAINING`."""
    fields = [request.text(each) for each in ("CLASS_FIELD", "NAME_FIELD", "COLOR_FIELD")]
    rasters = image_layers(request)
    found = []
    if request.has("TRAINING"):
        source, layer = open_features(request, "TRAINING", fields[0])
        found.append(describe_labels(request.context, source, layer, fields, rasters))
    for given in request.layers("MORE_TRAINING"):
        layer = meant_layer(request, given, fields[0])
        # Names and colours need only be in one of the layers.
        present = [name if layer.fields().lookupField(name) >= 0 else "" for name in fields[1:]]
        source = QgsProcessingFeatureSource(layer, request.context)
        found.append(
            describe_labels(request.context, source, layer, [fields[0], *present], rasters)
        )
    return found


def read_validation(request: Request) -> Labels | None:
    """The labels of `VALIDATION`, if it was given."""
    return _read_optional(request, "VALIDATION", request.text("CLASS_FIELD"))


def read_edits(request: Request) -> Labels | None:
    """The shapes of `EDITS`, if it was given."""
    return _read_optional(request, "EDITS", request.text("CLASS_FIELD") or "class")


def read_places(request: Request, name: str) -> Labels:
    """The features of `name`, without any class."""
    source, layer = open_features(request, name, "")
    return describe_labels(request.context, source, layer, (None, "", ""), image_layers(request))


def _read_optional(request: Request, name: str, usual_field: str) -> Labels | None:
    if not request.has(name):
        return None
    field = request.text(f"{name}_FIELD") or usual_field
    rasters = image_layers(request)
    source, layer = open_features(request, name, field)
    return describe_labels(request.context, source, layer, (field, "", ""), rasters)


def read_reference(request: Request) -> Labels:
    """REFERENCE, in the CRS of MAP where the project names a way to it."""
    field = request.text("CLASS_FIELD")
    rasters = [request.raster_layer("MAP")]
    source, layer = open_features(request, "REFERENCE", field)
    return describe_labels(request.context, source, layer, (field, "", ""), rasters)


def meant_layer(request: Request, layer: QgsVectorLayer, field: str) -> QgsVectorLayer:
    """QGIS opens a bare path as the file's first layer. This finds the one that has `field`."""
    if layer.providerType() != "ogr":
        return layer
    refuse_utf16(layer_file(layer))
    if (
        "|" in layer.source()
        or is_in_project(request.context, layer)
        or not os.path.isfile(layer.source())
    ):
        return layer
    name = choose_layer(layer.source(), field)
    if len(layer_sizes(layer.source())) == 1:
        return layer
    return QgsVectorLayer(f"{layer.source()}|layername={name}", name, "ogr")


def image_layers(request: Request) -> list[QgsMapLayer]:
    """The rasters of the run's image that are loaded as layers."""
    for name in ("INPUT", "BEFORE"):
        if request.has(name):
            return [each for each in request.layers_or_paths(name) if not isinstance(each, str)]
    return []


def open_features(
    request: Request, name: str, field: str
) -> tuple[QgsProcessingFeatureSource, QgsVectorLayer]:
    """The features of the parameter `name`, and their layer."""
    source = request.source(name)
    given = request.vector_layer(name)
    if source is None or given is None:
        raise LabelError(
            tr("Cannot open the labels “{source}”. Check the path and the layer's name.").format(
                source=request.parameters.get(name)
            )
        )
    layer = meant_layer(request, given, field)
    if layer is not given:
        source = QgsProcessingFeatureSource(layer, request.context)
    return source, layer


def describe_labels(
    context: QgsProcessingContext,
    source: QgsProcessingFeatureSource,
    layer: QgsVectorLayer,
    wanted: Sequence[str | None],
    rasters: Sequence[QgsMapLayer],
    ids: Sequence[int] | None = None,
) -> Labels:
    """The features of `source`, with the class, name and colour fields `wanted`.

    `layer` gives the style, and `rasters` are those that the labels will be laid over.
    With `ids`, only those features are read.
    """
    title = layer_title(layer)
    has_geometry = source.wkbType() != NO_GEOMETRY
    query, crs = query_towards(context, source, rasters if has_geometry else ())
    if ids is not None:
        query.setFilterFids(ids)
    features = list(source.getFeatures(query, SKIP_VALIDITY_CHECKS))
    rows = [[plain(value) for value in feature.attributes()] for feature in features]
    fields, skipped = find_header(source.fields().names(), rows, wanted[0] or "")
    columns = LabelColumns(title, fields, wanted, has_geometry)
    styled = _with_saved_style(context, layer)
    column = columns.class_column
    names = {} if column is None else value_map(styled, column)
    labels = []
    with symbols_of(styled) as symbol_of:
        for feature, row in zip(features[skipped:], rows[skipped:]):
            shape = feature.geometry()
            label = columns.feature(
                feature.id(), row, None if shape.isEmpty() else bytes(shape.asWkb())
            )
            style_name, style_color = symbol_of(feature)
            labels.append(
                replace(
                    label,
                    name=label.name or names.get(class_key(label.value)),
                    color=_color(label.color),
                    style_name=style_name,
                    style_color=style_color,
                )
            )
    return Labels(
        labels,
        title,
        columns.class_field,
        WGS84 if columns.in_degrees else crs_text(crs),
        layer_file(layer),
        str if column is None else field_type(source.fields().at(column)),
        joined_files(layer),
    )


def query_towards(
    context: QgsProcessingContext,
    source: QgsProcessingFeatureSource,
    rasters: Sequence[QgsMapLayer],
) -> tuple[QgsFeatureRequest, QgsCoordinateReferenceSystem]:
    """A query and its CRS. Where the project names a way to a raster's CRS, QGIS takes it."""
    query = QgsFeatureRequest()
    choices = context.transformContext()
    for raster in rasters:
        if choices.hasTransform(source.sourceCrs(), raster.crs()):
            return query.setDestinationCrs(raster.crs(), choices), raster.crs()
    return query, source.sourceCrs()


def _with_saved_style(context: QgsProcessingContext, layer: QgsVectorLayer) -> QgsVectorLayer:
    """`layer`, opened again with its saved style if Processing loaded it without that."""
    is_plain = layer.renderer() is None or layer.renderer().type() == "singleSymbol"
    has_form = any(field.editorWidgetSetup().type() for field in layer.fields())
    if (
        layer.providerType() == "ogr"
        and is_plain
        and not (has_form or is_in_project(context, layer))
    ):
        return QgsVectorLayer(layer.source(), "", "ogr")
    return layer


def value_map(layer: QgsVectorLayer, column: int) -> dict[object, str]:
    """What the layer's form shows in place of each stored value."""
    setup = layer.editorWidgetSetup(column)
    if setup.type() not in ("ValueMap", "ValueRelation"):
        return {}
    formatter = QgsApplication.fieldFormatterRegistry().fieldFormatter(setup.type())
    names: dict[object, str] = {}
    for value in layer.uniqueValues(column):
        shown = formatter.representValue(layer, column, setup.config(), None, value)
        if shown != f"({value})":  # as QGIS shows a value that the map lacks
            names[class_key(plain(value))] = shown
    return names


def _color(value: object) -> str:
    """A colour in a notation of the core, or by one of Qt's names, such as "forest green"."""
    text = tidy(value)
    named = QColor(text.replace(" ", ""))
    return parse_color(text) or (named.name() if named.isValid() else text)


@contextmanager
def symbols_of(layer: QgsVectorLayer) -> Iterator[Callable[[QgsFeature], tuple[str, str]]]:
    """Yields a function from a feature to the legend label and colour that it is drawn with."""
    if layer.renderer() is None or layer.renderer().type() == "singleSymbol":
        yield lambda _: ("", "")
        return
    renderer = layer.renderer().clone()
    context = QgsRenderContext()
    context.expressionContext().appendScopes(
        QgsExpressionContextUtils.globalProjectLayerScopes(layer)
    )
    names = {item.ruleKey(): item.label() for item in renderer.legendSymbolItems() if item.symbol()}

    def symbol_of(feature: QgsFeature) -> tuple[str, str]:
        context.expressionContext().setFeature(feature)
        symbols = renderer.originalSymbolsForFeature(feature, context)
        keys = sorted(renderer.legendKeysForFeature(feature, context) & names.keys())
        name = names[keys[0]] if keys else ""
        color = symbols[0].color().name() if symbols else ""
        return name, color

    renderer.startRender(context, layer.fields())
    try:
        yield symbol_of
    finally:
        renderer.stopRender(context)
