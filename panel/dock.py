"""The dock, which starts and ends sessions as projects and layers come and go."""

from __future__ import annotations

from pathlib import Path

from qgis.core import QgsMapLayer, QgsProject
from qgis.gui import QgsDockWidget, QgsMapCanvas
from qgis.PyQt.QtCore import QTimer
from qgis.PyQt.QtWidgets import QFrame, QScrollArea, QVBoxLayout, QWidget

from ..algorithms.layers.sources import layer_file
from ..algorithms.load_sample import sample_listeners
from ..core import SemilabelError
from .controls import Controls
from .label_page import text_label
from .session import Session
from .start_page import StartPage, new_state
from .state import State, forget_state, load_state


class LabellingDock(QgsDockWidget):
    """Shows the start page, or the page of its `session`. Errors appear in `error`."""

    def __init__(self, project: QgsProject, canvas: QgsMapCanvas) -> None:
        super().__init__("Semilabel")
        self.setObjectName("SemilabelPanel")
        self._project, self._canvas = project, canvas
        self.session: Session | None = None
        self._controls: Controls | None = None
        self.start_page, self.error = StartPage(project), text_label()
        self.error.setStyleSheet("color: #222; background: #fdd; padding: 6px")
        body, scroll = QWidget(), QScrollArea()
        self._pages = QVBoxLayout(body)
        self._pages.setContentsMargins(0, 0, 0, 0)
        self._pages.addWidget(self.error)
        self._pages.addWidget(self.start_page)
        scroll.setWidget(body)
        scroll.setWidgetResizable(True)
        scroll.setFrameShape(QFrame.Shape.NoFrame)
        scroll.setMinimumWidth(300)
        self.setWidget(scroll)
        self._show_error("")
        self.start_page.started.connect(self._start_from_form)
        self.start_page.sample_wanted.connect(self._load_sample)
        self.openedStateChanged.connect(self._on_opened)
        self._connections = (
            (project.readProject, self.restore),
            (project.layersRemoved, self._after_removal),
        )
        for signal, slot in self._connections:
            signal.connect(slot)
        sample_listeners.append(self._on_sample)

    def restore(self, *_: object) -> None:
        """Goes on with the session that the project remembers, if it has one."""
        state = load_state(self._project)
        if state and self._project.mapLayer(state.image) is not None:
            self._start(state)
            self.setUserVisible(state.is_open)

    def shut_down(self) -> None:
        """For unloading the plugin. The project keeps its record."""
        sample_listeners.remove(self._on_sample)
        for signal, slot in self._connections:
            signal.disconnect(slot)
        self._end()

    def _start_from_form(self) -> None:
        try:
            self._start(self.start_page.state())
        except SemilabelError as error:
            self._show_error(str(error))

    def _start(self, state: State) -> None:
        self._end()
        try:
            self.session = Session(self._project, self._canvas, state)
        except SemilabelError as error:
            self._show_error(str(error))
            return
        self._controls = Controls(self.session, self._canvas)
        self.session.failed.connect(self._show_error)
        self.session.page.restart.clicked.connect(self._restart)
        self.start_page.hide()
        self._pages.addWidget(self.session.page)
        if state.is_open:
            self.session.use_mode("draw")

    def _end(self) -> None:
        session, self.session = self.session, None
        if session is not None and self._controls is not None:
            self._controls.close()
            session.close()
            session.page.hide()
            session.page.deleteLater()
        self._show_error("")
        self.start_page.show()

    def _restart(self) -> None:
        if self.session is not None:
            image, path = self.session.image, self.session.state.path
            self._end()
            self.start_page.offer(image, path)
        forget_state(self._project)

    def _load_sample(self, sample: str) -> None:
        import processing

        processing.runAndLoadResults("semilabel:loadsample", {"SAMPLE": sample})

    def _on_sample(self, layers: dict[str, QgsMapLayer]) -> None:
        path = str(Path(layer_file(layers["IMAGE"])).with_name("sample-labels.gpkg"))
        state = new_state(self._project, layers["IMAGE"], layers["TRAINING"], "class", path)
        if "REFERENCE" in layers:
            state.reference, state.reference_field = layers["REFERENCE"].id(), "class"

        def start() -> None:
            # A thousand points would hide the image, and give the answers away.
            if (node := self._project.layerTreeRoot().findLayer(state.reference)) is not None:
                node.setItemVisibilityChecked(False)
            state.save(self._project)
            self.restore()

        QTimer.singleShot(0, start)  # when Processing has placed the layers

    def _on_opened(self, is_open: bool) -> None:
        if self.session is not None:
            self.session.state.is_open = is_open
            self.session.end_walk()
            if is_open:
                self.session.use_mode("draw")
            else:
                self._canvas.unsetMapTool(self.session.tool)

    def _after_removal(self, layer_ids: list[str]) -> None:
        if self.session is None:
            return
        state = self.session.state
        if state.image in layer_ids:
            self._end()
        elif {state.reference, *state.layers} & set(layer_ids):
            self.session.end_walk()
            self.session.labels_changed()

    def _show_error(self, message: str) -> None:
        self.error.setText(message)
        self.error.setVisible(bool(message))
