"""Neighbours in a tile that is flattened to (channels, pixels), row after row.

A neighbour is a fixed step along the flat axis, so every operation is contiguous. Steps that wrap
from one row to the next only spoil the tile's halo, which is cut off afterwards. Nothing reaches
further than its step, so results cannot depend on how the image is tiled.
"""

from __future__ import annotations

_PIECE = 98304


def pairs(count: int, step: int) -> list[tuple[slice, slice]]:
    """Slices of `count` pixels and of those `step` further on, in pieces that fit the cache."""
    piece = max(_PIECE, step)
    bounds = [(start, min(start + piece, count - step)) for start in range(0, count - step, piece)]
    return [(slice(start, end), slice(start + step, end + step)) for start, end in bounds]
