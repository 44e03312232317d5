"""Turns scores into the chance of being right."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..features.views import ViewedPixels
from ..runtime.arrays import affine, clip_below, piece_size, squared_length
from .ensemble import Vote


@dataclass(frozen=True)
class Calibration:
    """Scores are divided by `temperature`, and trusted less far from every label.

    Attributes:
        view: the number of the view in which that distance is measured.
        examples: (examples, features), labels that stand for all the others.
        reach: the distance from the nearest at which the scores are trusted by half.
    """

    temperature: float
    view: int
    examples: np.ndarray
    reach: float

    def familiarity(self, pixels: np.ndarray) -> np.ndarray:
        """From 1 near a label to 0 far from all, for the view's (features, pixels)."""
        weights = np.column_stack([-2 * self.examples, np.square(self.examples).sum(axis=1)])
        step = piece_size(len(weights))
        nearest = [
            affine(weights, pixels[:, at : at + step]).min(axis=0)
            for at in range(0, pixels.shape[1], step)
        ]
        squared = clip_below(np.concatenate(nearest) + squared_length(pixels), 0)
        squared /= np.float32(self.reach**2)
        return 1 / (1 + squared * squared * squared)


def calibrated(
    vote: Vote,
    pixels: ViewedPixels,
    calibration: Calibration | None,
    completeness: np.ndarray | float = 1.0,
) -> np.ndarray:
    """(classes, pixels) probabilities. The less is known of a pixel, the nearer to a mere guess."""
    trust = completeness
    if calibration:
        vote = Vote(vote.scores / np.float32(calibration.temperature), None)
        trust = trust * calibration.familiarity(pixels.in_view(calibration.view))
    probabilities = vote.probabilities()
    probabilities *= trust
    probabilities += (1 - trust) / len(probabilities)
    return probabilities
