"""The widgets of the panel's second page. `Session` gives them their meaning."""

from __future__ import annotations

from collections.abc import Sequence

from qgis.core import QgsProject
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFrame,
    QLabel,
    QProgressBar,
    QSlider,
    QSpinBox,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from ..core.features.encoder.weights import SIZE
from ..core.jobs.reference_sample import DEFAULT_COUNT
from ..core.runtime.translation import tr
from ..core.settings import CHOICES
from .class_buttons import ClassButtons
from .curve_plot import CurvePlot
from .dates_beside import DatesBeside
from .widgets import button, row, text_label


class LabelPage(QWidget):
    """From the top: the image, the classes, the tools, the preview, and the results."""

    def __init__(self, project: QgsProject, parent: QWidget) -> None:
        super().__init__(parent)
        page = QVBoxLayout(self)
        page.setSpacing(4)
        self._add_image(page)
        self.classes, self.plot = ClassButtons(project), CurvePlot()
        page.addWidget(self.classes)
        self._add_tools(page)
        self._add_results(page)
        self.dates = DatesBeside()
        page.addWidget(self.dates)
        page.addWidget(self.plot)
        page.addStretch()
        self.restart = button(tr("Another image…"))
        page.addWidget(self.restart)

    def _add_image(self, page: QVBoxLayout) -> None:
        self.title, self.encoder_offer = text_label(), text_label()
        self.composite, self.date, self.encoder = QComboBox(), QComboBox(), QComboBox()
        self.date.setToolTip(tr("The date that is shown. T goes to the next one."))
        self.bands = button(tr("Bands…"), tr("What each band was taken for"))
        self.encoder.addItems(CHOICES["encoder"])
        self.encoder_offer.setText(
            tr(
                "Imagery this fine is mapped far better with the encoder: choose “on” to "
                "download it once ({size:.0f} MB)."
            ).format(size=SIZE / 1e6)
        )
        page.addWidget(self.title)
        page.addLayout(row(self.composite, self.date))
        page.addLayout(row(self.bands, QLabel(tr("Encoder")), self.encoder))
        page.addWidget(self.encoder_offer)

    def _add_tools(self, page: QVBoxLayout) -> None:
        self.modes = {
            "draw": button(tr("Draw"), tr("Click for a point, or drag for a stroke (D)")),
            "polygon": button(
                tr("Polygon"), tr("Click its corners and right-click, or drag around it (G)")
            ),
            "erase": button(tr("Erase"), tr("Click or drag over labels (X)")),
        }
        for each in self.modes.values():
            each.setCheckable(True)
        self.fixes, self.snaps = QCheckBox(tr("Fix only here (O)")), QCheckBox(tr("Whole patch"))
        self.fixes.setToolTip(
            tr("Sets the class of the ground that you draw on, and teaches nothing")
        )
        self.snaps.setToolTip(tr("A click fixes the whole patch of the preview under it"))
        self.undo, self.redo = button(tr("Undo"), "Ctrl+Z"), button(tr("Redo"), "Ctrl+Shift+Z")
        self.flash = button(tr("Flash (F)"), tr("Shows what the last label changed"))
        self.shows_preview, self.shows_doubt = QCheckBox(tr("Preview (H)")), QCheckBox(tr("Doubt"))
        self.shows_doubt.setToolTip(tr("Shows in yellow where the map is unsure"))
        self.opacity = QSlider(Qt.Orientation.Horizontal)
        self.opacity.setRange(0, 100)
        self.opacity.setToolTip(tr("Fades the preview"))
        self.working = QProgressBar()
        self.working.setTextVisible(False)
        self.working.setFixedHeight(5)
        page.addLayout(row(*self.modes.values()))
        page.addLayout(row(self.fixes, self.snaps))
        page.addLayout(row(self.undo, self.redo, self.flash))
        page.addLayout(row(self.shows_preview, self.opacity, self.shows_doubt))
        page.addWidget(self.working)

    def _add_results(self, page: QVBoxLayout) -> None:
        self.next_place = button(tr("Next place (N)"), tr("Goes to where a label would help most"))
        self.check = button(tr("Check labels"), tr("Goes through the labels that look wrong"))
        self.question, self.status = text_label(), text_label(is_rich=True)
        self.skip, self.end_walk = button(tr("Skip (N)")), button(tr("Stop (Esc)"))
        self.walk_box = QFrame()
        self.walk_box.setFrameShape(QFrame.Shape.StyledPanel)
        box = QVBoxLayout(self.walk_box)
        box.addWidget(self.question)
        box.addLayout(row(self.skip, self.end_walk))
        self.make_map = button(tr("Make the map"), tr("Maps the whole image, and saves it"))
        self.save_as = QToolButton()
        self.save_as.setText("…")
        self.save_as.setToolTip(tr("Saves the map elsewhere, or with other results"))
        self.assess = button(
            tr("Assess"), tr("Draws random points for you to label, and then reports the accuracy")
        )
        self.new_sample = button(
            tr("Other points"), tr("Makes Assess draw a new sample, of any size.")
        )
        self.sample_size = QSpinBox()
        self.sample_size.setRange(20, 5000)
        self.sample_size.setValue(DEFAULT_COUNT)
        self.sample_size.setSuffix(tr(" points"))
        self.progress, self.cancel = QProgressBar(), button(tr("Cancel"))
        page.addLayout(row(self.next_place, self.check))
        page.addWidget(self.walk_box)
        page.addLayout(row(self.make_map, self.save_as))
        page.addLayout(row(self.assess, self.sample_size, self.new_sample))
        page.addLayout(row(self.progress, self.cancel))
        page.addWidget(self.status)


def offer(box: QComboBox, texts: Sequence[str], current: int) -> None:
    """Fills a list, which is shown only if there is a choice."""
    if [box.itemText(at) for at in range(box.count())] != list(texts):
        box.clear()
        box.addItems(texts)
    box.setCurrentIndex(current)
    box.setVisible(len(texts) > 1)
