"""Area-adjusted accuracy and class areas, from a stratified sample (Olofsson et al. 2014)."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .confusion import Accuracies

_Z95 = 1.96
_WORST_VARIANCE = 0.25


@dataclass(frozen=True)
class AreaEstimates(Accuracies):
    """`matrix` holds areas. The intervals are 95% half-widths."""

    overall_interval: float
    users_interval: np.ndarray
    producers_interval: np.ndarray
    area_interval: np.ndarray

    @property
    def areas(self) -> np.ndarray:
        return self.matrix.sum(axis=0)


def estimate_areas(counts: np.ndarray, mapped_areas: np.ndarray) -> AreaEstimates:
    """The strata are the map's classes, in rows. A stratum with no sample is left out."""
    sizes = counts.sum(axis=1, keepdims=True)
    strata = np.where(sizes > 0, mapped_areas[:, None], 0)
    shares = counts / np.maximum(sizes, 1)
    cells = strata * shares  # equation 4, in units of area
    # One sample says nothing of its stratum's variance, so the worst is assumed.
    share_variances = np.where(
        sizes == 1, _WORST_VARIANCE, shares * (1 - shares) / np.maximum(sizes - 1, 1)
    )
    variances = strata**2 * share_variances
    own, total = np.diag(variances), variances.sum(axis=0)
    producers = Accuracies(cells).producers
    producers_variance = (1 - producers) ** 2 * own + producers**2 * (total - own)
    return AreaEstimates(
        cells,
        _Z95 * float(np.sqrt(own.sum()) / strata.sum()),  # equation 5
        _Z95 * np.sqrt(np.where(sizes[:, 0] > 0, np.diag(share_variances), np.nan)),  # equation 6
        _Z95 * np.sqrt(producers_variance) / cells.sum(axis=0),  # equation 7
        _Z95 * np.sqrt(total),  # equations 10 and 11
    )
