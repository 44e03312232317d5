"""Runs the `LiveMap` on a thread of its own, so that QGIS never waits for it."""

from __future__ import annotations

import traceback
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Callable

import numpy as np
from qgis.core import QgsMessageLog
from qgis.PyQt.QtCore import QObject, pyqtSignal

from ..core import (
    BaggingSettings,
    CanceledError,
    Extent,
    Feedback,
    Image,
    Labels,
    LiveMap,
    SemilabelError,
)
from ..core.geometry.grid import Grid, Window, window_of
from ..core.legend import Legend
from ..core.methods.label_checks import Suspect
from ..core.runtime.translation import tr

# A larger view would take seconds, and more features than are kept.
LARGEST_VIEW = 1_000_000


@dataclass(frozen=True)
class Wish:
    """What the panel wants to see. `passed_over` is None unless it also wants a suggestion."""

    labels: Sequence[Labels]
    view: Extent
    doubt: bool
    passed_over: Sequence[tuple[float, float]] | None


@dataclass
class Answer:
    """What there is to show for a `wish`.

    Attributes:
        values: class codes, or doubt from 0 to 1, on `grid`. None while there is no map.
        is_partial: whether the view is too large, so that only its middle is covered.
        changed: the share of the view whose class the last change of labels changed.
    """

    wish: Wish
    warnings: list[str] = field(default_factory=list)
    encoder_note: str = ""
    legend: Legend | None = None
    values: np.ndarray | None = None
    nodata: float = 0
    grid: Grid | None = None
    is_partial: bool = False
    changed: float | None = None
    suspects: Sequence[tuple[Suspect, tuple[float, float]]] = ()
    suggestion: tuple[float, float] | None = None


class _Listener(Feedback):
    def __init__(self, is_canceled: Callable[[], bool], warnings: list[str]) -> None:
        self._is_canceled, self._warnings = is_canceled, warnings

    def warn(self, message: str) -> None:
        self._warnings.append(message)

    def is_canceled(self) -> bool:
        return self._is_canceled()


class Engine(QObject):
    """Answers only the newest wish: a newer one cancels the work on an older."""

    answered = pyqtSignal(object)
    failed = pyqtSignal(str)

    def __init__(self, image: Image, settings: BaggingSettings, threads: int | None) -> None:
        super().__init__()
        self._image, self._settings, self._threads = image, settings, threads
        self._worker = ThreadPoolExecutor(1)
        self.wish: Wish | None = None
        # The rest belongs to the worker.
        self._live: LiveMap | None = None
        self._labels: Sequence[Labels] | None = None
        self._warnings: list[str] = []
        self._shown: tuple[Window, np.ndarray, Legend] | None = None

    def ask(self, wish: Wish) -> None:
        """Returns at once. `answered` or `failed` follows, unless a newer wish does."""
        self.wish = wish
        self._worker.submit(self._work, wish)

    def close(self) -> None:
        """Cancels the work. No signal follows."""
        self.wish = None
        self._worker.shutdown(wait=False)

    def _work(self, wish: Wish) -> None:
        try:
            if wish is self.wish:
                self.answered.emit(self._answer(wish))
        except CanceledError:
            return
        except SemilabelError as error:
            self.failed.emit(str(error))
        except Exception as error:  # noqa: BLE001 - on this thread, nothing else would show it
            QgsMessageLog.logMessage(traceback.format_exc(), "Semilabel")
            self.failed.emit(
                tr("Semilabel failed: {error}. The log has details.").format(error=error)
            )

    def _answer(self, wish: Wish) -> Answer:
        if self._live is None:  # any wish needs this, so only closing cancels it
            opening = _Listener(lambda: self.wish is None, [])
            self._live = LiveMap(
                self._image, self._settings, feedback=opening, threads=self._threads
            )
        live, warnings = self._live, list[str]()
        feedback = _Listener(lambda: wish is not self.wish, warnings)
        if wish.labels is not self._labels:
            live.update(wish.labels, feedback=feedback)
            self._labels, self._warnings = wish.labels, warnings
        answer = Answer(wish, self._warnings, live.encoder_note)
        if wish.passed_over is not None:
            answer.suggestion = live.suggest(wish.passed_over, feedback=feedback)
        if live.model is None:
            return answer
        places = [
            live.grid.centres(np.array([s.row]), np.array([s.column]))[0] for s in live.suspects
        ]
        answer.legend, answer.suspects = (
            live.legend,
            [(s, (x, y)) for s, (x, y) in zip(live.suspects, places)],
        )
        whole = window_of(wish.view, live.grid).grown(1).intersection(live.grid.window)
        window = _middle(whole)
        if window.size:
            box = window.row, window.column, window.rows, window.columns
            answer.values, answer.nodata = live.read(*box, feedback=feedback), live.nodata
            answer.grid, answer.is_partial = live.grid.cropped(window), window != whole
            answer.changed = self._compare(window, answer.values, live.legend)
            if wish.doubt:
                answer.values, answer.nodata = (
                    1 - live.read_confidence(*box, feedback=feedback),
                    np.nan,
                )
        return answer

    def _compare(self, window: Window, codes: np.ndarray, legend: Legend) -> float | None:
        shown, self._shown = self._shown, (window, codes, legend)
        if shown is None or shown[0] != window or shown[2] is legend:
            return None
        # A new class can change the others' codes, so they are compared by name.
        before = {each.name: each.code for each in shown[2]}
        mapped = sum(np.count_nonzero(codes == each.code) for each in legend)
        pairs = [(each.code, before[each.name]) for each in legend if each.name in before]
        same = sum(np.count_nonzero((codes == now) & (shown[1] == then)) for now, then in pairs)
        return float(1 - same / mapped) if mapped else None


def _middle(window: Window) -> Window:
    shrink = max(np.sqrt(window.size / LARGEST_VIEW), 1)
    rows, columns = int(window.rows / shrink), int(window.columns / shrink)
    return Window(
        window.row + (window.rows - rows) // 2,
        window.column + (window.columns - columns) // 2,
        rows,
        columns,
    )
