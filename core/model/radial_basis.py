"""A radial basis function network: a sum of units, each centred on one pixel's features."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..runtime.arrays import affine, clip_below, multiply, squared_length

FALLOFFS = ("cauchy", "gaussian")


@dataclass(frozen=True)
class RadialBasis:
    """With q the squared distance from a centre over its squared width, a unit is 1 / (1 + q).

    Attributes:
        centres: (units, features).
        widths: (units,).
        output: (classes, units + 1), with a bias last.
        falloff: "gaussian" makes a unit exp(-q) instead.
    """

    centres: np.ndarray
    widths: np.ndarray
    output: np.ndarray
    falloff: str = "cauchy"

    @property
    def width(self) -> int:
        return len(self.centres)

    def scores(self, pixels: np.ndarray) -> np.ndarray:
        return affine(self.output, self.activations(pixels))

    def activations(self, pixels: np.ndarray) -> np.ndarray:
        """The units' (units, pixels) activations for (features, pixels)."""
        lengths = squared_length(pixels)
        sums = multiply(self._terms, np.vstack([pixels, np.ones_like(lengths), lengths]))
        if self.falloff == "cauchy":
            return np.divide(np.float32(1), sums, out=sums)  # twice as fast as np.reciprocal
        return np.exp(clip_below(np.subtract(1, sums, out=sums), -30), out=sums)

    @cached_property
    def _terms(self) -> np.ndarray:
        """The matrix that gives each unit's 1 + q, when it multiplies (x, 1, |x|²)."""
        squared = np.square(self.widths, dtype=float)[:, None]
        lengths = np.square(self.centres, dtype=float).sum(axis=1, keepdims=True)
        terms = np.hstack([-2 * self.centres, lengths + squared, np.ones_like(lengths)])
        return (terms / squared).astype(np.float32)
