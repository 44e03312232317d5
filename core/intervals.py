"""Confidence intervals for a share."""

from __future__ import annotations

import numpy as np

Z95 = 1.96


def accuracy_range(accuracy: float, half_width: float, samples: int) -> tuple[float, float]:
    """A 95% interval within 0 to 1: Wilson's, for the sample size that `half_width` is worth."""
    variance = accuracy * (1 - accuracy)
    effective_size: float = samples
    if min(variance, half_width) > 1e-9:
        effective_size = variance * (Z95 / half_width) ** 2
    low, high = wilson(np.array(accuracy), np.array(max(effective_size, 1)))
    return float(low), float(high)


def wilson(shares: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Wilson's score interval, with a continuity correction."""

    def bound(sign: int) -> np.ndarray:
        corrected = np.clip(shares + sign / (2 * sizes), 0, 1)
        spread = Z95 * np.sqrt(corrected * (1 - corrected) * sizes + Z95**2 / 4)
        return (corrected * sizes + Z95**2 / 2 + sign * spread) / (sizes + Z95**2)

    return bound(-1).clip(0, shares), bound(1).clip(shares, 1)
