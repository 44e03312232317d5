"""Lets each pixel keep its class of an old map, unless another leads clearly."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..features.extraction import FeatureTile
from ..geometry.grid import Window


@dataclass(frozen=True)
class OldClasses:
    """Each pixel's class on an old map. It belongs to one run, and is not saved with the model.

    Attributes:
        numbers: (rows, columns), the old map's class numbers on the image's grid.
        positions: for each number, the class's place in the model's legend, or -1 for none.
        labelled: the flat indices of labelled pixels, where the old class gains nothing.
        leads: for each class of the legend, what its score gains where it is the old class.
    """

    numbers: np.ndarray
    positions: np.ndarray
    labelled: np.ndarray
    leads: np.ndarray

    def within(self, window: Window) -> np.ndarray:
        """(rows, columns): the place of each pixel's old class, or -1."""
        return self.positions[self.numbers[window.slices_in(Window(0, 0, *self.numbers.shape))]]

    def add_to(self, scores: np.ndarray, tile: FeatureTile) -> None:
        """Changes the (classes, pixels) `scores` of a `tile`, in place."""
        if tile.places is None:
            return
        old = self.positions[self.numbers[tile.places]].ravel()
        rows, columns = tile.places
        is_labelled = np.isin(rows * self.numbers.shape[1] + columns, self.labelled).ravel()
        pixels = np.flatnonzero((old >= 0) & ~is_labelled)
        scores[old[pixels], pixels] += self.leads[old[pixels]]
