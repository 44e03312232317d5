"""How alike two pixels are, by their features."""

from __future__ import annotations

import numpy as np

from ..features.scaling import FEATURE_SPREAD
from ..runtime.arrays import distances

_WIDTH = 3.8
_CROWDED_RADIUS = 2.9


def kernel(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """From 1 to 0, how alike each row of `first` is to each row of `second`."""
    likeness = distances(_drawn_in(first), _drawn_in(second))
    # The distance to the power 3/4 gives a sharp peak, so a sample counts most where it lies.
    likeness *= np.sqrt(likeness)
    np.sqrt(likeness, out=likeness)
    likeness *= -1 / _WIDTH
    return np.exp(likeness, out=likeness)


def mutual_kernel(x: np.ndarray) -> np.ndarray:
    """The kernel among the rows of `x`.

    It is in float64, because float32 puts equal rows apart, and leaves a matrix with no inverse.
    """
    return kernel(x.astype(float), x.astype(float))


def _drawn_in(x: np.ndarray) -> np.ndarray:
    """Pulls in the rows far from the image's mean, where a class's pixels lie further apart."""
    lengths = np.sqrt(np.einsum("ij,ij->i", x, x))[:, None]
    return x * ((_CROWDED_RADIUS + FEATURE_SPREAD) / (_CROWDED_RADIUS + lengths))
