"""Turns a layer of labels into a plain description, with its style's names and colours."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Callable

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsExpressionContextUtils,
    QgsFeature,
    QgsFeatureRequest,
    QgsRenderContext,
    QgsVectorLayer,
)
from qgis.PyQt.QtGui import QColor

from ..core import LabelFeature, Labels
from ..core.errors import LabelError
from ..core.fields import CoordinateColumns, find_field
from ..core.legend import parse_color, tidy
from ..core.translation import tr
from .compat import NO_GEOMETRY, SKIP_VALIDITY_CHECKS, plain
from .layers import crs_text, layer_file, layer_title
from .request import Request


def read_training(request: Request) -> Labels | None:
    if not request.has("TRAINING"):
        return None
    fields = (request.get("String", each) for each in ("CLASS_FIELD", "NAME_FIELD", "COLOR_FIELD"))
    return read_labels(request, "TRAINING", *fields)


def read_validation(request: Request) -> Labels | None:
    if not request.has("VALIDATION"):
        return None
    field = request.get("String", "VALIDATION_FIELD") or request.get("String", "CLASS_FIELD")
    return read_labels(request, "VALIDATION", field)


def read_labels(
    request: Request, name: str, class_field: str, name_field: str = "", color_field: str = ""
) -> Labels:
    source, layer = request.get("Source", name), request.vector_layer(name)
    if source is None or layer is None:
        raise LabelError(
            tr("Cannot open the labels “{source}”. Check the path and the layer's name.").format(
                source=request.parameters.get(name)
            )
        )
    title, fields = layer_title(layer), source.fields().names()
    value = find_field(class_field, fields, title)
    extras = [
        find_field(each, fields, title) if each else None for each in (name_field, color_field)
    ]
    columns = CoordinateColumns.find(fields, title) if source.wkbType() == NO_GEOMETRY else None
    query, crs = _query(request, source.sourceCrs())
    features = []
    with _symbols(request, layer) as symbol_of:
        for feature in source.getFeatures(query, SKIP_VALIDITY_CHECKS):
            row, shape = [plain(each) for each in feature.attributes()], feature.geometry()
            wkb = None if shape.isEmpty() else bytes(shape.asWkb())
            class_name, color = (None if index is None else row[index] for index in extras)
            features.append(
                LabelFeature(
                    feature.id(),
                    columns.point(row) if columns else wkb,
                    row[value],
                    class_name,
                    _color(color),
                    *symbol_of(feature),
                )
            )
    path = layer_file(layer)
    return Labels(features, title, fields[value], columns.crs if columns else crs_text(crs), path)


def _query(
    request: Request, crs: QgsCoordinateReferenceSystem
) -> tuple[QgsFeatureRequest, QgsCoordinateReferenceSystem]:
    """Where the project names a datum transformation to the raster's CRS, QGIS applies it."""
    choices = request.context.transformContext()
    has_map = request.algorithm.parameterDefinition("MAP") is not None
    rasters = [request.get("RasterLayer", "MAP")] if has_map else request.get("LayerList", "INPUT")
    for raster in filter(None, rasters):
        if choices.hasTransform(crs, raster.crs()):
            return QgsFeatureRequest().setDestinationCrs(raster.crs(), choices), raster.crs()
    return QgsFeatureRequest(), crs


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
