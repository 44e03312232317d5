"""One image being labelled: ties the page, the canvas, the labels and the engine together."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from html import escape

from qgis.core import QgsCsException, QgsGeometry, QgsProject, QgsRasterLayer
from qgis.gui import QgsMapCanvas
from qgis.PyQt.QtCore import QObject, QTimer, pyqtSignal

from ..algorithms.base import thread_count
from ..algorithms.compat import POINT_LAYER
from ..algorithms.layers.rasters import describe_raster
from ..algorithms.layers.sources import crs_text
from ..core import BaggingSettings, Extent, Image, Labels, SemilabelError
from ..core.features.encoder.fitting import offer
from ..core.features.encoder.weights import is_installed
from ..core.runtime.errors import LabelError
from ..core.runtime.translation import tr
from .document import LabelSet
from .engine import Answer, Engine, Wish
from .finishing import Finishing
from .label_layers import read_layers
from .label_page import LabelPage
from .map_tool import LabelTool
from .preview import Preview
from .state import State
from .stepper import Stepper
from .walks import ReferenceWalk, SuggestionWalk, SuspectWalk, Walk

_PAN_DELAY_MS = 60
_MOST_WARNINGS = 2


class Session(QObject):
    """What the user can do. `failed` gives a message, or "" when all is well again."""

    failed = pyqtSignal(str)

    def __init__(self, project: QgsProject, canvas: QgsMapCanvas, state: State) -> None:
        super().__init__()
        self._project, self._canvas, self.state = project, canvas, state
        self.labels = LabelSet(project, state)
        self._source = Image([describe_raster(self.image)])
        self.labels.layer_for(POINT_LAYER, self.image.crs())
        self.labels.restyle()
        self.page, self.tool, self.preview = LabelPage(), LabelTool(canvas), Preview(project)
        self.finishing = Finishing(project, state, self.labels)
        self._stepper = Stepper(canvas, project, state.hidden)
        self._stepper.end()  # the project may have been saved in the middle of a walk
        self._engine = self._new_engine()
        self.walk: Walk | None = None
        self.answer: Answer | None = None
        self._described: Sequence[Labels] = ()
        self._watched: set[str] = set()
        self._pan_timer = QTimer(self, singleShot=True, interval=_PAN_DELAY_MS, timeout=self._ask)
        canvas.extentsChanged.connect(self._on_pan)
        self.tool.drawn.connect(self._draw)
        self.tool.erased.connect(self._erase)
        canvas.mapToolSet.connect(self._show_mode)
        self.finishing.said.connect(self._say)
        self.finishing.map_made.connect(lambda: self.show_preview(False))
        self.finishing.runner.failed.connect(self._on_run_failed)
        self.preview.fade(state.opacity / 100)
        self.preview.set_visible(state.shows_preview)
        self._say(tr("Reading the image…"))
        self.labels_changed()

    @property
    def image(self) -> QgsRasterLayer:
        """The layer that is being mapped."""
        return self._project.mapLayer(self.state.image)

    @property
    def is_idle(self) -> bool:
        """Whether all that was asked for has been shown."""
        is_answered = self.answer is not None and self.answer.wish is self._engine.wish
        return is_answered and not (self._pan_timer.isActive() or self.finishing.runner.is_busy)

    def close(self) -> None:
        """Cancels all work, and leaves the labels and maps where they are."""
        self._canvas.extentsChanged.disconnect(self._on_pan)
        self._canvas.mapToolSet.disconnect(self._show_mode)
        self._pan_timer.stop()
        self._engine.close()
        self.finishing.runner.cancel()
        self._stepper.end()
        self._canvas.unsetMapTool(self.tool)
        self.tool.deleteLater()
        self.preview.close()
        self.labels.close()
        for layer in self.labels.layers:
            if layer.id() in self._watched:
                layer.afterCommitChanges.disconnect(self.labels_changed)

    @contextmanager
    def editing(self) -> Iterator[LabelSet]:
        """For a block that changes labels or classes. Shows its error, and updates the preview."""
        try:
            yield self.labels
        except SemilabelError as error:
            self.failed.emit(str(error))
        except QgsCsException:
            self.failed.emit(tr("That place does not exist in the layer's CRS."))
        else:
            self.labels_changed()
            if self.walk:
                self._go_on()

    def labels_changed(self) -> None:
        """Reads the labels again, and asks for their preview."""
        for layer in self.labels.layers:
            if layer.id() not in self._watched:  # for edits made with QGIS's own tools
                layer.afterCommitChanges.connect(self.labels_changed)
                self._watched.add(layer.id())
        self.failed.emit("")
        try:
            described = read_layers(self.labels.layers, self.labels.field, self.image)
            if described != self._described:  # the engine retrains for a new object
                self._described = described
        except SemilabelError as error:
            self.failed.emit(str(error))
        self._ask()
        self.refresh()

    def pick(self, position: int) -> None:
        """A class's key or button: the answer at a walk's stop, or else the class to draw."""
        if position >= len(self.labels.classes):
            return
        if self.walk and self.walk.stop:
            with self.editing():
                self.walk.answer(self.labels.classes[position])
        elif not self.walk:
            self.state.current = position
            self.use_mode("draw" if self.tool.mode == "erase" else self.tool.mode)
        self.refresh()

    def use_mode(self, mode: str) -> None:
        """Takes the canvas, to "draw", to draw a "polygon", or to "erase"."""
        self.tool.cancel()
        self.tool.mode = mode
        self._canvas.setMapTool(self.tool)
        self._canvas.setFocus()
        self.refresh()

    def show_preview(self, visible: bool) -> None:
        """Shows or hides the preview. While it shows, the saved map would only be in its way."""
        visible = visible and not isinstance(self.walk, ReferenceWalk)
        self.state.shows_preview = visible
        self.preview.set_visible(visible)
        node = self._project.layerTreeRoot().findLayer(self.state.map)
        if visible and node is not None:
            node.setItemVisibilityChecked(False)
        self.refresh()

    def show_doubt(self, shown: bool) -> None:
        """Previews doubt, or classes."""
        self.state.shows_doubt = shown
        self._leave_saved_map()
        self._ask()
        self.refresh()

    def fade(self, percent: int) -> None:
        """Sets the preview's opacity."""
        self.state.opacity = percent
        self.preview.fade(percent / 100)
        self.refresh()

    def use_encoder(self, setting: str) -> None:
        """Learns again with this setting of `ENCODER`, after a download if "on" needs one."""

        def switch(*_: object) -> None:
            self.state.encoder, self.state.map_labels = setting, ""
            self._engine.close()
            self._engine, self.answer = self._new_engine(), None
            self._say(tr("Reading the image…"))
            self._leave_saved_map()
            self._ask()

        self.end_walk()
        self._canvas.setFocus()
        if setting == "on" and not is_installed():
            self.finishing.runner.run("downloadencoder", {}, switch)
            self._say(tr("Downloading the encoder…"))
        elif setting != self.state.encoder:
            switch()

    def next_place(self) -> None:
        """Skips the walk's stop, or starts a walk through the suggestions."""
        if self.walk is None:
            self._leave_saved_map()
            self.walk = SuggestionWalk(self.labels, self.image.crs())
        elif self.walk.stop:
            self.walk.skip()
        self._ask()
        self._go_on()

    def check_labels(self) -> None:
        """Starts a walk through the labels that look wrong."""
        self.end_walk()
        self._leave_saved_map()
        self.walk = SuspectWalk(
            self.labels, self.answer.suspects if self.answer else (), self.image.crs()
        )
        self._go_on()

    def end_walk(self) -> None:
        """Back to drawing."""
        self.tool.cancel()
        self._stepper.end()
        self.walk = None
        self.refresh()

    def make_map(self) -> None:
        """Maps the whole image."""
        self.end_walk()
        self._canvas.setFocus()  # or the keys would go to the widget after the disabled button
        self.finishing.make_map(self._described)
        self.refresh()

    def assess(self) -> None:
        """Takes the next step to a report: the map, the sample, its labels, or the report."""
        self.end_walk()
        self._canvas.setFocus()
        reference = self.finishing.reference
        if not self.finishing.is_current(self._described):
            self.finishing.make_map(self._described, self.assess)
        elif reference is None:
            self.finishing.draw_sample(self.page.sample_size.value(), self.assess)
        else:
            self._stepper.hide_maps([self.preview.layer, *self.labels.layers])
            self.walk = ReferenceWalk(self.labels, reference, self.state.reference_field)
            self._go_on()
        self.refresh()

    def cancel_run(self) -> None:
        """Stops the toolbox entry that is running."""
        self.finishing.runner.cancel()
        self._on_run_failed("")

    def refresh(self) -> None:
        """Brings the page and the project's record up to date."""
        state, page, is_busy = self.state, self.page, self.finishing.runner.is_busy
        state.layers, state.classes = self.labels.layer_ids, self.labels.classes
        state.current = min(state.current, len(state.classes) - 1)
        state.save(self._project)
        self.tool.color = state.classes[state.current].color
        page.show_classes(state.classes, -1 if self.walk else state.current)
        self._show_mode()
        page.undo.setEnabled(bool(self.labels.history.done))
        page.redo.setEnabled(bool(self.labels.history.undone))
        page.shows_preview.setChecked(state.shows_preview)
        page.shows_doubt.setChecked(state.shows_doubt)
        page.opacity.setValue(state.opacity)
        note = self.answer.encoder_note if self.answer else ""
        page.encoder.setCurrentText(state.encoder)
        page.encoder.setEnabled(not is_busy)
        page.encoder.setToolTip(escape(note))
        page.encoder_offer.setVisible(offer() in note)
        suspects = len(self.answer.suspects) if self.answer else 0
        page.check.setText(tr("Check labels ({count})").format(count=suspects))
        page.check.setEnabled(bool(suspects))
        page.walk_box.setVisible(self.walk is not None)
        has_map = bool(self.answer and self.answer.legend and self.labels.layers)
        for button in (page.make_map, page.assess):
            button.setEnabled(has_map and not is_busy)
        page.sample_size.setVisible(self.finishing.reference is None)
        for widget in (page.progress, page.cancel):
            widget.setVisible(is_busy)

    def _new_engine(self) -> Engine:
        if self.state.encoder == "on" and not is_installed():
            self.state.encoder = "auto"  # opening a project is no request for a download
        engine = Engine(self._source, BaggingSettings(encoder=self.state.encoder), thread_count())
        engine.answered.connect(self._show)
        engine.failed.connect(self.failed)
        return engine

    def _draw(self, shape: QgsGeometry) -> None:
        with self.editing() as labels:
            if self.walk:
                raise LabelError(tr("Press a class's key for the ring. To draw again, press Esc."))
            crs = self._canvas.mapSettings().destinationCrs()
            labels.add(shape, crs, labels.classes[self.state.current])
            self._leave_saved_map()

    def _erase(self, area: QgsGeometry) -> None:
        self.end_walk()
        with self.editing() as labels:
            labels.erase(area, self._canvas.mapSettings().destinationCrs())
            self._leave_saved_map()

    def _leave_saved_map(self) -> None:
        """Labelling goes on, so the preview takes over from the map that hides the image."""
        node = self._project.layerTreeRoot().findLayer(self.state.map)
        if node is not None and node.itemVisibilityChecked():
            self.show_preview(True)

    def _show_mode(self, *_: object) -> None:
        for mode, button in self.page.modes.items():
            button.setChecked(mode == self.tool.mode and self._canvas.mapTool() is self.tool)

    def _on_pan(self) -> None:
        self._pan_timer.start()

    def _ask(self) -> None:
        if isinstance(self.walk, ReferenceWalk):  # the preview is hidden
            return
        box, crs = self._canvas.extent(), self._canvas.mapSettings().destinationCrs()
        view = Extent(box.xMinimum(), box.yMinimum(), box.xMaximum(), box.yMaximum(), crs_text(crs))
        walk = self.walk
        passed_over = (
            [*walk.passed_over] if isinstance(walk, SuggestionWalk) and not walk.stop else None
        )
        self._engine.ask(Wish(self._described, view, self.state.shows_doubt, passed_over))

    def _show(self, answer: Answer) -> None:
        if answer.wish is not self._engine.wish:
            return
        is_news = self.answer is None or answer.wish.labels is not self.answer.wish.labels
        is_news = is_news or bool(self.answer and answer.is_partial != self.answer.is_partial)
        self.answer = answer
        self.preview.show(answer)
        if answer.suggestion and isinstance(self.walk, SuggestionWalk):
            self.walk.go_to(answer.suggestion)
            self._go_on()
        if is_news:
            self._say(_describe(answer))
        self.refresh()

    def _go_on(self) -> None:
        walk = self.walk
        stop = walk.stop if walk else None
        if stop:
            self.page.question.setText(stop.question)
            self._stepper.go_to(stop, self.image)
            self._canvas.setMapTool(self.tool)
            self._canvas.setFocus()
        elif isinstance(walk, SuggestionWalk):
            self.page.question.setText(tr("Looking for the next place…"))
        else:
            self.end_walk()
            if isinstance(walk, ReferenceWalk):
                self.finishing.report()
        self.refresh()

    def _say(self, text: str) -> None:
        self.page.status.setText(text)
        self.refresh()

    def _on_run_failed(self, message: str) -> None:
        self._say("" if message else tr("Canceled."))
        self.failed.emit(message)


def _describe(answer: Answer) -> str:
    if answer.legend is None:
        lines = [
            tr(
                "Pick a class, and click on the image. The map appears once two classes have a "
                "label."
            )
        ]
    elif answer.changed is None:
        lines = [tr("Pick a class, and click where the preview is wrong.")]
    else:
        lines = [tr("The last label changed {share:.1%} of the view.").format(share=answer.changed)]
    if answer.is_partial:
        lines.append(
            tr(
                "This far out, the preview covers only the middle of the view. Zoom in, or make "
                "the map."
            )
        )
    return "\n".join(lines + answer.warnings[:_MOST_WARNINGS])
