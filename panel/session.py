"""The view of a document: ties its page, the canvas and the engine together."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from html import escape
from pathlib import Path
from typing import Callable

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsCsException,
    QgsGeometry,
    QgsPointXY,
    QgsProject,
)
from qgis.gui import QgsMapCanvas
from qgis.PyQt.QtCore import QObject, QTimer, pyqtSignal
from qgis.PyQt.QtWidgets import QWidget

from ..algorithms.base import thread_count
from ..algorithms.layers.recipes import RecipeLabels, read_imagery
from ..algorithms.layers.sources import crs_text
from ..core import Extent, SemilabelError
from ..core.features.encoder import fitting, weights
from ..core.imagery.table.band_table import BandTable
from ..core.jobs.open_imagery import save_answers
from ..core.labels.class_list import legend_of
from ..core.mapping.recipe import BROUGHT, EDITS, TRAINING
from ..core.output.band_table_file import Answers
from ..core.runtime.errors import LabelError
from ..core.runtime.translation import tr
from .bands_dialog import BandsDialog
from .dialogs import SaveDialog
from .document import WRITTEN, Document
from .engine import Answer, Engine, Opened, Wish
from .finishing import Finishing
from .fixes import fixed_ground, pixel_at
from .group import Group
from .image_view import ImageView
from .label_page import LabelPage, offer
from .map_tool import LabelTool
from .paths import unused_path
from .preview import Preview
from .state import State
from .status import describe
from .stepper import Stepper
from .walks import ReferenceWalk, SuggestionWalk, SuspectWalk, Walk

_PAN_DELAY_MS = 60


class Session(QObject):
    """What the user can do. `failed` gives a message, or "" when all is well again."""

    failed = pyqtSignal(str)

    def __init__(
        self,
        project: QgsProject,
        canvas: QgsMapCanvas,
        document: Document,
        state: State,
        parent: QWidget,
    ) -> None:
        super().__init__(parent)
        self._project, self._canvas, self.document, self.state = project, canvas, document, state
        self.page, self.tool = LabelPage(project, parent), LabelTool(canvas)
        self.preview, self.image = Preview(project, state, self), ImageView(project, state)
        self.finishing = Finishing(project, state, document, self)
        self._group, self._stepper = Group(project), Stepper(canvas, project, state.hidden)
        self._stepper.end()  # the project may have been saved in the middle of a walk
        self.walk: Walk | None = None
        self.opened: Opened | None = None
        self.answer: Answer | None = None
        self._labels, self._watched = RecipeLabels([], None, []), set[str]()
        self._engine = self._new_engine()
        self._pan_timer = QTimer(self, singleShot=True, interval=_PAN_DELAY_MS, timeout=self._ask)
        self._connections = (
            (canvas.extentsChanged, self._on_pan),
            (canvas.mapToolSet, self._show_mode),
            (canvas.xyCoordinates, self._probe),
            (project.writeProject, self._save_state),
        )
        for signal, slot in self._connections:
            signal.connect(slot)
        self.tool.drawn.connect(self._draw)
        self.tool.erased.connect(self._erase)
        self.finishing.said.connect(self._say)
        self.finishing.map_made.connect(self._on_map_made)
        self.finishing.runner.failed.connect(self._on_run_failed)

    @property
    def is_idle(self) -> bool:
        """Whether all that was asked for has been shown."""
        return not (self._is_working or self._pan_timer.isActive() or self.finishing.runner.is_busy)

    def close(self) -> None:
        """Ends all work, frees the image, and leaves the labels and maps where they are."""
        for signal, slot in self._connections:
            signal.disconnect(slot)
        for layer in self.document.layers(BROUGHT, *WRITTEN):
            if layer.id() in self._watched:
                layer.afterCommitChanges.disconnect(self.labels_changed)
        self._pan_timer.stop()
        self._engine.close()
        self.finishing.runner.cancel()
        self._stepper.end()
        self._canvas.unsetMapTool(self.tool)
        for part in (self.preview, self.image, self.document, self._group):
            part.close()
        self.page.hide()
        for part in (self.tool, self.page, self):
            part.deleteLater()

    def set_open(self, is_open: bool) -> None:
        """A hidden panel computes nothing, and gives the canvas back."""
        self.state.is_open = is_open
        self.end_walk()
        if is_open:
            self.use_mode("draw")
            self.labels_changed()
        else:
            self._canvas.unsetMapTool(self.tool)
            self._engine.ask(None)

    def edit(self, change: Callable[[Document], None]) -> None:
        """Changes labels or classes. Shows any error, and updates the preview."""
        try:
            change(self.document)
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
        for layer in self.document.layers(BROUGHT, *WRITTEN):
            if layer.id() not in self._watched:  # for edits made with QGIS's own tools
                layer.afterCommitChanges.connect(self.labels_changed)
                self._watched.add(layer.id())
        self.failed.emit("")
        try:
            found = self.document.read()
            # The engine retrains for a new object, which an edit gives no cause for.
            is_same = found.training == self._labels.training
            self._labels = replace(found, training=self._labels.training) if is_same else found
        except SemilabelError as error:
            self.failed.emit(str(error))
        self._ask()

    def pick(self, place: int) -> None:
        """A class's key or button: the answer at a walk's stop, or else the class to draw."""
        if (walk := self.walk) and walk.stop:
            self.edit(lambda document: walk.answer(document.classes[place]))
        elif not walk:
            self.state.current = place
            self.use_mode("draw" if self.tool.mode == "erase" else self.tool.mode)
        self.refresh()

    def use_mode(self, mode: str) -> None:
        """Takes the canvas, to "draw", to draw a "polygon", or to "erase"."""
        self.tool.cancel()
        self.tool.mode = mode
        self._canvas.setMapTool(self.tool)
        self._canvas.setFocus()
        self.refresh()

    def show_image(self, date: int | None = None, composite: str | None = None) -> None:
        """Another date or composite, or the same again."""
        self.state.date = self.state.date if date is None else date
        self.state.composite = composite or self.state.composite
        self.image.show()
        self._canvas.setFocus()
        self.refresh()

    def show_bands(self) -> None:
        """Opens the band table."""
        notes = []
        if self.opened:
            warnings = [tr("Warning: {text}").format(text=each) for each in self.opened.warnings]
            notes = [*warnings, *self.opened.log]
        if tables := self._engine.tables:
            BandsDialog(notes, tables, partial(self._correct_bands, tables), self.page).show()

    def _correct_bands(self, tables: Sequence[BandTable], answers: Sequence[Answers]) -> None:
        """Each correction gets a new file, since the earlier table may be the user's own."""
        recipe, changes = self.document.recipe, {}
        for side, table, own in zip(("image", "after"), tables, answers):
            if own:
                path = unused_path(self._project, recipe.labels_path, "bands.csv")
                save_answers(table, own, Path(path))
                changes[side] = replace(getattr(recipe, side), bands_from=path)
        if changes:
            self.end_walk()
            self.edit(partial(self._start_anew, **changes))

    def _start_anew(self, document: Document, **changes: object) -> None:
        document.update(**changes)
        self._engine.close()
        self._engine.deleteLater()
        self._engine, self.answer = self._new_engine(), None
        self._leave_saved_map()

    def show_preview(self, visible: bool) -> None:
        """Shows or hides the preview. While it shows, the saved map would only be in its way."""
        self.state.shows_preview = visible and not isinstance(self.walk, ReferenceWalk)
        if self.state.shows_preview:
            self._group.show(self.state.map, False)
        self.refresh()

    def show_doubt(self, shown: bool) -> None:
        """Previews doubt, or classes."""
        self.state.shows_doubt = shown
        self._leave_saved_map()
        self._ask()

    def fade(self, percent: int) -> None:
        """Sets the preview's opacity."""
        self.state.opacity = percent
        self.refresh()

    def use_encoder(self, setting: str) -> None:
        """Learns again with this setting of `ENCODER`, after a download if "on" needs one."""
        switch = partial(self._start_anew, encoder=setting)
        self.end_walk()
        self._canvas.setFocus()
        if setting == "on" and not weights.is_installed():
            self.finishing.runner.run("downloadencoder", {}, lambda _: self.edit(switch))
            self._say(escape(tr("Downloading the encoder…")))
        elif setting != self.document.recipe.encoder:
            self.edit(switch)

    def next_place(self) -> None:
        """Skips the walk's stop, or starts a walk through the suggestions."""
        if self.walk is None:
            self._leave_saved_map()
            self.walk = SuggestionWalk(self.document, self._image_crs)
        elif self.walk.stop:
            self.walk.skip()
        self._ask()
        self._go_on()

    def check_labels(self) -> None:
        """Starts a walk through the labels that look wrong."""
        self.end_walk()
        self._leave_saved_map()
        suspects = self.answer.suspects if self.answer else ()
        self.walk = SuspectWalk(self.document, suspects, self._image_crs)
        self._go_on()

    def end_walk(self) -> None:
        """Back to drawing. That also cancels the search for a suggestion."""
        walk, self.walk = self.walk, None
        self.tool.cancel()
        self._stepper.end()
        if walk is not None:
            self._stepper.go_back()
            self._ask()
        self.refresh()

    def make_map(self, then: Callable[[], None] = lambda: None, ask: bool = False) -> None:
        """Maps the whole image. The first time, or if told to `ask`, it asks where to."""
        self.end_walk()
        self._canvas.setFocus()  # or the keys would go to the widget after the disabled button
        recipe = self.document.recipe
        if recipe.map_path and not ask:
            self.finishing.make_map(self._labels, then)
            return
        path = recipe.map_path or unused_path(self._project, recipe.labels_path, "map.tif")
        dialog = SaveDialog(recipe, path, self.page)
        dialog.chosen.connect(partial(self._save_as, then))
        dialog.open()

    def assess(self) -> None:
        """Takes the next step to a report: the map, the sample, its labels, or the report."""
        self.end_walk()
        self._canvas.setFocus()
        if not self.finishing.is_current(self._labels):
            self.make_map(self.assess)
        elif (reference := self.document.reference) is None:
            self.finishing.draw_sample(self.page.sample_size.value(), self.assess)
        else:
            self._stepper.hide_maps(self.document.layers(BROUGHT, *WRITTEN))
            self.walk = ReferenceWalk(self.document, *reference)
            self.show_preview(False)
            self._go_on()
        self.refresh()

    def forget_sample(self) -> None:
        """The next assessment draws new points. The old ones stay, as a layer and a file."""
        self.end_walk()
        self.edit(lambda document: document.forget_reference())

    def cancel_run(self) -> None:
        """Stops the toolbox entry that is running."""
        self.finishing.runner.cancel()
        self._on_run_failed("")

    def refresh(self) -> None:
        """Brings the page, the preview and the project's record up to date."""
        state, page, is_busy = self.state, self.page, self.finishing.runner.is_busy
        classes, history, answer = self.document.classes, self.document.history, self.answer
        state.current = min(state.current, len(classes) - 1)
        self._save_state()
        self.preview.refresh()
        self.tool.color = classes[state.current].color
        counts = Counter(f.value for each in self._labels.training for f in each.features)
        current = -1 if self.walk else state.current
        page.classes.show_classes(classes, current, counts, answer.hectares if answer else {})
        self._show_mode()
        self._show_image_controls()
        page.snaps.setEnabled(page.fixes.isChecked())
        page.undo.setEnabled(bool(history.done))
        page.redo.setEnabled(bool(history.undone))
        page.flash.setEnabled(bool(answer and answer.changed is not None))
        page.shows_preview.setChecked(state.shows_preview)
        page.shows_doubt.setChecked(state.shows_doubt)
        page.opacity.setValue(state.opacity)
        page.working.setMaximum(0 if self._is_working else 1)
        suspects = len(answer.suspects) if answer else 0
        page.check.setText(tr("Check labels ({count})").format(count=suspects))
        page.check.setEnabled(bool(suspects))
        page.walk_box.setVisible(self.walk is not None)
        for button in (page.make_map, page.save_as, page.assess, page.new_sample):
            button.setEnabled(bool(answer and answer.has_map) and not is_busy)
        page.encoder.setEnabled(not is_busy)
        page.sample_size.setVisible(self.document.reference is None)
        page.new_sample.setVisible(self.document.reference is not None)
        for widget in (page.progress, page.cancel):
            widget.setVisible(is_busy)

    @property
    def _is_working(self) -> bool:
        wish, answer = self._engine.wish, self.answer
        return wish is not None and not (answer and answer.wish is wish and answer.is_final)

    @property
    def _image_crs(self) -> QgsCoordinateReferenceSystem:
        if self.opened is None:
            return self._canvas.mapSettings().destinationCrs()
        return QgsCoordinateReferenceSystem.fromWkt(self.opened.grid.crs)

    def _to_image(self) -> QgsCoordinateTransform:
        crs = self._canvas.mapSettings().destinationCrs()
        return QgsCoordinateTransform(crs, self._image_crs, self._project)

    def _new_engine(self) -> Engine:
        recipe = self.document.recipe
        if recipe.encoder == "on" and not weights.is_installed():
            self.document.update(encoder="auto")  # opening a project is no request for a download
        images = [
            read_imagery(each, self._project) for each in (recipe.image, recipe.after) if each
        ]
        engine = Engine(images, self.document.recipe, thread_count(), self)
        engine.opened.connect(self._on_opened)
        engine.answered.connect(self._show)
        engine.probed.connect(self.page.plot.show_pixel)
        engine.pictured.connect(self.page.dates.show_pictures)
        engine.failed.connect(self._on_failed)
        self.page.status.setText(escape(tr("Reading the image…")))
        return engine

    def _draw(self, shape: QgsGeometry) -> None:
        def add(document: Document) -> None:
            if self.walk:
                raise LabelError(tr("Press the outlined pixel's number. To draw again, press Esc."))
            shape.transform(self._to_image())
            label, is_fix = document.classes[self.state.current], self.page.fixes.isChecked()
            ground = (
                fixed_ground(shape, self.answer, self.page.snaps.isChecked()) if is_fix else shape
            )
            document.add(EDITS if is_fix else TRAINING, ground, self._image_crs, label)
            self._leave_saved_map()
            self.image.show()

        self.edit(add)

    def _erase(self, area: QgsGeometry) -> None:
        self.end_walk()
        role = EDITS if self.page.fixes.isChecked() else TRAINING
        crs = self._canvas.mapSettings().destinationCrs()
        self._leave_saved_map()
        self.edit(lambda document: document.erase(role, area, crs))

    def _save_as(self, then: Callable[[], None], choices: dict[str, object]) -> None:
        self.edit(lambda document: document.update(**choices))
        if self.document.recipe.map_path == choices["map_path"]:
            self.make_map(then)

    def _leave_saved_map(self) -> None:
        """Labelling goes on, so the preview takes over from the map that hides the image."""
        if self._group.is_shown(self.state.map):
            self.show_preview(True)

    def _show_mode(self, *_: object) -> None:
        for mode, button in self.page.modes.items():
            button.setChecked(mode == self.tool.mode and self._canvas.mapTool() is self.tool)

    def _show_image_controls(self) -> None:
        page, recipe, dates, opened = self.page, self.document.recipe, self.image.dates, self.opened
        titles = " → ".join(each.title for each in (recipe.image, recipe.after) if each)
        page.title.setText(tr("Learning from {image}").format(image=titles))
        names = [each.name for each in dates[self.state.date].composites] if dates else []
        chosen = self.state.composite
        offer(page.composite, names, names.index(chosen) if chosen in names else 0)
        offer(page.date, [each.title for each in dates], self.state.date)
        warnings = len(opened.warnings) if opened else 0
        page.bands.setText(
            tr("Bands: {count} warning(s)…").format(count=warnings) if warnings else tr("Bands…")
        )
        page.dates.setVisible(recipe.after is not None)
        page.plot.setVisible(recipe.after is None)
        page.encoder.setCurrentText(recipe.encoder)
        page.encoder.setToolTip(escape(opened.encoder_note) if opened else "")
        page.encoder_offer.setVisible(bool(opened and fitting.offer() in opened.encoder_note))

    def _save_state(self, *_: object) -> None:
        self.state.save(self._project, self.document.path)

    def _on_pan(self) -> None:
        self._pan_timer.start()

    def _probe(self, point: QgsPointXY) -> None:
        # At a walk's stop, the pictures stay on the point that is asked about.
        if not (self.walk and self.walk.stop and self.document.recipe.after):
            self._probe_at(point, self._canvas.mapSettings().destinationCrs())

    def _probe_at(self, point: QgsPointXY, crs: QgsCoordinateReferenceSystem) -> None:
        if self.opened and self.state.is_open:
            with suppress(QgsCsException):
                place = QgsCoordinateTransform(crs, self._image_crs, self._project).transform(point)
                self._engine.probe(*pixel_at(place, self.opened.grid), self.state.composite)

    def _ask(self) -> None:
        if self.state.is_open and not isinstance(self.walk, ReferenceWalk):
            box, crs = self._canvas.extent(), self._canvas.mapSettings().destinationCrs()
            view = Extent(
                box.xMinimum(), box.yMinimum(), box.xMaximum(), box.yMaximum(), crs_text(crs)
            )
            walk, labels = self.walk, self._labels
            passed_over = (
                [*walk.passed_over] if isinstance(walk, SuggestionWalk) and not walk.stop else None
            )
            self._engine.ask(
                Wish(
                    labels.training,
                    labels.edits,
                    view,
                    self.state.shows_doubt,
                    passed_over,
                    self.document.recipe.smallest_patch,
                )
            )
        self.refresh()

    def _on_opened(self, opened: Opened) -> None:
        self.opened, self.image.dates = opened, opened.dates
        self.image.show()
        if (layer := self.image.layer) is not None:
            whole = self._canvas.mapSettings().layerExtentToOutputExtent(layer, layer.extent())
            if not whole.intersects(self._canvas.extent()):
                self._canvas.setExtent(whole)
        self.refresh()

    def _on_failed(self, wish: Wish | None, message: str) -> None:
        if wish is self._engine.wish:
            self._engine.ask(None)
            self._say("")
            self.failed.emit(message)

    def _show(self, answer: Answer) -> None:
        if answer.wish is not self._engine.wish:
            return
        earlier, self.answer, classes = self.answer, answer, self.document.classes
        self.preview.show(answer, legend_of(classes))
        steps, curves = answer.curves
        self.page.plot.show_classes(
            steps, [(c.color, curves[c.code]) for c in classes if c.code in curves]
        )
        if answer.suggestion and isinstance(self.walk, SuggestionWalk) and not self.walk.stop:
            self.walk.go_to(answer.suggestion)
            self._go_on()
        news = describe(answer, self.document.recipe, self._labels.warnings)
        if earlier is None:
            self._say(f"{news}<br>{escape(self.state.reference_note)}")
        elif not (self.finishing.is_current(self._labels) or self.finishing.runner.is_busy):
            self._say(news)  # what was said of the saved map stands until the labels move on
        self.refresh()

    def _go_on(self) -> None:
        walk = self.walk
        stop = walk.stop if walk else None
        if stop and self.opened:
            self.page.question.setText(stop.question)
            self._stepper.go_to(stop, self.opened.grid)
            self._probe_at(stop.point, stop.crs)
            self._canvas.setMapTool(self.tool)
            self._canvas.setFocus()
        elif isinstance(walk, SuggestionWalk):
            self.page.question.setText(tr("Looking for the next place…"))
        else:
            self.end_walk()
            if isinstance(walk, ReferenceWalk):
                self.finishing.report()
        self.refresh()

    def _say(self, markup: str) -> None:
        self.page.status.setText(markup)
        self.refresh()

    def _on_map_made(self) -> None:
        self.show_preview(False)

    def _on_run_failed(self, message: str) -> None:
        self._say("" if message else escape(tr("Canceled.")))
        self.failed.emit(message)
