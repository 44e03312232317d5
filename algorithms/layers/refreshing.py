"""Makes the project's layers show what a run has just written over their files."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from qgis.core import QgsDataProvider, QgsProject, QgsRasterLayer

from ...core.runtime.sources import same_file
from .sources import layer_file


def refresh_layers(project: QgsProject | None, results: Iterable[str]) -> None:
    """Reloads every layer whose file is among a run's `results`. Call it on the main thread."""
    files = {each.split("|")[0] for each in results}
    layers = project.mapLayers().values() if project else ()
    for layer in layers:
        if not any(same_file(layer_file(layer), each) for each in files):
            continue
        if isinstance(layer, QgsRasterLayer):
            _reopen(layer)
        elif not layer.isEditable():
            layer.reload()
            layer.updateFields()
        layer.triggerRepaint()


def _reopen(layer: QgsRasterLayer) -> None:
    """Opens the layer's file anew, since its size, type and legend may all have changed."""
    legend_file = Path(layer_file(layer) + ".aux.xml")
    legend = legend_file.read_bytes() if legend_file.exists() else None
    layer.reload()
    options = QgsDataProvider.ProviderOptions()
    layer.setDataSource(layer.source(), layer.name(), layer.providerType(), options, True)
    if legend:  # on closing the old file, GDAL saves its statistics and its legend over the new
        legend_file.write_bytes(legend)
