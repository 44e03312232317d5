"""The list of classes: a button and a menu for each."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Callable

from qgis.core import QgsProject
from qgis.PyQt.QtCore import pyqtSignal
from qgis.PyQt.QtGui import QColor, QIcon, QPixmap
from qgis.PyQt.QtWidgets import (
    QColorDialog,
    QInputDialog,
    QLabel,
    QMenu,
    QPushButton,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from ..core.labels.class_list import HIGHEST_CODE, LabelClass
from ..core.runtime.translation import tr
from .document import Document
from .label_layers import shown_classes
from .widgets import as_text, button, row


def key_numbers(classes: Sequence[LabelClass]) -> list[int]:
    """Each class's key is its code, unless some code has no key. Then it is its place."""
    codes = [each.code for each in classes]
    return codes if set(codes) <= set(range(1, 10)) else [*range(1, len(classes) + 1)]


class ClassButtons(QWidget):
    """`picked` gives a class's place. `changed` gives a function that changes a `Document`."""

    picked = pyqtSignal(int)
    changed = pyqtSignal(object)

    def __init__(self, project: QgsProject) -> None:
        super().__init__()
        self._project, self._classes = project, list[LabelClass]()
        self._rows: list[QWidget] = []
        self.buttons: list[QPushButton] = []
        self.figures: list[QLabel] = []
        self.add = button(tr("Add a class…"))
        self.load = button(tr("From a layer"), tr("Adds the classes of another layer's legend"))
        self.load.setMenu(QMenu(self.load))
        self._list = QVBoxLayout(self)
        self._list.setContentsMargins(0, 0, 0, 0)
        self._list.setSpacing(1)
        self._list.addLayout(row(self.add, self.load))
        self.add.clicked.connect(self._ask_for_class)
        self.load.menu().aboutToShow.connect(self._offer_layers)

    def show_classes(
        self,
        classes: Sequence[LabelClass],
        current: int,
        counts: Mapping[object, int],
        hectares: Mapping[int, float],
    ) -> None:
        """With the `current` one pressed. `counts` of labels and `hectares` are by code."""
        if list(classes) != self._classes:
            self._classes, self.buttons, self.figures = list(classes), [], []
            while self._rows:
                self._rows[-1].hide()
                self._rows.pop().deleteLater()
            for place, (each, key) in enumerate(zip(classes, key_numbers(classes))):
                self._rows.append(self._row(place, each, key))
                self._list.insertWidget(place, self._rows[-1])
        for place, (each, own, figure) in enumerate(zip(classes, self.buttons, self.figures)):
            own.setChecked(place == current)
            area = hectares.get(each.code)
            size = "" if area is None else f" · {area:,.{0 if area >= 10 else 2}f} " + tr("ha")
            figure.setText(f"{counts.get(each.code, 0)}{size}")
            figure.setToolTip(tr("Its count of labels, and its area in the view"))

    def _row(self, place: int, label: LabelClass, key: int) -> QWidget:
        swatch = QPixmap(16, 16)
        swatch.fill(QColor(label.color))
        hint = tr(" (key {key})").format(key=key) if key != label.code and key < 10 else ""
        own = button(f"{label.code}  {as_text(label.name)}{hint}")
        own.setIcon(QIcon(swatch))
        own.setCheckable(True)
        own.setStyleSheet("text-align: left; padding: 3px 6px")
        own.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        own.clicked.connect(lambda: self.picked.emit(place))
        figure, more, whole = QLabel(), QToolButton(), QWidget(self)
        figure.setToolTip(tr("Its labels, and its mapped area in the view"))
        figure.setMinimumWidth(90)
        more.setText("…")
        more.setMenu(self._menu(label, more))
        more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        whole.setLayout(row(own, figure, more))
        whole.layout().setStretch(0, 1)
        self.buttons.append(own)
        self.figures.append(figure)
        return whole

    def _menu(self, label: LabelClass, parent: QWidget) -> QMenu:
        menu = QMenu(parent)
        menu.addAction(tr("Rename…"), partial(self._ask_for_name, label))
        menu.addAction(tr("Colour…"), partial(self._ask_for_color, label))
        menu.addAction(tr("Code…"), partial(self._ask_for_code, label))
        menu.addAction(tr("Move up"), partial(self._change, Document.move, label, -1))
        menu.addAction(tr("Move down"), partial(self._change, Document.move, label, 1))
        menu.addAction(tr("Delete, with its labels"), partial(self._change, Document.delete, label))
        targets = menu.addMenu(tr("Merge into"))
        for other in self._classes:
            if other != label:
                targets.addAction(
                    as_text(other.name), partial(self._change, Document.merge, label, other)
                )
        return menu

    def _change(self, method: Callable[..., None], *arguments: object) -> None:
        self.changed.emit(lambda document: method(document, *arguments))

    def _offer_layers(self) -> None:
        menu = self.load.menu()
        menu.clear()
        for layer in self._project.layerTreeRoot().layerOrder():
            if legend := shown_classes(layer):
                menu.addAction(
                    as_text(layer.name()), partial(self._change, Document.add_classes, legend)
                )
        if menu.isEmpty():
            menu.addAction(tr("No layer has a legend of classes")).setEnabled(False)

    def _ask_for_class(self) -> None:
        name, accepted = QInputDialog.getText(self, tr("Add a class"), tr("Name"))
        if accepted:
            self._change(Document.add_class, name)

    def _ask_for_name(self, label: LabelClass) -> None:
        name, accepted = QInputDialog.getText(
            self, tr("Rename the class"), tr("Name"), text=label.name
        )
        if accepted:
            self._change(Document.rename, label, name)

    def _ask_for_code(self, label: LabelClass) -> None:
        title, question = tr("Give the class a code"), tr("Its value in the map")
        code, accepted = QInputDialog.getInt(self, title, question, label.code, 0, HIGHEST_CODE)
        if accepted:
            self._change(Document.recode, label, code)

    def _ask_for_color(self, label: LabelClass) -> None:
        color = QColorDialog.getColor(QColor(label.color), self)
        if color.isValid():
            self._change(Document.recolor, label, color.name())
