"""Distils the members' vote into one small network, which maps an image many times faster."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ...labels.grouping import group_sizes, spread_evenly
from ...model.radial_basis import RadialBasis
from ...runtime.arrays import softmax, winners
from ..samples import Samples

# Units are chosen from those of these widths on so many pixels of the pool, and on the labels.
_CENTRES = 150
_WIDTHS = (1.0, 3.0)
# The limits on the number of units. Each class raises the upper one by two.
_LEAST_UNITS = 16
_MOST_UNITS = 100
_LABELS_WEIGHT = 0.3  # all together, against 1 for the pool
# What may be lost of the accuracy that the vote expects of itself.
_TOLERATED_LOSS = 0.002


def distil(
    pool: np.ndarray, labelled: Samples, scores: np.ndarray, start: RadialBasis | None = None
) -> RadialBasis:
    """A few units whose sum picks nearly the classes that the `scores` do.

    The `scores` are (classes, samples), for the rows of the `pool` and then for the `labelled`.
    The units of `start` are all kept, so that scores near its own give a map near its own.
    """
    x = np.vstack([pool, labelled.x])
    size = len(pool)
    in_group = 1 / group_sizes(labelled.groups)
    weights = np.append(np.full(size, 1 / size), _LABELS_WEIGHT * in_group / in_group.sum())
    scale = np.sqrt(weights, dtype=np.float32)
    scores = scores - scores.mean(axis=0)

    centres, widths = _candidate_units(pool, labelled)
    kept = len(start.centres) if start else 0
    if start:
        centres = np.vstack([start.centres, centres])
        widths = np.append(start.widths, widths)
    units = RadialBasis(centres, widths, np.empty(0)).activations(x.T)
    columns = np.vstack([scale, units * scale])  # the first gives the bias
    chosen = _choose_columns(columns, kept, scores * scale, softmax(scores), weights)

    design = columns[[*chosen, 0]].astype(float)
    # A trace of ridge keeps nearly equal units from cancelling beyond float32's precision.
    normal = design @ design.T + 1e-7 * np.eye(len(design))
    output = np.linalg.solve(normal, design @ (scores * scale).T).T
    return RadialBasis(centres[chosen - 1], widths[chosen - 1], output.astype(np.float32))


def _candidate_units(pool: np.ndarray, labelled: Samples) -> tuple[np.ndarray, np.ndarray]:
    """The centres and widths of the units to choose from."""
    count = _CENTRES + labelled.class_count
    labels = labelled.x[spread_evenly(labelled.classes, labelled.groups, count)]
    centres = np.vstack([pool[:: max(len(pool) // _CENTRES, 1)], labels])
    return np.tile(centres, (len(_WIDTHS), 1)), np.repeat(_WIDTHS, len(centres))


def _choose_columns(
    columns: np.ndarray, kept: int, targets: np.ndarray, posteriors: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """The `kept` columns after the first, and enough others for what the `posteriors` promise."""
    samples = np.arange(len(weights))
    promised = posteriors.max(axis=0) @ weights
    chosen = []
    # In single precision, rounding picks other columns with each BLAS, and so gives other maps.
    most = kept // 2 + _MOST_UNITS + 2 * len(targets)
    steps = _forward_selection(columns.astype(float), targets.astype(float), kept + 1, most)
    for column, fit in steps:
        chosen.append(column)
        if len(chosen) > _LEAST_UNITS and column >= kept:
            achieved = posteriors[winners(fit), samples] @ weights
            if promised - achieved < _TOLERATED_LOSS:
                break
    return np.array(chosen[1:], int)


def _forward_selection(
    columns: np.ndarray, targets: np.ndarray, forced: int, most: int
) -> Iterator[tuple[int, np.ndarray]]:
    """Orthogonal least squares (Chen et al. 1991), which starts with the first `forced` columns.

    Yields the column that lessens the squared error most, and the fit so far, while any is new,
    up to the `most` columns in all.
    """
    unexplained = np.einsum("ij,ij->i", columns, columns)
    rounding = 1e-5 * unexplained
    taken, forced_basis = _orthonormal(columns[:forced], rounding[:forced])
    steps = targets @ forced_basis.T
    fitted = steps @ forced_basis
    for column in taken[:most].tolist():
        yield column, fitted
    if len(taken) >= most:
        return

    free = columns[forced:]
    unexplained = unexplained[forced:]
    rounding = rounding[forced:]
    # Each direction so far, and its overlap with each free column.
    basis = np.empty((most, columns.shape[1]))
    overlaps = np.empty((most, len(free)))
    basis[: len(taken)] = forced_basis
    overlaps[: len(taken)] = forced_basis @ free.T
    unexplained -= np.square(overlaps[: len(taken)]).sum(axis=0)
    gains = targets @ free.T - steps @ overlaps[: len(taken)]
    for count in range(len(taken), most):
        is_new = unexplained > rounding
        if not is_new.any():
            return
        merit = np.square(gains).sum(axis=0) / (np.abs(unexplained) + rounding)
        best = int(np.where(is_new, merit, -1).argmax())
        direction = free[best] - overlaps[:count, best] @ basis[:count]
        direction /= np.linalg.norm(direction)
        basis[count] = direction
        overlaps[count] = free @ direction
        step = targets @ direction
        fitted = fitted + np.outer(step, direction)
        gains -= np.outer(step, overlaps[count])
        unexplained -= overlaps[count] ** 2
        unexplained[best] = 0
        yield forced + best, fitted


def _orthonormal(rows: np.ndarray, rounding: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which of the `rows` add anything to those before them, and a basis of those."""
    taken = np.arange(len(rows))
    while True:
        basis, triangle = np.linalg.qr(rows[taken].T)
        is_new = np.zeros(len(taken), bool)
        is_new[: len(triangle)] = np.diag(triangle) ** 2 > rounding[taken[: len(triangle)]]
        if is_new.all():
            return taken, basis.T
        taken = taken[is_new]
