"""Windows spread evenly over an image, as a bounded stand-in for all of it."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import numpy as np

from ...geometry.grid import Window

_WIDEST_WINDOW = 96
_USUAL_WINDOWS = 36
_FEW_WINDOWS = 9


def lattices(sites: Sequence[Window], budget: int, few: bool = False) -> Iterator[list[Window]]:
    """Windows of about `budget` pixels on `sites`, and then ever more. The last cover them all.

    With `few`, they are larger, for a file in which each new place is costly to read.
    """
    size = sum(site.size for site in sites)
    if size <= budget:
        yield list(sites)
        return
    if few:
        side = math.isqrt(budget // _FEW_WINDOWS)
    else:
        side = min(math.isqrt(budget // _USUAL_WINDOWS), _WIDEST_WINDOW)
    stride = math.ceil(math.sqrt(size / budget))
    rng = np.random.default_rng(0)
    while True:
        windows = [window for site in sites for window in _lattice(site, side, stride, rng)]
        if len(sites) > 1:
            # Each site gives at least one, which is too many where there are hundreds.
            step = max(len(windows) * (side * stride) ** 2 // (4 * size), 1)
            windows = windows[::step]
        yield windows
        if stride == 1:
            return
        stride = (stride + 1) // 2


def _lattice(site: Window, side: int, stride: int, rng: np.random.Generator) -> list[Window]:
    # Whole rows of windows, because a file in strips is decoded by the row.
    starts = [range(0, length, side) for length in site.shape]
    down, across = (each[rng.integers(stride) % len(each) :: stride] for each in starts)
    return [
        Window(site.row + row, site.column + column, side, side).intersection(site)
        for row in down
        for column in across
    ]
