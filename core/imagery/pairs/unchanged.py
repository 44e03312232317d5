"""Which ground did not change, where that may be the lesser part.

Brightness can only be matched on unchanged ground. Two things show such ground without any
matching: its values agree as they are, or its fine detail is the same on both dates.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .smoothing import smoothed
from .thresholds import otsu_threshold

# Values agree within this share of their band's level.
_AGREEMENT = 0.1
# The level of a band that is a logarithm.
_LOG_LEVEL = 2.0
# Values that differ by so many times the tolerance plainly disagree.
_PLAIN_DISAGREEMENT = 2.0
# Smoothing leaves this share of the noise, and twice that is allowed for.
_SMOOTHED_NOISE = 0.18
# A set of samples counts only if it has this share of all, and so many pixels.
_LEAST_SHARE = 0.04
_FEWEST_PIXELS = 30
# Where more than this share is found to be unchanged, so is most of the image.
_AMPLE_SHARE = 0.72
# Disputed ground has changed if it differs so many times more than the unchanged does.
_TIMES_MORE = 3.0
# The same factor, where the unchanged ground is known by its agreeing values.
_TIMES_MORE_THAN_AGREEING = 2.0
# Without agreeing values, the unchanged ground grows from this share, whose detail is most alike.
_SEED_SHARE = 0.16
_GROWTH_ROUNDS = 4
# Likeness of detail is 1 for the same picture, and 0 for unrelated ones. Ground of this likeness is
# plainly the same.
_PLAIN_LIKENESS = 0.4
# Other ground whose likeness is this much less is not the same.
_LEAST_LIKENESS_GAP = 0.13
# Ground that agrees in value does so by chance if its likeness is this far below the disputed's.
_CHANCE_GAP = 0.1
# On a wide image most ground is unchanged as a rule, so this likeness is enough. A smaller site was
# likely cut around its change.
_WIDE_LIKENESS = 0.12
# An image of so many pixels is wide.
_WIDE_PIXELS = 50_000
# The certainty of ground that is found by its detail alone, and the least that a wide image gets.
_CERTAINTY_BY_DETAIL = 0.7
_LEAST_WIDE_CERTAINTY = 0.2


@dataclass(frozen=True)
class Finding:
    """What is known of the unchanged ground.

    Attributes:
        is_wide: whether the image is more than a small site.
        pixels: the unchanged samples, or None where most of the image is taken to be unchanged.
        certainty: from 1 down to 0, where the image cannot tell.
    """

    is_wide: bool = True
    pixels: np.ndarray | None = None
    certainty: float = 1.0


@dataclass(frozen=True)
class SampledDates:
    """Both dates' (bands, samples) `pixels`, smoothed in `calm`. The `earlier` bands come first."""

    pixels: np.ndarray
    calm: np.ndarray
    earlier: int
    is_logged: np.ndarray

    def likeness_of_detail(
        self, window: np.ndarray, calm: np.ndarray, valid: np.ndarray
    ) -> np.ndarray:
        """(1, rows, columns): around each pixel, how far the fine detail has the same sign."""
        first, second = np.sign(np.tensordot(self._detail_axes, window - calm, 1))
        return smoothed((first * second)[None].astype(np.float32), valid)

    @cached_property
    def _detail_axes(self) -> np.ndarray:
        """(2, bands): for each date, the sum of its bands whose detail the other shares most."""
        detail = self.pixels - self.calm
        spreads = detail.std(axis=1) + 1e-12
        axes = np.zeros((2, len(detail)), np.float32)
        if 2 * self.earlier == len(detail):
            axes[0, : self.earlier] = axes[1, self.earlier :] = 1
        else:
            # By signs, so that the sharp rim of a change does not choose them.
            covariance = np.cov(np.sign(detail)) + 0.05 * np.eye(len(detail))
            before, _, after = canonical_pairs(covariance, self.earlier)
            axes[0, : self.earlier] = before[0]
            axes[1, self.earlier :] = after[0]
        return axes / spreads

    def plain_differences(self) -> np.ndarray | None:
        """How far the dates differ as they are, where 1 is the most that still agrees."""
        if 2 * self.earlier != len(self.pixels):
            return None
        before, after = np.split(self.calm, 2)
        levels = band_levels(before, self.is_logged[: self.earlier])
        detail = np.subtract(*np.split(self.pixels - self.calm, 2))
        noise = 1.48 * np.median(np.abs(detail), axis=1) * _SMOOTHED_NOISE
        tolerance = np.hypot(_AGREEMENT * levels, 2 * noise) + 1e-12
        return _lengths((after - before) / tolerance[:, None])

    def matched_differences(self, is_unchanged: np.ndarray) -> np.ndarray:
        """How far the dates differ, once the earlier predicts the later on those pixels."""
        scores = self.calm - self.calm[:, is_unchanged].mean(axis=1, keepdims=True)
        scores /= self.calm.std(axis=1, keepdims=True) + 1e-12
        before, after = np.split(scores, [self.earlier])
        covariance = np.cov(scores[:, is_unchanged]) + 0.01 * np.eye(len(scores))
        own, shared = np.split(covariance[: self.earlier], [self.earlier], axis=1)
        return _lengths(after - np.linalg.solve(own, shared).T @ before)


