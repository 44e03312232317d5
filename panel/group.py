"""The one group of the layer tree that holds all the panel's layers."""

from __future__ import annotations

from collections.abc import Collection

from qgis.core import QgsLayerTreeGroup, QgsMapLayer, QgsProject, QgsRasterLayer

from ..algorithms.layers.placement import PANEL_GROUP

# From the top.
POINTS, LABELS, EDITS, PREVIEW, MAP, EXTRA, IMAGE = range(7)
_RANK = "semilabel/rank"


class Group:
    """The panel's group. It is collapsed, and only the preview's or the map's legend is open."""

    def __init__(self, project: QgsProject) -> None:
        self._project = project

    @property
    def node(self) -> QgsLayerTreeGroup | None:
        """The group's node in the layer tree, if the project has it."""
        groups = self._project.layerTreeRoot().findGroups()
        return next((each for each in groups if each.customProperty(PANEL_GROUP)), None)

    def add(self, layer: QgsMapLayer, rank: int, visible: bool = True) -> QgsMapLayer:
        """Adds `layer` to the project, or moves it here from elsewhere in the tree."""
        root = self._project.layerTreeRoot()
        group = self.node
        if group is None:
            group = root.insertGroup(self._top_raster(), "Semilabel")
            group.setCustomProperty(PANEL_GROUP, True)
            group.setExpanded(False)
        if group.findLayer(layer.id()) is None:
            earlier = root.findLayer(layer.id())
            self._project.addMapLayer(layer, False)
            above = [n for n in group.children() if int(n.customProperty(_RANK, 0)) <= rank]
            node = group.insertLayer(len(above), layer)
            node.setCustomProperty(_RANK, rank)
            node.setItemVisibilityChecked(visible)
            node.setExpanded(False)
            if earlier is not None:
                earlier.parent().removeChildNode(earlier)
        return layer

    def is_shown(self, layer_id: str) -> bool:
        """Whether the project has that layer, and it is ticked."""
        node = self._project.layerTreeRoot().findLayer(layer_id)
        return node is not None and bool(node.itemVisibilityChecked())

    def show(self, layer_id: str, visible: bool, with_legend: bool = False) -> None:
        """Ticks or unticks a layer, if the project has it."""
        if (node := self._project.layerTreeRoot().findLayer(layer_id)) is not None:
            node.setItemVisibilityChecked(visible)
            node.setExpanded(visible and with_legend)

    def uncover(self) -> None:
        """Ticks the group, and moves it over any raster that hides it."""
        root = self._project.layerTreeRoot()
        group = self.node
        if group is not None:
            group.setItemVisibilityChecked(True)
            top = self._top_raster()
            if top < root.children().index(group):
                root.insertChildNode(top, group.clone())
                root.removeChildNode(group)

    def show_only(self, layer_ids: Collection[str]) -> None:
        """Ticks only these layers of the group. The others are left from work on another image."""
        group = self.node
        if group is None:
            return
        for node in group.findLayers():
            node.setItemVisibilityChecked(node.layerId() in layer_ids)

    def close(self) -> None:
        """Removes the group if it is empty."""
        if (group := self.node) is not None and not group.children():
            group.parent().removeChildNode(group)

    def _top_raster(self) -> int:
        """The place of the first entry of the tree that shows a raster, or 0 if none does."""
        for at, child in enumerate(self._project.layerTreeRoot().children()):
            nodes = child.findLayers() if isinstance(child, QgsLayerTreeGroup) else [child]
            if any(node.isVisible() and isinstance(node.layer(), QgsRasterLayer) for node in nodes):
                return at
        return 0
