"""For one class alone, the prior map is “most ground is something else”."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..features.extraction import FeatureTile
from ..features.space import FeatureSpace
from ..labels.labelled_pixels import LabelledPixels
from ..legend import FOUND, REST, Legend, one_class_legend
from ..runtime.feedback import Progress
from .evidence import Prior
from .prior_map import PriorPixels

_PIXELS = 600
_WEIGHT = 0.04


@dataclass(frozen=True)
class Background:
    """Pixels from all over the image, which all count a little as the rest."""

    space: FeatureSpace

    def pixels_beside(
        self, labelled: LabelledPixels | None, features: FeatureTile | None, progress: Progress
    ) -> PriorPixels:
        """Random pixels of the pool as “the rest”, the same for any labels."""
        pool = self.space.pool_features.channels
        chosen = np.random.default_rng(0).permutation(pool.shape[1])[:_PIXELS]
        channels = np.ascontiguousarray(pool[:, chosen].T)
        codes = np.full(len(chosen), REST)
        prior = Prior(channels, codes, _WEIGHT, is_by_area=True, hides_classes=True)
        return PriorPixels(Legend(one_class_legend("").classes[1:]), prior)

    def steps_of(self, labelled: LabelledPixels) -> np.ndarray:
        """Each label's step: 0 for a presence, and one later than its own for an absence.

        Presences are typical, whenever they came. Absences are put on look-alikes.
        """
        return np.where(labelled.codes == FOUND, 0, labelled.steps + 1)
