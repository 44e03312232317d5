"""Runs the `LiveMap` on a thread of its own, so that QGIS never waits for it."""

from __future__ import annotations

import traceback
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Callable, cast

import numpy as np
from qgis.core import QgsMessageLog
from qgis.PyQt.QtCore import QObject, pyqtSignal

from ..core import CanceledError, Extent, Feedback, Image, Labels, LiveMap, SemilabelError
from ..core.geometry.grid import Grid, Window, window_of
from ..core.geometry.ground_area import SQUARE_METRES_PER_HECTARE, GroundArea
from ..core.imagery.composites import curves, stretch
from ..core.imagery.table.band_table import BandTable
from ..core.jobs.survey_image import pictures_of_dates
from ..core.methods.class_bias import ClassBias
from ..core.methods.label_checks import Suspect
from ..core.runtime.translation import tr
from .opener import Listener, Opener

# A larger view is first shown as a sketch of so many pixels, and a far larger one stays so.
_SKETCHED_PIXELS = 250_000
_EXACT_PIXELS = 6_000_000


@dataclass(frozen=True)
class PreviewRequest:
    """What the panel wants to see. `passed_over` is None unless it also wants a suggestion."""

    labels: Sequence[Labels]
    edits: Labels | None
    view: Extent
    uncertainty: bool
    passed_over: Sequence[tuple[float, float]] | None
    smallest_patch: int
    class_bias: ClassBias


@dataclass(frozen=True)
class Answer:
    """What there is to show for a `request`. A better answer follows unless it `is_final`.

    Attributes:
        codes, uncertainty: both on `grid`, and the second from 0 to 1. None without a map.
        step: so many of the image's pixels lie along one of `grid`.
        changed: where the last change of labels changed the class.
        effects: for each label that was added in a row, the share of the whole map that it changed.
        hectares: the area of each code in the view.
        curves: names of steps, and each code's spectrum or season over them.
    """

    request: PreviewRequest
    warnings: Sequence[str] = ()
    mapped_codes: Sequence[int] = ()
    is_final: bool = True
    is_draft: bool = False
    codes: np.ndarray | None = None
    uncertainty: np.ndarray | None = None
    nodata: float = 0
    grid: Grid | None = None
    step: int = 1
    changed: np.ndarray | None = None
    effects: Sequence[float] = ()
    hectares: dict[int, float] = field(default_factory=dict)
    curves: tuple[list[str], dict[int, np.ndarray]] = ([], {})
    suspects: Sequence[tuple[Suspect, tuple[float, float]]] = ()
    suggestion: tuple[float, float] | None = None

    @property
    def has_map(self) -> bool:
        """Whether the labels make a map."""
        return bool(self.mapped_codes)


