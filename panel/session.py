"""The view of a document: ties its page, the canvas and the engine together."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from html import escape
from pathlib import Path
from typing import Callable, cast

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
from ..algorithms.compat import POINT_LAYER
from ..algorithms.layers.rasters import describe_extent
from ..algorithms.layers.recipes import RecipeLabels, read_recipe_images, read_recipe_old_map
from ..core import SemilabelError
from ..core.features.encoder import weights
from ..core.imagery.table.band_table import BandTable
from ..core.jobs.open_imagery import save_answers
from ..core.labels.class_list import legend_of
from ..core.mapping.recipe import BROUGHT, BY_PARCEL, EDITS, OLD_MAP, TRAINING
from ..core.output.band_table_file import Answers
from ..core.runtime.errors import LabelError
from ..core.runtime.translation import tr
from .bands_dialog import BandsDialog
from .delivery import Delivery
from .dialogs import SaveDialog
from .document import WRITTEN, Document
from .edited_ground import edited_ground, pixel_at
from .engine import Answer, Engine, PreviewRequest
from .group import Group
from .image_view import ImageView
from .label_page import LabelPage
from .map_tool import LabelTool
from .mode import Mode
from .opener import Opened
from .paths import unused_path
from .preview import Preview
from .rendering import Snapshot, render
from .state import CHECK, LABEL, State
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
        self._project = project
        self._canvas = canvas
        self.document = document
        self.state = state
        self.page = LabelPage(project, parent)
        self.tool = LabelTool(canvas)
        self.preview = Preview(project, state, self)
        self.image = ImageView(project, state)
        self.delivery = Delivery(project, state, document, self)
        self._group = Group(project)
        self._stepper = Stepper(canvas, project, state.hidden)
        self._stepper.end()  # the project may have been saved in the middle of a walk
        self.mode = Mode.TEACH
        self.walk: Walk | None = None
        self._status = ""
        self.opened: Opened | None = None
        self.answer: Answer | None = None
        self._labels = RecipeLabels([], None, [])
        self._watched = set[str]()
        self._engine = self._new_engine()
        self._pan_timer = QTimer(self, singleShot=True, interval=_PAN_DELAY_MS, timeout=self._ask)
        self._connections = (
            (canvas.extentsChanged, self._on_pan),
            (canvas.mapToolSet, self.refresh),
            (canvas.xyCoordinates, self._probe),
            (project.writeProject, self._save_state),
        )
        for signal, slot in self._connections:
            signal.connect(slot)
        self.tool.drawn.connect(self._draw)
        self.tool.erased.connect(self._erase)
        self.delivery.said.connect(self._say)
        self.delivery.map_made.connect(self._on_map_made)
        self.delivery.runner.failed.connect(self._on_run_failed)

    @property
    def is_idle(self) -> bool:
        """Whether all that was asked for has been shown."""
        return not (self._is_working or self._pan_timer.isActive() or self.delivery.runner.is_busy)

    def close(self) -> None:
        """Ends all work, frees the image, and leaves the labels and maps where they are."""
        for signal, slot in self._connections:
            signal.disconnect(slot)
        for layer in self.document.layers(BROUGHT, *WRITTEN):
            if layer.id() in self._watched:
                layer.afterCommitChanges.disconnect(self._on_edited_in_qgis)
        self._pan_timer.stop()
        self._engine.close()
        self.delivery.runner.cancel()
        self._stepper.end()
        self._canvas.unsetMapTool(self.tool)
        for part in (self.preview, self.image, self.document, self._group):
            part.close()
        self.page.hide()
        for part in (self.tool, self.page, self):
            part.deleteLater()

    def set_open(self, is_open: bool) -> None:
        """Resumes or pauses the work. A hidden panel computes nothing, and frees the canvas."""
        self.state.is_open = is_open
        self.end_walk()
        if is_open:
            self.use_tool("draw")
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
                self._continue_walk()

    def labels_changed(self) -> None:
        """Reads the labels again, and asks for their preview."""
        for layer in self.document.layers(BROUGHT, *WRITTEN):
            if layer.id() not in self._watched:
                layer.afterCommitChanges.connect(self._on_edited_in_qgis)
                self._watched.add(layer.id())
        self.failed.emit("")
        try:
            self._labels = self.document.read()
        except SemilabelError as error:
            self.failed.emit(str(error))
        self._ask()

    def _on_edited_in_qgis(self) -> None:
        self.document.history.forget()  # its features may have changed, or have other ids
        self.labels_changed()

    def pick(self, place: int) -> None:
        """Answers a walk's stop with the class at that `place`, or else picks it to draw with."""
        if (walk := self.walk) and walk.stop:
            self.edit(lambda document: walk.answer(document.classes[place]))
        elif not walk:
            self.state.current = place
            self.state.step = LABEL
            self.use_tool("draw" if self.tool.shape == "erase" else self.tool.shape)
        self.refresh()

    def use_tool(self, shape: str) -> None:
        """Takes the canvas, to "draw", to draw a "polygon", or to "erase"."""
        self.tool.cancel()
        self.tool.shape = shape
        self._canvas.setMapTool(self.tool)
        self._canvas.setFocus()
        self.refresh()

    def switch_editing(self) -> None:
        """Switches from teaching to editing the map only, or back."""
        if not self.mode.is_walk and self.document.recipe.job != BY_PARCEL:
            self.mode = Mode.TEACH if self.mode is Mode.EDIT else Mode.EDIT
            self.state.step = LABEL
        self.use_tool(self.tool.shape)

    def go_to_step(self, step: str) -> None:
        """Shows another step, and ends any walk."""
        if step != self.state.step:
            self.state.step = step
            self.end_walk()

    def try_bias(self, bias: float) -> None:
        """Previews less or more of the picked class, while the slider is being dragged."""
        code = self.document.classes[self.state.current].code
        self._labels = replace(self._labels, class_bias={**self._labels.class_bias, code: bias})
        self._leave_saved_map()
        self._ask()

    def set_bias(self, bias: float) -> None:
        """Saves the picked class's `bias`, which maps less or more of it."""
        self._leave_saved_map()
        self.edit(lambda document: document.set_bias(document.classes[self.state.current], bias))
        self._canvas.setFocus()

    def show_image(self, date: int | None = None, composite: str | None = None) -> None:
        """Shows the image at that `date` and in that `composite`. None keeps the current one."""
        if date is not None:
            self.state.date = date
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
        """Saves the `answers` in new files, since the earlier tables may be the user's own."""
        recipe = self.document.recipe
        changes = {}
        for side, table, own in zip(("image", "after"), tables, answers):
            if own:
                path = unused_path(self._project, recipe.labels_path, "bands.csv")
                save_answers(table, own, Path(path))
                changes[side] = replace(getattr(recipe, side), bands_from=path)
        if changes:
            self.end_walk()
            self.edit(partial(self._start_anew, **changes))

    def _start_anew(self, document: Document, **changes: object) -> None:
        """Changes fields of the recipe, and opens the image again in a new engine."""
        document.update(**changes)
        self._engine.close()
        self._engine.deleteLater()
        self._engine = self._new_engine()
        self.answer = None
        self.state.map_digest = ""
        self._leave_saved_map()

    def show_preview(self, visible: bool) -> None:
        """Shows or hides the preview. While it shows, the saved map would only be in its way."""
        self.state.shows_preview = visible and self.mode is not Mode.REFERENCE
        if self.state.shows_preview:
            for layer_id in self._saved_layers:
                self._group.show(layer_id, False)
        self.refresh()

    def show_uncertainty(self, shown: bool) -> None:
        """Previews uncertainty, or classes."""
        self.state.shows_uncertainty = shown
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
            self.delivery.runner.run("downloadencoder", {}, lambda _: self.edit(switch))
            self._say(escape(tr("Downloading the encoder…")))
        elif setting != self.document.recipe.encoder:
            self.edit(switch)

    def next_place(self) -> None:
        """Skips the walk's stop, or starts a walk through the suggestions."""
        if self.walk is None:
            self._leave_saved_map()
            self._start_walk(Mode.SUGGESTIONS, SuggestionWalk(self.document))
        elif self.walk.stop:
            self.walk.skip()
        self._ask()
        self._continue_walk()

    def check_labels(self) -> None:
        """Starts a walk through the labels that look wrong."""
        self.end_walk()
        self._leave_saved_map()
        suspects = self.answer.suspects if self.answer else ()
        self._start_walk(Mode.SUSPECTS, SuspectWalk(self.document, suspects, self._image_crs))
        self._continue_walk()

    def _start_walk(self, mode: Mode, walk: Walk) -> None:
        self.mode = mode
        self.walk = walk
        self.state.step = LABEL if mode is Mode.SUGGESTIONS else CHECK

    def end_walk(self) -> None:
        """Ends any walk and any search for a suggestion, and goes back to drawing."""
        walk = self.walk
        self.walk = None
        self.tool.cancel()
        self._stepper.end()
        if walk is not None:
            self.mode = Mode.TEACH
            self._stepper.go_back()
            self._ask()
        self.refresh()

    def make_map(self, then: Callable[[], None] | None = None, ask: bool = False) -> None:
        """Maps the whole image. The first time, or if told to `ask`, it asks where to."""
        self.end_walk()
        self._canvas.setFocus()  # or the keys would go to the widget after the disabled button
        recipe = self.document.recipe
        if recipe.map_path and not ask:
            self.delivery.make_map(self._labels, then)
            return
        path = recipe.map_path or unused_path(self._project, recipe.labels_path, "map.tif")
        dialog = SaveDialog(recipe, path, self.page)
        dialog.chosen.connect(partial(self._save_as, then))
        dialog.open()

    def assess(self) -> None:
        """Takes the next step to a report: the map, the sample, its labels, or the report."""
        self.end_walk()
        self._canvas.setFocus()
        if not self.delivery.is_current(self._labels):
            self.make_map(self.assess)
        elif (reference := self.document.reference) is None:
            self.delivery.draw_sample(self.page.sample_size.value(), self.assess)
        else:
            saved = map(self._project.mapLayer, self._saved_layers)
            self._stepper.hide_maps([*self.document.layers(BROUGHT, OLD_MAP, *WRITTEN), *saved])
            self._start_walk(Mode.REFERENCE, ReferenceWalk(self.document, *reference))
            self.show_preview(False)
            self._continue_walk()
        self.refresh()

    def add_points(self) -> None:
        """Makes the reference sample larger, and goes on to the new points."""
        self.delivery.enlarge_sample(self.page.sample_size.value(), self.assess)
        self.refresh()

    def forget_sample(self) -> None:
        """Makes the next assessment draw new points. The old ones stay, as a layer and a file."""
        self.end_walk()
        self.state.estimates = {}
        self.edit(lambda document: document.forget_reference())

    def cancel_run(self) -> None:
        """Stops the toolbox entry that is running."""
        self.delivery.runner.cancel()
        self._on_run_failed("")

    def refresh(self, *_: object) -> None:
        """Brings the page, the preview and the project's record up to date."""
        state = self.state
        classes = self.document.classes
        state.current = max(min(state.current, len(classes) - 1), 0)
        if classes:
            self.tool.color = classes[state.current].color
        self._save_state()
        self.preview.refresh()
        stop = self.walk.stop if self.walk else None
        now = Snapshot(
            self.document,
            state,
            self.mode,
            self._labels,
            self.opened,
            self.answer,
            tool=self.tool.shape if self._canvas.mapTool() is self.tool else "",
            question=stop.question if stop else tr("Looking for the next place…"),
            status=self._status,
            is_assessed=bool(state.estimates) and self.delivery.is_current(self._labels),
            is_previewing=self._is_working,
            is_running=self.delivery.runner.is_busy,
        )
        render(self.page, now)

    @property
    def _is_working(self) -> bool:
        request = self._engine.request
        answer = self.answer
        is_answered = answer is not None and answer.request is request and answer.is_final
        return request is not None and not is_answered

    @property
    def _waiting_walk(self) -> SuggestionWalk | None:
        """The walk, if it waits for the engine's next suggestion."""
        if self.mode is Mode.SUGGESTIONS and self.walk and not self.walk.stop:
            return cast(SuggestionWalk, self.walk)
        return None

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
        options = read_recipe_old_map(recipe, self._project)
        options.update(settings=self.document.recipe.settings, threads=thread_count())
        engine = Engine(read_recipe_images(recipe, self._project), options, self)
        engine.opened.connect(self._on_opened)
        engine.answered.connect(self._show)
        engine.probed.connect(self.page.plot.show_pixel)
        engine.pictured.connect(self.page.dates.show_pictures)
        engine.failed.connect(self._on_failed)
        self._status = escape(tr("Reading the image…"))
        return engine

    def _draw(self, shape: QgsGeometry) -> None:
        def add(document: Document) -> None:
            if self.mode.is_walk:
                raise LabelError(tr("Press the outlined pixel's number. To draw again, press Esc."))
            if not document.classes:
                raise LabelError(tr("Wait until the old map's classes have been read."))
            shape.transform(self._to_image())
            label = document.classes[self.state.current]
            document.add(self._drawn_role, self._ground_of(shape), self._image_crs, label)
            self.state.step = LABEL
            self._leave_saved_map()
            self.image.show()

        self.edit(add)

    @property
    def _drawn_role(self) -> str:
        return EDITS if self.mode is Mode.EDIT else TRAINING

    def _ground_of(self, shape: QgsGeometry) -> QgsGeometry:
        """The shape to save for a drawn one. A click takes any parcel under it whole."""
        if shape.type() == POINT_LAYER:
            parcel = self.document.parcel_at(shape, self._image_crs)
            if parcel is not None:
                shape = parcel
        if self.mode is Mode.EDIT:
            return edited_ground(shape, self.answer, self.page.snaps.isChecked())
        return shape

    def _erase(self, area: QgsGeometry) -> None:
        self.end_walk()
        self.state.step = LABEL
        crs = self._canvas.mapSettings().destinationCrs()
        self._leave_saved_map()
        self.edit(lambda document: document.erase(self._drawn_role, area, crs))

    def _save_as(self, then: Callable[[], None] | None, choices: dict[str, object]) -> None:
        self.edit(lambda document: document.update(**choices))
        if self.document.recipe.map_path == choices["map_path"]:
            self.make_map(then)

    def _leave_saved_map(self) -> None:
        """Shows the preview in place of a saved map, which would hide the image."""
        if any(map(self._group.is_shown, self._saved_layers)):
            self.show_preview(True)

    @property
    def _saved_layers(self) -> list[str]:
        return [self.state.map, *self.state.polygons.values()]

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
        if self.state.is_open and self.mode is not Mode.REFERENCE:
            crs = self._canvas.mapSettings().destinationCrs()
            walk = self._waiting_walk
            labels = self._labels
            self._engine.ask(
                PreviewRequest(
                    labels.training,
                    labels.edits,
                    describe_extent(self._canvas.extent(), crs),
                    self.state.shows_uncertainty,
                    [*walk.passed_over] if walk else None,
                    self.document.recipe.smallest_patch,
                    labels.class_bias,
                )
            )
        self.refresh()

    def _on_opened(self, opened: Opened) -> None:
        self.opened = opened
        self.image.dates = opened.dates
        self.image.show()
        if (layer := self.image.layer) is not None:
            whole = self._canvas.mapSettings().layerExtentToOutputExtent(layer, layer.extent())
            if not whole.intersects(self._canvas.extent()):
                self._canvas.setExtent(whole)
        if old := opened.old_legend:
            self.edit(lambda document: document.adopt(old.classes))
        self.refresh()

    def _on_failed(self, request: PreviewRequest | None, message: str) -> None:
        if request is self._engine.request:
            self._engine.ask(None)
            self._say("")
            self.failed.emit(message)

    def _show(self, answer: Answer) -> None:
        if answer.request is not self._engine.request:
            return
        earlier = self.answer
        self.answer = answer
        classes = self.document.classes
        self.preview.show(answer, legend_of(classes))
        steps, curves = answer.curves
        lines = [(each.color, curves[each.code]) for each in classes if each.code in curves]
        self.page.plot.show_classes(steps, lines)
        if answer.suggestion and (walk := self._waiting_walk):
            walk.go_to(answer.suggestion, self._image_crs)
            self._continue_walk()
        news = describe(answer, self.document.recipe, self._labels.warnings)
        if earlier is None:
            self._say(f"{news}<br>{escape(self.state.reference_note)}")
        elif not (self.delivery.is_current(self._labels) or self.delivery.runner.is_busy):
            self._say(news)  # what was said of the saved map stands until the labels move on
        self.refresh()

    def _continue_walk(self) -> None:
        """Shows the walk's stop, or ends a walk that has none left."""
        walk = self.walk
        stop = walk.stop if walk else None
        if stop and self.opened:
            self._stepper.go_to(stop, self.opened.grid)
            self._probe_at(stop.point, stop.crs)
            self._canvas.setMapTool(self.tool)
            self._canvas.setFocus()
        elif self.mode is not Mode.SUGGESTIONS:
            is_sample_done = self.mode is Mode.REFERENCE
            self.end_walk()
            if is_sample_done:
                self.delivery.assess()
        self.refresh()

    def _say(self, markup: str) -> None:
        self._status = markup
        self.refresh()

    def _on_map_made(self) -> None:
        self.show_preview(False)

    def _on_run_failed(self, message: str) -> None:
        self._say("" if message else escape(tr("Canceled.")))
        self.failed.emit(message)
