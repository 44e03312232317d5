"""Fill that is too rare for a sample to show, and is found as the pixels are read.

It lies far beyond a band's usual values, and repeats exactly, as no measurement out there does.
"""

from __future__ import annotations

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..table.band_table import BandSource

# Fill occurs so often among a pixel and its eight neighbours, over all the bands read with it.
_LEAST_REPEATS = 4


def value_limits(row: BandSource, dtype: np.dtype) -> tuple[float, float]:
    """The row's usual range, once scaled. An end that its `dtype` cannot pass is infinite."""
    if row.usual_range is None or row.scale < 0:
        return -np.inf, np.inf
    low, high = row.usual_range
    if dtype.kind != "f":
        low = low if low > np.iinfo(dtype).min else -np.inf
        high = high if high < np.iinfo(dtype).max else np.inf
    return low * row.scale + row.offset, high * row.scale + row.offset


def has_outliers(values: np.ndarray, limits: np.ndarray) -> bool:
    """Whether any of (bands, rows, columns) lies beyond its band's (bands, 2) `limits`."""
    for band, (low, high) in zip(values, limits):
        if low > -np.inf and np.fmin.reduce(band, axis=None) < low:
            return True
        if high < np.inf and np.fmax.reduce(band, axis=None) > high:
            return True
    return False


def rare_fill(values: np.ndarray, limits: np.ndarray) -> np.ndarray:
    """Which of (bands, rows, columns) are fill, inside a margin of one pixel."""
    is_outlier = (values < limits[:, :1, None]) | (values > limits[:, 1:, None])
    is_fill = is_outlier[:, 1:-1, 1:-1].copy()
    neighbourhoods = sliding_window_view(values, (3, 3), axis=(1, 2))
    for band, flags in enumerate(is_fill):
        rows, columns = np.nonzero(flags)
        own = values[band, rows + 1, columns + 1]
        repeats = np.zeros(len(own), int)
        for other in neighbourhoods:
            repeats += (other[rows, columns] == own[:, None, None]).sum(axis=(1, 2))
        flags[rows, columns] = repeats >= _LEAST_REPEATS
    return is_fill
