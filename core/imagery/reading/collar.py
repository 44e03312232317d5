"""A collar: fill of one colour around an image, inside which that colour is data."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Callable

import numpy as np

from ...geometry.grid import Window
from ...runtime.feedback import Progress

# How far JPEG and its like may shift pure black or white.
LOSSY_TOLERANCE = 12
_MOST_CELLS = 2048
_SCAN_TILE = 512


@dataclass(frozen=True)
class Collar:
    """The `cells` in which it lies. Each is a square of `cell` pixels, counted within `bounds`."""

    bounds: Window
    cell: int
    cells: np.ndarray

    def read(self, window: Window) -> np.ndarray:
        """Which pixels of `window` lie in its cells."""
        own = window.moved(-self.bounds.row, -self.bounds.column)
        rows = np.arange(own.row, own.row + own.rows) // self.cell
        columns = np.arange(own.column, own.column + own.columns) // self.cell
        return self.cells.take(rows, axis=0, mode="clip").take(columns, axis=1, mode="clip")


def is_blank(values: np.ndarray, colour: float | np.ndarray, tolerance: float) -> np.ndarray:
    """Which pixels of (bands, rows, columns) have `colour`, or no data, in every band."""
    return ~((values > colour + tolerance) | (values < colour - tolerance)).any(axis=0)


def trace_collar(
    blank_in: Callable[[Window], np.ndarray], bounds: Window, progress: Progress
) -> Collar:
    """The blank pixels that are connected to the edge of `bounds`."""
    cell = int(2 ** np.ceil(np.log2(max(*bounds.shape, _MOST_CELLS) / _MOST_CELLS)))
    blank = np.ones([-(-length // cell) for length in bounds.shape], bool)
    for window in bounds.tiles(max(_SCAN_TILE, cell)):
        progress.check()
        part = blank_in(window)
        part = np.pad(part, [(0, -length % cell) for length in part.shape], constant_values=True)
        part = part.reshape(len(part) // cell, cell, -1, cell).all(axis=(1, 3))
        top, left = (window.row - bounds.row) // cell, (window.column - bounds.column) // cell
        blank[top : top + len(part), left : left + part.shape[1]] = part
    cells = connected_to_edge(blank)
    if cell > 1:  # the cells along the collar's rim hold both fill and data
        padded = np.pad(cells, 1)
        cells = np.lib.stride_tricks.sliding_window_view(padded, (3, 3)).any(axis=(2, 3))
    return Collar(bounds, cell, cells)


def connected_to_edge(open_cells: np.ndarray) -> np.ndarray:
    """Which of `open_cells` are connected to the edge.

    It floods by runs along rows and columns, so that applying a model needs no scipy.
    """
    reached = open_cells.copy()
    reached[1:-1, 1:-1] = False
    runs = [
        np.cumsum(~np.pad(cells, ((0, 0), (1, 0)))).reshape(len(cells), -1)[:, 1:]
        for cells in (open_cells, open_cells.T)
    ]
    before = -1
    while reached.sum() > before:
        before = reached.sum()
        for numbers in (runs[0], runs[1].T):
            is_reached = np.zeros(numbers.max() + 1, bool)
            is_reached[numbers[reached]] = True
            reached = is_reached[numbers] & open_cells
    return reached
