"""Blurs the scores, which gives fine imagery clean borders.

There a roof's tiles or a tree's crown differ from pixel to pixel, and so do the scores. Unlike a
majority filter, a blur keeps a thin road of which the classifier is sure.
"""

from __future__ import annotations

import numpy as np


def blurred(scores: np.ndarray, valid: np.ndarray, passes: int) -> np.ndarray:
    """Averages `scores` over 3 by 3 `valid` pixels. Each of the `passes` trims a pixel a side."""
    sums = np.where(valid, scores, np.float32(0))
    counts = valid.astype(np.float32)
    for _ in range(passes):
        sums = box_sums(sums)
        counts = box_sums(counts)
    sums /= np.maximum(counts, 1)
    return sums


def box_sums(values: np.ndarray) -> np.ndarray:
    """Adds up each 3 by 3 square of the last two axes, which so lose a pixel on each side."""
    rows = values[..., :-2, :] + values[..., 1:-1, :]
    rows += values[..., 2:, :]
    squares = rows[..., :-2] + rows[..., 1:-1]
    squares += rows[..., 2:]
    return squares
