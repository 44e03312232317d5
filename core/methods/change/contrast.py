"""Tells real change from haze, gain and noise, which also have a largest magnitude somewhere.

Contrast is measured against that within a date, which is 1.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...imagery.pairs.pair import Pair
from ...imagery.pairs.smoothing import REACH, smoothed
from ...imagery.pairs.unchanged import band_levels
from ...imagery.sampling.sampled_windows import PixelSample

# A contrast counts if it is so many times the usual one. It never does below the least, and it
# always does once it is ample.
_TIMES_THE_USUAL = 3.5
_LEAST = 0.4
_AMPLE = 0.9
# Brightness is matched least well far from the image's mean: by this share of the distance.
_MATCHING_ERROR = 0.2
# A small site may be of one cover, with no contrast. A landscape varies by this share of its level.
_WIDE_SPREAD = 0.3


@dataclass(frozen=True)
class Contrast:
    """How the two dates differ at the drawn pixels.

    Attributes:
        vectors: (pixels, bands), the dates' smoothed differences.
        is_strong: where those stand out. Gain and noise do not.
        is_abrupt: where they rise within a few pixels. Haze does not.
    """

    vectors: np.ndarray
    is_strong: np.ndarray
    is_abrupt: np.ndarray


def measure_contrast(pair: Pair, drawn: PixelSample) -> Contrast:
    """Measures how strongly and abruptly the dates differ, at pixels `drawn` from the `pair`."""
    from scipy.ndimage import morphological_gradient

    differences = []
    steps = []
    for values, valid, picks in zip(drawn.source.values, drawn.source.valid, drawn.picks):
        smooth = smoothed(values[pair.differences], valid)
        ranges = morphological_gradient(smooth, (1, 2 * REACH + 1, 2 * REACH + 1))
        is_whole = ~morphological_gradient(valid.astype(np.uint8), 2 * REACH + 1).astype(bool)
        differences.append(smooth[(..., *picks)])
        steps.append((ranges * is_whole)[(..., *picks)])
    earlier = drawn.values[: len(pair.parts[0].bands)]
    scores = (earlier - earlier.mean(axis=1)[:, None]) / (earlier.std(axis=1)[:, None] + 1e-12)
    vectors = np.hstack(differences)
    leeway = _MATCHING_ERROR * _lengths(scores)
    if not pair.comparison.finding.is_wide:
        shrink = _spread_against_wide(pair, drawn)[:, None]
        vectors = vectors * shrink
        steps = [each * shrink for each in steps]
    unchanged = pair.comparison.finding.pixels
    usual = 0.5 if unchanged is None else unchanged.mean() / 2
    is_strong = _stands_out(vectors, leeway, usual)
    return Contrast(vectors.T, is_strong, _stands_out(np.hstack(steps), leeway, usual))


def _spread_against_wide(pair: Pair, drawn: PixelSample) -> np.ndarray:
    """For each later band, its spread on a small site, as a share of that of a whole landscape."""
    bands = slice(pair.dates.earlier, pair.differences.start)
    later = drawn.values[bands]
    levels = band_levels(later, pair.dates.is_logged[bands])
    return np.minimum(later.std(axis=1) / (_WIDE_SPREAD * levels + 1e-12), 1)


def _stands_out(vectors: np.ndarray, leeway: np.ndarray, usual: float) -> np.ndarray:
    """Which `vectors` are far longer than the length at the quantile `usual`."""
    lengths = _lengths(vectors)
    least = np.clip(_TIMES_THE_USUAL * np.quantile(lengths, usual), _LEAST, _AMPLE)
    return lengths > np.hypot(least, leeway)


def _lengths(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.square(vectors).mean(axis=0))
