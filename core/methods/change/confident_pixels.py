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
# With fewer surely changed pixels than this, none counts.
_FEWEST_CHANGED = 12
# How many pixels stand for change or for no change, and at least how many for each kind.
_PER_CLASS = 80
_PER_KIND = 25
# Where nothing surely changed, this percentile of the magnitudes stands in for the threshold.
_CALM_PERCENTILE = 99.5
_LEAST_THRESHOLD = 1.5
# A small site has too few pixels to show how far noise goes, which is about this far.
_LEAST_ON_A_SITE = 2.5
# At most so many changed pixels are clustered into kinds.
_CLUSTERED_PIXELS = 5000
# A power above 1 crowds the unchanged pixels towards the top of their range.
_CROWDING = 1.25


@dataclass(frozen=True)
class ConfidentPixels:
    """Sure pixels: their `places` among those drawn, and their `classes`, where 0 is no change."""

    places: np.ndarray
    classes: np.ndarray
    threshold: float


def confident_pixels(pair: Pair, drawn: PixelSample, kinds: int, seed: int) -> ConfidentPixels:
    """Picks the sure pixels among those `drawn` from the `pair`. There may be no changed ones."""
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
        places = _unchanged_pixels(magnitudes, calm, _PER_CLASS)
        return ConfidentPixels(places, np.zeros_like(places), calm)
    calm = max(_SURELY_UNCHANGED * threshold, np.quantile(magnitudes[magnitudes < threshold], 0.1))
    changed = rng.permutation(changed)[:_CLUSTERED_PIXELS]
    kind_of = _kinds(contrast.vectors[changed], kinds)
    per_kind = max(_PER_CLASS // kinds, _PER_KIND)
    groups = [changed[kind_of == kind][:per_kind] for kind in np.unique(kind_of)]
    changed_count = sum(len(group) for group in groups)
    groups.insert(0, _unchanged_pixels(magnitudes, calm, changed_count))
    classes = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
    return ConfidentPixels(np.concatenate(groups), classes, threshold)


def _unchanged_pixels(magnitudes: np.ndarray, calm: float, count: int) -> np.ndarray:
    """Up to `count` pixels whose magnitudes are at most `calm`.

    Many are from the top of that range, which shows how far noise goes.
    """
    ordered = np.argsort(magnitudes)[: np.count_nonzero(magnitudes <= calm)]
    ranks = 1 - np.linspace(1, 0, count, endpoint=False) ** _CROWDING
    return np.unique(ordered[(ranks * len(ordered)).astype(int)])


def _threshold(magnitudes: np.ndarray, contrast: Contrast, unchanged: float | None) -> float:
    """The magnitude that parts change from none: Otsu's, or that of a known `unchanged` share.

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
