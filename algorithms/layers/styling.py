"""Styles results as Processing loads them, since it ignores the .qml beside a file."""

from __future__ import annotations

from typing import Callable

from qgis.core import (
    QgsMapLayer,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingLayerPostProcessorInterface,
    QgsVectorLayer,
)
from qgis.PyQt import sip
from qgis.PyQt.QtXml import QDomDocument

from ...core import MapFiles, Raster
from ...core.legend import Legend
from ...core.mapping.class_map import ClassMap
from ...core.output.styles import class_style, ramp_style
from ...core.table import Table
from .placement import show_above_rasters
from .vector_styles import categorize, color_areas, save_style, style_numbered_points

# QGIS keeps no Python reference to a post-processor, and a model outlives its steps.
_waiting: list[_PostProcessor] = []


class _PostProcessor(QgsProcessingLayerPostProcessorInterface):
    def __init__(self, apply: Callable[[QgsMapLayer], None], visible: bool | None) -> None:
        super().__init__()
        self._apply = apply
        self._visible = visible

    def postProcessLayer(
        self, layer: QgsMapLayer, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> None:
        self._apply(layer)
        if self._visible is not None:
            show_above_rasters(layer, self._visible, context.layersToLoadOnCompletion())
        layer.triggerRepaint()


def when_loaded(
    context: QgsProcessingContext,
    source: object,
    apply: Callable[[QgsMapLayer], None],
    visible: bool | None = None,
) -> None:
    """Calls `apply` with the layer of `source`, if Processing adds it to the project.

    If `visible` is given, the layer is also ticked or unticked, and moved over the rasters.
    """
    if source and context.willLoadLayerOnCompletion(str(source)):
        _waiting[:] = [each for each in _waiting if not sip.isdeleted(each)]
        _waiting.append(_PostProcessor(apply, visible))
        context.layerToLoadOnCompletionDetails(str(source)).setPostProcessor(_waiting[-1])


def apply_style(layer: QgsMapLayer, style: str) -> None:
    """Gives a layer the style in the text of a .qml file."""
    document = QDomDocument()
    document.setContent(style)
    layer.importNamedStyle(document)


def style_raster(
    context: QgsProcessingContext, path: object, style: str, visible: bool = True
) -> None:
    """Styles a raster when it is loaded, and puts it over the others."""
    when_loaded(context, path, lambda layer: apply_style(layer, style), visible)


def style_map_files(context: QgsProcessingContext, files: MapFiles) -> None:
    """Styles a map's rasters as they load. Only the map is ticked, as the rest would hide it."""
    if files.map:
        style_raster(context, files.map, class_style(ClassMap(Raster(files.map)).stored))
    style_raster(context, files.confidence, ramp_style(), visible=False)
    style_raster(context, files.difference, ramp_style(), visible=False)
    style_raster(context, files.probabilities, ramp_style(), visible=False)


def style_by_code(context: QgsProcessingContext, source: str | None, legend: Legend) -> None:
    """Colours a result's points by their field "code"."""
    classes = [(each.code, each.name, each.color) for each in legend]
    when_loaded(context, source, lambda layer: categorize(layer, "code", classes))


def style_areas(
    context: QgsProcessingContext,
    source: str | None,
    table: Table,
    legend: Legend,
    field: str,
    flag_field: str = "",
) -> None:
    """Colours the polygons of a `table` as they load. A GeoPackage also keeps the style."""

    def stored_name(layer: QgsVectorLayer, name: str) -> str:
        stored = layer.fields().names()
        if name in stored or len(stored) != len(table.fields):
            return name
        return str(stored[list(table.fields).index(name)])  # a shapefile has shortened it

    def apply(layer: QgsVectorLayer) -> None:
        flags = stored_name(layer, flag_field) if flag_field else ""
        color_areas(layer, stored_name(layer, field), legend, flags)

    when_loaded(context, source, apply, visible=True)
    if source and source.partition("|")[0].lower().endswith(".gpkg"):
        layer = QgsVectorLayer(source, "", "ogr")
        apply(layer)
        save_style(layer)


def style_to_visit(context: QgsProcessingContext, source: str | None, table: Table) -> None:
    """Numbers a result's points, and offers the classes in the field that is to be filled in."""

    def apply(layer: QgsMapLayer) -> None:
        style_numbered_points(layer, next(iter(table.fields)), table.to_fill_in, table.choices)

    when_loaded(context, source, apply, visible=True)
