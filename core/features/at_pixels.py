"""The features of single pixels, each computed from its surroundings as a whole tile's would be."""

from __future__ import annotations

from typing import Callable, TypeVar

import numpy as np

from ..geometry.grid import Window
from ..imagery.mappable import Learnable
from ..runtime.feedback import Progress
from ..runtime.threads import map_in_order
from .extraction import Extractor, FeatureTile, joined
from .reading import Pending, read_features

# Pixels this near each other share a window. Larger windows would be mostly wasted on few labels.
_CELL = 128

Found = TypeVar("Found")


def features_at(
    stack: Learnable,
    extractor: Extractor,
    rows: np.ndarray,
    columns: np.ndarray,
    threads: int | None,
    progress: Progress,
) -> FeatureTile:
    """A tile of one row, with the features of the valid pixels at `rows` and `columns`."""
    tiles, order = computed_at(
        stack, extractor, 0, rows, columns, FeatureTile.at, threads, progress
    )
    return joined(tiles).at(np.zeros(len(order), int), order)


def computed_at(
    stack: Learnable,
    extractor: Extractor,
    rim: int,
    rows: np.ndarray,
    columns: np.ndarray,
    compute: Callable[[FeatureTile, np.ndarray, np.ndarray], Found],
    threads: int | None,
    progress: Progress,
) -> tuple[list[Found], np.ndarray]:
    """Calls `compute` with each tile around the pixels, and their rows and columns in it.

    Returns the results, and the indices that put their pixels back in the order given.
    """
    cell_of = rows // _CELL * stack.grid.columns + columns // _CELL
    order = np.argsort(cell_of, kind="stable")
    batches = np.split(order, np.flatnonzero(np.diff(cell_of[order])) + 1)
    windows = [Window.around(rows[batch], columns[batch]) for batch in batches]

    def pick(work: tuple[Pending, Window, np.ndarray]) -> Found:
        features, window, batch = work
        return compute(features(), rows[batch] - window.row, columns[batch] - window.column)

    pending = read_features(stack, extractor, windows, threads, progress, rim=rim)
    picked = []
    for found in map_in_order(pick, zip(pending, windows, batches), threads):
        picked.append(found)
        progress.advance(len(picked) / len(batches))
    return picked, np.argsort(order)
