"""Measures how far one date lies from another, to a fraction of a pixel, and moves it back."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Callable, NamedTuple

import numpy as np

from ...geometry.grid import Grid, Window
from ...geometry.ground_area import distance_text
from ...runtime.translation import tr

# The correlation's peak counts if it stands so many standard deviations above the rest.
_LEAST_PROMINENCE = 7.0
# 1 would be phase correlation, whose peak is sharpest, but which gives noise an equal say.
_WHITENING = 0.6
_LEAST_SIDE = 32
_STEPS_PER_PIXEL = 20


class Shift(NamedTuple):
    """How many pixels further down and to the right the second date shows the same ground."""

    rows: float
    columns: float

    @property
    def length(self) -> float:
        """The distance, in pixels."""
        return float(np.hypot(*self))

    def text(self, grid: Grid) -> str:
        """The shift as the user reads it: a distance, and then its columns and rows."""
        return tr("{length} ({columns:+.1f} columns, {rows:+.1f} rows)").format(
            length=distance_text(grid, round(self.length, 1)), **self._asdict()
        )


def measure_shift(windows: Iterable[tuple[np.ndarray, np.ndarray]], side: int) -> Shift | None:
    """The shift between two dates, or None if it is unclear.

    Each of `windows` has both dates' (bands, rows, columns), of up to `side` pixels a side.
    It correlates the strength of their edges, which any two sensors have in common.
    """
    spectrum = np.zeros((side, side), complex)
    for dates in windows:
        valid = ~np.isnan(dates[0].sum(axis=0) + dates[1].sum(axis=0))
        if min(valid.shape) >= _LEAST_SIDE and valid.sum() >= _LEAST_SIDE**2:
            first, second = (np.fft.fft2(_edges(each, valid), (side, side)) for each in dates)
            spectrum += first.conj() * second
    spectrum /= np.maximum(np.abs(spectrum), 1e-12) ** _WHITENING
    places = np.arange(-side // 4, side // 4 + 1)
    surface = np.fft.ifft2(spectrum).real[np.ix_(places, places)]
    if surface.max() <= _LEAST_PROMINENCE * 1.48 * np.median(np.abs(surface)):
        return None
    # Around the peak, a finer inverse DFT gives the fraction of a pixel.
    steps = np.linspace(-1, 1, 2 * _STEPS_PER_PIXEL + 1)
    rows, columns = (places[at] + steps for at in np.unravel_index(surface.argmax(), surface.shape))
    down, across = (np.exp(2j * np.pi * np.outer(p, np.fft.fftfreq(side))) for p in (rows, columns))
    row, column = divmod(int((down @ spectrum @ across.T).real.argmax()), len(steps))
    return Shift(round(float(rows[row]), 2), round(float(columns[column]), 2))


def read_shifted(read: Callable[[Window], np.ndarray], window: Window, shift: Shift) -> np.ndarray:
    """The (bands, rows, columns) that lie `shift` from `window`, by cubic convolution."""
    whole = [round(each) for each in shift]
    if whole == list(shift):
        return read(window.moved(*whole))
    values = read(window.moved(*whole).grown(2))
    nearest = values[:, 2:-2, 2:-2]
    for axis, fraction in enumerate(np.subtract(shift, whole), 1):
        x = np.abs(np.arange(-2, 3) - fraction)
        size = values.shape[axis] - 4
        weights = np.where(x <= 1, (1.5 * x - 2.5) * x * x + 1, -0.5 * (x - 1) * (x - 2) ** 2)
        along = np.moveaxis(values, axis, 0)
        taps = (along[at : at + size] * np.float32(weights[at]) for at in np.flatnonzero(x < 2))
        values = np.moveaxis(np.asarray(sum(taps)), 0, axis)
    # Beside nodata there are too few pixels to interpolate.
    return np.where(np.isnan(values), nearest, values)


def _edges(values: np.ndarray, valid: np.ndarray) -> np.ndarray:
    known = values[:, valid]
    scores = np.where(valid, values, np.nan) / (known.std(axis=1)[:, None, None] + 1e-12)
    # The root keeps a few bright edges, such as those of a cloud, from deciding.
    strength = np.square(np.gradient(scores, axis=(1, 2))).sum(axis=(0, 1)) ** 0.25
    is_known = ~np.isnan(strength)
    centred = np.where(is_known, strength - strength[is_known].sum() / max(is_known.sum(), 1), 0)
    return centred * np.sqrt(np.outer(*map(np.hanning, valid.shape)))
