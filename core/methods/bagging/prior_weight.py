"""How far the labels bear out a prior map."""

from __future__ import annotations

import numpy as np

from ..samples import Samples, Semilabeled
from .cross_validation import LeftOut, odds_by_error
from .kernel_ridge import fair_choice, left_out_scores

# The shares of its own weight that a prior may keep, and their odds before any label is seen.
_SHARES = (1.0, 3e-2, 1e-3, 3e-5, 1e-6)
_ODDS = (1.0, 0.6, 0.3, 0.15, 0.05)
_TESTED_LABELS = 200
_TESTED_PIXELS = 300
# A whole prior map counts as so many labels, where the two are weighed against each other.
WORTH_IN_LABELS = 10


def borne_out(labelled: Samples, prior: Samples, weight: float) -> float:
    """The share of its `weight` at which the `prior` helps to predict labels that are left out."""
    # A class that the prior lacks says nothing of how well it knows the others.
    labelled = labelled.take(np.flatnonzero(np.isin(labelled.classes, prior.classes)))
    if not len(labelled.x):
        return 1.0
    rows = fair_choice(labelled.classes, labelled.groups, _TESTED_LABELS)
    tested = labelled.take(rows)
    step = len(prior.x) // _TESTED_PIXELS + 1
    few = prior.take(np.arange(0, len(prior.x), step))
    opinions = (Semilabeled.of(few, weight * step * share) for share in _SHARES)
    trials = [LeftOut(rows, tested, left_out_scores(tested, each)) for each in opinions]
    odds = odds_by_error(trials) * _ODDS
    return float(np.exp(np.average(np.log(_SHARES), weights=odds)))
