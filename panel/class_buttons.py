"""The list of classes: a button and a menu for each."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Callable

from qgis.core import QgsProject
from qgis.PyQt.QtCore import Qt, pyqtSignal
from qgis.PyQt.QtGui import QColor, QIcon, QPixmap
from qgis.PyQt.QtWidgets import (
    QColorDialog,
    QFrame,
    QGridLayout,
    QInputDialog,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from ..core.labels.class_list import HIGHEST_CODE, LabelClass
from ..core.runtime.translation import tr
from .document import Document
from .label_layers import shown_classes
from .widgets import as_text, button, column, row

_LEAST_ROWS = 3


def key_numbers(classes: Sequence[LabelClass]) -> list[int]:
    """Each class's key is its code, unless some code has no key. Then it is its place."""
    codes = [each.code for each in classes]
    return codes if set(codes) <= set(range(1, 10)) else [*range(1, len(classes) + 1)]


class ClassButtons(QWidget):
    """A table of the classes.

    `picked` gives a class's place. `changed` gives a function that changes a `Document`.
    """

    picked = pyqtSignal(int)
    changed = pyqtSignal(object)

    def __init__(self, project: QgsProject) -> None:
        super().__init__()
        self._project = project
        self._classes = list[LabelClass]()
        self.menus: list[QToolButton] = []
        self.buttons: list[QPushButton] = []
        self.counts: list[QLabel] = []
        self.areas: list[QLabel] = []
        self.add = button(tr("Add a class…"))
        self.load = button(tr("From a layer"), tr("Adds the classes of another layer's legend"))
        self.load.setMenu(QMenu(self.load))
        self.adding = column(row(self.add, self.load))
        self.adding.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self._count_heading = _figure()
        self.area_heading = _figure()
        self._count_heading.setText(tr("Labels"))
        self._table = QWidget()
        self._grid = QGridLayout(self._table)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setVerticalSpacing(1)
        self._grid.setColumnStretch(0, 1)
        self._grid.setAlignment(Qt.AlignmentFlag.AlignTop)
        for at, heading in enumerate((QLabel(tr("Class")), self._count_heading, self.area_heading)):
            self._grid.addWidget(heading, 0, at)
        self._scroll = QScrollArea()
        self._scroll.setWidget(self._table)
        self._scroll.setWidgetResizable(True)
        self._scroll.setFrameShape(QFrame.Shape.NoFrame)
        self._scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        whole = QVBoxLayout(self)
        whole.setContentsMargins(0, 0, 0, 0)
        whole.setSpacing(2)
        whole.setSizeConstraint(QLayout.SizeConstraint.SetMinAndMaxSize)
        whole.addWidget(self._scroll)
        whole.addWidget(self.adding)
        self.add.clicked.connect(self._ask_for_class)
        self.load.menu().aboutToShow.connect(self._offer_layers)

    def show_classes(
        self,
        classes: Sequence[LabelClass],
        current: int,
        counts: Mapping[object, int],
        area_heading: str,
        areas: Mapping[int, str],
    ) -> None:
        """Lists the `classes`, with `current` pressed. Label `counts` and `areas` are by code."""
        if [_appearance(each) for each in classes] != [_appearance(each) for each in self._classes]:
            self._list(classes)
        self._classes = list(classes)
        self.area_heading.setText(area_heading)
        for place, each in enumerate(classes):
            self.buttons[place].setChecked(place == current)
            self.counts[place].setText(str(counts.get(each.code, 0)))
            self.areas[place].setText(areas.get(each.code, ""))

    def show_editing(self, is_shown: bool) -> None:
        """Shows the counts of labels and the menus, or hides them to make room for wide figures."""
        for widget in (self._count_heading, *self.counts, *self.menus):
            widget.setVisible(is_shown)

    def _list(self, classes: Sequence[LabelClass]) -> None:
        for widget in (*self.buttons, *self.counts, *self.areas, *self.menus):
            self._grid.removeWidget(widget)
            widget.hide()
            widget.deleteLater()
        self.buttons = []
        self.counts = []
        self.areas = []
        self.menus = []
        for place, (each, key) in enumerate(zip(classes, key_numbers(classes))):
            self._add_row(place, each, key)
        # A long list scrolls, and a short one takes no more room than it needs.
        row_height = self.buttons[0].sizeHint().height() + 1 if self.buttons else 0
        heading_height = self.area_heading.fontMetrics().height() + 4
        self._scroll.setMinimumHeight(heading_height + min(len(classes), _LEAST_ROWS) * row_height)
        self._scroll.setMaximumHeight(heading_height + len(classes) * row_height)

    def _add_row(self, place: int, label: LabelClass, key: int) -> None:
        swatch = QPixmap(16, 16)
        swatch.fill(QColor(label.color))
        hint = tr(" (key {key})").format(key=key) if key != label.code and key < 10 else ""
        own = button(f"{label.code}  {as_text(label.name)}{hint}")
        own.setIcon(QIcon(swatch))
        own.setCheckable(True)
        own.setStyleSheet("text-align: left; padding: 3px 6px")
        own.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        own.clicked.connect(lambda: self.picked.emit(place))
        more = QToolButton()
        more.setText("…")
        more.setFixedHeight(own.sizeHint().height())
        more.setMenu(QMenu(more))
        more.menu().aboutToShow.connect(partial(self._fill_menu, place))
        more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        count = _figure()
        area = _figure()
        for at, cell in enumerate((own, count, area, more)):
            self._grid.addWidget(cell, place + 1, at)
        self.buttons.append(own)
        self.counts.append(count)
        self.areas.append(area)
        self.menus.append(more)

    def _fill_menu(self, place: int) -> None:
        label = self._classes[place]
        menu = self.menus[place].menu()
        menu.clear()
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
        title = tr("Give the class a code")
        question = tr("Its value in the map")
        code, accepted = QInputDialog.getInt(self, title, question, label.code, 0, HIGHEST_CODE)
        if accepted:
            self._change(Document.recode, label, code)

    def _ask_for_color(self, label: LabelClass) -> None:
        color = QColorDialog.getColor(QColor(label.color), self)
        if color.isValid():
            self._change(Document.recolor, label, color.name())


def _appearance(label: LabelClass) -> tuple[int, str, str]:
    return label.code, label.name, label.color


def _figure() -> QLabel:
    label = QLabel()
    label.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
    return label
