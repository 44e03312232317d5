"""A raster layer of the panel whose pixels live in memory."""

from __future__ import annotations

from qgis.core import QgsDataProvider, QgsMapLayer, QgsProject, QgsRasterLayer
from qgis.PyQt.QtXml import QDomDocument, QDomElement

from ..algorithms.layers.styling import apply_style
from ..core.mapping.preview_file import EMPTY_RASTER
from .group import Group


class MemoryLayer:
    """A layer that is found by its `mark`. If the user removes it, `show` brings it back."""

    def __init__(self, project: QgsProject, mark: str, rank: int) -> None:
        self._project = project
        self._mark = mark
        self._rank = rank
        self._style = ""
        project.writeMapLayer.connect(self._save_empty)

    @property
    def layer(self) -> QgsRasterLayer | None:
        """The layer, if the project has it."""
        layers = self._project.mapLayers().values()
        return next((each for each in layers if each.customProperty(self._mark)), None)

    def show(self, source: str, name: str, style: str, provider: str = "gdal") -> QgsRasterLayer:
        """Gives it that `source`, and the `style` in the text of a .qml file."""
        layer = self.layer
        is_new = layer is None or (layer.source(), self._style) != (source, style)
        if layer is None:
            options = QgsRasterLayer.LayerOptions(False)
            options.skipCrsValidation = True
            layer = QgsRasterLayer(source, name, provider, options)
            self._style = ""
        elif (layer.source(), layer.name()) != (source, name):
            if layer.providerType() != provider:
                self._style = ""
            layer.setDataSource(source, name, provider, QgsDataProvider.ProviderOptions())
        if style != self._style:
            apply_style(layer, style)
            self._style = style
        layer.setCustomProperty(self._mark, True)
        Group(self._project).add(layer, self._rank)
        if is_new:  # or each click would draw the image again
            layer.triggerRepaint()
        return layer

    def remove(self) -> None:
        """Takes it out of the project."""
        if (layer := self.layer) is not None:
            self._project.removeMapLayer(layer)

    def close(self) -> None:
        """Removes it for good."""
        self._project.writeMapLayer.disconnect(self._save_empty)
        self.remove()

    def _save_empty(self, layer: QgsMapLayer, element: QDomElement, _: QDomDocument) -> None:
        """Saves the layer with an empty source, or the reopened project would ask for its file."""
        if layer.customProperty(self._mark):
            element.firstChildElement("datasource").firstChild().setNodeValue(EMPTY_RASTER)
            element.firstChildElement("provider").firstChild().setNodeValue("gdal")
