"""Reads the old map that a run is to update."""

from __future__ import annotations

from qgis.core import QgsProcessingFeatureSource, QgsVectorLayer

from ...core import Labels, Raster
from ...core.legend import MapClass
from ..request import Request
from .labels import describe_labels, image_layers, meant_layer
from .rasters import read_class_map


def read_old_map(request: Request) -> tuple[Raster | Labels | None, list[MapClass]]:
    """OLD_MAP if it was given, and for a raster the classes that its style shows."""
    if not request.has("OLD_MAP"):
        return None, []
    layer = request.layer("OLD_MAP")
    if not isinstance(layer, QgsVectorLayer):
        return read_class_map(request, "OLD_MAP")
    field = request.text("OLD_MAP_FIELD") or request.text("CLASS_FIELD") or "class"
    layer = meant_layer(request, layer, field)
    source = QgsProcessingFeatureSource(layer, request.context)
    rasters = image_layers(request)
    return describe_labels(request.context, source, layer, (field, "", ""), rasters), []
