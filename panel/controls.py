"""Connects a session to its page's widgets and to the keyboard."""

from __future__ import annotations

from functools import partial
from typing import Callable

from qgis.gui import QgsLayerTreeView, QgsMapCanvas, QgsMapToolPan, QgsMapToolZoom
from qgis.PyQt.QtCore import QEvent, QObject, Qt
from qgis.PyQt.QtGui import QKeyEvent, QKeySequence
from qgis.PyQt.QtWidgets import QAbstractButton

from .class_buttons import key_numbers
from .document import Document
from .label_page import BIAS_STEP
from .session import Session
from .state import STEPS

_COMMAND_KEYS = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier


class Controls(QObject):
    """The keys work in the panel, canvas and layer tree, unless another tool is editing."""

    def __init__(self, session: Session, canvas: QgsMapCanvas) -> None:
        super().__init__(session)
        self._session = session
        self._canvas = canvas
        page = session.page
        self._keys: dict[int, Callable[[], None]] = {
            Qt.Key.Key_H: lambda: session.show_preview(not session.state.shows_preview),
            Qt.Key.Key_N: session.next_place,
            Qt.Key.Key_D: partial(session.use_tool, "draw"),
            Qt.Key.Key_G: partial(session.use_tool, "polygon"),
            Qt.Key.Key_X: partial(session.use_tool, "erase"),
            Qt.Key.Key_O: session.switch_editing,
            Qt.Key.Key_F: session.preview.flash,
            Qt.Key.Key_T: lambda: session.show_image(session.state.date + 1),
            Qt.Key.Key_Escape: session.end_walk,
            Qt.Key.Key_Return: session.tool.close_polygon,
            **{ord(str(number)): partial(self._pick, number) for number in range(1, 10)},
        }
        clicks: dict[QAbstractButton, Callable[[], None]] = {
            **{button: partial(session.use_tool, shape) for shape, button in page.tools.items()},
            page.edits: session.switch_editing,
            page.snaps: self._back_to_the_canvas,
            page.bands: session.show_bands,
            page.undo: self._undo,
            page.redo: self._redo,
            page.flash: session.preview.flash,
            page.next_place: session.next_place,
            page.skip: session.next_place,
            page.check: session.check_labels,
            page.end_walk: session.end_walk,
            page.make_map: session.make_map,
            page.save_as: partial(session.make_map, ask=True),
            page.assess: session.assess,
            page.more_points: session.add_points,
            page.new_sample: session.forget_sample,
            page.cancel: session.cancel_run,
        }
        for button, action in clicks.items():
            button.clicked.connect(lambda _=False, action=action: action())
        page.date.activated.connect(session.show_image)
        page.composite.textActivated.connect(partial(session.show_image, None))
        page.encoder.textActivated.connect(session.use_encoder)
        page.shows_preview.clicked.connect(session.show_preview)
        page.shows_uncertainty.clicked.connect(session.show_uncertainty)
        page.opacity.valueChanged.connect(session.fade)
        page.steps.currentChanged.connect(lambda at: session.go_to_step(STEPS[at]))
        page.bias.sliderMoved.connect(lambda steps: session.try_bias(steps * BIAS_STEP))
        page.bias.valueChanged.connect(lambda steps: session.set_bias(steps * BIAS_STEP))
        page.classes.picked.connect(session.pick)
        page.classes.changed.connect(self._change_classes)
        session.delivery.runner.progressed.connect(lambda done: page.progress.setValue(round(done)))
        self._watched = [canvas, *canvas.window().findChildren(QgsLayerTreeView)]
        for widget in (page, *self._watched):
            widget.installEventFilter(self)

    def close(self) -> None:
        """Gives the keys back to QGIS."""
        for widget in self._watched:
            widget.removeEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kinds = QEvent.Type
        if event.type() not in (kinds.ShortcutOverride, kinds.KeyPress, kinds.KeyRelease):
            return False
        if self._holds_space(watched, event):
            return True
        page = self._session.page
        tool = self._canvas.mapTool()
        is_idle_tool = tool is None or isinstance(tool, (QgsMapToolPan, QgsMapToolZoom))
        is_ours = (
            watched is page or tool is self._session.tool or (is_idle_tool and page.isVisible())
        )
        action = self._action(event) if is_ours else None
        if action is None:
            return False
        event.accept()  # which also keeps QGIS's own shortcut from firing
        # A key that is held down must not answer a whole sample.
        if event.type() == QEvent.Type.KeyPress and not event.isAutoRepeat():
            action()
        return True

    def _action(self, event: QKeyEvent) -> Callable[[], None] | None:
        if event.matches(QKeySequence.StandardKey.Undo):
            return self._undo
        is_ctrl_shift_z = (
            event.key() == Qt.Key.Key_Z and event.modifiers() & Qt.KeyboardModifier.ControlModifier
        )
        if event.matches(QKeySequence.StandardKey.Redo) or is_ctrl_shift_z:
            return self._redo
        return None if event.modifiers() & _COMMAND_KEYS else self._keys.get(event.key())

    def _holds_space(self, watched: QObject, event: QKeyEvent) -> bool:
        """Keeps the space bar from QGIS, and returns whether `event` was of that key.

        QGIS pans on any move while the space bar is down, and a drag would draw as well.
        """
        tool = self._session.tool
        if (
            event.key() != Qt.Key.Key_Space
            or watched is not self._canvas
            or self._canvas.mapTool() is not tool
        ):
            return False
        if not event.isAutoRepeat():
            tool.pans = event.type() != QEvent.Type.KeyRelease
        event.accept()
        return True

    def _pick(self, number: int) -> None:
        numbers = key_numbers(self._session.document.classes)
        if number in numbers:
            self._session.pick(numbers.index(number))

    def _back_to_the_canvas(self) -> None:
        self._session.use_tool(self._session.tool.shape)

    def _change_classes(self, change: Callable[[Document], None]) -> None:
        """Applies `change`. The chosen class stays chosen if it moves, unless one is added."""
        session = self._session
        before = session.document.classes
        chosen = before[session.state.current] if before else None
        session.edit(change)
        after = session.document.classes
        if len(after) > len(before):
            session.state.current = len(before)
        elif chosen and chosen in after:
            session.state.current = after.index(chosen)
        session.refresh()

    def _undo(self) -> None:
        if self._session.tool.is_drawing:
            self._session.tool.cancel()
        else:
            self._session.edit(Document.undo)

    def _redo(self) -> None:
        self._session.edit(Document.redo)
