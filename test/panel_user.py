"""Works the real panel, beside a real canvas, with mouse and key events."""

import time

from qgis.core import QgsApplication, QgsPointXY
from qgis.gui import QgsLayerTreeMapCanvasBridge, QgsMapCanvas
from qgis.PyQt.QtCore import QEvent, QPoint, QPointF, Qt, QTimer
from qgis.PyQt.QtGui import QMouseEvent
from qgis.PyQt.QtTest import QTest
from qgis.PyQt.QtWidgets import QApplication, QLineEdit, QMainWindow
from scenery import TRUTH, pixel, read, records

CTRL = Qt.KeyboardModifier.ControlModifier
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
    dock = LabellingDock(project, canvas, window)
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

    def map_a(self, job):
        jobs = self.dock.start_page.job
        jobs.setCurrentIndex(jobs.findData(job))

    def start(self, image, classes):
        form = self.dock.start_page
        form.image.layer.setLayer(image)
        form.classes.clear()
        QTest.keyClicks(form.classes, classes)
        self.press(form.start)

    def make_map(self, *extras, patch=0):
        """Accepts the path that the panel proposes, if it asks."""
        self.press(self.page.make_map)
        self.answer_the_dialog(*extras, patch=patch)

    def answer_the_dialog(self, *extras, patch=0):
        if dialog := QApplication.activeModalWidget():
            for name in extras:
                dialog.extras[name].setChecked(True)
            dialog.patch.setValue(patch)
            QTest.keyClick(dialog, Qt.Key.Key_Return)

    def choose(self, place, *titles, text=None):
        """Goes through the menu of a class, and types `text` in the dialog that follows."""
        menu = self.page.classes.menus[place].menu()
        menu.aboutToShow.emit()
        for title in titles:
            action = next(each for each in menu.actions() if each.text().startswith(title))
            menu = action.menu()
        if text is not None:
            self.type_next(text)
        action.trigger()

    def type_next(self, text):
        def type_it():
            dialog = QApplication.activeModalWidget()
            field = dialog.findChild(QLineEdit)
            field.selectAll()
            QTest.keyClicks(field, text)
            QTest.keyClick(field, Qt.Key.Key_Return)

        QTimer.singleShot(0, type_it)

    def hover(self, place):
        at, none = QPointF(self._on_screen(place)), Qt.MouseButton.NoButton
        move = QMouseEvent(QEvent.Type.MouseMove, at, none, none, NO_KEYS)
        QgsApplication.sendEvent(self.canvas.viewport(), move)

    def press(self, button):
        """Opens the step that has it first."""
        if self.session:
            for step, box in enumerate(
                (self.page.labelling, self.page.checking, self.page.delivering)
            ):
                if box.isAncestorOf(button):
                    QTest.mouseClick(
                        self.page.steps, LEFT, pos=self.page.steps.tabRect(step).center()
                    )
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


def saved(user, table="points"):
    """Read from the file, as after a crash."""
    recipe = user.session.document.recipe
    return [each[recipe.class_field] for each in records(recipe.labels_path, table)]


def previewed(user):
    return read(user.session.preview.layer.source())


def answer_the_stop(user):
    user.settle()
    place = user.session.walk.stop.point
    user.key(str(TRUTH[pixel(place.x(), place.y())]))
