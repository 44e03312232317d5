"""Bipartition-based k-means (Bian et al. 2011)."""

from __future__ import annotations

import warnings
from dataclasses import dataclass

import numpy as np

from ...runtime.arrays import Advance, affine, distances, ignore_progress

# A region with less than this share of an average cluster's pixels is taken for outliers.
LEAST_REGION_SHARE = 0.02
_MAX_ROUNDS = 20


@dataclass(frozen=True)
class NearestCentre:
    """A `Scorer` that prefers the nearest of its centres."""

    centres: np.ndarray  # (clusters, features)

    @property
    def width(self) -> int:
        return len(self.centres)

    def scores(self, pixels: np.ndarray) -> np.ndarray:
        bias = -(self.centres**2).sum(axis=1)
        return affine(np.column_stack([2 * self.centres, bias]), pixels)


def cluster(
    x: np.ndarray,
    count: int,
    method: str = "bkm",
    seed: int = 0,
    advance: Advance = ignore_progress,
) -> NearestCentre:
    """Clusters (samples, features), of which at least `count` differ.

    The largest cluster comes first, and one that ends up empty is dropped.
    """
    if method == "bkm":
        centres = initial_centres(bipartition(x, 2 * count), count)
    else:
        distinct = np.unique(x, axis=0)
        centres = np.random.default_rng(seed).choice(distinct, count, replace=False)
    centres, nearest = _kmeans(x, centres, advance)
    sizes = np.bincount(nearest, minlength=count)
    order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    return NearestCentre(centres[order].astype(np.float32))


def bipartition(x: np.ndarray, count: int) -> list[np.ndarray]:
    """Splits `x` into up to `count` regions, as in the paper's step 2.

    The most scattered region is split each time, at the mean of its most variable band.
    """
    regions = [x]
    scatters = [_scatter(x)]
    while len(regions) < count:
        widest = int(np.argmax([scatter.sum() for scatter in scatters]))
        region = regions[widest]
        band = region[:, scatters[widest].argmax()].astype(float)
        above = band > band.mean()
        if above.all() or not above.any():
            break
        halves = [region[~above], region[above]]
        regions[widest : widest + 1] = halves
        scatters[widest : widest + 1] = map(_scatter, halves)
    return regions


def initial_centres(regions: list[np.ndarray], count: int) -> np.ndarray:
    """The first centres, by the paper's steps 3 and 4.

    The densest region comes first, and then, by expression 1, the farthest from those chosen.
    """
    sizes = np.array([len(region) for region in regions])
    least = min(LEAST_REGION_SHARE * sizes.sum() / count, np.sort(sizes)[-count])
    centres = np.array([region.mean(axis=0, dtype=float) for region in regions])[sizes >= least]
    chosen = [int(sizes[sizes >= least].argmax())]
    while len(chosen) < count:
        chosen.append(int(distances(centres, centres[chosen]).min(axis=1).argmax()))
    return centres[chosen]


def _kmeans(x: np.ndarray, centres: np.ndarray, advance: Advance) -> tuple[np.ndarray, np.ndarray]:
    # Not scikit-learn's KMeans: that starts a child process to count the processor's cores.
    from scipy.cluster.vq import kmeans2

    x = x.astype(float)
    centres = centres.astype(float)
    for done in range(_MAX_ROUNDS):
        previous = centres
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)  # an empty cluster keeps its centre
            centres, nearest = kmeans2(x, previous.copy(), 5, minit="matrix", check_finite=False)
        advance((done + 1) / _MAX_ROUNDS)
        if np.abs(centres - previous).max() < 1e-4:
            break
    return centres, nearest


def _scatter(region: np.ndarray) -> np.ndarray:
    return region.var(axis=0, dtype=float) * len(region)
