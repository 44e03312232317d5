"""Finds the labels that look like mistakes."""

from __future__ import annotations

import numpy as np

from .cross_validation import leave_out
from .fit import Fit
from .kernel_ridge import SHARPNESS

# Another class must beat a label's own by so much of a certain score. A correction is a hard case
# by its nature, so for one of those the other class must be all but certain.
_TYPICAL_MARGIN = 0.5
_CORRECTION_MARGIN = 0.9


def is_contradicted(scores: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """For which typical samples another class clearly leads the (classes, samples) `scores`."""
    margins = scores.max(axis=0) - scores[classes, np.arange(len(classes))]
    return margins > _TYPICAL_MARGIN * SHARPNESS


def suspect_samples(fit: Fit, features: np.ndarray) -> list[tuple[int, int]]:
    """(sample, likelier class) for each map feature that the others contradict, worst first.

    `features` tells which feature each labelled sample came from.
    """
    left_out = fit.first.left_out
    rows = np.flatnonzero(~fit.is_correction)[fit.first.learned_rows[left_out.rows]]
    if fit.is_correction.any():
        left_out = leave_out(fit.labelled.seen_in(fit.first.view))
        rows = left_out.rows
    found = []
    for feature in np.unique(features[rows]):
        within = np.flatnonzero(features[rows] == feature)
        sample = int(rows[within[0]])
        scores = left_out.scores[:, within].mean(axis=1) / SHARPNESS
        margin = scores.max() - scores[fit.labelled.classes[sample]]
        excess = margin - (_CORRECTION_MARGIN if fit.is_correction[sample] else _TYPICAL_MARGIN)
        if excess > 0:
            found.append((-excess, sample, int(scores.argmax())))
    return [(sample, likelier) for _, sample, likelier in sorted(found)]
