"""Accuracy and class areas from a stratified sample, whatever its strata (Stehman 2014).

Where the strata are the map's own classes, these are the estimators of Olofsson et al. (2014).
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..intervals import Z95, wilson
from .confusion import Accuracies

OFF_THE_MAP = -1
# One sample says nothing of its stratum's variance, so that of a coin toss is assumed.
_WORST_VARIANCE = 0.25


@dataclass(frozen=True)
class StratifiedSample:
    """Reference samples, with like ones counted together. Classes are places in a confusion matrix.

    `mapped` is `OFF_THE_MAP` for samples that tell only how much of their stratum is not mapped.
    """

    strata: np.ndarray
    mapped: np.ndarray
    reference: np.ndarray
    counts: np.ndarray
    stratum_areas: np.ndarray  # one for each stratum; the others have an entry for each kind

    def per_stratum(self, values: np.ndarray | float) -> np.ndarray:
        """The sum of `values` over each stratum's samples."""
        return np.bincount(self.strata, values * self.counts, len(self.stratum_areas))

    @property
    def weights(self) -> np.ndarray:
        """The area that each entry stands for."""
        return self.stratum_areas[self.strata] * self.counts / self.per_stratum(1.0)[self.strata]

    def variance_of_total(self, values: np.ndarray, counted: np.ndarray) -> float:
        """The variance of the area-weighted sum of `values`, which are 0 unless `counted`."""
        sizes = self.per_stratum(1.0)
        means = self.per_stratum(values) / np.maximum(sizes, 1)
        variances = self.per_stratum((values - means[self.strata]) ** 2) / np.maximum(sizes - 1, 1)
        variances[(sizes == 1) & (self.per_stratum(counted) > 0)] = _WORST_VARIANCE
        return float((self.stratum_areas**2 * variances / np.maximum(sizes, 1)).sum())


@dataclass(frozen=True)
class AreaEstimates(Accuracies):
    """Area-adjusted accuracies, whose `matrix` holds areas.

    Each `interval` is a 95% half-width, and `area_range` is (classes, 2).
    """

    overall_interval: float
    users_interval: np.ndarray
    producers_interval: np.ndarray
    area_interval: np.ndarray
    area_range: np.ndarray

    @property
    def areas(self) -> np.ndarray:
        """Each class's estimated real area."""
        return self.matrix.sum(axis=0)


def estimate_areas(sample: StratifiedSample, class_count: int, map_area: float) -> AreaEstimates:
    """The estimates for the part of a map of `map_area` that the sample's strata cover."""
    on_map = sample.mapped != OFF_THE_MAP
    right = on_map & (sample.mapped == sample.reference)
    cells = np.zeros((class_count, class_count))
    np.add.at(cells, (sample.mapped[on_map], sample.reference[on_map]), sample.weights[on_map])
    # The map's own area is exact, so it is used unless the sample clearly covers less.
    reach = cells.sum() + 2 * Z95 * np.sqrt(sample.variance_of_total(on_map * 1.0, ~on_map))
    covered = map_area if reach >= map_area else cells.sum()
    in_map = [sample.mapped == each for each in range(class_count)]
    in_truth = [on_map & (sample.reference == each) for each in range(class_count)]
    return AreaEstimates(
        cells * covered / cells.sum(),
        _ratio_interval(sample, right, on_map),
        np.array([_ratio_interval(sample, right & each, each) for each in in_map]),
        np.array([_ratio_interval(sample, right & each, each) for each in in_truth]),
        np.array([_ratio_interval(sample, each, on_map) for each in in_truth]) * covered,
        np.array([_share_range(sample, each, on_map) for each in in_truth]) * covered,
    )


def _ratio_interval(sample: StratifiedSample, part: np.ndarray, whole: np.ndarray) -> float:
    """The half-width for the ratio of two areas, each given by the samples that lie in it."""
    whole_area = sample.weights @ whole
    if not whole_area:
        return float("nan")
    residuals = part - (sample.weights @ part) / whole_area * whole
    return float(Z95 * np.sqrt(sample.variance_of_total(residuals, whole)) / whole_area)


def _share_range(
    sample: StratifiedSample, part: np.ndarray, whole: np.ndarray
) -> tuple[float, float]:
    """Each stratum's Wilson interval, combined by the method of variance estimates recovery.

    Unlike the normal interval, it allows for what a large stratum hides of a rare class when none
    of its samples happened to hit it.
    """
    sizes = sample.per_stratum(whole)
    weights = np.bincount(sample.strata, sample.weights * whole, len(sizes))[sizes > 0]
    weights /= weights.sum()
    shares = sample.per_stratum(part)[sizes > 0] / sizes[sizes > 0]
    low, high = wilson(shares, sizes[sizes > 0])
    below, above = (np.linalg.norm(weights * (bound - shares)) for bound in (low, high))
    return max(float(weights @ shares - below), 0), min(float(weights @ shares + above), 1)
