"""Sets the threshold of a class that the prior map lacks, by the labels that are left out."""

from __future__ import annotations

import numpy as np

from ..samples import Samples, Semilabeled
from .kernel_ridge import fair_choice, left_out_scores

_TESTED_LABELS = 300
# With one label nothing can be left out, so this top share of the image is taken to be its class.
_FIRST_SHARE = 0.03


def shift_to_midpoint(
    labelled: Samples, prior: Samples, weight: float, pool_scores: np.ndarray
) -> np.ndarray:
    """The (classes, 1) scores to add, where the `prior`'s pixels have that `weight`.

    The threshold then lies halfway between a left-out label and a pixel of the image, on average.
    A quantile of ten labels would vary far more from draw to draw.
    """
    tested = labelled.take(fair_choice(labelled.classes, labelled.groups, _TESTED_LABELS))
    left_out = left_out_scores(tested, Semilabeled.of(prior, weight))
    shift = np.zeros((labelled.class_count, 1), np.float32)
    for each in np.setdiff1d(tested.classes, prior.classes):
        is_own = tested.classes == each
        in_image = _leads(pool_scores, each)
        if len(np.unique(tested.groups[is_own])) > 1:
            shift[each] = -(_leads(left_out[:, is_own], each).mean() + in_image.mean()) / 2
        else:
            shift[each] = -np.quantile(in_image, 1 - _FIRST_SHARE)
    return shift


def _leads(scores: np.ndarray, own: int) -> np.ndarray:
    return scores[own] - np.delete(scores, own, axis=0).max(axis=0)
