"""Smooths the stairs of polygons that were traced along the edges of pixels.

Each edge keeps one point, which may slide between the centres of the two pixels that it parts. So
borders can never cross. A stretch of border between two nodes is smoothed by itself, in numbers
that floats hold exactly, and so the polygons on its two sides get the very same line.
"""

from __future__ import annotations

import numpy as np

from .rings import Rings

_PASSES = 5
# How far a point may slide, in pixels.
_FARTHEST_SLIDE = 7 / 16
# A slide is rounded to a multiple of this, in pixels.
_STEP = 1 / 16
# A turn between straight runs of so many pixels is a real corner, as of a house or a field.
_STRAIGHT_RUN = 3


def corner_keys(corners: np.ndarray) -> np.ndarray:
    """One number for each (column, row) of a corner of pixels."""
    whole = corners.astype(np.int64)
    return whole[:, 1] << 32 | whole[:, 0]


def are_among(keys: np.ndarray, sorted_keys: np.ndarray) -> np.ndarray:
    """Which `keys` are in `sorted_keys`. `np.isin` would sort those again."""
    return np.searchsorted(sorted_keys, keys, "right") > np.searchsorted(sorted_keys, keys)


def smoothed(traced: Rings, nodes: np.ndarray) -> Rings:
    """Smooths `traced`. `nodes` are the sorted keys of corners that stay, as where classes meet."""
    edges = _single_edges(traced)
    sides = edges.sides
    is_node = are_among(corner_keys(edges.vertices), nodes)
    is_fixed = is_node | _are_real_corners(edges, sides, is_node)
    middles = edges.vertices + sides / 2

    # Smoothing what the first round lost, and adding it back, keeps curves from shrinking.
    once = _averaged(middles, edges, is_fixed)
    wanted = 2 * once - _averaged(once, edges, is_fixed)
    slides = np.clip(
        np.round((wanted - middles) / _STEP) * _STEP, -_FARTHEST_SLIDE, _FARTHEST_SLIDE
    )
    points = middles + np.where(sides == 0, slides, 0)

    both = Rings(
        np.hstack([edges.vertices, points]).reshape(-1, 2), 2 * edges.sizes, edges.polygons
    )
    is_kept = np.column_stack([is_fixed, np.ones_like(is_fixed)]).ravel()
    is_shared = np.column_stack([is_node, np.zeros_like(is_node)]).ravel()[is_kept]
    line = both.thinned(is_kept)
    return line.thinned(is_shared | _are_turns(line))


def _single_edges(traced: Rings) -> Rings:
    """The same rings, with a vertex at every pixel corner that they pass."""
    sides = traced.sides
    lengths = np.abs(sides).sum(axis=1).astype(int)
    side_of = np.repeat(np.arange(len(lengths)), lengths)
    along = np.arange(len(side_of)) - (np.cumsum(lengths) - lengths)[side_of]
    vertices = traced.vertices[side_of] + along[:, None] * np.sign(sides)[side_of]
    return Rings(vertices, np.add.reduceat(lengths, traced.starts), traced.polygons)


def _are_turns(rings: Rings) -> np.ndarray:
    after = rings.sides
    before = after[rings.preceding]
    return before[:, 0] * after[:, 1] != before[:, 1] * after[:, 0]


def _are_real_corners(edges: Rings, sides: np.ndarray, is_node: np.ndarray) -> np.ndarray:
    is_corner = (sides != sides[edges.preceding]).any(axis=1)
    # Past a node, the polygons on the two sides go different ways.
    is_straight = ~(is_corner | is_node)
    for neighbours in (edges.following, edges.preceding):
        along = neighbours
        for _ in range(_STRAIGHT_RUN - 1):
            is_corner &= is_straight[along]
            along = neighbours[along]
    return is_corner


def _averaged(points: np.ndarray, edges: Rings, is_fixed: np.ndarray) -> np.ndarray:
    """A binomial filter along the rings, mirrored at fixed corners so that the line meets them."""
    firsts = np.flatnonzero(is_fixed)
    lasts = edges.preceding[firsts]
    doubled = 2 * edges.vertices[firsts]
    for _ in range(_PASSES):
        before, after = points.take(edges.preceding, axis=0), points.take(edges.following, axis=0)
        before[firsts] = doubled - points[firsts]
        after[lasts] = doubled - points[lasts]
        points = (before + after + 2 * points) / 4
    return points
