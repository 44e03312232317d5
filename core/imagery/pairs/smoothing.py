"""The slight blur under which two dates are compared."""

from __future__ import annotations

import numpy as np

_SIGMA = 1.6
REACH = 5


def smoothed(layers: np.ndarray, valid: np.ndarray) -> np.ndarray:
    """A Gaussian mean of the `valid` pixels within REACH, for (layers, rows, columns)."""
    from scipy.ndimage import gaussian_filter

    def blurred(values: np.ndarray) -> np.ndarray:
        return gaussian_filter(
            values, (0, _SIGMA, _SIGMA), mode="constant", truncate=REACH / _SIGMA
        )

    weights = blurred(valid[None].astype(np.float32))
    return blurred(np.where(valid, layers, np.float32(0))) / np.maximum(weights, 1e-6)
