"""Styles and forms for layers of labels and of points to visit."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from qgis.core import (
    QgsCategorizedSymbolRenderer,
    QgsEditorWidgetSetup,
    QgsFillSymbol,
    QgsLineSymbol,
    QgsMarkerSymbol,
    QgsPalLayerSettings,
    QgsRendererCategory,
    QgsSingleSymbolRenderer,
    QgsSymbol,
    QgsTextBufferSettings,
    QgsTextFormat,
    QgsVectorLayer,
    QgsVectorLayerSimpleLabeling,
)

from ...core.labels.fields import STRATUM_FIELDS
from ...core.runtime.translation import tr
from ..compat import LINE_LAYER, POINT_LAYER


def categorize(
    layer: QgsVectorLayer,
    field: str,
    classes: Iterable[tuple[object, str, str]],
    is_hollow: bool = False,
) -> None:
    """Draws the (value, name, colour) `classes` so that each shows on a map of its colour."""
    categories = [
        QgsRendererCategory(value, _symbol(layer, color, is_hollow), name)
        for value, name, color in classes
    ]
    layer.setRenderer(QgsCategorizedSymbolRenderer(field, categories))
    layer.triggerRepaint()


def offer_choices(layer: QgsVectorLayer, field: str, choices: Mapping[str, object]) -> None:
    """Makes `field` a drop-down list, which shows each name of `choices` and stores its value."""
    if choices and (index := layer.fields().lookupField(field)) >= 0:
        entries = [{name: str(value)} for name, value in choices.items()]
        layer.setEditorWidgetSetup(index, QgsEditorWidgetSetup("ValueMap", {"map": entries}))


def style_numbered_points(
    layer: QgsVectorLayer, number_field: str, class_field: str, choices: Mapping[str, object]
) -> None:
    """Numbered rings that leave their pixel free, and hide a sample's strata."""
    ring = {"color": "0,0,0,0", "outline_color": "#ff00cc", "outline_width": "0.6", "size": "4"}
    layer.setRenderer(QgsSingleSymbolRenderer(QgsMarkerSymbol.createSimple(ring)))
    halo, text, numbers = QgsTextBufferSettings(), QgsTextFormat(), QgsPalLayerSettings()
    halo.setEnabled(True)
    text.setBuffer(halo)
    numbers.fieldName, numbers.dist = number_field, 2
    numbers.setFormat(text)
    layer.setLabeling(QgsVectorLayerSimpleLabeling(numbers))
    layer.setLabelsEnabled(True)
    offer_choices(layer, class_field, choices)
    table = layer.attributeTableConfig()
    columns = table.columns()
    for column in columns:
        if column.name in STRATUM_FIELDS:
            column.hidden = True
            layer.setEditorWidgetSetup(
                layer.fields().lookupField(column.name), QgsEditorWidgetSetup("Hidden", {})
            )
    table.setColumns(columns)
    layer.setAttributeTableConfig(table)


def _symbol(layer: QgsVectorLayer, color: str, is_hollow: bool) -> QgsSymbol:
    if is_hollow:
        dashed = {"outline_color": "#ffffff", "outline_width": "0.3", "outline_style": "dash"}
        return QgsFillSymbol.createSimple({"color": color, "style": "no", **dashed})
    outlined = {"color": color, "outline_color": "#ffffff", "outline_width": "0.4"}
    if layer.geometryType() == POINT_LAYER:
        return QgsMarkerSymbol.createSimple(outlined | {"size": "2.8"})
    if layer.geometryType() != LINE_LAYER:
        return QgsFillSymbol.createSimple(outlined)
    line = QgsLineSymbol.createSimple(
        {"line_color": color, "line_width": "0.8", "capstyle": "round"}
    )
    casing = QgsLineSymbol.createSimple(
        {"line_color": "#ffffff", "line_width": "1.5", "capstyle": "round"}
    )
    line.insertSymbolLayer(0, casing.symbolLayer(0).clone())
    line.symbolLayer(0).setLocked(True)  # so that the symbol's colour is the class's
    return line


def cross_out_the_rest(layer: QgsVectorLayer) -> None:
    """Draws a cross on each point of a categorised layer that has none of its classes."""
    cross = {"name": "cross_fill", "angle": "45", "color": "#000000", "outline_color": "#ffffff"}
    symbol = QgsMarkerSymbol.createSimple(cross | {"size": "4"})
    layer.renderer().addCategory(QgsRendererCategory("", symbol, tr("erased")))
