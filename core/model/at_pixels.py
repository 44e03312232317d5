"""The features of single pixels, each computed from its surroundings as a whole tile's would be."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ..geometry.grid import Window
from ..imagery.stack import Stack
from ..runtime.feedback import Progress
from ..runtime.threads import map_in_order
from .model import Features


def features_at(
    stack: Stack,
    features: Features,
    rows: np.ndarray,
    columns: np.ndarray,
    threads: int | None,
    progress: Progress,
) -> list[np.ndarray]:
    """(pixels, features) for each view."""
    size = stack.tile_size(features.halo)
    tile_of = rows // size * stack.grid.columns + columns // size
    order = np.argsort(tile_of, kind="stable")
    batches = np.split(order, np.flatnonzero(np.diff(tile_of[order])) + 1)

    def read() -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        for done, batch in enumerate(batches):
            progress.advance(done / len(batches))
            window = Window.around(rows[batch], columns[batch])
            places = (rows[batch] - window.row) * window.columns + columns[batch] - window.column
            yield (*stack.read(window.grown(features.halo)), places)

    def pick(tile: tuple[np.ndarray, np.ndarray, np.ndarray]) -> list[np.ndarray]:
        values, valid, places = tile
        return [view[:, places].T for view in features.views(values, valid)]

    back = np.argsort(order)
    return [np.vstack(view)[back] for view in zip(*map_in_order(pick, read(), threads))]
