"""The widgets of the panel's second page. `render` fills them in, and `Controls` connects them."""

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
    QTabBar,
    QVBoxLayout,
    QWidget,
)

from ..core.features.encoder.weights import SIZE
from ..core.jobs.reference_sample import DEFAULT_COUNT
from ..core.runtime.translation import tr
from ..core.settings import CHOICES, LIMITS
from .class_buttons import ClassButtons
from .curve_plot import CurvePlot
from .dates_beside import DatesBeside
from .widgets import button, column, row, text_label

# The log odds of one step of the slider.
BIAS_STEP = 0.25


class LabelPage(QWidget):
    """From the top: the image, the steps, the classes, the step's own box, and the status."""

    def __init__(self, project: QgsProject, parent: QWidget) -> None:
        super().__init__(parent)
        page = QVBoxLayout(self)
        page.setSpacing(3)
        page.setContentsMargins(6, 4, 6, 4)
        self._add_image(page)
        self.steps = QTabBar()
        for title in (tr("1 Label"), tr("2 Check"), tr("3 Deliver")):
            self.steps.addTab(title)
        page.addWidget(self.steps)
        self.classes = ClassButtons(project)
        page.addWidget(self.classes, 1)
        self.labelling = self._labelling()
        self.checking = self._checking()
        self.delivering = self._delivering()
        self.walk_box = self._walk_box()
        for box in (self.labelling, self.checking, self.delivering, self.walk_box):
            page.addWidget(box)
        self._add_status(page)
        self.dates = DatesBeside()
        self.plot = CurvePlot()
        page.addWidget(self.dates)
        page.addWidget(self.plot)
        page.addStretch()

    def _add_image(self, page: QVBoxLayout) -> None:
        self.title = text_label()
        self.encoder_offer = text_label()
        self.restart = button(tr("Another map…"), tr("Goes back to the first page. All is saved."))
        self.composite = QComboBox()
        self.date = QComboBox()
        self.encoder = QComboBox()
        self.date.setToolTip(tr("The date that is shown. T goes to the next one."))
        self.bands = button(tr("Bands…"), tr("What each band was taken for"))
        self.encoder_use = QLabel()
        self.encoder.addItems(CHOICES["encoder"])
        self.encoder_offer.setText(
            tr(
                "Imagery this fine is mapped far better with the encoder: choose “on” to "
                "download it once ({size:.0f} MB)."
            ).format(size=SIZE / 1e6)
        )
        heading = row(self.title, self.restart)
        heading.setStretch(0, 1)
        page.addLayout(heading)
        page.addLayout(row(self.composite, self.date))
        page.addLayout(row(self.bands, self.encoder_use, self.encoder))
        page.addWidget(self.encoder_offer)

    def _labelling(self) -> QWidget:
        self.bias = QSlider(Qt.Orientation.Horizontal)
        self.bias.setRange(*(round(limit / BIAS_STEP) for limit in LIMITS["class_bias"]))
        self.bias.setPageStep(2)
        self.bias.setTracking(False)
        self.bias.setTickInterval(self.bias.maximum())
        self.bias.setTickPosition(QSlider.TickPosition.TicksBelow)
        self.bias.setToolTip(
            tr("Less or more of the picked class. The middle is as it was learned.")
        )
        self.tools = {
            "draw": button(tr("Draw"), tr("Click for a point, or drag for a stroke (D)")),
            "polygon": button(
                tr("Polygon"), tr("Click its corners and right-click, or drag around it (G)")
            ),
            "erase": button(tr("Erase"), tr("Click or drag over labels (X)")),
        }
        for each in self.tools.values():
            each.setCheckable(True)
        self.next_place = button(tr("Suggest (N)"), tr("Goes to where a label would help most"))
        self.edits = QCheckBox(tr("Edit the map only (O)"))
        self.edits.setToolTip(
            tr("Sets the class of the ground that you draw on, and teaches nothing")
        )
        self.snaps = QCheckBox(tr("Whole patch"))
        self.snaps.setToolTip(tr("A click edits the whole patch of the preview under it"))
        self.undo = button(tr("Undo"), "Ctrl+Z")
        self.redo = button(tr("Redo"), "Ctrl+Shift+Z")
        self.flash = button(tr("Flash (F)"), tr("Shows what the last label changed"))
        self.shows_preview = QCheckBox(tr("Preview (H)"))
        self.shows_uncertainty = QCheckBox(tr("Low confidence"))
        self.shows_uncertainty.setToolTip(tr("Shows in yellow where the map is unsure"))
        self.opacity = QSlider(Qt.Orientation.Horizontal)
        self.opacity.setRange(0, 100)
        self.opacity.setToolTip(tr("Fades the preview"))
        return column(
            row(QLabel(tr("Less")), self.bias, QLabel(tr("More of this class"))),
            row(*self.tools.values(), self.next_place),
            row(self.edits, self.snaps),
            row(self.undo, self.redo, self.flash),
            row(self.shows_preview, self.opacity, self.shows_uncertainty),
        )

    def _checking(self) -> QWidget:
        self.check = button("", tr("Goes through the labels that look like another class"))
        self.assess = button(
            tr("Assess"), tr("Draws random points for you to label, and then reports the areas")
        )
        self.sample_size = QSpinBox()
        self.sample_size.setRange(20, 5000)
        self.sample_size.setValue(DEFAULT_COUNT)
        self.sample_size.setSuffix(tr(" points"))
        self.more_points = button(
            tr("Add points"), tr("Adds so many points to the reference sample")
        )
        self.new_sample = button(tr("New sample"), tr("Makes Assess draw other points"))
        return column(
            row(self.check),
            row(self.assess, self.sample_size),
            row(self.more_points, self.new_sample),
        )

    def _delivering(self) -> QWidget:
        self.make_map = button(
            tr("Make the map"), tr("Saves the whole map, with its report and any polygons")
        )
        self.save_as = button(
            tr("Other files…"), tr("Saves the map elsewhere, or with other results")
        )
        return column(row(self.make_map, self.save_as))

    def _walk_box(self) -> QWidget:
        self.question = text_label()
        self.skip = button(tr("Skip (N)"))
        self.end_walk = button(tr("Stop (Esc)"))
        frame = QFrame()
        frame.setFrameShape(QFrame.Shape.StyledPanel)
        box = QVBoxLayout(frame)
        box.addWidget(self.question)
        box.addLayout(row(self.skip, self.end_walk))
        return frame

    def _add_status(self, page: QVBoxLayout) -> None:
        self.working = QProgressBar()
        self.working.setTextVisible(False)
        self.working.setFixedHeight(5)
        self.progress = QProgressBar()
        self.cancel = button(tr("Cancel"))
        self.status = text_label(is_rich=True)
        page.addWidget(self.working)
        page.addLayout(row(self.progress, self.cancel))
        page.addWidget(self.status)


def offer(box: QComboBox, texts: Sequence[str], current: int) -> None:
    """Fills a list, which is shown only if there is a choice."""
    if [box.itemText(at) for at in range(box.count())] != list(texts):
        box.clear()
        box.addItems(texts)
    box.setCurrentIndex(current)
    box.setVisible(len(texts) > 1)
