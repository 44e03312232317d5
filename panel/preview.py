"""The one layer that shows the live map."""

from __future__ import annotations

import numpy as np
from qgis.core import QgsProject, QgsRasterLayer
from qgis.PyQt.QtCore import QObject, QTimer

from ..core.geometry.grid import Grid
from ..core.legend import Legend, MapClass
from ..core.mapping.preview_file import discard, write_preview
from ..core.output.styles import class_style, uncertainty_style
from ..core.runtime.translation import tr
from . import group
from .engine import Answer
from .memory_layer import MemoryLayer
from .state import State

# QGIS may still be drawing from a file when the next arrives.
_FILES_KEPT = 3
_FLASH_MS = 1200


class Preview(QObject):
    """Shows an answer's classes or uncertainty, as the `state` says."""

    def __init__(self, project: QgsProject, state: State, parent: QObject) -> None:
        super().__init__(parent)
        self._own = MemoryLayer(project, "semilabel/preview", group.PREVIEW)
        self._group = group.Group(project)
        self._state = state
        self._files = list[str]()
        self._shown: tuple[Answer, Legend] | None = None
        self.flashing = QTimer(self, singleShot=True, interval=_FLASH_MS, timeout=self._draw)

    @property
    def layer(self) -> QgsRasterLayer | None:
        """The layer, if the project has it."""
        return self._own.layer

    def show(self, answer: Answer, legend: Legend) -> None:
        """Replaces the pixels by those of `answer`, or by nothing if it has no map."""
        if not answer.has_map:
            self._shown = None
            self._own.remove()
        elif answer.codes is not None:
            self._shown = answer, legend
            self._draw()

    def flash(self) -> None:
        """Shows for a moment only what the last label changed."""
        answer = self._shown[0] if self._shown else None
        if answer and answer.changed is not None and answer.grid:
            legend = Legend((MapClass(1, tr("changed by the last label"), "#ff00ff"),))
            self.flashing.start()
            self._write(answer.changed.astype(np.uint8), answer.grid, 0, class_style(legend))

    def refresh(self) -> None:
        """Ticks and fades the layer as the state says. Uncertainty has its own transparency."""
        if (layer := self.layer) is not None:
            is_solid = self._state.shows_uncertainty or self.flashing.isActive()
            opacity = 1 if is_solid else self._state.opacity / 100
            self._group.show(layer.id(), self._state.shows_preview, with_legend=True)
            if layer.opacity() != opacity:
                layer.setOpacity(opacity)
                layer.triggerRepaint()

    def close(self) -> None:
        """Removes the layer, and frees its pixels."""
        self.flashing.stop()
        self._own.close()
        self._shown = None
        while self._files:
            discard(self._files.pop())

    def _draw(self) -> None:
        self.flashing.stop()
        if self._shown is None:
            return
        answer, legend = self._shown
        if answer.grid and answer.uncertainty is not None:
            self._write(answer.uncertainty, answer.grid, np.nan, uncertainty_style())
        elif answer.grid and answer.codes is not None:
            self._write(answer.codes, answer.grid, answer.nodata, class_style(legend))

    def _write(self, values: np.ndarray, grid: Grid, nodata: float, style: str) -> None:
        self._files.append(write_preview(values, grid, nodata))
        self._own.show(self._files[-1], tr("Semilabel preview"), style)
        self.refresh()
        while len(self._files) > _FILES_KEPT:
            discard(self._files.pop(0))
