"""Turns a layer of labels into a plain description, with its style's names and colours."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Callable

from qgis.core import (
    QgsExpressionContextUtils,
    QgsFeature,
    QgsFeatureRequest,
    QgsMapLayer,
    QgsRenderContext,
    QgsVectorLayer,
)
from qgis.PyQt.QtGui import QColor

from ...core import Labels
from ...core.labels.fields import LabelColumns
from ...core.legend import parse_color, tidy
from ...core.runtime.errors import LabelError
from ...core.runtime.translation import tr
from ..compat import NO_GEOMETRY, SKIP_VALIDITY_CHECKS, field_type, plain
from ..request import Request
from .sources import crs_text, joined_files, layer_file, layer_title


def read_training(request: Request) -> Labels | None:
    if not request.has("TRAINING"):
        return None
    fields = [request.get("String", each) for each in ("CLASS_FIELD", "NAME_FIELD", "COLOR_FIELD")]
    return _read(request, "TRAINING", fields, request.get("LayerList", "INPUT"))


def read_validation(request: Request) -> Labels | None:
    if not request.has("VALIDATION"):
        return None
    field = request.get("String", "VALIDATION_FIELD") or request.get("String", "CLASS_FIELD")
    return _read(request, "VALIDATION", (field, "", ""), request.get("LayerList", "INPUT"))


def read_reference(request: Request) -> Labels:
    fields = (request.get("String", "CLASS_FIELD"), "", "")
    return _read(request, "REFERENCE", fields, [request.get("RasterLayer", "MAP")])


def _read(
    request: Request, name: str, fields: Sequence[str], rasters: Sequence[QgsMapLayer]
) -> Labels:
    source, layer = request.get("Source", name), request.vector_layer(name)
    if source is None or layer is None:
        raise LabelError(
            tr("Cannot open the labels “{source}”. Check the path and the layer's name.").format(
                source=request.parameters.get(name)
            )
        )
    title, has_geometry = layer_title(layer), source.wkbType() != NO_GEOMETRY
    columns = LabelColumns(title, source.fields().names(), fields, has_geometry)
    query, crs, choices = (
        QgsFeatureRequest(),
        source.sourceCrs(),
        request.context.transformContext(),
    )
    # Where the project names a datum transformation to a raster's CRS, QGIS applies it.
    chosen = [each.crs() for each in rasters if choices.hasTransform(crs, each.crs())]
    if chosen and has_geometry:
        crs = chosen[0]
        query.setDestinationCrs(crs, choices)
    features = []
    with _symbols(request, layer) as symbol_of:
        for feature in source.getFeatures(query, SKIP_VALIDITY_CHECKS):
            row, shape = [plain(each) for each in feature.attributes()], feature.geometry()
            label = columns.feature(
                feature.id(), row, None if shape.isEmpty() else bytes(shape.asWkb())
            )
            style_name, style_color = symbol_of(feature)
            features.append(
                replace(
                    label, color=_color(label.color), style_name=style_name, style_color=style_color
                )
            )
    crs_of_labels = "EPSG:4326" if columns.in_degrees else crs_text(crs)
    kind = field_type(source.fields().field(columns.class_field))
    return Labels(
        features,
        title,
        columns.class_field,
        crs_of_labels,
        layer_file(layer),
        kind,
        joined_files(layer),
    )


def _color(value: object) -> str:
    """Qt adds colour names, such as "forest green", to the notations that the core reads."""
    text = tidy(value)
    named = QColor(text.replace(" ", ""))
    return parse_color(text) or (named.name() if named.isValid() else text)


@contextmanager
def _symbols(
    request: Request, layer: QgsVectorLayer
) -> Iterator[Callable[[QgsFeature], tuple[str, str]]]:
    """Yields a function from a feature to the legend label and colour that it is drawn with."""
    if layer.providerType() == "ogr" and not request.is_in_project(layer):
        given_style = layer.renderer()
        if given_style is None or given_style.type() == "singleSymbol":
            layer = QgsVectorLayer(layer.source(), "", "ogr")
    if layer.renderer() is None or layer.renderer().type() == "singleSymbol":
        yield lambda _: ("", "")
        return
    renderer, context = layer.renderer().clone(), QgsRenderContext()
    context.expressionContext().appendScopes(
        QgsExpressionContextUtils.globalProjectLayerScopes(layer)
    )
    names = {item.ruleKey(): item.label() for item in renderer.legendSymbolItems() if item.symbol()}

    def symbol_of(feature: QgsFeature) -> tuple[str, str]:
        context.expressionContext().setFeature(feature)
        symbols = renderer.originalSymbolsForFeature(feature, context)
        keys = sorted(renderer.legendKeysForFeature(feature, context) & names.keys())
        return names[keys[0]] if keys else "", symbols[0].color().name() if symbols else ""

    renderer.startRender(context, layer.fields())
    try:
        yield symbol_of
    finally:
        renderer.stopRender(context)