class Engine(QObject):
    """Answers only the newest request: a newer one cancels the work on an older."""

    opened = pyqtSignal(object)
    answered = pyqtSignal(object)
    probed = pyqtSignal(object)
    pictured = pyqtSignal(object)
    failed = pyqtSignal(object, str)
    _image_is_ready = pyqtSignal()
    _was_opened = pyqtSignal(object)

    def __init__(
        self, images: Sequence[Image], options: Mapping[str, Any], parent: QObject
    ) -> None:
        """The `options` are further arguments of the `LiveMap`."""
        super().__init__(parent)
        self._worker = ThreadPoolExecutor(1)
        self.request: PreviewRequest | None = None
        self._probe: tuple[int, int, str] | None = None
        # The rest belongs to the worker.
        self._opener = Opener(
            images, options, lambda: self.request is None, self._image_is_ready.emit
        )
        self._image_is_ready.connect(self._ask_again)
        # Passed on from the main thread, so that closing also stops one that is under way.
        self._was_opened.connect(self.opened)
        self._ranges = np.empty((0, 2))
        self._learned: Answer | None = None
        self._shown: Answer | None = None
        self._sampled_codes: np.ndarray | None = None

    @property
    def tables(self) -> Sequence[BandTable]:
        """The band tables, also of an image that could not be opened."""
        return self._opener.tables

    def ask(self, request: PreviewRequest | None) -> None:
        """Starts on `request`, and cancels older work. None only cancels.

        It returns at once. `answered` or `failed` follows, unless the work is canceled in turn.
        """
        self.request = request
        if request is not None:
            self._worker.submit(self._guarded, request, partial(self._work, request))

    def probe(self, row: int, column: int, composite: str) -> None:
        """Reads a pixel. `probed` gives its curve or, for a pair, `pictured` its two dates."""
        is_waiting = self._probe is not None
        self._probe = (row, column, composite)
        if not is_waiting:
            self._worker.submit(self._guarded, None, self._read_pixel)

    def close(self) -> None:
        """Cancels the work, waits for the worker, and frees the image. No signal follows."""
        self.request = None
        self.blockSignals(True)
        self._worker.shutdown(cancel_futures=True)
        self._opener.close()
        self._learned = self._shown = None

    def _ask_again(self) -> None:
        self.ask(self.request)

    def _guarded(self, request: PreviewRequest | None, work: Callable[[], None]) -> None:
        try:
            work()
        except CanceledError:
            return
        except SemilabelError as error:
            self.failed.emit(request, str(error))
        except Exception as error:  # noqa: BLE001 - on this thread, nothing else would show it
            QgsMessageLog.logMessage(traceback.format_exc(), "Semilabel")
            message = tr("Semilabel failed: {error}. The log has details.").format(error=error)
            self.failed.emit(request, message)

    def _work(self, request: PreviewRequest) -> None:
        if request is not self.request:
            return
        live = self._newest_live_map()
        try:
            self._answer(live, request)
        finally:  # also if it was canceled, or a busy user would never get past the draft
            self._opener.go_past_the_draft()

    def _answer(self, live: LiveMap, request: PreviewRequest) -> None:
        feedback = Listener(lambda: request is not self.request)
        learned = self._learned
        if learned is None or request.labels != learned.request.labels:
            live.update(
                request.labels,
                edits=request.edits,
                class_bias=request.class_bias,
                feedback=feedback,
            )
            effects = self._effects(live, request, learned)
            learned = replace(self._describe(live, request, feedback.warnings), effects=effects)
        else:
            if request.edits != learned.request.edits:
                live.edit(request.edits, feedback=feedback)
            if request.class_bias != learned.request.class_bias:
                live.bias(request.class_bias)
                self._sampled_codes = live.sampled_codes() if live.model else None
        answer = replace(learned, request=request)
        self._learned = answer
        if request.passed_over is not None:
            answer = replace(
                answer, suggestion=live.suggest(request.passed_over, feedback=feedback)
            )
        for each in self._previews(live, answer, feedback):
            if live.is_draft:
                self.answered.emit(replace(each, is_final=False, is_draft=True))
            else:
                self.answered.emit(each)

    def _effects(
        self, live: LiveMap, request: PreviewRequest, earlier: Answer | None
    ) -> Sequence[float]:
        """The share of the map that each label added in a row changed, with the newest last."""
        before = self._sampled_codes
        after = live.sampled_codes() if live.model else None
        self._sampled_codes = after
        if earlier is None or before is None or after is None:
            return ()
        if _count(request.labels) <= _count(earlier.request.labels):
            return ()
        return [*earlier.effects, float(np.mean(before != after))]

    def _newest_live_map(self) -> LiveMap:
        opened = self._opener.newer()
        live = cast(LiveMap, self._opener.live)
        if opened:
            self._learned = self._shown = None
            self._ranges = stretch(live.scene.pixels)
            self._was_opened.emit(opened)
        return live

    def _describe(self, live: LiveMap, request: PreviewRequest, warnings: list[str]) -> Answer:
        suspects = []
        for each in live.suspects:
            ((x, y),) = live.grid.centres(np.array([each.row]), np.array([each.column]))
            suspects.append((each, (x, y)))
        pixels = live.labelled
        bands = live.scene.stack.bands
        codes = pixels.legend.codes if pixels else []
        means = []
        if pixels:
            means = [pixels.values[pixels.classes == at].mean(axis=0) for at in range(len(codes))]
        names, lines = curves(bands, self._ranges, np.reshape(means, (-1, len(bands))))
        mapped = live.model.legend.codes if live.model else []
        return Answer(
            request, warnings, mapped, curves=(names, dict(zip(codes, lines))), suspects=suspects
        )

    def _previews(self, live: LiveMap, answer: Answer, feedback: Feedback) -> Iterator[Answer]:
        window = window_of(answer.request.view, live.grid).grown(1).intersection(live.grid.window)
        if not (answer.has_map and window.size):
            yield answer
            return
        # Each doubling of the step leaves a quarter of the pixels.
        doublings = int(np.ceil(np.log2(window.size / _SKETCHED_PIXELS) / 2))
        coarse = 2 ** max(doublings, 1)
        if window.size > _EXACT_PIXELS:
            steps = [coarse]
        elif live.is_quick(window):
            steps = [1]
        else:
            steps = [coarse, 1]
        for step in steps:
            part = window.coarsened(step)
            codes = live.codes(part, step, feedback, answer.request.smallest_patch)
            grid = live.grid.coarsened(step).cropped(part)
            uncertainty = None
            if answer.request.uncertainty:
                uncertainty = 1 - live.confidence(part, step, feedback)
            answer = replace(
                answer,
                codes=codes,
                uncertainty=uncertainty,
                nodata=live.nodata,
                grid=grid,
                step=step,
            )
            if step != steps[-1]:
                yield replace(answer, is_final=False)
        self._shown = self._measured(answer, live.legend.codes)
        yield self._shown

    def _measured(self, answer: Answer, present: Sequence[int]) -> Answer:
        """`answer`, with the area of each `present` code and the pixels that have changed."""
        codes = np.asarray(answer.codes)
        grid = answer.grid
        shown = self._shown
        ground = GroundArea(grid, nodes=2) if grid else None
        hectares = {}
        changed = None
        if grid and ground and ground.known:
            pixel = ground.of(Window(grid.rows // 2, grid.columns // 2, 1, 1))[0, 0]
            hectares = {
                c: np.count_nonzero(codes == c) * pixel / SQUARE_METRES_PER_HECTARE for c in present
            }
        if shown and shown.grid == grid:
            has_new_labels = shown.request.labels != answer.request.labels
            changed = codes != shown.codes if has_new_labels else shown.changed
        return replace(answer, hectares=hectares, changed=changed)

    def _read_pixel(self) -> None:
        place = self._probe
        self._probe = None
        live = self._opener.live
        if place is None or live is None:
            return
        row, column, composite = place
        scene = live.scene
        if len(scene.stack.parts) > 1:
            self.pictured.emit(pictures_of_dates(scene, row, column, composite))
        else:
            values = scene.stack.read(Window(row, column, 1, 1)).values.reshape(1, -1)
            _, lines = curves(scene.stack.bands, self._ranges, values)
            self.probed.emit(lines[0])


def _count(labels: Sequence[Labels]) -> int:
    return sum(len(each.features) for each in labels)
