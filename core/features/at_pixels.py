"""The features of single pixels, each computed from its surroundings as a whole tile's would be."""

from __future__ import annotations

import numpy as np

from ..geometry.grid import Window
from ..imagery.mappable import Learnable
from ..runtime.feedback import Progress
from ..runtime.threads import map_in_order
from .extraction import Extractor, FeatureTile, joined
from .reading import Pending, read_features

# Pixels this near each other share a window. Larger windows would be mostly wasted on few labels.
_CELL = 128


def features_at(
    stack: Learnable,
    extractor: Extractor,
    rows: np.ndarray,
    columns: np.ndarray,
    threads: int | None,
    progress: Progress,
) -> FeatureTile:
    """A tile of one row, with the features of the valid pixels at `rows` and `columns`."""
    cell_of = rows // _CELL * stack.grid.columns + columns // _CELL
    order = np.argsort(cell_of, kind="stable")
    batches = np.split(order, np.flatnonzero(np.diff(cell_of[order])) + 1)

    windows = [Window.around(rows[batch], columns[batch]) for batch in batches]

    def pick(work: tuple[Pending, Window, np.ndarray]) -> FeatureTile:
        features, window, batch = work
        return features().at(rows[batch] - window.row, columns[batch] - window.column)

    pending, picked = read_features(stack, extractor, windows, threads, progress), []
    for tile in map_in_order(pick, zip(pending, windows, batches), threads):
        picked.append(tile)
        progress.advance(len(picked) / len(batches))
    found = joined(picked)
    return found.at(np.zeros(len(order), int), np.argsort(order))
