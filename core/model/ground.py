"""The ground that a model was trained on, and how another date of it differs in brightness."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..geometry.grid import Grid, Window
from ..imagery.reading.pieces import Readable
from ..imagery.table.band_table import grouped
from .correction import Correction, match_moments

_FAR = 2**30
_READ_TOGETHER = 128
_FEWEST_PIXELS = 40
# A match is judged by this share of the pixels, so that most of the ground may have changed.
_STEADY_SHARE = 0.35
# As in RANSAC, so many random sets of a few pixels are tried, and the best is refitted in rounds.
_TRIALS = 100
_PIXELS_PER_TRIAL = 4
_ROUNDS = 3
# Pixels that differ by more than so many times the steady ones have changed.
_CHANGED = 3.0
# On the same ground, a pixel is this much nearer to its own old values than to another's.
_SAME_GROUND = 0.6
# A match must leave at most this share of the difference, or the values stay as they are.
_WORTHWHILE = 0.8


@dataclass(frozen=True)
class Ground:
    """The training image's `grid`, and (bands, pixels) `values` at some `rows` and `columns`."""

    grid: Grid
    rows: np.ndarray
    columns: np.ndarray
    values: np.ndarray

    def places_on(self, grid: Grid, places: np.ndarray) -> np.ndarray:
        """Converts (pixels, 2) rows and columns from the training image's grid to another."""
        pixels = self.grid.pixels_on(grid, places[:, ::-1] + 0.5)[:, ::-1]
        return np.floor(np.nan_to_num(pixels, nan=-_FAR).clip(-_FAR, _FAR)).astype(np.int64)

    def values_in(self, stack: Readable, grid: Grid) -> np.ndarray:
        """What a `stack` on `grid` holds at the stored pixels, with NaN where it has no data."""
        places = self.places_on(grid, np.column_stack([self.rows, self.columns]))
        is_inside = ((places >= 0) & (places < grid.window.shape)).all(axis=1)
        rows, columns = places.T
        values = np.full(self.values.shape, np.nan, np.float32)
        inside = np.flatnonzero(is_inside).tolist()
        cells = grouped(
            inside, lambda at: (rows[at] // _READ_TOGETHER, columns[at] // _READ_TOGETHER)
        )
        for own in cells.values():
            window = Window.around(rows[own], columns[own])
            found = stack.read(window).values
            values[:, own] = found[:, rows[own] - window.row, columns[own] - window.column]
        return values


def match_unchanged_pixels(old: np.ndarray, new: np.ndarray) -> Correction | None:
    """Gives the pixels that did not change their old mean and spread in each band.

    `old` and `new` are (bands, pixels) of the same places.
    Returns None unless they show the same ground.
    """
    is_known = ~np.isnan(new).any(axis=0)
    old = old[:, is_known].astype(float)
    new = new[:, is_known].astype(float)
    count = old.shape[1]
    if count < _FEWEST_PIXELS:
        return None
    rng = np.random.default_rng(0)
    shuffled = old[:, rng.permutation(count)]
    spreads = old.std(axis=1, keepdims=True) + 1e-12

    def differences(correction: Correction, wanted: np.ndarray) -> np.ndarray:
        return np.linalg.norm((correction.apply(new) - wanted) / spreads, axis=0)

    def steady_difference(correction: Correction, wanted: np.ndarray = old) -> float:
        return float(np.quantile(differences(correction, wanted), _STEADY_SHARE))

    def misfit(correction: Correction) -> float:
        return steady_difference(correction) / (steady_difference(correction, shuffled) + 1e-12)

    subsets = [np.arange(count), *rng.integers(count, size=(_TRIALS, _PIXELS_PER_TRIAL))]
    best = min((match_moments(new[:, each], old[:, each]) for each in subsets), key=misfit)
    for _ in range(_ROUNDS):
        is_unchanged = differences(best, old) <= _CHANGED * steady_difference(best)
        best = match_moments(new[:, is_unchanged], old[:, is_unchanged])
    if misfit(best) > _SAME_GROUND:
        return None
    unchanged = Correction.none(len(old))
    is_worthwhile = steady_difference(best) < _WORTHWHILE * steady_difference(unchanged)
    return best if is_worthwhile else unchanged
