"""Finds pixels that surely changed and pixels that surely did not, as BKM-SVM finds its samples."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...imagery.pairs.pair import Pair
from ...imagery.pairs.thresholds import otsu_threshold
from ...imagery.sampling.sampled_windows import PixelSample
from ...runtime.errors import SettingError
from ...runtime.translation import tr
from ..bkm_svm.bkm import cluster
from .contrast import Contrast, measure_contrast

# Otsu's method favours halves of equal size. A power above 1 allows for change being rare.
_THRESHOLD_POWER = 1.3
# Confident pixels lie beyond these multiples of the threshold.
_SURELY_UNCHANGED = 0.7
_SURELY_CHANGED = 1.2
# Of the pixels above the threshold, at least these shares must differ strongly, and abruptly.
_STRONG_SHARE = 0.5
_ABRUPT_SHARE = 0.03
_FEWEST_CHANGED = 12
_PER_CLASS = 80
_PER_KIND = 25
# Where nothing surely changed, this percentile of the magnitudes stands in for the threshold.
_CALM_PERCENTILE = 99.5
_LEAST_THRESHOLD = 1.5
# A small site has too few pixels to show how far noise goes, which is about this far.
_LEAST_ON_A_SITE = 2.5
_CLUSTERED_PIXELS = 5000
_CROWDING = 1.25


@dataclass(frozen=True)
class ConfidentPixels:
    """Their `places` among the drawn pixels, and their `classes`, of which 0 is no change."""

    places: np.ndarray
    classes: np.ndarray
    threshold: float


def confident_pixels(pair: Pair, drawn: PixelSample, kinds: int, seed: int) -> ConfidentPixels:
    """Among pixels that were `drawn` from the `pair`. There may be no changed ones."""
    magnitudes = drawn.values[-1]
    rng = np.random.default_rng(seed)
    contrast = measure_contrast(pair, drawn)
    unchanged = pair.comparison.finding.pixels
    threshold = _threshold(magnitudes, contrast, None if unchanged is None else unchanged.mean())
    if unchanged is None and not pair.comparison.finding.is_wide:
        threshold = max(threshold, _LEAST_ON_A_SITE)
    changed = np.flatnonzero((magnitudes > _SURELY_CHANGED * threshold) & contrast.is_strong)
    if len(changed) < _FEWEST_CHANGED:
        calm = max(float(np.percentile(magnitudes, _CALM_PERCENTILE)), _LEAST_THRESHOLD)
        places = _up_to(magnitudes, calm, _PER_CLASS)
        return ConfidentPixels(places, 0 * places, calm)
    calm = max(_SURELY_UNCHANGED * threshold, np.quantile(magnitudes[magnitudes < threshold], 0.1))
    changed = rng.permutation(changed)[:_CLUSTERED_PIXELS]
    kind_of = _kinds(contrast.vectors[changed], kinds)
    each = max(_PER_CLASS // kinds, _PER_KIND)
    groups = [changed[kind_of == kind][:each] for kind in np.unique(kind_of)]
    groups.insert(0, _up_to(magnitudes, calm, sum(map(len, groups))))
    classes = np.repeat(np.arange(len(groups)), [*map(len, groups)])
    return ConfidentPixels(np.concatenate(groups), classes, threshold)


def _up_to(magnitudes: np.ndarray, calm: float, count: int) -> np.ndarray:
    """Unchanged pixels. Many are from the top of their range, which shows how far noise goes."""
    ordered = np.argsort(magnitudes)[: np.count_nonzero(magnitudes <= calm)]
    ranks = 1 - np.linspace(1, 0, count, endpoint=False) ** _CROWDING
    return np.unique(ordered[(ranks * len(ordered)).astype(int)])


def _threshold(magnitudes: np.ndarray, contrast: Contrast, unchanged: float | None) -> float:
    """Otsu's, or that of the `unchanged` share if it is known.

    It is raised until enough of what lies above it is real change, and is infinite if it never is.
    """
    order = np.argsort(-magnitudes)
    above = np.arange(1, len(order) + 1)
    is_enough = np.cumsum(contrast.is_strong[order]) >= _STRONG_SHARE * above
    is_enough &= np.cumsum(contrast.is_abrupt[order]) >= _ABRUPT_SHARE * above
    if unchanged is None:
        least = otsu_threshold(magnitudes**_THRESHOLD_POWER) ** (1 / _THRESHOLD_POWER)
    else:
        least = float(np.quantile(magnitudes, unchanged))
    return max(least, float(magnitudes[order][is_enough].min(initial=np.inf)))


def _kinds(vectors: np.ndarray, kinds: int) -> np.ndarray:
    if kinds == 1:
        return np.zeros(len(vectors), int)
    if len(np.unique(vectors, axis=0)) < kinds:
        raise SettingError(
            tr("Too little changed for {count} kinds. Ask for fewer.").format(count=kinds)
        )
    # By the direction of the difference, so that the rim of a clearing is of its kind too.
    directions = vectors / np.sqrt(np.linalg.norm(vectors, axis=1, keepdims=True))
    return cluster(directions, kinds).scores(directions.T).argmax(axis=0)
