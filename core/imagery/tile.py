"""A piece of the image."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Tile:
    """`values` is float32 (bands, rows, columns), with NaN where a band has no data."""

    values: np.ndarray

    @property
    def known(self) -> np.ndarray:
        """(bands, rows, columns): which bands each pixel has."""
        return ~np.isnan(self.values)

    @property
    def complete(self) -> np.ndarray:
        """(rows, columns): the pixels that have every band."""
        return ~np.isnan(self.values.min(axis=0))

    def padded(self, margin: int) -> Tile:
        """With `margin` pixels of no data on each side."""
        return Tile(
            np.pad(self.values, ((0, 0), (margin,) * 2, (margin,) * 2), constant_values=np.nan)
        )
