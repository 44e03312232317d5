"""The dock, which starts and ends sessions as projects and layers come and go."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Callable

from qgis.core import (
    QgsMapLayer,
    QgsProcessingOutputLayerDefinition,
    QgsProject,
    QgsReferencedRectangle,
)
from qgis.gui import QgsDockWidget, QgsMapCanvas
from qgis.PyQt.QtCore import QCoreApplication, QTimer
from qgis.PyQt.QtWidgets import QFrame, QScrollArea, QVBoxLayout, QWidget

from ..algorithms.layers.rasters import describe_raster
from ..algorithms.layers.recipes import entry_of
from ..algorithms.layers.sources import layer_file
from ..algorithms.load_sample import sample_listeners
from ..core import SemilabelError
from ..core.mapping.recipe import BROUGHT, REFERENCE, Imagery, Recipe, Source
from ..core.runtime.translation import tr
from .controls import Controls
from .document import WRITTEN, Document
from .group import Group
from .image_chooser import ImageChooser
from .new_recipe import new_recipe
from .paths import imagery_path
from .runner import wait_for_runs
from .session import Session
from .start_page import StartPage
from .state import State, forget_state, load_state
from .widgets import text_label


class LabellingDock(QgsDockWidget):
    """Shows the start page, or the page of its `session`. Errors appear in `error`."""

    def __init__(self, project: QgsProject, canvas: QgsMapCanvas, parent: QWidget) -> None:
        super().__init__("Semilabel", parent)
        self.setObjectName("SemilabelPanel")
        self._project = project
        self._canvas = canvas
        self.session: Session | None = None
        self._controls: Controls | None = None
        self.fetch_dialog: QWidget | None = None
        self._body = QWidget()
        scroll = QScrollArea(self)
        self.start_page = StartPage(project, self._body)
        self.error = text_label()
        self.error.setStyleSheet("color: #222; background: #fdd; padding: 6px")
        self._pages = QVBoxLayout(self._body)
        self._pages.setContentsMargins(0, 0, 0, 0)
        self._pages.addWidget(self.error)
        self._pages.addWidget(self.start_page)
        scroll.setWidget(self._body)
        scroll.setWidgetResizable(True)
        scroll.setFrameShape(QFrame.Shape.NoFrame)
        scroll.setMinimumWidth(360)
        self.setWidget(scroll)
        self._show_error("")
        self.start_page.started.connect(self._start_from_form)
        self.start_page.sample_wanted.connect(self._load_sample)
        for chooser in (self.start_page.image, self.start_page.after):
            chooser.fetch_wanted.connect(partial(self._fetch, chooser))
        self.visibilityChanged.connect(self._on_visibility)
        self._connections = (
            (project.readProject, self.restore),
            (project.cleared, self._end),
            (project.cleared, self.start_page.clear),
            (project.layersWillBeRemoved["QStringList"], self._before_removal),
            (QCoreApplication.instance().aboutToQuit, self._end),
        )
        for signal, slot in self._connections:
            signal.connect(slot)
        sample_listeners.append(self._on_sample)

    def restore(self, *_: object) -> None:
        """Goes on with the session that the project remembers, if it has one."""
        self._start(partial(load_state, self._project))

    def shut_down(self) -> None:
        """Stops all work and waits for it, as the plugin unloads. The project keeps its record."""
        sample_listeners.remove(self._on_sample)
        for signal, slot in self._connections:
            signal.disconnect(slot)
        self._end()
        wait_for_runs()

    def _start_from_form(self) -> None:
        self._start(lambda: (self.start_page.recipe(), State()))
        self._show_only_its_layers()

    def _start(self, prepare: Callable[[], tuple[Recipe, State] | None]) -> None:
        try:
            if (found := prepare()) is None:
                return
            recipe, state = found
            self._end()
            document = Document(self._project, recipe)
            session = Session(self._project, self._canvas, document, state, self._body)
        except SemilabelError as error:
            self._show_error(str(error))
            return
        self.session = session
        self._controls = Controls(session, self._canvas)
        session.failed.connect(self._show_error)
        session.page.restart.clicked.connect(self._restart)
        self.start_page.hide()
        self._pages.addWidget(session.page)
        is_open = session.state.is_open
        self.setUserVisible(is_open)
        session.set_open(is_open)

    def _show_only_its_layers(self) -> None:
        if self.session is not None:
            own = self.session.document.layers(BROUGHT, *WRITTEN)
            Group(self._project).show_only([layer.id() for layer in own])

    def _end(self) -> None:
        session = self.session
        controls = self._controls
        self.session = None
        self._controls = None
        if session is not None and controls is not None:
            controls.close()
            session.close()
        self._show_error("")
        self.start_page.show()

    def _restart(self) -> None:
        if self.session is not None:
            recipe = self.session.document.recipe
            self._end()
            self.start_page.offer(recipe)
        forget_state(self._project)

    def _load_sample(self, sample: str) -> None:
        import processing

        processing.runAndLoadResults("semilabel:loadsample", {"SAMPLE": sample})

    def _fetch(self, chooser: ImageChooser) -> None:
        import processing

        view = QgsReferencedRectangle(
            self._canvas.extent(), self._canvas.mapSettings().destinationCrs()
        )
        proposed = {
            "EXTENT": view,
            "OUTPUT": QgsProcessingOutputLayerDefinition(
                imagery_path(self._project), self._project
            ),
        }
        dialog = processing.createAlgorithmDialog("semilabel:fetchimagery", proposed)
        self.fetch_dialog = dialog
        dialog.algorithmFinished.connect(chooser.choose_result)
        dialog.show()

    def _on_sample(self, layers: dict[str, QgsMapLayer]) -> None:
        def prepare() -> tuple[Recipe, State]:
            image = layers["IMAGE"]
            training = layers["TRAINING"]
            path = str(Path(layer_file(image)).with_name("sample-labels.gpkg"))
            imagery = Imagery((Source(describe_raster(image), image.id()),))
            asked = Recipe(imagery, None, path, "")
            recipe = new_recipe(self._project, asked, entry_of(training, BROUGHT, "class"))
            state = State()
            reference = layers.get("REFERENCE")
            if reference and not recipe.having(REFERENCE):
                # A thousand points would hide the image, and give the answers away.
                Group(self._project).show(reference.id(), False)
                recipe = replace(
                    recipe, layers=(*recipe.layers, entry_of(reference, REFERENCE, "class"))
                )
            if reference:
                state.reference_note = tr(
                    "The sample's reference is a map of 1996, four years older than its image."
                )
            return recipe, state

        def start() -> None:
            self._start(prepare)
            self._show_only_its_layers()

        QTimer.singleShot(0, start)  # when Processing has placed the layers

    def _on_visibility(self, is_visible: bool) -> None:
        # A window that is minimised or closing hides the dock too, but the user has not.
        is_window_shown = self.window().isVisible() and not self.window().isMinimized()
        if self.session is not None and (is_window_shown or self.isFloating()):
            self.session.set_open(is_visible)

    def _before_removal(self, layer_ids: list[str]) -> None:
        """Ends a session that loses a layer that it needs. The files and the recipe stay."""
        if self.session is None:
            return
        recipe = self.session.document.recipe
        gone = [each.role for each in recipe.layers if each.layer_id in layer_ids]
        if gone:
            self.session.end_walk()
            if gone != [REFERENCE]:
                QTimer.singleShot(0, partial(self._restart_if, self.session))

    def _restart_if(self, session: Session) -> None:
        if session is self.session:
            self._restart()

    def _show_error(self, message: str) -> None:
        self.error.setText(message)
        self.error.setVisible(bool(message))
