"""A gain and an offset for each band, and how to find them from an image's statistics alone.

Other ground has another mix of cover, which moves every statistic of an image as haze would. So a
match counts only if it gives all the training image's kinds of pixel their old shares.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..runtime.arrays import distances
from .appearance import FAMILIAR, RANGE_MARGIN, STRANGE, Appearance, Likeness, Prototypes

# The limits of strangeness that are tried, above which a pixel is taken for cloud.
_STRANGE_PIXELS = (3.0, 5.0, 8.0)
# Two samples of one image differ in their prototypes' shares by about 0.1. Neighbouring ground can
# come nearly as close, but then it does not need a correction to get most of the way.
_SAME_SHARES = 0.2
_BETTER_SHARES = 3.0
# About how far two samples of one image differ in a band's spread.
_SAMPLING_NOISE = 0.04
# Cloud takes over the percentiles above this.
BRIGHTEST_LEVEL = 80
# For version 1 models: how far a matched percentile may miss, as a share of the band's range.
_SAME_SHAPE = 0.03


@dataclass(frozen=True)
class Correction:
    """`gain * value + offset` gives what the training image would have held. Both are (bands,)."""

    gain: np.ndarray
    offset: np.ndarray

    @classmethod
    def none(cls, bands: int) -> Correction:
        """A correction of so many `bands` that changes nothing."""
        return cls(np.ones(bands), np.zeros(bands))

    @property
    def changes_anything(self) -> bool:
        """Whether any gain differs from 1, or any offset from 0."""
        return bool((self.gain != 1).any() or self.offset.any())

    def only(self, is_corrected: np.ndarray) -> Correction:
        """A copy that corrects only the bands that are flagged."""
        return Correction(
            np.where(is_corrected, self.gain, 1), np.where(is_corrected, self.offset, 0)
        )

    def then(self, later: Correction) -> Correction:
        """The correction that applies this one, and then the `later`."""
        return Correction(later.gain * self.gain, later.gain * self.offset + later.offset)

    def apply(self, pixels: np.ndarray) -> np.ndarray:
        """Corrects (bands, ...) values."""
        shape = (-1, *[1] * (pixels.ndim - 1))
        gain, offset = (part.astype(np.float32).reshape(shape) for part in (self.gain, self.offset))
        return pixels * gain + offset


def match_same_ground(known: Appearance, pixels: np.ndarray) -> Correction | None:
    """The match, if any, that makes the finite (bands, pixels) like the whole training image."""
    if known.prototypes is None:
        return _by_percentiles_alone(known, pixels)
    matched = match_brightness(known, pixels)
    as_it_is, found = (known.compare(x, known.prototypes) for x in (pixels, matched.apply(pixels)))
    return matched if _is_the_same_ground(found, as_it_is) else None


def match_brightness(known: Appearance, pixels: np.ndarray) -> Correction:
    """Gives the finite (bands, pixels) the brightness of `known`, whatever their cover."""
    if known.prototypes is None:
        return _match_percentiles(known, pixels)
    return _match_without_cloud(known, known.prototypes, pixels)


def is_out_of_range(known: Appearance, pixels: np.ndarray) -> bool:
    """Whether every band's middle value lies beyond nearly all of the training image's."""
    is_beyond = np.abs(np.median(known.standard(pixels), axis=0) - 0.5) > 0.5 + RANGE_MARGIN
    return bool(is_beyond.all()) and known.strange_share(pixels) == 1


def is_reordered(known: Appearance, pixels: np.ndarray) -> bool:
    """Whether the finite (bands, pixels) look like `known` only in another order of bands."""
    order = _likeliest_order(known, pixels)
    if order is None:
        return False
    if known.prototypes is None:
        return True
    as_it_is, reordered = (known.compare(x, known.prototypes) for x in (pixels, pixels[order]))
    is_explained = reordered.usual_strangeness <= FAMILIAR < STRANGE < as_it_is.usual_strangeness
    return is_explained or _is_the_same_ground(reordered, as_it_is)


def _is_the_same_ground(found: Likeness, as_it_is: Likeness) -> bool:
    """Whether `found`, unlike `as_it_is`, has the training image's pixels in their shares."""
    is_balanced = found.imbalance < min(_SAME_SHARES, as_it_is.imbalance / _BETTER_SHARES)
    return is_balanced and found.usual_strangeness <= FAMILIAR


