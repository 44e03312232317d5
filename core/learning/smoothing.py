"""Edge-preserving smoothing, and texture, on tiles flattened to (channels, pixels).

A neighbour is a fixed step along the flat axis, so every operation is contiguous. Steps that
wrap from one row to the next only spoil the tile's halo, which is cut off afterwards.
Nothing reaches further than its step, so results cannot depend on how the image is tiled.
"""

from __future__ import annotations

import numpy as np

from .arrays import Array

_PIECE = 16384


def smooth(channels: Array, valid: Array, width: int, distance: int, edge: float) -> Array:
    """Mixes each pixel with the similar ones `distance` away, along rows and then columns.

    Two pixels whose squared difference is `edge` mix at half strength, and nodata not at all.
    """
    for step in (distance, distance * width):
        channels = _diffuse(channels, valid, step, edge)
    return channels


def _diffuse(channels: Array, valid: Array, step: int, edge: float) -> Array:
    result = np.empty_like(channels)
    result[:, :step] = channels[:, :step]
    strength = (valid[step:] & valid[:-step]) * np.float32(1 / 3)
    for start in range(0, len(strength), _PIECE):
        end = min(start + _PIECE, len(strength))
        here, there = slice(start, end), slice(start + step, end + step)
        flow = channels[:, there] - channels[:, here]
        contrast = _squared_length(flow)
        contrast *= np.float32(1 / edge)
        contrast *= contrast
        contrast += 1
        flow *= np.divide(strength[here], contrast, out=contrast)
        np.subtract(channels[:, there], flow, out=result[:, there])
        result[:, here] += flow
    return result


def roughness(channels: Array, valid: Array, width: int) -> Array:
    """Each pixel's mean squared difference from its valid four neighbours."""
    total, count = np.zeros((2, len(valid)), np.float32)
    for step in (1, width):
        paired = valid[step:] & valid[:-step]
        contrast = _squared_length(channels[:, step:] - channels[:, :-step]) * paired
        for side in (slice(step, None), slice(None, -step)):
            total[side] += contrast
            count[side] += paired
    return total / np.maximum(count, 1)


def _squared_length(differences: Array) -> Array:
    return np.einsum("ij,ij->j", differences, differences)
