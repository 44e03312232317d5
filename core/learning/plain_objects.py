"""Keeps small objects that are plain to see, which smoothing would absorb."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .arrays import softmax
from .ensemble import Ensemble, Member, Scorer
from .features import View

# Two means over 3 by 3 pixels reach this far.
RIM = 2


@dataclass(frozen=True)
class PlainObjects:
    """A class gains a bonus where the unsmoothed pixels nearby agree on it.

    Attributes:
        view: what `scorer` sees of a single pixel.
        sharpness: multiplies its scores, so that each pixel casts nearly a whole vote.
        bonus: what a class gains where all pixels agree.
    """

    view: View
    scorer: Scorer
    sharpness: float
    bonus: float

    def scores(self, channels: np.ndarray, valid: np.ndarray) -> np.ndarray:
        """The bonus inside the rim, as (classes, pixels).

        `valid` is (blocks, rows, columns) with a RIM on each side, and `channels` has the
        unsmoothed channels of those pixels.
        """
        scores = self._voter.vote([channels.reshape(len(channels), -1)]).mean_scores
        scores *= np.float32(self.sharpness)
        votes = softmax(scores).reshape(-1, *valid.shape)
        bonus = _box_sums(_box_sums(votes * (valid * np.float32(self.bonus / 81 / 2))))
        # Half of it needs the pixel's own vote, or the fields would outvote a road between them.
        bonus += bonus * votes[..., RIM:-RIM, RIM:-RIM]
        return bonus.reshape(len(bonus), -1)

    @cached_property
    def _voter(self) -> Ensemble:
        return Ensemble((Member(0, self.scorer),)).on_stages([self.view])


def _box_sums(values: np.ndarray) -> np.ndarray:
    """Adds up each 3 by 3 square of the last two axes, which so lose a pixel on each side."""
    rows = values[..., :-2, :] + values[..., 1:-1, :]
    rows += values[..., 2:, :]
    squares = rows[..., :-2] + rows[..., 1:-1]
    squares += rows[..., 2:]
    return squares
