"""The one fit: the chain learns the typical labels, then come corrections, and then anchors."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...model.anchors import Anchors
from ...model.calibration import Calibration
from ...model.ensemble import Ensemble
from ...runtime.arrays import Advance, ignore_progress
from ...settings import BaggingSettings
from ..evidence import Labelled, Pool, Prior
from .anchoring import fit_anchors
from .confidence import fit_calibration
from .corrections import are_corrections, corrected, trust_in
from .first_map import FirstMap, fit_first_map


@dataclass(frozen=True)
class Fit:
    """A classifier's parts, with the `first` map and the `labelled` samples that they came from."""

    ensemble: Ensemble
    calibration: Calibration | None
    anchors: Anchors | None
    first: FirstMap
    labelled: Labelled
    is_correction: np.ndarray
    settings: BaggingSettings

    def with_members(self, count: int) -> Fit:
        """The fit as it would be with only the first `count` members of the chain."""
        first = self.first.with_members(count, self.settings)
        return _finished(first, self.labelled, self.is_correction, self.settings)


def fit(
    labelled: Labelled,
    pool: Pool,
    settings: BaggingSettings,
    prior: Prior | None = None,
    *,
    earlier: Fit | None = None,
    threads: int | None = 1,
    advance: Advance = ignore_progress,
) -> Fit:
    """Semilabeled bagging. The result depends on the labels and their steps, and on no history.

    With a `prior`, there need be no labels. An `earlier` fit, to the same pool with the same
    settings, only saves time.
    """
    # The published method, with its majority vote, knows no order among the labels.
    is_correction = are_corrections(labelled, prior) & (settings.voting == "soft")
    typical = labelled.take(np.flatnonzero(~is_correction))
    if earlier and earlier.first.is_made_of(typical, prior):
        first = earlier.first
    else:
        first = fit_first_map(typical, pool, prior, settings, threads, advance)
    advance(1)
    return _finished(first, labelled, is_correction, settings)


def _finished(
    first: FirstMap, labelled: Labelled, is_correction: np.ndarray, settings: BaggingSettings
) -> Fit:
    """Adds corrections, calibration and anchors to the `first` map, under soft voting."""
    voters = first.voters
    calibration = None
    anchors = None
    if settings.voting == "soft":
        uses_position = settings.context != "off"
        if is_correction.any():
            voters = [corrected(first, labelled, is_correction, uses_position)]
        samples = labelled.seen_in(first.view)
        # The first map's errors fade with its say.
        errors = (1 - first.expected_accuracy) * trust_in(first, labelled, is_correction)
        scores = voters[0].scores(first.pool.T)
        known = samples.joined_to(first.prior_samples)
        calibration = fit_calibration(known.x, first.pool, scores, 1 - errors)
        scores = voters[0].scores(samples.x.T)
        anchors = fit_anchors(
            labelled, first.view, scores, is_correction, uses_position, first.prior_certainty
        )
    ensemble = Ensemble.of_equals(first.view, voters, settings.voting)
    return Fit(ensemble, calibration, anchors, first, labelled, is_correction, settings)
