"""How much each group of bands helps to tell the classes apart."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..features.scaling import standard_scores
from ..labels.grouping import group_sizes, spread_evenly
from ..runtime.arrays import softmax
from .bagging.kernel_ridge import left_out_scores
from .samples import Samples

_MOST_LABELS = 300


def band_importance(
    values: np.ndarray, classes: np.ndarray, groups: np.ndarray, band_sets: Sequence[Sequence[int]]
) -> tuple[np.ndarray, np.ndarray]:
    """How well left-out labels are predicted from each of `band_sets` alone, and what it adds.

    `values` is (labels, bands), and `groups` are left out together. Both results are shares of 1.
    What a set adds is the accuracy with all bands less that without the set, so it can be negative.
    """
    used = spread_evenly(classes, groups, _MOST_LABELS, np.random.default_rng(0))
    values = values[used]
    classes = classes[used]
    groups = groups[used]

    def accuracy(bands: np.ndarray) -> float:
        x = standard_scores(values.T[bands]).apply(values.T[bands]).T
        scores = left_out_scores(Samples(x, classes, groups))
        # A near miss counts as partly right, which steadies the figure where labels are few.
        right = softmax(scores)[classes, np.arange(len(classes))]
        return float(np.average(right, weights=1 / group_sizes(groups)))

    every = np.arange(values.shape[1])
    alone = [accuracy(np.array(bands)) for bands in band_sets]
    without = [accuracy(np.setdiff1d(every, bands)) for bands in band_sets]
    return np.array(alone), accuracy(every) - np.array(without)
