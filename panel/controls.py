"""Connects a session to its page's widgets and to the keyboard."""

from __future__ import annotations

from functools import partial
from typing import Callable

from qgis.gui import QgsLayerTreeView, QgsMapCanvas, QgsMapToolPan, QgsMapToolZoom
from qgis.PyQt.QtCore import QEvent, QObject, Qt
from qgis.PyQt.QtGui import QKeyEvent, QKeySequence
from qgis.PyQt.QtWidgets import QAbstractButton

from .session import Session

_COMMAND_KEYS = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier


class Controls(QObject):
    """The keys work in the panel, canvas and layer tree, unless another tool is editing."""

    def __init__(self, session: Session, canvas: QgsMapCanvas) -> None:
        super().__init__(session)
        self._session, self._canvas = session, canvas
        page = session.page
        self._keys: dict[int, Callable[[], None]] = {
            Qt.Key.Key_H: lambda: session.show_preview(not session.state.shows_preview),
            Qt.Key.Key_N: session.next_place,
            Qt.Key.Key_D: partial(session.use_mode, "draw"),
            Qt.Key.Key_G: partial(session.use_mode, "polygon"),
            Qt.Key.Key_X: partial(session.use_mode, "erase"),
            Qt.Key.Key_Escape: session.end_walk,
            Qt.Key.Key_Return: session.tool.close_polygon,
            **{ord(str(number + 1)): partial(session.pick, number) for number in range(9)},
        }
        clicks: dict[QAbstractButton, Callable[[], None]] = {
            **{button: partial(session.use_mode, mode) for mode, button in page.modes.items()},
            page.undo: self._undo,
            page.redo: self._redo,
            page.next_place: session.next_place,
            page.skip: session.next_place,
            page.check: session.check_labels,
            page.end_walk: session.end_walk,
            page.make_map: session.make_map,
            page.assess: session.assess,
            page.cancel: session.cancel_run,
        }
        for button, action in clicks.items():
            button.clicked.connect(lambda _=False, action=action: action())
        page.shows_preview.clicked.connect(session.show_preview)
        page.shows_doubt.clicked.connect(session.show_doubt)
        page.opacity.valueChanged.connect(session.fade)
        page.encoder.textActivated.connect(session.use_encoder)
        page.picked.connect(session.pick)
        page.added.connect(self._add)
        page.renamed.connect(self._rename)
        page.recolored.connect(self._recolor)
        page.merged.connect(self._merge)
        session.finishing.runner.progressed.connect(
            lambda done: page.progress.setValue(round(done))
        )
        self._watched = [canvas, *canvas.window().findChildren(QgsLayerTreeView)]
        for widget in (page, *self._watched):
            widget.installEventFilter(self)

    def close(self) -> None:
        """Gives the keys back to QGIS."""
        for widget in self._watched:
            widget.removeEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() not in (QEvent.Type.ShortcutOverride, QEvent.Type.KeyPress):
            return False
        page, tool = self._session.page, self._canvas.mapTool()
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

    def _undo(self) -> None:
        if self._session.tool.is_drawing:
            self._session.tool.cancel()
            return
        with self._session.editing() as labels:
            labels.undo()

    def _redo(self) -> None:
        with self._session.editing() as labels:
            labels.redo()

    def _add(self, name: str) -> None:
        with self._session.editing() as labels:
            labels.add_class(name)
            self._session.state.current = len(labels.classes) - 1

    def _rename(self, position: int, name: str) -> None:
        with self._session.editing() as labels:
            labels.rename(labels.classes[position], name)

    def _recolor(self, position: int, color: str) -> None:
        with self._session.editing() as labels:
            labels.recolor(labels.classes[position], color)

    def _merge(self, position: int, into: int) -> None:
        with self._session.editing() as labels:
            labels.merge(labels.classes[position], labels.classes[into])
