"""Names a run's results, and puts them where they can be seen."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path

from qgis.core import QgsMapLayer, QgsProcessingContext, QgsRasterLayer

from .sources import is_temporary

PANEL_GROUP = "semilabel/group"


def name_results(context: QgsProcessingContext, sources: list[str], subject: str) -> None:
    """Names each loaded one of `sources` after its file or, if temporary, its `subject`."""
    for source in filter(context.willLoadLayerOnCompletion, sources):
        details = context.layerToLoadOnCompletionDetails(source)
        if details.forceName:
            continue
        path, _, layer = source.partition("|layername=")
        if Path(path).is_file() and not is_temporary(path):
            details.name = layer or Path(path).stem
        elif subject:
            details.name = f"{subject}: {details.name[:1].lower()}{details.name[1:]}"
        details.forceName = True


def show_above_rasters(
    layer: QgsMapLayer, visible: bool = True, siblings: Collection[str] = ()
) -> None:
    """Moves a layer over every raster that is shown, but under the vectors above those.

    `siblings` are the sources of the same run's results, which may not have their places yet.
    """
    root = layer.project().layerTreeRoot() if layer.project() else None
    node = root.findLayer(layer.id()) if root else None
    if root is None or node is None:
        return
    node.setItemVisibilityChecked(visible)
    nodes = root.findLayers()
    rasters = (n for n in nodes if n.isVisible() and isinstance(n.layer(), QgsRasterLayer))
    top = next((n for n in rasters if n is not node and n.layer().source() not in siblings), None)
    if top is None:
        return
    layers_between = nodes.index(top) - nodes.index(node) - 1
    if layers_between < 0 or (layers_between and isinstance(layer, QgsRasterLayer)):
        # A result would be lost from view inside the panel's collapsed group.
        if top.parent().customProperty(PANEL_GROUP):
            top = top.parent()
        group = top.parent()
        group.insertChildNode(group.children().index(top), node.clone())
        node.parent().removeChildNode(node)
