"""Lets the labels choose between views, by how well each predicts labels that it has not seen.

Kernel ridge regression stands in for the members here, because leaving samples out of it
has a closed form.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from .arrays import Advance, distances, ignore_progress, spread_evenly
from .bagging import UNLABELLED

KERNEL_WIDTH = 10.0
RIDGE = 0.1
_MAX_LABELS = 800
# With this many independent labels, an error e times the least gets 1/e of the best weight.
_LABELS_PER_UNIT_OF_EVIDENCE = 5.0
# Where every view does well, small differences must not hand the whole vote to the smoothest.
_ERROR_FLOOR = 0.15
_SUSPECT_MARGIN = 0.5


class ViewWeighting:
    """After `fit`:

    `weights_` (views,) add up to 1. `consensus_` (samples,) is the class that the weighted
    views give each sample. `tested_` lists the labelled samples that could be left out, and
    `left_out_` (tested, classes) holds their scores when they were.
    """

    def __init__(self, seed: int = 0) -> None:
        self.seed = seed

    def fit(
        self,
        views: Sequence[np.ndarray],
        y: np.ndarray,
        groups: np.ndarray,
        lessons: Sequence[np.ndarray] = (),
        advance: Advance = ignore_progress,
    ) -> ViewWeighting:
        """`y` runs from 0, with -1 for unlabelled. Samples of one group are left out together.

        `lessons` are the features to learn from, where those differ from the `views` to classify.
        """
        labelled = np.flatnonzero(y != UNLABELLED)
        rng = np.random.default_rng(self.seed)
        labelled = labelled[spread_evenly(y[labelled], groups[labelled], _MAX_LABELS, rng)]
        classes = y[labelled]
        _, group_of, sizes = np.unique(groups[labelled], return_inverse=True, return_counts=True)
        targets = np.eye(y.max() + 1)[classes]
        fits = []
        for x, lesson in zip(views, lessons or views):
            fits.append(_ridge(x, lesson, labelled, targets, group_of))
            advance(len(fits) / len(views))
        scores, left_out = (np.stack(part) for part in zip(*fits))

        # A class with a single group cannot be predicted without it, whatever the view.
        class_groups = np.bincount(classes, 1 / sizes[group_of])
        testable = class_groups[classes] > 1.5
        # Each class counts by its share of the image, and each of its groups alike.
        shares = np.bincount(scores.mean(axis=0).argmax(axis=1), minlength=y.max() + 1) / len(y)
        importance = testable * ((shares + 0.01) / class_groups)[classes] / sizes[group_of]
        errors = (((left_out - targets) ** 2).sum(axis=2) + _ERROR_FLOOR) @ importance + 1e-12
        evidence = len(np.unique(group_of[testable])) / _LABELS_PER_UNIT_OF_EVIDENCE
        weights = (errors.min() / errors) ** evidence

        self.weights_ = weights / weights.sum()
        self.consensus_ = np.tensordot(self.weights_, scores, 1).argmax(axis=1)
        self.tested_ = labelled[testable]
        self.left_out_ = np.tensordot(self.weights_, left_out, 1)[testable]
        return self

    def member_views(self, members: int) -> list[int]:
        """Deals members to views by weight, taking turns, the best view first."""
        dealt = np.zeros(len(self.weights_))
        order = []
        for _ in range(members):
            order.append(int(np.argmax(self.weights_ / (dealt + 0.5))))
            dealt[order[-1]] += 1
        return order

    def rough_accuracy(self, y: np.ndarray, groups: np.ndarray) -> float | None:
        """The share of labels predicted when left out, counting each group once."""
        if not len(self.tested_):
            return None
        _, group_of, sizes = np.unique(
            groups[self.tested_], return_inverse=True, return_counts=True
        )
        right = self.left_out_.argmax(axis=1) == y[self.tested_]
        return float(np.average(right, weights=1 / sizes[group_of]))

    def suspects(self, y: np.ndarray, features: np.ndarray) -> list[tuple[int, int]]:
        """(sample, likelier class) for each feature that the others contradict, worst first."""
        found = []
        for feature in np.unique(features[self.tested_]):
            within = features[self.tested_] == feature
            sample, scores = self.tested_[within][0], self.left_out_[within].mean(axis=0)
            margin = scores.max() - scores[y[sample]]
            if margin > _SUSPECT_MARGIN:
                found.append((-margin, int(sample), int(scores.argmax())))
        return [(sample, likelier) for _, sample, likelier in sorted(found)]


def touching_groups(
    rows: np.ndarray, columns: np.ndarray, classes: np.ndarray, shapes: np.ndarray
) -> np.ndarray:
    """Numbers the pixels that vouch for each other: one shape, or one class side by side."""
    from scipy.sparse import coo_matrix
    from scipy.sparse.csgraph import connected_components
    from scipy.spatial import cKDTree

    _, shapes = np.unique(shapes, return_inverse=True)
    places = np.column_stack([rows, columns, 2 * classes])
    first, second = shapes[cKDTree(places).query_pairs(1.5, output_type="ndarray")].T
    links = coo_matrix((np.ones(len(first)), (first, second)), (shapes.max() + 1,) * 2)
    return connected_components(links, directed=False)[1][shapes]


def _kernel(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.exp(distances(first, second) / -KERNEL_WIDTH) + 1


def _ridge(
    x: np.ndarray,
    lesson: np.ndarray,
    labelled: np.ndarray,
    targets: np.ndarray,
    group_of: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Scores for every sample, and for the labelled ones with their group left out."""
    known = lesson[labelled].astype(float)
    # Pixels of one group share one label's worth of trust.
    ridge = RIDGE * np.sqrt(np.bincount(group_of)[group_of])
    inverse = np.linalg.inv(_kernel(known, known) + np.diag(ridge))
    dual = inverse @ targets
    likeness, left_out = _kernel(x[labelled].astype(float), known), np.empty_like(targets)
    for group in range(group_of.max() + 1):
        rows = np.flatnonzero(group_of == group)
        own_part = inverse[:, rows] @ np.linalg.solve(inverse[np.ix_(rows, rows)], dual[rows])
        left_out[rows] = likeness[rows] @ (dual - own_part)
    scores = [
        _kernel(x[start : start + 2048], lesson[labelled]) @ dual.astype(np.float32)
        for start in range(0, len(x), 2048)
    ]
    return np.vstack(scores), left_out
