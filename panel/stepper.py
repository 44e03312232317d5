"""Shows a walk's stop on the canvas."""

from __future__ import annotations

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsMapLayer,
    QgsProject,
    QgsRasterLayer,
    QgsRectangle,
)
from qgis.gui import QgsMapCanvas, QgsMapCanvasItem, QgsRubberBand, QgsVertexMarker
from qgis.PyQt.QtGui import QColor

from ..algorithms.compat import POLYGON_LAYER
from ..core.geometry.grid import Grid
from .edited_ground import pixel_at, pixel_outline
from .walks import Stop

# The widest view at a stop, in pixels of the image: enough to tell the pixel and its surroundings.
_VIEW_PIXELS = 70


class Stepper:
    """Outlines the stop's pixel, and keeps other layers hidden for as long as a walk needs it."""

    def __init__(self, canvas: QgsMapCanvas, project: QgsProject, hidden: list[str]) -> None:
        """`hidden` is where it keeps the ids of the layers that it has hidden."""
        self._canvas = canvas
        self._project = project
        self._marks: list[QgsMapCanvasItem] = []
        self.outline: QgsRubberBand | None = None
        self._hidden = hidden
        self._view: QgsRectangle | None = None

    def go_to(self, stop: Stop, grid: Grid) -> None:
        """Centres the canvas on `stop`, and zooms in if it is too far out to see its pixel."""
        canvas = self._canvas
        crs = self._canvas.mapSettings().destinationCrs()
        if self._view is None:
            self._view = canvas.extent()
        own = QgsCoordinateReferenceSystem.fromWkt(grid.crs)
        place = QgsCoordinateTransform(stop.crs, own, self._project).transform(stop.point)
        pixel = pixel_outline(*pixel_at(place, grid), grid)
        pixel.transform(QgsCoordinateTransform(own, crs, self._project))
        box = pixel.boundingBox()
        size = min(_VIEW_PIXELS * box.height(), canvas.extent().height())
        width = size * canvas.extent().width() / canvas.extent().height()
        canvas.setExtent(QgsRectangle.fromCenterAndSize(box.center(), width, size))
        canvas.refresh()
        self._unmark()
        ring = QgsVertexMarker(canvas)
        self.outline = QgsRubberBand(canvas, POLYGON_LAYER)
        ring.setIconType(QgsVertexMarker.IconType.ICON_CIRCLE)
        ring.setIconSize(max(46, round(3 * box.height() / canvas.mapUnitsPerPixel())))
        ring.setPenWidth(2)
        ring.setColor(QColor("#ffff00"))
        ring.setCenter(box.center())
        self.outline.setToGeometry(pixel, None)
        self.outline.setFillColor(QColor(0, 0, 0, 0))
        self.outline.setStrokeColor(QColor("#ffff00"))
        self.outline.setSecondaryStrokeColor(QColor("#000000"))
        self._marks = [ring, self.outline]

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
        """Removes the outline, and shows what was hidden."""
        self._unmark()
        while self._hidden:
            node = self._project.layerTreeRoot().findLayer(self._hidden.pop())
            if node is not None:
                node.setItemVisibilityChecked(True)

    def go_back(self) -> None:
        """Returns to the view before the first stop, where the user sees what the walk has done."""
        view = self._view
        self._view = None
        if view is not None:
            self._canvas.setExtent(view)
            self._canvas.refresh()

    def _unmark(self) -> None:
        while self._marks:
            self._canvas.scene().removeItem(self._marks.pop())
        self.outline = None
