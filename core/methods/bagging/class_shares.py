"""A rare class is labelled far more often than it occurs. This gives the vote the image's odds."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ...labels.grouping import group_sizes
from ...runtime.arrays import softmax
from ..samples import Samples
from .chain import Link

_LEAST_SHARE = 0.005


def shift_to_true_shares(chain: Sequence[Link], labelled: Samples, prior: Samples) -> np.ndarray:
    """(classes, 1) scores to add, by one step of Saerens et al. (2002).

    More steps would drive a rare class out, since the posteriors are not calibrated.
    """
    in_image = softmax(np.mean([link.scores for link in chain], axis=0)).mean(axis=1)
    examples = labelled.joined_to(prior)
    weights = np.append(1 / group_sizes(labelled.groups), prior.weights)
    in_examples = np.bincount(examples.classes, weights, examples.class_count) / weights.sum()
    shift = np.log(np.maximum(in_image, _LEAST_SHARE) / np.maximum(in_examples, _LEAST_SHARE))
    return shift.astype(np.float32)[:, None]
