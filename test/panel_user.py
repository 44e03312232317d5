"""Works the real panel, beside a real canvas, with mouse and key events."""

import time

from qgis.core import QgsApplication, QgsPointXY
from qgis.gui import QgsLayerTreeMapCanvasBridge, QgsMapCanvas
from qgis.PyQt.QtCore import QEvent, QPoint, QPointF, Qt
from qgis.PyQt.QtGui import QMouseEvent
from qgis.PyQt.QtTest import QTest
from qgis.PyQt.QtWidgets import QMainWindow

LEFT, NO_KEYS = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


def wait(until, seconds=60):
    deadline = time.monotonic() + seconds
    while not until():
        assert time.monotonic() < deadline, "waited in vain"
        QgsApplication.processEvents()
        time.sleep(0.002)


def new_window(project):
    """A window with a canvas that follows `project`, and the panel."""
    from semilabel.panel.dock import LabellingDock

    window, canvas = QMainWindow(), QgsMapCanvas()
    window.setCentralWidget(canvas)
    bridge = QgsLayerTreeMapCanvasBridge(project.layerTreeRoot(), canvas, window)
    bridge.setAutoSetupOnFirstLayer(False)
    dock = LabellingDock(project, canvas)
    window.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, dock)
    window.resize(1000, 700)
    window.show()
    return window, canvas, dock


class User:
    """Places are map coordinates."""

    def __init__(self, canvas, dock):
        self.canvas, self.dock = canvas, dock

    @property
    def session(self):
        return self.dock.session

    @property
    def page(self):
        return self.session.page

    def look_at(self, layer):
        self.canvas.setDestinationCrs(layer.crs())
        self.canvas.setExtent(layer.extent())

    def start(self, image, classes):
        form = self.dock.start_page
        form.image.setLayer(image)
        form.classes.clear()
        QTest.keyClicks(form.classes, classes)
        self.press(form.start)

    def press(self, button):
        QTest.mouseClick(button, LEFT, pos=QPoint(8, button.height() // 2))

    def key(self, key, modifier=NO_KEYS):
        QTest.keyClick(self.canvas, key, modifier)

    def click(self, place, button=LEFT):
        QTest.mouseClick(self.canvas.viewport(), button, NO_KEYS, self._on_screen(place))

    def drag(self, *places):
        view, (first, *rest) = self.canvas.viewport(), map(self._on_screen, places)
        QTest.mousePress(view, LEFT, NO_KEYS, first)
        for at in rest:
            move = QMouseEvent(
                QEvent.Type.MouseMove, QPointF(at), Qt.MouseButton.NoButton, LEFT, NO_KEYS
            )
            QgsApplication.sendEvent(view, move)
        QTest.mouseRelease(view, LEFT, NO_KEYS, rest[-1])

    def settle(self):
        """Waits until the panel has answered all that it was asked."""
        wait(lambda: self.session.is_idle or self.dock.error.text())

    def _on_screen(self, place):
        at = self.canvas.getCoordinateTransform().transform(QgsPointXY(*place))
        return QPoint(round(at.x()), round(at.y()))
