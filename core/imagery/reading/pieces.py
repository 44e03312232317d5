"""Reduces a window of many bands to a few layers, without ever holding all of its values."""

from __future__ import annotations

import math
from functools import partial
from typing import Callable

import numpy as np

from ...geometry.grid import Window
from ...runtime.threads import map_in_order
from ..mappable import Readable
from .tile import Tile

_PIECE_VALUES = 6_000_000

# Arrays whose last two axes are the rows and columns.
Layers = list[np.ndarray]


def read_reduced(
    stack: Readable,
    bands: int,
    window: Window,
    reduce: Callable[[Tile], Layers],
    threads: int | None,
) -> Callable[[], Layers]:
    """Reads `window` now. Any thread can then ask what `reduce` makes of it, pixel by pixel."""
    side = math.isqrt(_PIECE_VALUES // bands)
    if window.size <= side**2:
        return partial(reduce, stack.read(window))
    longest = max(window.shape)
    pieces = window.tiles(math.ceil(longest / math.ceil(longest / side)))
    layers: Layers = []
    for piece, found in zip(pieces, map_in_order(reduce, map(stack.read, pieces), threads)):
        if not layers:
            layers = [np.empty(each.shape[:-2] + window.shape, each.dtype) for each in found]
        for layer, values in zip(layers, found):
            layer[(..., *piece.slices_in(window))] = values
    return lambda: layers
