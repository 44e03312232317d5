"""Leaves out one group of labels at a time, to weigh the views and to judge the labels."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...labels.grouping import group_sizes
from ...runtime.threads import map_in_order
from ..samples import Samples
from .kernel_ridge import SHARPNESS, fair_choice, left_out_scores

# Keeps views that all predict well from being told apart by trifles.
_ERROR_FLOOR = 0.1
# With this many groups, a view's weight is inversely proportional to its error.
_GROUPS_PER_POWER = 3
# Labels lie inside fields, and so do not show what a wider view loses at their edges.
_WIDER_VIEW_ODDS = 0.75
# Hundreds of pixels from all over the image can bear a wider view than a few labels can.
_WIDER_ODDS_WITH_DENSE_PRIOR = 3.0


@dataclass(frozen=True)
class LeftOut:
    """How labels were predicted without their group. A class with one group cannot be.

    Attributes:
        rows: the places of the `tested` among all labelled pixels.
        scores: (classes, tested).
    """

    rows: np.ndarray
    tested: Samples
    scores: np.ndarray

    @property
    def error(self) -> float:
        """The squared error, summed over the groups."""
        truth = self.tested.classes == np.arange(len(self.scores))[:, None]
        squared = np.square(self.scores / SHARPNESS - truth).sum(axis=0)
        return float((squared + _ERROR_FLOOR) @ (1 / group_sizes(self.tested.groups)))

    def accuracy(self, shares: np.ndarray) -> tuple[float, float]:
        """The accuracy where classes have these `shares`, and how many labels it is worth."""
        if not len(self.rows):
            return 0.0, 0.0
        classes = self.tested.classes
        groups = self.tested.groups
        importance = 1 / group_sizes(groups)
        importance *= (shares[classes] + 1e-3) / np.bincount(classes, importance)[classes]
        importance /= importance.sum()
        # Kish's effective sample size.
        evidence = 1 / np.square(np.bincount(groups, importance)).sum()
        return float(importance @ (self.scores.argmax(axis=0) == classes)), float(evidence)


def leave_out(labelled: Samples) -> LeftOut:
    """Predicts each group of labels from the others, cheaply however many labels there are."""
    rows = fair_choice(labelled.classes, labelled.groups)
    if not len(rows):
        return LeftOut(rows, labelled, labelled.targets)
    used = labelled.take(rows)
    groups_per_class = np.bincount(used.classes, 1 / group_sizes(used.groups))
    testable = np.flatnonzero(groups_per_class[used.classes] > 1.5)
    return LeftOut(rows[testable], used.take(testable), left_out_scores(used)[:, testable])


def weigh_views(
    views: Sequence[Samples], threads: int | None = 1, has_dense_prior: bool = False
) -> np.ndarray:
    """A weight for each view of the same labels, from the narrowest. They add up to 1."""
    if len(views) == 1:
        return np.ones(1)
    trials = [*map_in_order(leave_out, views, threads)]
    wider_odds = _WIDER_ODDS_WITH_DENSE_PRIOR if has_dense_prior else _WIDER_VIEW_ODDS
    weights = odds_by_error(trials) * wider_odds ** np.arange(len(views))
    return weights / weights.sum()


def odds_by_error(trials: Sequence[LeftOut]) -> np.ndarray:
    """The odds of each of the `trials` on the same labels. More labels favour the best more."""
    groups = len(np.unique(trials[0].tested.groups))
    if not groups:
        return np.ones(len(trials))
    errors = np.array([trial.error for trial in trials])
    return (errors.min() / errors) ** (groups / _GROUPS_PER_POWER)
