"""Plain facts about a layer of any kind."""

from __future__ import annotations

from qgis.core import QgsCoordinateReferenceSystem, QgsMapLayer, QgsProviderRegistry


def crs_text(crs: QgsCoordinateReferenceSystem) -> str:
    preferred = QgsCoordinateReferenceSystem.WktVariant.WKT_PREFERRED
    return str(crs.toWkt(preferred)) if crs.isValid() else ""


def layer_file(layer: QgsMapLayer) -> str:
    return _source_part(layer, "path")


def layer_table(layer: QgsMapLayer) -> str:
    return _source_part(layer, "layerName")


def layer_title(layer: QgsMapLayer) -> str:
    return str(layer.name() or layer.source())


def _source_part(layer: QgsMapLayer, part: str) -> str:
    parts = QgsProviderRegistry.instance().decodeUri(layer.providerType(), layer.source())
    return str(parts.get(part) or "")
