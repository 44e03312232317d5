"""Imputes a pixel's missing bands from those that it has.

The bands are taken to be Gaussian, driven by a few common factors (factor analysis). A gap is
imputed with its mean given the pixel's other bands. That needs no dates and no neighbours.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...runtime.arrays import affine, clip, multiply, piece_size, squared_length

# Enough for the seasons of a few kinds of cover. More would follow each date's haze.
GAP_FACTORS = 10
GAP_ITERATIONS = 15
# A pixel is mapped if its bands account for this share of the image's variance. One or two bands,
# such as an elevation model, rarely tell classes apart: they must be half of all, and say more.
SEVERAL_BANDS = 3
LEAST_COMPLETENESS = 1 / 3
LEAST_COMPLETENESS_OF_FEW = 0.6
# In standard deviations. An unmasked cloud must not drag a pixel's other dates along with it.
_WILDEST_SCORE = 4.0
# The least share of a band's variance that is left to noise.
_LEAST_NOISE = 0.01


@dataclass(frozen=True)
class GapModel:
    """Each band is `mean + spread * (loadings @ factors + noise)`, with standard normal factors.

    Attributes:
        mean, spread: (bands,), in the bands' own units.
        loadings: (bands, factors).
        noise: (bands,), the variance that the factors leave.
        side_layers: the places of the bands that never make a pixel valid.
    """

    mean: np.ndarray
    spread: np.ndarray
    loadings: np.ndarray
    noise: np.ndarray
    side_layers: tuple[int, ...] = ()

    def impute(self, pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Imputes the gaps, which are NaN, of (bands, pixels).

        Returns an imputed copy, and each pixel's completeness: the share of the image's variance
        that its own bands account for. That is 0 where they say too little to map it.
        """
        missing = np.isnan(pixels)
        patterns, pattern_of = _patterns(missing)
        covariances = _factor_covariances(self.loadings, self.noise, ~patterns)
        imputed = pixels.copy()
        step = piece_size(max(len(pixels), covariances[0].size))
        for start in range(0, pixels.shape[1], step):
            piece = slice(start, start + step)
            if missing[:, piece].any():
                scores = pixels[:, piece] - self.mean[:, None]
                scores /= self.spread[:, None]
                clip(scores, -_WILDEST_SCORE, _WILDEST_SCORE)
                np.copyto(scores, 0, where=missing[:, piece])
                evidence = multiply(self._weights, scores)
                factors = np.einsum("pij,jp->ip", covariances[pattern_of[piece]], evidence)
                np.copyto(
                    imputed[:, piece], affine(self._synthesis, factors), where=missing[:, piece]
                )
        return imputed, self._completeness(patterns, covariances)[pattern_of]

    def _completeness(self, patterns: np.ndarray, covariances: np.ndarray) -> np.ndarray:
        missing_loadings = multiply(_outer(self.loadings).T, patterns).T
        missed = missing_loadings * covariances.reshape(len(covariances), -1)
        unknown = missed.sum(axis=1) + multiply(self.noise[None], patterns)[0]
        share = 1 - unknown / (np.square(self.loadings).sum() + self.noise.sum())
        lacks = np.delete(patterns, self.side_layers, axis=0) if self.side_layers else patterns
        has_several = (~lacks).sum(axis=0) >= SEVERAL_BANDS
        has_half = lacks.mean(axis=0) <= 0.5
        is_enough = has_several & (share >= LEAST_COMPLETENESS)
        is_enough |= has_half & (share >= LEAST_COMPLETENESS_OF_FEW)
        is_enough |= ~lacks.any(axis=0)
        return np.where(is_enough, share, 0).astype(np.float32)

    @cached_property
    def _weights(self) -> np.ndarray:
        """(factors, bands): what a band's standard score says of the factors."""
        return self.loadings.T / self.noise

    @cached_property
    def _synthesis(self) -> np.ndarray:
        """(bands, factors + 1): from factors to band values."""
        return np.column_stack([self.loadings * self.spread[:, None], self.mean])


