"""An image's local structure: how rough it is, and whether its changes run one way."""

from __future__ import annotations

import numpy as np

from ..runtime.arrays import squared_length
from .flat_tiles import pairs

# Sums of three at these distances make a 9 by 9 window.
_WINDOW_DISTANCES = (1, 3)
STRUCTURE_REACH = 1 + sum(_WINDOW_DISTANCES)


def contrasts(channels: np.ndarray, valid: np.ndarray, width: int) -> np.ndarray:
    """Each pixel's summed squared differences from its valid neighbours on both sides.

    (4, pixels): along the row, the column and the two diagonals.
    """
    totals = np.zeros((4, len(valid)), np.float32)
    for total, step in zip(totals, _directions(width)):
        for here, there in pairs(len(valid), step):
            contrast = squared_length(channels[:, there] - channels[:, here])
            contrast *= valid[here] & valid[there]
            total[here] += contrast
            total[there] += contrast
    return totals


def roughness(totals: np.ndarray, valid: np.ndarray, width: int) -> np.ndarray:
    """From `contrasts`, each pixel's mean squared difference from its four nearest neighbours."""
    return (totals[0] + totals[1]) / np.maximum(_neighbours(valid, (1, width)), 1)


def coherence(totals: np.ndarray, valid: np.ndarray, width: int, edge: float) -> np.ndarray:
    """From `contrasts`, how much nearby change runs one way, as it does beside a road or river.

    It is near 0 in noise, speckle and suburbs, which change alike in all directions.
    """
    # Saturating keeps one bright roof from outweighing a faint, long line.
    change = totals / (totals + np.float32(edge))
    change *= (_neighbours(valid, _directions(width)) == 8).astype(np.float32)
    along, across, total = (
        _window_sum(part, width)
        for part in (change[0] - change[1], change[2] - change[3], change.sum(axis=0))
    )
    # The imbalance between directions over their mean. The 1 keeps flat ground near 0.
    return np.sqrt(along * along + across * across) / (total / 4 + 1)


def _directions(width: int) -> tuple[int, ...]:
    return 1, width, width + 1, width - 1


def _neighbours(valid: np.ndarray, steps: tuple[int, ...]) -> np.ndarray:
    """How many valid neighbours each pixel has, at the `steps` before and after it."""
    counts = np.zeros(len(valid), np.uint8)
    for step in steps:
        counts[step:] += valid[:-step]
        counts[:-step] += valid[step:]
    return counts


def _window_sum(values: np.ndarray, width: int) -> np.ndarray:
    for distance in _WINDOW_DISTANCES:
        for step in (distance, distance * width):
            summed = np.empty_like(values)
            summed[:step] = values[:step]
            np.add(values[step:], values[:-step], out=summed[step:])
            summed[:-step] += values[step:]
            values = summed
    return values
