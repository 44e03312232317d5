"""The widgets of the panel's second page. `Session` gives them their meaning."""

from __future__ import annotations

from collections.abc import Sequence

from qgis.PyQt.QtCore import Qt, pyqtSignal
from qgis.PyQt.QtGui import QColor, QIcon, QPixmap
from qgis.PyQt.QtWidgets import (
    QCheckBox,
    QColorDialog,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QInputDialog,
    QLabel,
    QMenu,
    QProgressBar,
    QPushButton,
    QSlider,
    QSpinBox,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from ..core.features.encoder.weights import SIZE
from ..core.jobs.reference_sample import DEFAULT_COUNT
from ..core.labels.class_list import LabelClass
from ..core.runtime.translation import tr
from ..core.settings import CHOICES


class LabelPage(QWidget):
    """Each signal gives a class's position, and then what the user typed or chose."""

    picked = pyqtSignal(int)
    added = pyqtSignal(str)
    renamed = pyqtSignal(int, str)
    recolored = pyqtSignal(int, str)
    merged = pyqtSignal(int, int)

    def __init__(self) -> None:
        super().__init__()
        self._classes: Sequence[LabelClass] = ()
        self._rows: list[QWidget] = []
        self.class_buttons: list[QPushButton] = []
        self._class_list = QVBoxLayout()
        self._class_list.setSpacing(1)
        self.add_class = _button(tr("Add a class…"))
        self.add_class.clicked.connect(self._ask_for_class)

        self.modes = {
            "draw": _button(tr("Draw"), tr("Click for a point, or drag for a stroke (D)")),
            "polygon": _button(
                tr("Polygon"), tr("Click its corners and right-click, or drag around it (G)")
            ),
            "erase": _button(tr("Erase"), tr("Click or drag over labels (X)")),
        }
        for button in self.modes.values():
            button.setCheckable(True)
        self.undo, self.redo = _button(tr("Undo"), "Ctrl+Z"), _button(tr("Redo"), "Ctrl+Shift+Z")

        self.shows_preview, self.shows_doubt = QCheckBox(tr("Preview (H)")), QCheckBox(tr("Doubt"))
        self.shows_doubt.setToolTip(tr("Shows where the map is unsure, in place of its classes"))
        self.opacity = QSlider(Qt.Orientation.Horizontal)
        self.opacity.setRange(0, 100)
        self.opacity.setToolTip(tr("Fades the preview"))
        self.status = text_label()
        self.encoder, self.encoder_offer = QComboBox(), text_label()
        self.encoder.addItems(CHOICES["encoder"])
        self.encoder_offer.setText(
            tr(
                "Imagery this fine is mapped far better with the encoder: choose “on” to "
                "download it once ({size:.0f} MB)."
            ).format(size=SIZE / 1e6)
        )

        self.next_place = _button(tr("Next place (N)"), tr("Goes to where a label would help most"))
        self.check = _button(tr("Check labels"), tr("Goes through the labels that look wrong"))
        self.question, self.skip, self.end_walk = (
            text_label(),
            _button(tr("Skip (N)")),
            _button(tr("Stop (Esc)")),
        )
        self.walk_box = QFrame()
        self.walk_box.setFrameShape(QFrame.Shape.StyledPanel)
        box = QVBoxLayout(self.walk_box)
        box.addWidget(self.question)
        box.addLayout(_row(self.skip, self.end_walk))

        self.make_map = _button(tr("Make the map"), tr("Maps the whole image, and saves it"))
        self.assess = _button(
            tr("Assess"), tr("Draws random points for you to label, and then reports the accuracy")
        )
        self.sample_size = QSpinBox()
        self.sample_size.setRange(20, 5000)
        self.sample_size.setValue(DEFAULT_COUNT)
        self.sample_size.setSuffix(tr(" points"))
        self.progress, self.cancel = QProgressBar(), _button(tr("Cancel"))
        self.restart = _button(tr("Another image…"))
        self._lay_out()

    def show_classes(self, classes: Sequence[LabelClass], current: int) -> None:
        """A button for each class, with the `current` one pressed."""
        if list(classes) != list(self._classes):
            self._classes, self.class_buttons = list(classes), []
            while self._rows:
                self._rows[-1].hide()
                self._rows.pop().deleteLater()
            for position, each in enumerate(classes):
                self._rows.append(self._class_row(position, each))
                self._class_list.addWidget(self._rows[-1])
        for position, button in enumerate(self.class_buttons):
            button.setChecked(position == current)

    def _lay_out(self) -> None:
        page = QVBoxLayout(self)
        page.addLayout(self._class_list)
        page.addWidget(self.add_class)
        page.addLayout(_row(*self.modes.values()))
        page.addLayout(_row(self.undo, self.redo))
        page.addLayout(_row(self.shows_preview, self.opacity, self.shows_doubt))
        page.addLayout(_row(QLabel(tr("Encoder")), self.encoder))
        page.addWidget(self.encoder_offer)
        page.addLayout(_row(self.next_place, self.check))
        page.addWidget(self.walk_box)
        page.addWidget(self.make_map)
        page.addLayout(_row(self.assess, self.sample_size))
        page.addLayout(_row(self.progress, self.cancel))
        page.addWidget(self.status)
        page.addStretch()
        page.addWidget(self.restart)

    def _class_row(self, position: int, label: LabelClass) -> QWidget:
        swatch = QPixmap(16, 16)
        swatch.fill(QColor(label.color))
        button = _button(f"{position + 1}  " * (position < 9) + _as_text(label.name))
        button.setIcon(QIcon(swatch))
        button.setCheckable(True)
        button.setStyleSheet("text-align: left; padding: 3px 6px")
        button.clicked.connect(lambda: self.picked.emit(position))
        self.class_buttons.append(button)
        more = QToolButton()
        more.setText("…")
        more.setToolTip(tr("Rename, recolour or merge"))
        menu = QMenu(more)
        menu.addAction(tr("Rename…"), lambda: self._ask_for_name(position))
        menu.addAction(tr("Colour…"), lambda: self._ask_for_color(position))
        targets = menu.addMenu(tr("Merge into"))
        for into, other in enumerate(self._classes):
            if into != position:
                targets.addAction(
                    _as_text(other.name), lambda into=into: self.merged.emit(position, into)
                )
        more.setMenu(menu)
        more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        row = QWidget()
        row.setLayout(_row(button, more))
        return row

    def _ask_for_class(self) -> None:
        name, accepted = QInputDialog.getText(self, tr("Add a class"), tr("Name"))
        if accepted:
            self.added.emit(name)

    def _ask_for_name(self, position: int) -> None:
        name, accepted = QInputDialog.getText(
            self, tr("Rename the class"), tr("Name"), text=self._classes[position].name
        )
        if accepted:
            self.renamed.emit(position, name)

    def _ask_for_color(self, position: int) -> None:
        color = QColorDialog.getColor(QColor(self._classes[position].color), self)
        if color.isValid():
            self.recolored.emit(position, color.name())


def text_label() -> QLabel:
    """A label that wraps, and never takes a class's name for markup."""
    label = QLabel()
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setWordWrap(True)
    return label


def _as_text(name: str) -> str:
    return name.replace("&", "&&")


def _button(text: str, tip: str = "") -> QPushButton:
    button = QPushButton(text)
    button.setToolTip(tip)
    return button


def _row(*widgets: QWidget) -> QHBoxLayout:
    row = QHBoxLayout()
    row.setContentsMargins(0, 0, 0, 0)
    for widget in widgets:
        row.addWidget(widget)
    return row
