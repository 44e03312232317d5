"""Decides whether another image needs a gain and an offset for each band, and finds them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from . import tuning
from .appearance import Appearance, Likeness, Prototypes
from .arrays import distances

_ALIGNMENTS = 12


@dataclass(frozen=True)
class Correction:
    """`gain * value + offset` gives what the training image would have held. Both are (bands,)."""

    gain: np.ndarray
    offset: np.ndarray

    def apply(self, pixels: np.ndarray) -> np.ndarray:
        """Corrects (bands, ...) values."""
        shape = (-1, *[1] * (pixels.ndim - 1))
        gain, offset = (part.astype(np.float32).reshape(shape) for part in (self.gain, self.offset))
        return pixels * gain + offset


class UnlikeError(Exception):
    """No correction makes the pixels look like the training image's."""

    def __init__(self, is_reordered: bool) -> None:
        super().__init__()
        self.is_reordered = is_reordered


def find_correction(
    known: Appearance, pixels: np.ndarray, may_be_reordered: bool
) -> Correction | None:
    """None if the finite (bands, pixels) look like `known` as they are. Raises an `UnlikeError`.

    `may_be_reordered` says that the bands were paired by position, and not by name.
    """
    order = _likeliest_order(known, pixels) if may_be_reordered else None
    if known.prototypes is None:
        return _by_percentiles_alone(known, pixels, order is not None)
    prototypes = known.prototypes

    def likeness(correction: Correction) -> Likeness:
        return known.compare(correction.apply(pixels), prototypes)

    as_it_is = known.compare(pixels, prototypes)
    if order is not None:
        reordered = known.compare(pixels[order], prototypes)
        if _is_the_same_ground(reordered, as_it_is) or _is_clearly_nearer(reordered, as_it_is):
            raise UnlikeError(is_reordered=True)

    matched = _match_without_cloud(known, prototypes, pixels)
    if _is_the_same_ground(likeness(matched), as_it_is):
        return matched
    is_sliver = bool(_is_sliver(known, pixels).all())
    if as_it_is.usual_strangeness <= tuning.FAMILIAR_IMAGE and not is_sliver:
        return None

    # The classes have other shares here, so percentiles mislead. Pixels are aligned instead.
    shifted = Correction(
        np.ones(len(pixels)), known.percentiles[:, 0] - np.percentile(pixels, 1, axis=1)
    )
    starts = (matched, shifted, _same_for_all_bands(matched, known, pixels))
    best = min(
        (_aligned(known, prototypes, pixels, each) for each in starts),
        key=lambda c: likeness(c).usual_strangeness,
    )
    fits = likeness(best).usual_strangeness <= tuning.STRANGE_IMAGE
    if _is_clearly_nearer(likeness(best), as_it_is) or (is_sliver and fits):
        return best
    if as_it_is.usual_strangeness <= tuning.STRANGE_IMAGE and not is_sliver:
        return None
    raise UnlikeError(is_reordered=order is not None)


def _is_the_same_ground(found: Likeness, as_it_is: Likeness) -> bool:
    """Whether `found`, unlike `as_it_is`, has the training image's pixels in their shares."""
    is_balanced = found.imbalance < min(
        tuning.SAME_SHARES, as_it_is.imbalance / tuning.BETTER_SHARES
    )
    return is_balanced and found.usual_strangeness <= tuning.FAMILIAR_IMAGE


def _is_clearly_nearer(found: Likeness, as_it_is: Likeness) -> bool:
    nearer = as_it_is.usual_strangeness / tuning.FAMILIAR_IMAGE
    return found.usual_strangeness <= min(tuning.STRANGE_IMAGE, nearer)


def _is_sliver(known: Appearance, pixels: np.ndarray) -> np.ndarray:
    """Which bands fill only a sliver of their old range, as reflectance does of digital numbers."""
    return np.ptp(np.percentile(pixels, [1, 99], axis=1), axis=0) < known.spread * tuning.SLIVER


def _match_without_cloud(
    known: Appearance, prototypes: Prototypes, pixels: np.ndarray
) -> Correction:
    """Matches percentiles with and without the strangest pixels, and takes the best fit."""

    def misfit(kept: np.ndarray) -> float:
        found = _match_percentiles(known, kept).apply(np.percentile(kept, known.levels, axis=1).T)
        return float(np.mean(np.abs(found - known.percentiles) / known.spread[:, None]))

    strangeness = known.compare(
        _match_percentiles(known, pixels).apply(pixels), prototypes
    ).strangeness
    limits = np.maximum(tuning.STRANGE_PIXELS, np.median(strangeness))
    subsets = [pixels, *(pixels[:, strangeness <= limit] for limit in limits)]
    return _simplest(_match_percentiles(known, min(subsets, key=misfit)), known)


