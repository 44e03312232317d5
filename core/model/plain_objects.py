"""The bonus for small objects that models of format version 2 add to their vote."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..features.extraction import FeatureTile
from ..features.views import View
from ..runtime.arrays import softmax
from .blurring import box_sums
from .ensemble import Ensemble, Scorer

# Two means over 3 by 3 pixels reach this far.
RIM = 2


@dataclass(frozen=True)
class PlainObjects:
    """A class gains a bonus where the unsmoothed pixels nearby agree on it, more on rough ground.

    Attributes:
        view: what `scorer` sees of a single pixel.
        texture: a view of one feature, the texture.
        sharpness: multiplies its scores, so that each pixel casts nearly a whole vote.
        bonuses: (2,), what a class gains where all pixels agree, on smooth and on rough ground.
        textures: (2,), where smooth ground ends, and where rough ground starts.
    """

    view: View
    texture: View
    scorer: Scorer
    sharpness: float
    bonuses: np.ndarray
    textures: np.ndarray

    def scores(self, features: FeatureTile) -> np.ndarray:
        """The (classes, pixels) bonus inside a RIM on each side of the tile."""
        valid = features.valid
        inner = np.s_[..., RIM:-RIM, RIM:-RIM]
        scores = Ensemble.of_equals(self.view, [self.scorer]).vote(features.channels).scores
        votes = softmax(scores * np.float32(self.sharpness)).reshape(-1, *valid.shape) * valid
        bonus = box_sums(box_sums(votes))
        bonus *= votes[inner] + np.float32(1 / 3)
        texture = self.texture.of(features.channels).reshape(valid.shape)[inner]
        bonus *= np.float32(np.interp(texture, self.textures, self.bonuses) * (3 / 4 / 81))
        return bonus.reshape(len(bonus), -1)
