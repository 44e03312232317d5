"""Turns clicks and drags on the canvas into shapes."""

from __future__ import annotations

from qgis.core import QgsGeometry, QgsPointXY
from qgis.gui import QgsMapCanvas, QgsMapMouseEvent, QgsMapTool, QgsRubberBand
from qgis.PyQt.QtCore import QPoint, Qt, pyqtSignal
from qgis.PyQt.QtGui import QColor

from ..algorithms.compat import LINE_LAYER

# In pixels of the screen: a hand that slips less than this has clicked, and the eraser is as wide.
_SLIP = 6


class LabelTool(QgsMapTool):
    """The map tool that draws and erases. Its shapes are in the canvas's CRS.

    `shape` is "draw", where a click is a point and a drag a stroke, "polygon" or "erase".
    """

    drawn = pyqtSignal(QgsGeometry)
    erased = pyqtSignal(QgsGeometry)

    def __init__(self, canvas: QgsMapCanvas) -> None:
        super().__init__(canvas)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.shape = "draw"
        self.color = "#ffffff"
        self.pans = False  # while the space bar is held
        self._is_panning = False
        self._vertices: list[QgsPointXY] = []
        self._pressed: QPoint | None = None
        self._is_drag = False
        self._sketch: QgsRubberBand | None = None

    @property
    def is_drawing(self) -> bool:
        """Whether a shape has been begun."""
        return bool(self._vertices)

    def canvasPressEvent(self, event: QgsMapMouseEvent) -> None:
        self._is_panning = self.pans
        if event.button() == Qt.MouseButton.LeftButton and not self.pans:
            self._pressed = event.originalPixelPoint()
            self._is_drag = False
            self._vertices.append(event.mapPoint())

    def canvasMoveEvent(self, event: QgsMapMouseEvent) -> None:
        if self._is_panning:
            self.canvas().panAction(event)
        elif self._pressed is not None:
            moved = event.originalPixelPoint() - self._pressed
            if moved.manhattanLength() > _SLIP:
                self._is_drag = True
            if self._is_drag:
                self._vertices.append(event.mapPoint())
        if self._vertices:
            self._show([*self._vertices, event.mapPoint()])

    def canvasReleaseEvent(self, event: QgsMapMouseEvent) -> None:
        was_pressed = self._pressed is not None
        self._pressed = None
        if self._is_panning:
            self._is_panning = False
            self.canvas().panActionEnd(event.originalPixelPoint())
        elif self.shape == "polygon":
            # A drag that starts a polygon is a lasso. Clicks add corners until a right click.
            if event.button() == Qt.MouseButton.RightButton or self._is_drag:
                self.close_polygon()
        elif was_pressed and self._vertices:
            points = self._vertices
            shape = (
                QgsGeometry.fromPolylineXY(points)
                if self._is_drag
                else QgsGeometry.fromPointXY(points[0])
            )
            self.cancel()
            if self.shape == "erase":
                self.erased.emit(shape.buffer(_SLIP * self.canvas().mapUnitsPerPixel(), 4))
            else:
                self.drawn.emit(shape)

    def canvasDoubleClickEvent(self, event: QgsMapMouseEvent) -> None:
        self.close_polygon()

    def deactivate(self) -> None:
        self.cancel()
        super().deactivate()

    def close_polygon(self) -> None:
        """Finishes the polygon that is being drawn, if it has three corners."""
        corners = self._vertices
        self.cancel()
        if self.shape == "polygon" and len(corners) >= 3:
            self.drawn.emit(QgsGeometry.fromPolygonXY([corners]))

    def cancel(self) -> None:
        """Drops the shape that is being drawn."""
        self._vertices = []
        self._pressed = None
        self._is_drag = False
        if self._sketch is not None:
            self.canvas().scene().removeItem(self._sketch)
            self._sketch = None

    def _show(self, points: list[QgsPointXY]) -> None:
        if self._sketch is None:
            self._sketch = QgsRubberBand(self.canvas(), LINE_LAYER)
            self._sketch.setColor(QColor("#ffffff" if self.shape == "erase" else self.color))
            self._sketch.setWidth(3)
        closing = points[:1] if self.shape == "polygon" else []
        self._sketch.setToGeometry(QgsGeometry.fromPolylineXY(points + closing), None)
