"""Otsu's threshold."""

from __future__ import annotations

import numpy as np


def otsu_threshold(values: np.ndarray) -> float:
    """The threshold that splits `values` with the greatest variance between the two parts."""
    ordered = np.sort(values).astype(float)
    below = np.arange(1, len(values))
    sums = np.cumsum(ordered)[:-1]
    gaps = sums / below - (ordered.sum() - sums) / below[::-1]
    return float(ordered[np.argmax(below * below[::-1] * gaps**2) + 1])
