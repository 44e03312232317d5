"""Edge-preserving smoothing, on tiles flattened to (channels, pixels).

A neighbour is a fixed step along the flat axis, so every operation is contiguous. Steps that
wrap from one row to the next only spoil the tile's halo, which is cut off afterwards.
Nothing reaches further than its step, so results cannot depend on how the image is tiled.
"""

from __future__ import annotations

import numpy as np

# Sums of three at these distances make a 9 by 9 window.
_WINDOW_DISTANCES = (1, 3)
STRUCTURE_REACH = 1 + sum(_WINDOW_DISTANCES)
_PIECE = 32768


def smooth(
    channels: np.ndarray,
    valid: np.ndarray,
    sensitivity: np.ndarray,
    width: int,
    distance: int,
    edge: float,
) -> None:
    """In place, mixes each pixel with similar ones `distance` away, along rows and then columns.

    Two pixels mix at half strength where their squared difference, times the greater of their
    `sensitivity`, is `edge`. Nodata does not mix at all.
    """
    sensitivity = sensitivity / np.float32(edge)
    for step in (distance, distance * width):
        # A piece's flow waits until the next piece has read the values that it changes.
        waiting: list[tuple[slice, slice, np.ndarray]] = []
        for here, there in _pairs(len(valid), step):
            flow = channels[:, there] - channels[:, here]
            contrast = _squared_length(flow)
            contrast *= np.maximum(sensitivity[here], sensitivity[there])
            contrast *= contrast
            contrast += 1
            flow *= (valid[here] & valid[there]) * np.float32(1 / 3) / contrast
            if waiting:
                _exchange(channels, *waiting.pop())
            waiting.append((here, there, flow))
        if waiting:
            _exchange(channels, *waiting.pop())


def _exchange(channels: np.ndarray, here: slice, there: slice, flow: np.ndarray) -> None:
    channels[:, there] -= flow
    channels[:, here] += flow


def contrasts(channels: np.ndarray, valid: np.ndarray, width: int) -> np.ndarray:
    """Each pixel's summed squared differences from its valid neighbours on both sides.

    (4, pixels): along the row, the column and the two diagonals.
    """
    totals = np.zeros((4, len(valid)), np.float32)
    for total, step in zip(totals, _directions(width)):
        for here, there in _pairs(len(valid), step):
            contrast = _squared_length(channels[:, there] - channels[:, here])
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
    return np.sqrt(along * along + across * across) / (total / 4 + 1)


def _directions(width: int) -> tuple[int, ...]:
    return 1, width, width + 1, width - 1


def _neighbours(valid: np.ndarray, steps: tuple[int, ...]) -> np.ndarray:
    counts = np.zeros(len(valid), np.uint8)
    for step in steps:
        counts[step:] += valid[:-step]
        counts[:-step] += valid[step:]
    return counts


def _window_sum(values: np.ndarray, width: int) -> np.ndarray:
    for distance in _WINDOW_DISTANCES:
        for step in (distance, distance * width):
            summed = values.copy()
            summed[step:] += values[:-step]
            summed[:-step] += values[step:]
            values = summed
    return values


def _pairs(count: int, step: int) -> list[tuple[slice, slice]]:
    """Each pixel and the one `step` further on, in pieces that fit the processor's cache."""
    piece = max(_PIECE, step)
    bounds = [(start, min(start + piece, count - step)) for start in range(0, count - step, piece)]
    return [(slice(start, end), slice(start + step, end + step)) for start, end in bounds]


def _squared_length(differences: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->j", differences, differences)
