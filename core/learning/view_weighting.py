"""Lets the labels choose between views, by how well each predicts labels that it has not seen.

Kernel ridge regression stands in for the members here, because leaving samples out of it has a
closed form.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from . import tuning
from .arrays import Advance, distances, ignore_progress
from .grouping import group_sizes, spread_evenly
from .training_set import TrainingSet


class ViewWeighting:
    """Cross-validates every view, leaving out one group of labels at a time.

    Attributes:
        weights_: (views,), adding up to 1.
        consensus_: (unlabelled,), the class that the weighted views give each unlabelled pixel.
        tested_: the labels that could be left out, as indices into the training set.
        left_out_: (tested, classes), their scores when they were.
        accuracy_: the share of them that was predicted, counting each group once; or None.
    """

    def fit(
        self,
        training: TrainingSet,
        examples: Sequence[np.ndarray] = (),
        advance: Advance = ignore_progress,
    ) -> ViewWeighting:
        """`examples` are the labels' features to learn from, if not `training.labelled`."""
        rng = np.random.default_rng(0)
        used = spread_evenly(training.classes, training.groups, tuning.MOST_REGRESSION_LABELS, rng)
        classes, groups = training.classes[used], training.groups[used]
        targets = np.eye(training.class_count)[classes]
        scores, left_out = [], []
        for view, features in enumerate(examples or training.labelled):
            regression = KernelRidge().fit(features[used], targets, groups)
            scores.append(regression.predict(training.unlabelled[view]))
            left_out.append(regression.predict_left_out(training.labelled[view][used]))
            advance(len(scores) / len(training.labelled))

        # A class with a single group cannot be predicted without it, whatever the view.
        sizes = group_sizes(groups)
        groups_of_class = np.bincount(classes, 1 / sizes)[classes]
        testable = groups_of_class > 1.5
        # Each class counts by its share of the image, and each of its groups alike.
        mapped = np.bincount(np.mean(scores, axis=0).argmax(axis=1), minlength=targets.shape[1])
        importance = (
            testable
            * (mapped / max(int(mapped.sum()), 1) + 0.01)[classes]
            / groups_of_class
            / sizes
        )
        squared_errors = np.square(np.array(left_out) - targets).sum(axis=2)
        errors = (squared_errors + tuning.ERROR_FLOOR) @ importance + 1e-12
        evidence = len(np.unique(groups[testable])) / tuning.LABELS_PER_UNIT_OF_EVIDENCE
        weights = (errors.min() / errors) ** evidence

        self.weights_ = weights / weights.sum()
        self.consensus_ = np.tensordot(self.weights_, scores, 1).argmax(axis=1)
        self.tested_ = used[testable]
        self.left_out_ = np.tensordot(self.weights_, left_out, 1)[testable]
        right = self.left_out_.argmax(axis=1) == classes[testable]
        self.accuracy_ = (
            float(np.average(right, weights=1 / sizes[testable])) if len(right) else None
        )
        return self

    def member_views(self, members: int) -> list[int]:
        """A view for each of `members`, dealt by weight (Sainte-Laguë), the best view first."""
        dealt = np.zeros(len(self.weights_))
        order = []
        for _ in range(members):
            order.append(int(np.argmax(self.weights_ / (dealt + 0.5))))
            dealt[order[-1]] += 1
        return order

    def suspects(self, classes: np.ndarray, features: np.ndarray) -> list[tuple[int, int]]:
        """(label, likelier class) for each feature that the others contradict, worst first.

        `classes` and `features` give each label's class, and the map feature that it came from.
        """
        found = []
        for feature in np.unique(features[self.tested_]):
            within = features[self.tested_] == feature
            label, scores = self.tested_[within][0], self.left_out_[within].mean(axis=0)
            margin = scores.max() - scores[classes[label]]
            if margin > tuning.SUSPECT_MARGIN:
                found.append((-margin, int(label), int(scores.argmax())))
        return [(label, likelier) for _, label, likelier in sorted(found)]


class KernelRidge:
    """Ridge regression with a Laplacian kernel and a bias."""

    def fit(self, x: np.ndarray, targets: np.ndarray, groups: np.ndarray) -> KernelRidge:
        """`x` is (samples, features), `targets` (samples, classes) and `groups` (samples,)."""
        self._x, self._groups = x.astype(float), groups
        # Pixels of one group share one label's worth of trust.
        ridge = tuning.RIDGE * np.sqrt(group_sizes(groups))
        self._inverse = np.linalg.inv(_kernel(self._x, self._x) + np.diag(ridge))
        self._dual = self._inverse @ targets
        return self

    def predict(self, x: np.ndarray) -> np.ndarray:
        """(samples, classes) scores."""
        known, dual = self._x.astype(np.float32), self._dual.astype(np.float32)
        return np.vstack(
            [_kernel(part, known) @ dual for part in np.array_split(x, len(x) // 1024 + 1)]
        )

    def predict_left_out(self, x: np.ndarray) -> np.ndarray:
        """Scores for a row `x` of each training sample, as if its group had not been fitted."""
        likeness, scores = _kernel(x.astype(float), self._x), np.empty_like(self._dual)
        for group in np.unique(self._groups):
            rows = np.flatnonzero(self._groups == group)
            # Removing rows from the system changes its solution by this, from the block inverse.
            block = self._inverse[np.ix_(rows, rows)]
            change = self._inverse[:, rows] @ np.linalg.solve(block, self._dual[rows])
            scores[rows] = likeness[rows] @ (self._dual - change)
        return scores


def _kernel(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.exp(distances(first, second) / -tuning.KERNEL_WIDTH) + 1
