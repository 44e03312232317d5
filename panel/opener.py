"""Opens the panel's image. Where that is slow, a draft serves until the image itself is ready."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, Callable

from ..core import CanceledError, Feedback, Image, LiveMap
from ..core.geometry.grid import Grid
from ..core.imagery.table.band_table import BandTable
from ..core.jobs.open_imagery import band_table_of
from ..core.jobs.survey_image import ShownDate, shown_dates
from ..core.legend import Legend
from ..core.runtime.errors import ImageError, LabelError, SemilabelError


@dataclass(frozen=True)
class Opened:
    """What is known of the image before any label. `log` has its band table."""

    grid: Grid
    dates: Sequence[ShownDate]
    log: Sequence[str]
    warnings: Sequence[str]
    encoder_note: str
    uses_encoder: bool
    lacks_encoder: bool
    old_legend: Legend | None


class Listener(Feedback):
    """Keeps what a job says, and cancels it when `is_canceled` does."""

    def __init__(self, is_canceled: Callable[[], bool]) -> None:
        self._is_canceled = is_canceled
        self.log: list[str] = []
        self.warnings: list[str] = []

    def info(self, message: str) -> None:
        self.log.append(message)

    def warn(self, message: str) -> None:
        self.warnings.append(message)

    def is_canceled(self) -> bool:
        return self._is_canceled()


class Opener:
    """Opens the live map on the engine's worker, and the image behind a draft on its own thread.

    Attributes:
        tables: the band tables, also of an image that could not be opened.
    """

    def __init__(
        self,
        images: Sequence[Image],
        options: Mapping[str, Any],
        is_paused: Callable[[], bool],
        on_ready: Callable[[], None],
    ) -> None:
        """The `options` are further arguments of the `LiveMap`. `on_ready` ends a draft."""
        self._images = images
        self._options = options
        self._is_paused = is_paused
        self._on_ready = on_ready
        self._background = ThreadPoolExecutor(1)
        self._coming: Future[tuple[LiveMap, Opened]] | None = None
        self.live: LiveMap | None = None
        self.tables: Sequence[BandTable] = ()

    def newer(self) -> Opened | None:
        """Makes `live` the best live map that is ready, and describes it if it is a new one."""
        if self.live is None or self.live.is_stale:
            self._close_maps()
            return self._take(*self._draft_or_whole())
        if self._coming and self._coming.done():
            coming, self._coming = self._coming, None
            with suppress(CanceledError):
                return self._take(*coming.result())
        return None

    def go_past_the_draft(self) -> None:
        """Starts to open a closer draft or the image itself, unless that is open or under way."""
        if self.live and self.live.is_draft and self._coming is None:
            self._coming = self._background.submit(self._described, self.live.refined)
            self._coming.add_done_callback(lambda _: self._on_ready())

    def close(self) -> None:
        """Waits for its thread, and frees the image."""
        self._background.shutdown()
        self._close_maps()

    def _draft_or_whole(self) -> tuple[LiveMap, Opened]:
        try:
            return self._open(is_draft=True)
        except (ImageError, LabelError):  # perhaps only of the draft's coarse pixels
            return self._open(is_draft=False)

    def _open(self, is_draft: bool) -> tuple[LiveMap, Opened]:
        image, *later = self._images
        after = later[0] if later else None
        try:
            return self._described(
                partial(LiveMap, image, after=after, draft=is_draft, **self._options)
            )
        except ImageError:
            if not is_draft:
                listener = Listener(self._is_paused)
                self.tables = [band_table_of(each, listener) for each in self._images]
            raise

    def _described(self, open_map: Callable[..., LiveMap]) -> tuple[LiveMap, Opened]:
        listener = Listener(self._is_paused)
        live = open_map(feedback=listener)
        try:
            dates = shown_dates(live.scene.stack, listener)
        except SemilabelError:
            live.close()
            raise
        opened = Opened(
            live.grid,
            dates,
            listener.log,
            listener.warnings,
            live.encoder_note,
            live.uses_encoder,
            live.lacks_encoder,
            live.old_legend,
        )
        return live, opened

    def _take(self, live: LiveMap, opened: Opened) -> Opened:
        if self.live:
            self.live.close()
        self.live = live
        self.tables = [part.table for part in live.scene.stack.parts]
        return opened

    def _close_maps(self) -> None:
        coming, self._coming = self._coming, None
        if coming and coming.exception() is None:
            coming.result()[0].close()
        if self.live:
            self.live.close()
        self.live = None
