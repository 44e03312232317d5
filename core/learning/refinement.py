"""What is added to the members' soft vote. The published method has none of it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from . import tuning
from .anchors import Anchors, fit_anchors
from .calibration import Calibration, fit_calibration
from .class_shares import log_shares
from .ensemble import Ensemble
from .grouping import group_sizes
from .plain_objects import PlainObjects
from .training_set import TrainingSet
from .view_weighting import ViewWeighting


@dataclass(frozen=True)
class Refinement:
    """`priors` (classes,) favour the classes that cover much of the image."""

    priors: np.ndarray
    objects: PlainObjects | None
    anchors: Anchors | None
    calibration: Calibration


def fit_refinement(
    ensemble: Ensemble,
    weighting: ViewWeighting,
    training: TrainingSet,
    objects: PlainObjects | None = None,
    at_labels: np.ndarray | float = 0,
    at_pool: np.ndarray | float = 0,
) -> Refinement:
    """Fits each part on top of those before it.

    `at_labels` and `at_pool` are the (classes, pixels) bonuses that `objects` gives to the labels,
    and to the `pool` of REFINING_PIXELS. Where nothing is smoothed, no object needs saving.
    """
    last_view = len(training.labelled) - 1
    image_scores = ensemble.vote([x.T for x in training.pool(tuning.REFINING_PIXELS)]).mean_scores
    priors = tuning.PRIOR_STRENGTH * log_shares(image_scores)
    image_scores += priors[:, None] + at_pool

    scores = ensemble.vote([x.T for x in training.labelled]).mean_scores
    scores += priors[:, None] + at_labels
    own_scores = scores[training.classes, np.arange(len(training.classes))]
    anchors = fit_anchors(
        last_view,
        training.labelled[last_view],
        training.classes,
        scores - own_scores + tuning.LABEL_MARGIN,
        1 / group_sizes(training.groups),
        training.unlabelled[last_view],
    )

    view = min(tuning.FAMILIAR_VIEW, last_view)
    calibration = fit_calibration(
        view,
        training.labelled[view],
        image_scores,
        weighting.accuracy_,
        weighting.evidence_,
    )
    return Refinement(priors, objects, anchors, calibration)
