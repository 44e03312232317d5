"""The one guess at whether an image is in other units than a model's, and which."""

from __future__ import annotations

import numpy as np

from ..imagery.products.landsat import LANDSAT_8
from .appearance import STRANGE, Appearance
from .correction import Correction

# Snow is not this many times brighter than open water in every band.
_OTHER_UNITS = 50
# In the right units, most bands are no more than this many times brighter or darker.
_LIKE_SIZES = 4
# The gain and the offset that give reflectance: from itself and from its usual numbers, each also
# with what Sentinel-2 has added since 2022, and from Landsat's numbers.
_ENCODINGS = {(1, 0), (1, -0.1), (1e-4, 0), (1e-4, -0.1), (LANDSAT_8.scale, LANDSAT_8.offset)}
# For values of any kind: none, other units, and the 1000 that Sentinel-2 adds.
_PLAIN_CHANGES = ((1.0, 0.0), (1e-4, 0.0), (1e-2, 0.0), (1e2, 0.0), (1e4, 0.0), (1.0, -1000.0))
# The brightest ground of an image, in reflectance.
_BRIGHTEST = (0.1, 1.6)
# How much nearer to the prototypes a change of encoding must bring the pixels than any other does.
_CLEARLY_NEARER = 1.5


def find_units(
    known: Appearance, pixels: np.ndarray, as_stored: Correction, may_convert: bool
) -> Correction:
    """What brings the finite (bands, pixels) into the units of `known`.

    `as_stored` undoes a product's scale, for a model that may have learned its files' own numbers.
    Any other usual encoding is tried only if it `may_convert`.
    """
    # The two differ so many times over that no kind of cover blurs it.
    is_stored = _size_ratios(known, pixels) * np.sqrt(as_stored.gain) < 1
    if (is_stored & (as_stored.gain != 1)).any():
        return as_stored.only(is_stored)
    gain, offset = _other_encoding(known, pixels) if may_convert else (1.0, 0.0)
    return Correction(np.full(len(pixels), gain), np.full(len(pixels), offset))


def has_other_units(known: Appearance, pixels: np.ndarray) -> bool:
    """Whether every band is far larger, or far smaller, than any cover could make it."""
    sizes = _size_ratios(known, pixels)
    return bool((sizes > _OTHER_UNITS).all() or (sizes < 1 / _OTHER_UNITS).all())


def _other_encoding(known: Appearance, pixels: np.ndarray) -> tuple[float, float]:
    """The gain and offset of the one change of encoding that makes the pixels familiar, if any."""
    if not has_other_units(known, pixels) and np.median(known.strangeness(pixels)) <= STRANGE:
        return 1.0, 0.0
    changes = set(_PLAIN_CHANGES) | _reflectance_changes(known, pixels)
    misfits = {}
    for gain, offset in changes:
        corrected = pixels * gain + offset
        # Squeezed towards 0, any image would lie near the darkest prototype.
        if 1 / _LIKE_SIZES < np.median(_size_ratios(known, corrected)) < _LIKE_SIZES:
            misfits[gain, offset] = float(np.median(known.strangeness(corrected)))
    ranked = sorted(misfits, key=misfits.__getitem__)
    if not ranked or misfits[ranked[0]] > STRANGE:
        return 1.0, 0.0
    if any(misfits[other] < _CLEARLY_NEARER * misfits[ranked[0]] for other in ranked[1:]):
        return 1.0, 0.0
    return ranked[0]


def _reflectance_changes(known: Appearance, pixels: np.ndarray) -> set[tuple[float, float]]:
    """The gains and offsets between any two encodings in which both images are reflectance."""
    extremes = np.percentile(pixels, [1, 99], axis=1)
    changes = set()
    for gain, offset in _ENCODINGS:
        if not _is_reflectance(extremes * gain + offset):
            continue
        for old_gain, old_offset in _ENCODINGS:
            if _is_reflectance(known.percentiles * old_gain + old_offset):
                # Rounded, so that two routes to the same change count once.
                relative_gain = float(f"{gain / old_gain:.9g}")
                relative_offset = round((offset - old_offset) / old_gain, 9)
                changes.add((relative_gain, relative_offset))
    return changes


def _size_ratios(known: Appearance, pixels: np.ndarray) -> np.ndarray:
    """How many times larger each band's large values are than in the training image."""
    return np.percentile(np.abs(pixels), 99, axis=1) / np.abs(known.percentiles).max(axis=1)


def _is_reflectance(percentiles: np.ndarray) -> bool:
    return bool(percentiles.min() > -0.02 and _BRIGHTEST[0] < percentiles.max() < _BRIGHTEST[1])
