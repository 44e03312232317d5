"""Gives clusters the classes of the labels that fall in them."""

from __future__ import annotations

import numpy as np

from .bagging import UNLABELLED
from .scaling import FEATURE_SPREAD
from .view_weighting import ViewWeighting


def automatic_cluster_count(classes: int) -> int:
    return min(3 * classes, max(classes, 48))


def name_clusters(
    clusters: np.ndarray, classes: np.ndarray, groups: np.ndarray, cluster_count: int
) -> np.ndarray:
    """Each cluster's commonest class among the labelled pixels, or -1 where none lies in it.

    A group's pixels share one vote, so that a large polygon does not outvote many points.
    """
    votes = np.zeros((cluster_count, classes.max() + 1))
    np.add.at(votes, (clusters, classes), 1 / np.bincount(groups)[groups])
    return np.where(votes.any(axis=1), votes.argmax(axis=1), UNLABELLED)


def supported_by_labels(
    samples: np.ndarray,
    sample_classes: np.ndarray,
    labelled: np.ndarray,
    classes: np.ndarray,
    groups: np.ndarray,
    seed: int,
) -> np.ndarray:
    """Which samples the labels alone would also put in their cluster's class."""
    x = np.vstack([labelled, samples])
    x = x * (FEATURE_SPREAD / max(float(np.sqrt(x.var(axis=0).sum())), 1e-6))
    unknown = np.full(len(samples), UNLABELLED)
    guide = ViewWeighting(seed).fit([x], np.append(classes, unknown), np.append(groups, unknown))
    return guide.consensus_[len(labelled) :] == sample_classes