def _simplest(fitted: Correction, known: Appearance) -> Correction:
    """Units and baselines are the same in every band. This removes the sample's noise from them."""
    gain = float(np.median(fitted.gain))
    unit = 10.0 ** round(np.log10(gain))
    gain = unit if abs(gain / unit - 1) < tuning.SAMPLING_NOISE else gain
    middle = known.percentiles[:, len(known.levels) // 2]
    offset = float(np.median(middle - gain * (middle - fitted.offset) / fitted.gain))
    simple = Correction(np.full(len(middle), gain), np.full(len(middle), offset))
    values = (known.percentiles - fitted.offset[:, None]) / fitted.gain[:, None]
    misfit = np.abs(simple.apply(values) - known.percentiles).mean(axis=1) / known.spread
    return simple if misfit.max() < tuning.SAMPLING_NOISE / 2 else fitted


def _match_percentiles(known: Appearance, pixels: np.ndarray) -> Correction:
    """For each band, the line through the percentiles that are too dark for cloud."""
    used = np.array(known.levels) <= tuning.BRIGHTEST_LEVEL
    found = np.percentile(pixels, np.array(known.levels)[used], axis=1).T
    return _line(found, known.percentiles[:, used])


def _line(found: np.ndarray, wanted: np.ndarray) -> Correction:
    """Gives each row of `found` the mean and the spread of that of `wanted`."""
    spreads = found.std(axis=1, dtype=float), wanted.std(axis=1, dtype=float)
    varies = (spreads[0] > 0) & (spreads[1] > 0)
    gain = np.divide(spreads[1], spreads[0], out=np.ones(len(found)), where=varies)
    return Correction(
        gain, wanted.mean(axis=1, dtype=float) - gain * found.mean(axis=1, dtype=float)
    )


def _same_for_all_bands(matched: Correction, known: Appearance, pixels: np.ndarray) -> Correction:
    """Other units: the nearest power of ten, and one offset."""
    gain = np.full(len(pixels), 10 ** np.round(np.log10(np.median(matched.gain))))
    shifts = known.percentiles[:, 0] - gain * np.percentile(pixels, 1, axis=1)
    return Correction(gain, np.full(len(pixels), np.median(shifts)))


def _aligned(
    known: Appearance, prototypes: Prototypes, pixels: np.ndarray, start: Correction
) -> Correction:
    """Iterative closest points: shifts each band towards the pixels' nearest prototypes.

    The gains stay, since shrinking everything onto one prototype would fit best of all.
    """
    correction = start
    for _ in range(_ALIGNMENTS):
        corrected = correction.apply(pixels)
        nearest = known.compare(corrected, prototypes).nearest
        misses = np.median(prototypes.centres[nearest] - known.standard(corrected), axis=0)
        correction = Correction(correction.gain, correction.offset + misses * known.spread)
    return correction


def _likeliest_order(known: Appearance, pixels: np.ndarray) -> np.ndarray | None:
    """Another order of the bands in which their percentiles fit far better, if there is one."""
    found = np.percentile(pixels, known.levels, axis=1).T
    misfits = distances(known.percentiles.astype(float), found) / known.spread[:, None]
    order = misfits.argmin(axis=1)
    own = np.diagonal(misfits).mean()
    is_one_to_one = len(np.unique(order)) > 0.75 * len(order)
    return order if is_one_to_one and misfits.min(axis=1).mean() < own / 2 else None


def _by_percentiles_alone(
    known: Appearance, pixels: np.ndarray, is_reordered: bool
) -> Correction | None:
    """For a version 1 model, which knows only each band's 1st, 50th and 99th percentile."""
    if is_reordered:
        raise UnlikeError(is_reordered=True)
    found = np.percentile(pixels, known.levels, axis=1).T
    correction = _match_percentiles(known, pixels)
    misfit = np.abs(correction.apply(found) - known.percentiles)[:, -1] / known.spread
    shift = np.abs(found - known.percentiles).max(axis=1) / known.spread
    has_same_shape = misfit.max() < tuning.SAME_SHAPE
    if has_same_shape and shift.mean() > 2 * misfit.mean() + tuning.SAME_SHAPE:
        return correction
    standard = known.standard(pixels)
    is_outside = (np.abs(standard - 0.5) > 0.5 + tuning.RANGE_MARGIN).mean(axis=0) > 0.5
    if (is_outside | _is_sliver(known, pixels)).mean() < 0.5:
        return None
    # Cloud may have lifted the brightest percentile, but nothing lowers it.
    if (
        np.median((correction.apply(found)[:, -1] - known.percentiles[:, -1]) / known.spread)
        > -0.25
    ):
        return correction
    raise UnlikeError(is_reordered=False)
