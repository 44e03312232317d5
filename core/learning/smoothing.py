"""Edge-preserving smoothing, on tiles flattened to (channels, pixels).

A neighbour is a fixed step along the flat axis, so every operation is contiguous. Steps that
wrap from one row to the next only spoil the tile's halo, which is cut off afterwards.
Nothing reaches further than its step, so results cannot depend on how the image is tiled.
"""

from __future__ import annotations

import numpy as np

from .arrays import Array

# Sums of three at these distances make a 9 by 9 window.
_WINDOW_DISTANCES = (1, 3)
STRUCTURE_REACH = 1 + sum(_WINDOW_DISTANCES)
_PIECE = 16384


def smooth(
    channels: Array, valid: Array, keenness: Array, width: int, distance: int, edge: float
) -> Array:
    """Mixes each pixel with the similar ones `distance` away, along rows and then columns.

    Two pixels mix at half strength where their squared difference, times the greater of their
    `keenness`, is `edge`. Nodata does not mix at all.
    """
    for step in (distance, distance * width):
        channels = _diffuse(channels, valid, keenness / np.float32(edge), step)
    return channels


def _diffuse(channels: Array, valid: Array, keenness: Array, step: int) -> Array:
    result = np.empty_like(channels)
    result[:, :step] = channels[:, :step]
    strength = (valid[step:] & valid[:-step]) * np.float32(1 / 3)
    for here, there in _pairs(len(valid), step):
        flow = channels[:, there] - channels[:, here]
        contrast = _squared_length(flow)
        contrast *= np.maximum(keenness[here], keenness[there])
        contrast *= contrast
        contrast += 1
        flow *= np.divide(strength[here], contrast, out=contrast)
        np.subtract(channels[:, there], flow, out=result[:, there])
        result[:, here] += flow
    return result


def contrasts(channels: Array, valid: Array, width: int) -> tuple[Array, Array]:
    """Squared differences from the valid neighbours on both sides, and how many those are.

    Both are (4, pixels): along the row, the column and the two diagonals.
    """
    totals, counts = np.zeros((2, 4, len(valid)), np.float32)
    for total, count, step in zip(totals, counts, (1, width, width + 1, width - 1)):
        for here, there in _pairs(len(valid), step):
            paired = (valid[here] & valid[there]).astype(np.float32)
            contrast = _squared_length(channels[:, there] - channels[:, here]) * paired
            for side in (here, there):
                total[side] += contrast
                count[side] += paired
    return totals, counts


def roughness(totals: Array, counts: Array) -> Array:
    """From `contrasts`, each pixel's mean squared difference from its four nearest neighbours."""
    return (totals[0] + totals[1]) / np.maximum(counts[0] + counts[1], 1)


def coherence(totals: Array, counts: Array, width: int, edge: float) -> Array:
    """From `contrasts`, how much nearby change runs one way, as it does beside a road or river.

    It is near 0 in noise, speckle and suburbs, which change alike in all directions.
    """
    # Saturating keeps one bright roof from outweighing a faint, long line.
    change = totals / (totals + np.float32(edge))
    whole = counts.min(axis=0) == 2
    tensor = np.stack([change[0] - change[1], change[2] - change[3], change.mean(axis=0)]) * whole
    for distance in _WINDOW_DISTANCES:
        for step in (distance, distance * width):
            summed = tensor.copy()
            summed[:, step:] += tensor[:, :-step]
            summed[:, :-step] += tensor[:, step:]
            tensor = summed
    return np.sqrt(_squared_length(tensor[:2])) / (tensor[2] + 1)


def _pairs(count: int, step: int) -> list[tuple[slice, slice]]:
    """Each pixel and the one `step` further on, in pieces that fit the processor's cache."""
    bounds = [
        (start, min(start + _PIECE, count - step)) for start in range(0, count - step, _PIECE)
    ]
    return [(slice(start, end), slice(start + step, end + step)) for start, end in bounds]


def _squared_length(differences: Array) -> Array:
    return np.einsum("ij,ij->j", differences, differences)