def _match_without_cloud(
    known: Appearance, prototypes: Prototypes, pixels: np.ndarray
) -> Correction:
    """Matches percentiles with and without the strangest pixels, and takes the best fit."""

    def misfit(kept: np.ndarray) -> float:
        found = _match_percentiles(known, kept).apply(np.percentile(kept, known.levels, axis=1).T)
        return float(np.mean(np.abs(found - known.percentiles) / known.spread[:, None]))

    roughly_matched = _match_percentiles(known, pixels).apply(pixels)
    strangeness = known.compare(roughly_matched, prototypes).strangeness
    limits = np.maximum(_STRANGE_PIXELS, np.median(strangeness))
    subsets = [pixels, *(pixels[:, strangeness <= limit] for limit in limits)]
    return _simplest(_match_percentiles(known, min(subsets, key=misfit)), known)


def _simplest(fitted: Correction, known: Appearance) -> Correction:
    """One gain and offset for all bands if that fits nearly as well, and else the `fitted` ones.

    Units and baselines are the same in every band, so this removes the sample's noise from them.
    """
    gain = float(np.median(fitted.gain))
    unit = 10.0 ** round(np.log10(gain))
    gain = unit if abs(gain / unit - 1) < _SAMPLING_NOISE else gain
    middle = known.percentiles[:, len(known.levels) // 2]
    offset = float(np.median(middle - gain * (middle - fitted.offset) / fitted.gain))
    simple = Correction(np.full(len(middle), gain), np.full(len(middle), offset))
    values = (known.percentiles - fitted.offset[:, None]) / fitted.gain[:, None]
    misfit = np.abs(simple.apply(values) - known.percentiles).mean(axis=1) / known.spread
    return simple if misfit.max() < _SAMPLING_NOISE / 2 else fitted


def _match_percentiles(known: Appearance, pixels: np.ndarray) -> Correction:
    """For each band, the line through the percentiles that are too dark for cloud."""
    used = np.array(known.levels) <= BRIGHTEST_LEVEL
    found = np.percentile(pixels, np.array(known.levels)[used], axis=1).T
    return match_moments(found, known.percentiles[:, used])


def match_moments(found: np.ndarray, wanted: np.ndarray) -> Correction:
    """Gives each row of `found` the mean and the spread of that of `wanted`."""
    found_spread = found.std(axis=1, dtype=float)
    wanted_spread = wanted.std(axis=1, dtype=float)
    varies = (found_spread > 0) & (wanted_spread > 0)
    gain = np.divide(wanted_spread, found_spread, out=np.ones(len(found)), where=varies)
    offset = wanted.mean(axis=1, dtype=float) - gain * found.mean(axis=1, dtype=float)
    return Correction(gain, offset)


def _likeliest_order(known: Appearance, pixels: np.ndarray) -> np.ndarray | None:
    """Another order of the bands in which their percentiles fit far better, if there is one."""
    found = np.percentile(pixels, known.levels, axis=1).T
    misfits = distances(known.percentiles.astype(float), found) / known.spread[:, None]
    order = misfits.argmin(axis=1)
    own = np.diagonal(misfits).mean()
    is_one_to_one = len(np.unique(order)) > 0.75 * len(order)
    return order if is_one_to_one and misfits.min(axis=1).mean() < own / 2 else None


def _by_percentiles_alone(known: Appearance, pixels: np.ndarray) -> Correction | None:
    """Matches a version 1 model, which knows only each band's 1st, 50th and 99th percentile."""
    found = np.percentile(pixels, known.levels, axis=1).T
    correction = _match_percentiles(known, pixels)
    misfit = np.abs(correction.apply(found) - known.percentiles)[:, -1] / known.spread
    shift = np.abs(found - known.percentiles).max(axis=1) / known.spread
    has_same_shape = misfit.max() < _SAME_SHAPE
    return correction if has_same_shape and shift.mean() > 2 * misfit.mean() + _SAME_SHAPE else None
