"""Finds the border of undeclared zeros that whole satellite scenes have."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Callable

import numpy as np

from ..geometry.grid import Window

# A clip or a warp may have put a rim of declared nodata around the zeros.
_RIM_DEPTHS = (0, 4, 16, 64, 256)
_BANDS_OF_A_DATE = 4
_MOST_DATES = 24


def edge_zeros(
    read: Callable[[Window], np.ndarray], whole: Window, zeros: np.ndarray
) -> list[np.ndarray]:
    """From each corner along the outer two rows: (bands, columns), true where both are 0."""
    edges = []
    for from_top in (True, False):
        for depth in _RIM_DEPTHS:
            row = depth if from_top else whole.rows - 2 - depth
            strip = Window(row, 0, 2, whole.columns).intersection(whole)
            if not strip.size:
                break
            values = read(strip)
            has_data = ~np.isnan(values).all(axis=0).any(axis=0)
            if has_data.any():
                is_zero = (values == zeros).all(axis=1)[:, has_data]
                edges += [is_zero, is_zero[:, ::-1]]
                break
    return edges


def border_groups(edges: Sequence[np.ndarray], bands: Sequence[int]) -> list[list[int]]:
    """Sets of positions in `bands` that are all 0 together only outside the scene."""
    groups = {tuple(np.flatnonzero(group)) for edge in edges for group in _groups(edge[bands])}
    return [list(map(int, group)) for group in groups]


def _groups(is_zero: np.ndarray) -> list[np.ndarray]:
    bands, group = len(is_zero), is_zero[:, :2].all(axis=1)
    size = int(group.sum())
    most = size >= max(bands / 2, min(bands, 3), 1)
    # One date of many has a border too. Unlike masks or counts, its bands are never 0 apart.
    one_date = size >= _BANDS_OF_A_DATE and (is_zero[group] == is_zero[group][:1]).mean() > 0.99
    if not (most or one_date):
        return []
    groups = [group]
    # Where the borders of several dates differ, one date's bands leave 0 before the others do.
    for _ in range(_MOST_DATES):
        ends = np.flatnonzero(~is_zero[group].all(axis=0))
        if not len(ends):
            break
        is_zero = is_zero[:, ends[0] :]
        rest = group & is_zero[:, :2].all(axis=1)
        ended = int(group.sum() - rest.sum())
        if min(ended, int(rest.sum())) < _BANDS_OF_A_DATE or size % ended:
            break
        groups += [rest, group & ~rest]
        group = rest
    return groups
