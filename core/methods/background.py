"""For one class alone, the prior map is “most ground is something else”."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..features.extraction import FeatureTile
from ..features.space import FeatureSpace
from ..labels.labelled_pixels import LabelledPixels
from ..legend import Legend, MapClass
from ..runtime.feedback import Progress
from ..runtime.translation import tr
from .evidence import Prior
from .prior_map import PriorPixels

FOUND, REST = 1, 2
REST_COLOR = "#d9d9d9"
_PIXELS, _WEIGHT = 600, 0.125


@dataclass(frozen=True)
class Background:
    """Pixels from all over the image. The map keeps the share `recall` of left-out presences."""

    space: FeatureSpace
    recall: float

    def pixels_beside(
        self, labelled: LabelledPixels | None, features: FeatureTile | None, progress: Progress
    ) -> PriorPixels:
        """They are the same for any labels."""
        pool = self.space.pool_features.channels
        chosen = np.random.default_rng(0).permutation(pool.shape[1])[:_PIXELS]
        legend = Legend((MapClass(REST, tr("the rest"), REST_COLOR),))
        codes, channels = np.full(len(chosen), REST), np.ascontiguousarray(pool[:, chosen].T)
        prior = Prior(channels, codes, _WEIGHT, is_by_area=True, recall=self.recall)
        return PriorPixels(legend, prior)
