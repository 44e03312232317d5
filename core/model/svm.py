"""The RBF support vector machine, applied by matrix products."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..runtime.arrays import clip_below, multiply, squared_length

# A sample on the margin of a two-class machine gets a posterior of 0.95.
_POSTERIOR_SLOPE = 1.5


@dataclass(frozen=True)
class SupportVectorMachine:
    """A one-against-one SVM. A class scores its least margin over any other class."""

    gamma: float
    vectors: np.ndarray  # (vectors, features), ordered by class
    vector_counts: np.ndarray  # (classes,)
    # (classes, vectors): a vector's pull for its own class against each other class.
    coefficients: np.ndarray
    intercepts: np.ndarray  # (classes, classes), antisymmetric

    @property
    def width(self) -> int:
        return max(len(self.vectors), self.intercepts.size)

    @cached_property
    def _exponent_weights(self) -> np.ndarray:
        lengths = (self.vectors**2).sum(axis=1, keepdims=True)
        # In this order the running sum stays near 0, which halves its rounding error.
        weights = self.gamma * np.hstack([-lengths, 2 * self.vectors, -np.ones_like(lengths)])
        return weights.astype(np.float32)

    def scores(self, pixels: np.ndarray) -> np.ndarray:
        lengths = squared_length(pixels)
        kernel = multiply(
            self._exponent_weights, np.vstack([np.ones_like(lengths), pixels, lengths])
        )
        np.exp(clip_below(kernel, -60), out=kernel)  # denormal numbers would slow the next product
        ends = np.cumsum(self.vector_counts)
        pulls = np.empty((len(ends), len(ends), len(lengths)), np.float32)
        for pull, start, end in zip(pulls, ends - self.vector_counts, ends):
            pull[:] = multiply(self.coefficients[:, start:end], kernel[start:end])
        least = np.full(pulls[0].shape, np.inf, np.float32)
        for own in range(len(pulls) - 1):
            # Each duel is worked out once, against the later classes, and counts for both sides.
            margins = pulls[own, own + 1 :] - pulls[own + 1 :, own]
            margins += self.intercepts[own, own + 1 :, None]
            np.minimum(least[own], margins.min(axis=0), out=least[own])
            np.minimum(least[own + 1 :], np.negative(margins, out=margins), out=least[own + 1 :])
        least *= np.float32(_POSTERIOR_SLOPE)
        return least
