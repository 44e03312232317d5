"""Styles results as Processing loads them, since it ignores the .qml beside a file."""

from __future__ import annotations

from operator import methodcaller
from pathlib import Path
from typing import Callable

from qgis.core import (
    QgsCategorizedSymbolRenderer,
    QgsMapLayer,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingLayerPostProcessorInterface,
    QgsRendererCategory,
    QgsSymbol,
)
from qgis.PyQt import sip
from qgis.PyQt.QtGui import QColor
from qgis.PyQt.QtXml import QDomDocument

from ...core import MapFiles
from ...core.legend import Legend
from ...core.output.styles import class_style, probability_style

# QGIS keeps no Python reference to a post-processor, and a model outlives its steps.
_waiting: list[_PostProcessor] = []


class _PostProcessor(QgsProcessingLayerPostProcessorInterface):
    def __init__(self, apply: Callable[[QgsMapLayer], None]) -> None:
        super().__init__()
        self._apply = apply

    def postProcessLayer(
        self, layer: QgsMapLayer, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> None:
        self._apply(layer)
        layer.triggerRepaint()


def when_loaded(
    context: QgsProcessingContext, source: object, apply: Callable[[QgsMapLayer], None]
) -> None:
    if source and context.willLoadLayerOnCompletion(str(source)):
        _waiting[:] = [each for each in _waiting if not sip.isdeleted(each)]
        _waiting.append(_PostProcessor(apply))
        context.layerToLoadOnCompletionDetails(str(source)).setPostProcessor(_waiting[-1])


def style_raster(context: QgsProcessingContext, path: object, style: str) -> None:
    def apply(layer: QgsMapLayer) -> None:
        document = QDomDocument()
        document.setContent(style)
        layer.importNamedStyle(document)

    when_loaded(context, path, apply)


def style_from_file(context: QgsProcessingContext, path: str) -> None:
    """Gives a result the style in the .qml beside it."""
    when_loaded(context, path, methodcaller("loadNamedStyle", str(Path(path).with_suffix(".qml"))))


def style_map_files(context: QgsProcessingContext, files: MapFiles, legend: Legend) -> None:
    style_raster(context, files.map, class_style(legend))
    style_raster(context, files.confidence, probability_style())
    style_raster(context, files.probabilities, probability_style())


def style_by_code(context: QgsProcessingContext, source: str | None, legend: Legend) -> None:
    def apply(layer: QgsMapLayer) -> None:
        categories = []
        for each in legend:
            symbol = QgsSymbol.defaultSymbol(layer.geometryType())
            symbol.setColor(QColor(each.color))
            categories.append(QgsRendererCategory(each.code, symbol, each.name))
        layer.setRenderer(QgsCategorizedSymbolRenderer("code", categories))

    when_loaded(context, source, apply)
