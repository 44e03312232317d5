"""Styles and forms for layers of labels and of points to visit."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from qgis.core import (
    QgsCategorizedSymbolRenderer,
    QgsEditorWidgetSetup,
    QgsExpression,
    QgsFillSymbol,
    QgsLineSymbol,
    QgsMarkerSymbol,
    QgsPalLayerSettings,
    QgsProperty,
    QgsRendererCategory,
    QgsSettings,
    QgsSimpleLineSymbolLayer,
    QgsSingleSymbolRenderer,
    QgsSymbol,
    QgsTextBufferSettings,
    QgsTextFormat,
    QgsVectorLayer,
    QgsVectorLayerSimpleLabeling,
)
from qgis.PyQt.QtGui import QColor

from ...core.labels.fields import STRATUM_FIELDS
from ...core.legend import Legend
from ...core.runtime.translation import tr
from ..compat import LAYER_ENABLED, LINE_LAYER, POINT_LAYER

_STYLE_NAME = "semilabel"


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
    index = layer.fields().lookupField(field)
    if choices and index >= 0:
        entries = [{name: str(value)} for name, value in choices.items()]
        layer.setEditorWidgetSetup(index, QgsEditorWidgetSetup("ValueMap", {"map": entries}))


def style_numbered_points(
    layer: QgsVectorLayer, number_field: str, class_field: str, choices: Mapping[str, object]
) -> None:
    """Draws points as numbered rings that leave their pixel free, and hides a sample's strata."""
    ring = {"color": "0,0,0,0", "outline_color": "#ff00cc", "outline_width": "0.6", "size": "4"}
    layer.setRenderer(QgsSingleSymbolRenderer(QgsMarkerSymbol.createSimple(ring)))
    halo = QgsTextBufferSettings()
    text = QgsTextFormat()
    numbers = QgsPalLayerSettings()
    halo.setEnabled(True)
    text.setBuffer(halo)
    numbers.fieldName = number_field
    numbers.dist = 2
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


def save_style(layer: QgsVectorLayer) -> None:
    """Saves the layer's style in its GeoPackage, which then opens styled."""
    # Without this setting, QGIS 3.22 asks before it replaces the style.
    settings = QgsSettings()
    key = "qgis/overwriteStyle"
    users_own = settings.value(key)
    settings.setValue(key, True)
    try:
        layer.saveStyleToDatabase(_STYLE_NAME, "", True, "")
    finally:
        if users_own is None:
            settings.remove(key)
        else:
            settings.setValue(key, users_own)


def color_areas(layer: QgsVectorLayer, field: str, legend: Legend, flag_field: str = "") -> None:
    """Fills polygons by the code in `field`. Those with a 1 in `flag_field` get a red outline."""
    entries: list[tuple[object, str, str]] = [(each.code, each.name, each.color) for each in legend]
    if flag_field:
        entries.append(("", tr("not seen"), "#ffffff"))
    categories = []
    for value, name, color in entries:
        outline = QColor(color).darker(150).name()
        symbol = QgsFillSymbol.createSimple(
            {"color": color, "outline_color": outline, "outline_width": "0.1"}
        )
        if flag_field:
            flagged = QgsExpression.quotedColumnRef(flag_field)
            line = QgsSimpleLineSymbolLayer(QColor("#ff0000"), 0.8)
            line.setDrawInsidePolygon(True)
            line.setDataDefinedProperty(LAYER_ENABLED, QgsProperty.fromExpression(f"{flagged} = 1"))
            symbol.appendSymbolLayer(line)
        categories.append(QgsRendererCategory(value, symbol, name))
    layer.setRenderer(QgsCategorizedSymbolRenderer(field, categories))
    layer.triggerRepaint()
