"""Lets each label count most near itself.

What the classifier still gets wrong at a label is often wrong on the like ground around it too. So
those errors are kriged: spread by a covariance that falls with distance, on the map and in colour.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from ...features.views import View
from ...labels.grouping import group_sizes, places_in_group
from ...model.anchors import Anchors, blocks, nearness, squared_gaps
from ...model.kernel import kernel, mutual_kernel
from ..evidence import Labelled
from ..samples import Samples
from .kernel_ridge import SHARPNESS

# The reach is so many of the usual gaps between labels, within the next two limits in pixels.
_REACH_IN_GAPS = 8
_SHORTEST_REACH = 8
_LONGEST_REACH = 128
# The variance of an anchor's error that it shares with no other, against 1 for what it may share.
_OWN_SHARE = 0.15
# A group with more pixels than this counts as a polygon.
_ANCHORS_PER_GROUP = 4
# The least lead in log odds that an anchor asks for its class.
_LEAST_LEAD = 2.0
# So much covariance with agreeing labels is full support.
_FULL_SUPPORT = 1.4
# A label that disagrees counts so many times as much as one that agrees.
_DISAGREEMENT_WEIGHT = 4.0


def reach_among(places: np.ndarray, groups: np.ndarray) -> int:
    """How many pixels away a label counts. The size of the image plays no part."""
    widest = _LONGEST_REACH // _REACH_IN_GAPS
    gaps = np.full(len(places), widest**2, np.float32)
    for own, near in blocks(places[:, 0], places[:, 1], places, widest):
        squared = squared_gaps(places[near], *places[own].T)
        squared[groups[near, None] == groups[own]] = widest**2
        gaps[own] = squared.min(axis=0)
    return int(np.clip(_REACH_IN_GAPS * np.sqrt(np.median(gaps)), _SHORTEST_REACH, _LONGEST_REACH))


def shared_errors(labelled: Samples, places: np.ndarray) -> np.ndarray:
    """(samples, samples): from 1 to 0, how far two labels share the error of a classifier."""
    reach = reach_among(places, labelled.groups)
    shared = mutual_kernel(labelled.x) * nearness(squared_gaps(places, *places.T), reach)
    # Much of that error averages out over a polygon.
    scale = np.sqrt(np.where(_is_polygon(labelled.groups), 0.5, 1))
    return shared * np.outer(scale, scale)


def _is_polygon(groups: np.ndarray) -> np.ndarray:
    return group_sizes(groups) > _ANCHORS_PER_GROUP


def fit_anchors(
    labelled: Labelled,
    view: View,
    scores: np.ndarray,
    is_correction: np.ndarray,
    spreads: bool,
    prior_certainty: float,
) -> Anchors | None:
    """Anchors that put each label's class in the lead of the (classes, samples) `scores`.

    Every point becomes one, and a few pixels of every polygon. Unless it `spreads`, an anchor
    corrects its own pixel alone.
    """
    from scipy.sparse import identity
    from scipy.sparse.linalg import splu

    if labelled.places is None:
        return None
    rows = np.flatnonzero(places_in_group(labelled.groups) < _ANCHORS_PER_GROUP)
    is_polygon = _is_polygon(labelled.groups)[rows]
    anchors = labelled.take(rows).seen_in(view)
    places = labelled.places[rows]
    reach = reach_among(places, anchors.groups) if spreads else 1
    covariance = _covariance(anchors.x, places, reach)

    # The more a label's class leads, the more ground around it follows. A typical polygon shows its
    # own extent. A sure prior map mostly errs at its borders, unless labels nearby agree that it
    # errs on a whole patch.
    leads = np.where(is_polygon & ~is_correction[rows], _LEAST_LEAD, SHARPNESS)
    caution = prior_certainty * (1 - _support(covariance, anchors, is_correction[rows]))
    leads = leads + caution * (_LEAST_LEAD - leads)

    own_scores = (scores[:, rows] * anchors.targets).sum(axis=0)
    errors = -np.maximum(scores[:, rows] - own_scores + leads, 0) * (1 - anchors.targets)
    errors -= errors.mean(axis=0)
    system = (covariance + _OWN_SHARE * identity(len(rows))).tocsc()
    solved = splu(system, "MMD_AT_PLUS_A", 0).solve(errors.T).T.astype(np.float32)
    # A dot inside a polygon would be no help.
    own_shares = np.where(is_polygon, 0, _OWN_SHARE).astype(np.float32)
    return Anchors(0, anchors.x, places, reach, solved, own_shares)


def _covariance(x: np.ndarray, places: np.ndarray, reach: int) -> Any:
    """The covariance of the anchors' errors, as a sparse (anchors, anchors) matrix."""
    from scipy.sparse import coo_matrix

    entries = []
    for own, near in blocks(places[:, 0], places[:, 1], places, reach):
        weights = nearness(squared_gaps(places[near], *places[own].T), reach)
        weights = weights * kernel(x[near].astype(float), x[own].astype(float))
        first, second = np.nonzero(weights)
        entries.append((weights[first, second], near[first], own[second]))
    values, first, second = map(np.concatenate, zip(*entries))
    return coo_matrix((values, (first, second))).tocsr()


def _support(covariance: Any, anchors: Samples, is_correction: np.ndarray) -> np.ndarray:
    """From 0 to 1, how far the like corrections near each one agree with it."""
    votes = (covariance @ (anchors.targets * is_correction).T).T
    agreeing = (votes * anchors.targets).sum(axis=0)
    against = votes.sum(axis=0) - agreeing
    balance = agreeing - 1 - _DISAGREEMENT_WEIGHT * against
    return np.clip(balance / _FULL_SUPPORT, 0, 1) * is_correction
