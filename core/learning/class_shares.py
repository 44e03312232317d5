"""How much of the image each class covers."""

from __future__ import annotations

import numpy as np

from .arrays import softmax
from .tuning import LEAST_SHARE


def log_shares(scores: np.ndarray) -> np.ndarray:
    """The log of each class's share, from (classes, pixels) scores from all over the image."""
    return np.log(softmax(scores).mean(axis=1) + LEAST_SHARE).astype(np.float32)