def find_unchanged(
    dates: SampledDates, likeness: np.ndarray, majority: np.ndarray, area: int
) -> Finding:
    """Finds the unchanged ground in a sample of an image whose `area` is given in pixels.

    Args:
        likeness: how alike each sample's fine detail is on the two dates.
        majority: the samples that differ least if most ground is unchanged, as is usual.
    """
    is_wide = area >= _WIDE_PIXELS
    plain = dates.plain_differences()
    if plain is not None and _is_enough(plain < 1):
        found = plain < min(otsu_threshold(plain), _PLAIN_DISAGREEMENT)
        disputed = majority & (plain > _PLAIN_DISAGREEMENT) & ~found
        if _has_changed(dates, found, disputed, _TIMES_MORE_THAN_AGREEING):
            # Changed ground can agree by chance, where the dates differ in brightness.
            own = likeness[found].mean()
            is_ample = not is_wide and np.mean(plain < 1) > _SEED_SHARE
            if own > likeness[disputed].mean() - _CHANCE_GAP and (is_ample or own > _WIDE_LIKENESS):
                return Finding(is_wide, found)
        elif np.mean(plain[majority] < 1) > 0.5:
            return Finding(is_wide)

    found = likeness >= np.quantile(likeness, 1 - _SEED_SHARE)
    for _ in range(_GROWTH_ROUNDS):
        differences = dates.matched_differences(found)
        # In logarithms, a few stark changes cannot draw the threshold above the usual one.
        steadied = np.log(differences + np.median(differences[found]) + 1e-12)
        found = steadied <= otsu_threshold(steadied)
    disputed = majority & ~found
    if _has_changed(dates, found, disputed, _TIMES_MORE):
        own = likeness[found].mean()
        theirs = likeness[disputed].mean()
        if own > _PLAIN_LIKENESS and own - theirs > _LEAST_LIKENESS_GAP:
            return Finding(is_wide, found, _CERTAINTY_BY_DETAIL)
    usual = float(likeness[majority].mean())
    if not is_wide:
        return Finding(is_wide, None, 1 if usual > _PLAIN_LIKENESS else 0)
    return Finding(is_wide, None, float(np.clip(usual / _WIDE_LIKENESS, _LEAST_WIDE_CERTAINTY, 1)))


def _has_changed(
    dates: SampledDates, unchanged: np.ndarray, disputed: np.ndarray, times: float
) -> bool:
    """Whether the `disputed` ground is much, and no matching on the `unchanged` explains it."""
    if unchanged.mean() > _AMPLE_SHARE or not (_is_enough(unchanged) and _is_enough(disputed)):
        return False
    differences = dates.matched_differences(unchanged)
    return bool(np.median(differences[disputed]) > times * np.median(differences[unchanged]))


def band_levels(pixels: np.ndarray, is_logged: np.ndarray) -> np.ndarray:
    """For each band of (bands, samples), the size against which a difference is a share."""
    return np.where(is_logged, _LOG_LEVEL, np.abs(pixels).mean(axis=1))


def canonical_pairs(
    covariance: np.ndarray, earlier: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The earlier date's canonical axes, their correlations, and the later date's axes."""
    first, second = slice(earlier), slice(earlier, None)
    before, after = _whitener(covariance[first, first]), _whitener(covariance[second, second])
    shared = before @ covariance[first, second] @ after
    left, correlations, right = np.linalg.svd(shared, full_matrices=False)
    return left.T @ before, correlations, right @ after


def _whitener(covariance: np.ndarray) -> np.ndarray:
    variances, axes = np.linalg.eigh(covariance)
    return axes / np.sqrt(variances) @ axes.T


def _is_enough(is_chosen: np.ndarray) -> bool:
    return bool(is_chosen.mean() >= _LEAST_SHARE and is_chosen.sum() >= _FEWEST_PIXELS)


def _lengths(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.square(vectors).mean(axis=0))
