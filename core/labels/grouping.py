"""Shares samples fairly between classes and groups."""

from __future__ import annotations

import numpy as np

# Further pixels of one polygon tell little.
PIXELS_PER_SHAPE = 24


def places_in_group(groups: np.ndarray) -> np.ndarray:
    """For each item, how many earlier items belong to its group."""
    order = np.argsort(groups, kind="stable")
    ordered = groups[order]
    places = np.empty(len(groups), int)
    places[order] = np.arange(len(groups)) - np.searchsorted(ordered, ordered)
    return places


def spread_evenly(
    classes: np.ndarray, groups: np.ndarray, count: int, rng: np.random.Generator | None = None
) -> np.ndarray:
    """Indices of at most `count` samples, taking turns between classes and between groups.

    Without `rng`, the earlier samples go first.
    """
    order = np.arange(len(classes)) if rng is None else rng.permutation(len(classes))
    order = order[np.argsort(places_in_group(groups[order]), kind="stable")]
    order = order[np.argsort(places_in_group(classes[order]), kind="stable")]
    return np.sort(order[:count])


def apportion(sizes: np.ndarray, total: int, minimum: int) -> np.ndarray:
    """Shares `total` in proportion to `sizes`, with at least `minimum` each, whatever the total."""
    at_minimum = np.zeros(len(sizes), bool)
    while not at_minimum.all():
        rest = total - minimum * at_minimum.sum()
        exact = np.where(at_minimum, minimum, rest * sizes / sizes[~at_minimum].sum())
        if (exact >= minimum).all():
            shares = exact.astype(int)
            shares[np.argsort(shares - exact, kind="stable")[: total - shares.sum()]] += 1
            return shares
        at_minimum |= exact < minimum
    return np.full(len(sizes), minimum)


def group_sizes(groups: np.ndarray) -> np.ndarray:
    """For each item, how many items its group has."""
    _, group_of, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    return sizes[group_of]


def touching_groups(
    rows: np.ndarray, columns: np.ndarray, classes: np.ndarray, shapes: np.ndarray
) -> np.ndarray:
    """A group number for each pixel. Those of one shape, or adjacent in one class, share it."""
    from scipy.sparse import coo_matrix
    from scipy.sparse.csgraph import connected_components

    _, shapes = np.unique(shapes, return_inverse=True)
    # With a spare row and column, no step to a neighbour leads into another row or class.
    height, width = rows.max() + 2, columns.max() + 2
    places = (classes.astype(np.int64) * height + rows) * width + columns
    order = np.argsort(places)
    wanted = places[:, None] + np.array([0, 1, width - 1, width, width + 1])
    found = order[np.searchsorted(places, wanted, sorter=order) % len(places)]
    touches = places[found] == wanted
    first, second = shapes[np.nonzero(touches)[0]], shapes[found[touches]]
    links = coo_matrix((np.ones(len(first)), (first, second)), (shapes.max() + 1,) * 2)
    return connected_components(links, directed=False)[1][shapes]