def fit_gap_model(pixels: np.ndarray, side_layers: Sequence[int] = ()) -> GapModel:
    """Fits (bands, pixels), whose gaps are NaN, by expectation-maximisation."""
    known = ~np.isnan(pixels)
    counts = np.maximum(known.sum(axis=1), 1)
    mean = np.nansum(pixels, axis=1, dtype=float) / counts
    scores = pixels - mean[:, None]
    scores[~known] = 0
    spread = np.sqrt(squared_length(scores.T) / counts)
    spread = np.where(spread > 0, spread, 1)
    scores /= spread[:, None]
    np.clip(scores, -_WILDEST_SCORE, _WILDEST_SCORE, out=scores)

    # The principal components are the start, and all that complete pixels need.
    variances, axes = np.linalg.eigh(scores @ scores.T / scores.shape[1])
    count = min(GAP_FACTORS, len(pixels))
    loadings = axes[:, -count:] * np.sqrt(np.maximum(variances[-count:], 0))
    own_variances = squared_length(scores.T) / counts
    noise = np.maximum(own_variances - np.square(loadings).sum(axis=1), _LEAST_NOISE)
    shifts = np.zeros(len(pixels))
    if not known.all():
        for _ in range(GAP_ITERATIONS):
            loadings, shifts, noise = _em_step(scores, known, loadings, shifts, noise)
    parts = (mean + shifts * spread, spread, loadings, noise)
    mean, spread, loadings, noise = (part.astype(np.float32) for part in parts)
    return GapModel(mean, spread, loadings, noise, tuple(side_layers))


def _em_step(
    scores: np.ndarray,
    known: np.ndarray,
    loadings: np.ndarray,
    shifts: np.ndarray,
    noise: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Estimates each pixel's factors, and regresses each band's known values on them."""
    covariances = _factor_covariances(loadings, noise, known)
    evidence = (loadings.T / noise) @ ((scores - shifts[:, None]) * known)
    factors = np.column_stack(
        [np.einsum("pij,jp->pi", covariances, evidence), np.ones(len(covariances))]
    )
    count = factors.shape[1]
    moments = _outer(factors).reshape(-1, count, count)
    moments[:, :-1, :-1] += covariances
    normal = (known @ moments.reshape(len(moments), -1)).reshape(-1, count, count) + np.eye(count)
    products = scores @ factors
    solution = np.linalg.solve(normal, products[:, :, None])[:, :, 0]
    left = squared_length(scores.T) - (solution * products).sum(axis=1)
    return (
        solution[:, :-1],
        solution[:, -1],
        np.maximum((left + 1) / (known.sum(axis=1) + 1), _LEAST_NOISE),
    )


def _factor_covariances(loadings: np.ndarray, noise: np.ndarray, known: np.ndarray) -> np.ndarray:
    """(patterns, factors, factors): what remains unsure of the factors, given (bands, patterns)."""
    count = loadings.shape[1]
    precisions = multiply(_outer(loadings).T / noise, known).T.reshape(-1, count, count)
    return np.linalg.inv(precisions + np.eye(count)).astype(np.float32)


def _outer(rows: np.ndarray) -> np.ndarray:
    """Each row's outer product with itself, flattened."""
    return (rows[:, :, None] * rows[:, None, :]).reshape(len(rows), -1)


def _patterns(missing: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct columns of (bands, pixels), and which of them each pixel has."""
    # Clouds are wide, so only the first pixel of each run needs sorting.
    starts = np.append(True, (missing[:, 1:] != missing[:, :-1]).any(axis=0))
    firsts = missing[:, starts]
    packed = np.ascontiguousarray(np.packbits(firsts, axis=0).T)
    keys = packed.view(f"V{packed.shape[1]}").ravel()
    _, distinct, pattern_of_run = np.unique(keys, return_index=True, return_inverse=True)
    return firsts[:, distinct], pattern_of_run[np.cumsum(starts) - 1]
