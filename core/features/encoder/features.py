"""The encoder's features, from the coarse cells that the network gives to single pixels."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...geometry.grid import Window

# A pixel takes its features from the cells up to so many away, and most from those of its colour.
REACH = 2
_COLOUR_SENSITIVITY = 32.0
_SPATIAL_SPREAD = 0.8  # in cells
_NODATA_LOG_WEIGHT = -1e4


@dataclass(frozen=True)
class Cells:
    """Squares of pixels, half a patch wide, which are fixed to the image's grid.

    Attributes:
        window: which cells these are, counted from the image's corner.
        features: (rows, columns, features).
        colours: (rows, columns, colours), the mean of their valid pixels.
        valid: (rows, columns), whether they have any.
    """

    window: Window
    features: np.ndarray
    colours: np.ndarray
    valid: np.ndarray


@dataclass(frozen=True)
class EncoderFeatures:
    """How a model uses the network.

    Attributes:
        cell: the side of a cell, in pixels. With 7, the network sees the pixels as they are.
        pictures: (3 × pictures, bands + 1), the colours of each picture that the network is shown.
        projection: (features, pictures × tokens' width), which reduces their tokens.
    """

    cell: int
    pictures: np.ndarray
    projection: np.ndarray

    def cells_for(self, window: Window) -> Window:
        """The cells that the pixels of `window` draw on."""
        return window.coarsened(self.cell).grown(REACH)

    def upsample(self, colours: np.ndarray, window: Window, cells: Cells, out: np.ndarray) -> None:
        """Fills (features, rows, columns) `out`, for the painted `colours` of `window`.

        This is joint bilateral upsampling (Kopf et al. 2007): borders follow the image's edges.
        """
        inner = cells.window.grown(-REACH)
        side = self.cell
        # Less a term that is the same for every cell, these give minus the squared difference.
        slopes = cells.colours * (2 * _COLOUR_SENSITIVITY * 3 / len(self.pictures))
        levels = np.where(
            cells.valid, -(slopes * cells.colours).sum(axis=2) / 2, _NODATA_LOG_WEIGHT
        )
        levels = levels.astype(np.float32)[..., None]
        for row in range(inner.rows):
            strip = Window(inner.row + row, inner.column, 1, inner.columns).scaled(side)
            shared = strip.intersection(window)
            in_strip = (..., *shared.slices_in(strip))
            in_window = (..., *shared.slices_in(window))
            own = np.zeros((len(colours), *strip.shape), np.float32)
            own[in_strip] = colours[in_window]
            by_cell = own.reshape(len(own), side, -1, side).transpose(2, 0, 1, 3)
            weights = _around(slopes, row) @ by_cell.reshape(inner.columns, -1, side * side)
            weights += _around(levels, row)
            weights += _spatial_log_weights(side)
            weights -= weights.max(axis=1, keepdims=True)
            np.exp(np.maximum(weights, -60, out=weights), out=weights)
            weights /= weights.sum(axis=1, keepdims=True)
            mixed = _around(cells.features, row).swapaxes(1, 2) @ weights
            mixed = mixed.reshape(inner.columns, -1, side, side).transpose(1, 2, 0, 3)
            out[in_window] = mixed.reshape(len(out), *strip.shape)[in_strip]


def _around(values: np.ndarray, row: int) -> np.ndarray:
    """(columns, neighbours, layers): the cells within reach of each in one inner `row`."""
    span = 2 * REACH + 1
    blocks = sliding_window_view(values[row : row + span], span, axis=1)
    return blocks.transpose(1, 0, 3, 2).reshape(blocks.shape[1], span * span, -1)


@lru_cache(maxsize=8)
def _spatial_log_weights(side: int) -> np.ndarray:
    """(neighbours, pixels of a cell): the logarithm of a Gaussian of their distance."""
    gaps = np.arange(-REACH, REACH + 1)[:, None] - ((np.arange(side) + 0.5) / side - 0.5)
    logs = -0.5 * np.square(gaps / _SPATIAL_SPREAD)
    return (logs[:, None, :, None] + logs[:, None]).reshape(-1, side * side).astype(np.float32)
