"""Shows a walk's stop on the canvas."""

from __future__ import annotations

from qgis.core import QgsCoordinateTransform, QgsMapLayer, QgsProject, QgsRasterLayer, QgsRectangle
from qgis.gui import QgsMapCanvas, QgsVertexMarker
from qgis.PyQt.QtGui import QColor

from .walks import Stop

# The widest view at a stop, in pixels of the image: enough to tell the pixel and its surroundings.
_VIEW_PIXELS = 120


class Stepper:
    """Marks the stop with a ring, and keeps other layers hidden for as long as a walk needs it."""

    def __init__(self, canvas: QgsMapCanvas, project: QgsProject, hidden: list[str]) -> None:
        """`hidden` is where it keeps the ids of the layers that it has hidden."""
        self._canvas, self._project = canvas, project
        self._ring: QgsVertexMarker | None = None
        self._hidden = hidden

    def go_to(self, stop: Stop, image: QgsRasterLayer) -> None:
        """Centres the canvas on `stop`, and zooms in if it is too far out to see it."""
        canvas, crs = self._canvas, self._canvas.mapSettings().destinationCrs()
        point = QgsCoordinateTransform(stop.crs, crs, self._project).transform(stop.point)
        whole = canvas.mapSettings().layerExtentToOutputExtent(image, image.extent())
        size = min(_VIEW_PIXELS * whole.height() / image.height(), canvas.extent().height())
        width = size * canvas.extent().width() / canvas.extent().height()
        canvas.setExtent(QgsRectangle.fromCenterAndSize(point, width, size))
        canvas.refresh()
        if self._ring is None:
            self._ring = QgsVertexMarker(canvas)
            self._ring.setIconType(QgsVertexMarker.IconType.ICON_CIRCLE)
            self._ring.setIconSize(26)
            self._ring.setPenWidth(3)
            self._ring.setColor(QColor("#ffff00"))
        self._ring.setCenter(point)

    def hide_maps(self, also: list[QgsMapLayer]) -> None:
        """Unticks every class map and the layers `also`, which would sway the labeller."""
        for node in self._project.layerTreeRoot().findLayers():
            layer = node.layer()
            renderer = layer.renderer() if isinstance(layer, QgsRasterLayer) else None
            is_map = renderer is not None and renderer.type() == "paletted"
            if node.itemVisibilityChecked() and (is_map or layer in also):
                node.setItemVisibilityChecked(False)
                self._hidden.append(node.layerId())

    def end(self) -> None:
        """Removes the ring, and shows what was hidden."""
        if self._ring is not None:
            self._canvas.scene().removeItem(self._ring)
            self._ring = None
        while self._hidden:
            if (node := self._project.layerTreeRoot().findLayer(self._hidden.pop())) is not None:
                node.setItemVisibilityChecked(True)
