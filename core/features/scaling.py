"""Brings bands of any unit to a common scale, whatever a few outlying pixels hold."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..runtime.arrays import clip

# Learners are tuned for features whose variances add up to the square of this.
FEATURE_SPREAD = 2.0
_OUTLYING_PERCENT = 0.5


@dataclass(frozen=True)
class BandScaling:
    """Scales each band as `(value - offset) * gain`, and clips the result."""

    offset: np.ndarray  # (bands,)
    gain: np.ndarray  # (bands,)
    lowest: float
    highest: float

    def apply(self, pixels: np.ndarray) -> np.ndarray:
        """Scales (bands, pixels), into a new array of the same shape."""
        scaled = pixels - self.offset[:, None]
        scaled *= self.gain[:, None]
        return clip(scaled, self.lowest, self.highest)

    def alike_in(self, is_chosen: np.ndarray) -> BandScaling:
        """A copy with one gain for the chosen bands, which keeps their pixels' distances."""
        gain = self.gain.copy()
        if is_chosen.any():
            gain[is_chosen] = np.mean(self.gain[is_chosen].astype(float) ** -2) ** -0.5
        return replace(self, gain=gain)


def compress_tails(scores: np.ndarray) -> np.ndarray:
    """In place, pulls in long tails, so that bright roofs do not dominate every distance."""
    divisor = np.abs(scores)
    divisor += 2
    scores /= np.sqrt(divisor, out=divisor)
    return scores


def ordinary_range(pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each band's least and greatest value, leaving out a few that lie far from the rest."""
    low, high = np.percentile(pixels, [_OUTLYING_PERCENT, 100 - _OUTLYING_PERCENT], axis=1)
    reach = np.where(high > low, high - low, np.inf)
    near = (pixels >= (low - reach)[:, None]) & (pixels <= (high + reach)[:, None])
    return np.where(near, pixels, np.inf).min(axis=1), np.where(near, pixels, -np.inf).max(axis=1)


def unit_range(pixels: np.ndarray) -> BandScaling:
    """The scaling of each band to the range from 0 to 1, as in Bian et al."""
    low, high = ordinary_range(pixels)
    return _scaling(low, high - low, 0.0, 1.0)


def standard_scores(pixels: np.ndarray) -> BandScaling:
    """The scaling that centres each band of (bands, pixels) on its mean, with equal spreads."""
    low, high = ordinary_range(pixels)
    ordinary = np.clip(pixels, low[:, None], high[:, None]).astype(float)
    spread = ordinary.std(axis=1) * np.sqrt(len(pixels)) / FEATURE_SPREAD
    spread[high == low] = 0  # rounding gives a constant a tiny spread
    return _scaling(ordinary.mean(axis=1), spread, -20.0, 20.0)


def robust_scores(pixels: np.ndarray) -> BandScaling:
    """The scaling that centres each band on its median, in spreads of the middle two thirds."""
    low, lower, median, upper, high = np.percentile(
        pixels, [_OUTLYING_PERCENT, 16, 50, 84, 100 - _OUTLYING_PERCENT], axis=1
    )
    # Where one class fills most of the image, the middle alone would measure only its noise.
    spread = np.maximum((upper - lower) / 2, (high - low) / 20)
    return _scaling(median, np.where(spread > 0, spread, np.ptp(pixels, axis=1)), -50.0, 50.0)


def _scaling(offset: np.ndarray, spread: np.ndarray, lowest: float, highest: float) -> BandScaling:
    gain = 1 / np.where(spread > 0, spread, 1)
    return BandScaling(offset.astype(np.float32), gain.astype(np.float32), lowest, highest)
