"""A piece of the image."""

from __future__ import annotations

from typing import Callable

import numpy as np

from ...geometry.grid import Window
from ..sampling.gaps import GapModel
from .bounded_cache import BoundedCache


class Tile:
    """Pixels that have been read.

    In place of the values, it takes a function that computes them from what was read. That runs on
    the thread that first asks, and so spares the one thread that reads.
    """

    def __init__(self, values: np.ndarray | Callable[[], np.ndarray]) -> None:
        self._values = values

    @property
    def values(self) -> np.ndarray:
        """Float32 (bands, rows, columns), with NaN where a band has no data."""
        if not isinstance(self._values, np.ndarray):
            self._values = self._values()
        return self._values

    @property
    def known(self) -> np.ndarray:
        """(bands, rows, columns): which bands each pixel has."""
        return ~np.isnan(self.values)

    @property
    def complete(self) -> np.ndarray:
        """(rows, columns): the pixels that have every band."""
        return ~np.isnan(self.values.min(axis=0))

    def imputed(self, gaps: GapModel | None) -> tuple[np.ndarray, np.ndarray]:
        """Finite values, and each pixel's completeness from 0 to 1. At 0 it cannot be mapped.

        Without a model of the `gaps`, only complete pixels can be mapped.
        """
        complete = self.complete
        if complete.all():
            return self.values, complete.astype(np.float32)
        if gaps is None or np.array_equal(self.known.any(axis=0), complete):
            return np.where(complete, self.values, np.float32(0)), complete.astype(np.float32)
        values, completeness = gaps.impute(self.values.reshape(len(self.values), -1))
        return values.reshape(self.values.shape), completeness.reshape(complete.shape)


def read_through(
    recent: BoundedCache[Tile] | None, window: Window, read: Callable[[Window], Tile]
) -> Tile:
    """The tile of `window`, from the `recent` ones if it is among those."""
    tile = None if recent is None else recent.get(window)
    if tile is None:
        tile = read(window)
        if recent is not None:
            recent.put(window, tile, tile.values.nbytes)
    return tile
