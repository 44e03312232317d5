"""Plain facts about a layer of any kind."""

from __future__ import annotations

from qgis.core import QgsCoordinateReferenceSystem, QgsMapLayer, QgsProviderRegistry


def crs_text(crs: QgsCoordinateReferenceSystem) -> str:
    preferred = QgsCoordinateReferenceSystem.WktVariant.WKT_PREFERRED
    return str(crs.toWkt(preferred)) if crs.isValid() else ""


def layer_file(layer: QgsMapLayer) -> str:
    parts = QgsProviderRegistry.instance().decodeUri(layer.providerType(), layer.source())
    return str(parts.get("path") or "")


def layer_title(layer: QgsMapLayer) -> str:
    return str(layer.name() or layer.source())
