"""A bounded sample of the image, as windows spread evenly over it."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..geometry.grid import Window
from ..runtime.feedback import Progress
from .masks import PolygonMask, RasterMask
from .stack import Stack

_SAMPLE_PIXELS = 600_000
_SAMPLE_VALUES = 2**24
_SAMPLE_WINDOWS = 144


@dataclass(frozen=True)
class ImageSample:
    windows: Sequence[Window]
    values: Sequence[
        np.ndarray
    ]  # (bands, rows, columns) for each window; NaN may stand where invalid
    valid: Sequence[np.ndarray]

    def draw(self, count: int, seed: int = 0) -> PixelSample:
        """Up to `count` different valid pixels, each as likely as any other."""
        rng = np.random.default_rng(seed)
        places = [np.flatnonzero(valid) for valid in self.valid]
        starts = np.cumsum([0, *map(len, places)])
        chosen = np.sort(rng.choice(starts[-1], min(count, starts[-1]), replace=False))
        shares = np.split(chosen, np.searchsorted(chosen, starts[1:-1]))
        picks = [
            np.divmod(place[share - start], window.columns)
            for place, share, start, window in zip(places, shares, starts, self.windows)
        ]
        return PixelSample(self, picks)


@dataclass(frozen=True)
class PixelSample:
    source: ImageSample
    picks: Sequence[tuple[np.ndarray, np.ndarray]]  # rows and columns within each window

    @property
    def rows(self) -> np.ndarray:
        return np.concatenate([r + w.row for (r, _), w in zip(self.picks, self.source.windows)])

    @property
    def columns(self) -> np.ndarray:
        return np.concatenate([c + w.column for (_, c), w in zip(self.picks, self.source.windows)])

    @property
    def values(self) -> np.ndarray:
        """(bands, pixels)."""
        return np.hstack([v[:, r, c] for (r, c), v in zip(self.picks, self.source.values)])

    def neighbourhoods(self) -> tuple[np.ndarray, np.ndarray]:
        """Each pixel's 3 by 3 values, (bands, pixels, 3, 3), and their validity."""
        down, across = np.mgrid[-1:2, -1:2]
        blocks, validity = [], []
        for (rows, columns), values, valid in zip(
            self.picks, self.source.values, self.source.valid
        ):
            r, c = rows[:, None, None] + down, columns[:, None, None] + across
            validity.append(np.pad(valid, 1)[r + 1, c + 1])
            block = values[:, r.clip(0, valid.shape[0] - 1), c.clip(0, valid.shape[1] - 1)]
            blocks.append(np.where(validity[-1], block, 0))
        return np.concatenate(blocks, axis=1), np.concatenate(validity)


def lattices(bounds: Window, bands: int, rng: np.random.Generator) -> Iterator[list[Window]]:
    """Ever denser windows, for as long as too few of them hold data. The last cover everything."""
    budget = min(_SAMPLE_PIXELS, _SAMPLE_VALUES // bands)
    if bounds.size <= budget:
        yield [bounds]
        return
    side = math.isqrt(budget // _SAMPLE_WINDOWS)
    stride = math.ceil(math.sqrt(bounds.size / budget))
    while True:
        # Whole rows of windows, because a file in strips is decoded by the row.
        starts = [range(0, length, side) for length in bounds.shape]
        down, across = (each[rng.integers(stride) % len(each) :: stride] for each in starts)
        yield [
            Window(bounds.row + row, bounds.column + column, side, side).intersection(bounds)
            for row in down
            for column in across
        ]
        if stride == 1:
            return
        stride = (stride + 1) // 2


def is_enough(valid: Sequence[np.ndarray]) -> bool:
    return sum(bool(each.any()) for each in valid) >= _SAMPLE_WINDOWS // 5


def sample_within(
    stack: Stack,
    bounds: Window,
    mask: RasterMask | PolygonMask | None,
    rng: np.random.Generator,
    progress: Progress,
) -> ImageSample | None:
    """A sample of the valid pixels in `bounds` and `mask`, or None if there are none."""
    kept: list[tuple[Window, np.ndarray, np.ndarray]] = []
    for windows in lattices(bounds, len(stack.used), rng) if bounds.size else []:
        kept = []
        for window in windows:
            progress.check()
            inside = mask.read(window) if mask else np.ones(window.shape, bool)
            if inside.any():
                tile = stack.read(window)
                values, valid = tile.values, tile.complete
                if (valid & inside).any():
                    kept.append((window, values, valid & inside))
        if is_enough([valid for _, _, valid in kept]):
            break
    return ImageSample(*zip(*kept)) if kept else None
