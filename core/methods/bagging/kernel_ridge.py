"""Kernel ridge regression, which minimises Chi and Bruzzone's equation 4 in closed form."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...features.scaling import FEATURE_SPREAD
from ...labels.grouping import group_sizes, places_in_group, spread_evenly
from ...runtime.arrays import distances, piece_size
from ..samples import Samples, Semilabeled

# The regression gives about 1 for a pixel's class and 0 for others. Times this, it is log odds.
SHARPNESS = 8.0
_KERNEL_WIDTH = 3.8
_CROWDED_RADIUS = 2.9
# The variance of the error in a sample's target. The larger it is, the less the sample weighs.
_GROUP_NOISE, _PIXEL_NOISE, _SEMILABEL_NOISE = 0.1, 0.11, 0.75
# Time grows with the cube of the samples, and further pixels of one polygon tell little.
_PIXELS_PER_GROUP, _MOST_LABELS = 24, 1500


@dataclass(frozen=True)
class KernelRidge:
    """A sum of one kernel for each of the samples `x`, with (classes, samples) `coefficients`."""

    x: np.ndarray
    coefficients: np.ndarray

    @property
    def width(self) -> int:
        return len(self.x)

    def scores(self, pixels: np.ndarray) -> np.ndarray:
        """(classes, pixels), from (features, pixels)."""
        step = piece_size(self.width)
        parts = (pixels[:, start : start + step].T for start in range(0, pixels.shape[1], step))
        scores = np.hstack([self.coefficients @ kernel(self.x, part) for part in parts])
        return scores + self.coefficients.sum(axis=1, keepdims=True)


def fit_kernel_ridge(labelled: Samples, semilabeled: Semilabeled) -> KernelRidge:
    """A semilabeled pixel's target is its posteriors, so a small doubt changes the fit little."""
    from scipy.linalg import block_diag

    labelled = labelled.take(telling_rows(labelled))
    x = np.vstack([labelled.x, semilabeled.x])
    noise = block_diag(label_noise(labelled), np.diag(_SEMILABEL_NOISE / semilabeled.weights))
    targets = np.hstack([labelled.targets, semilabeled.posteriors])
    return KernelRidge(x, solve(mutual_kernel(x), noise, targets))


def solve(likeness: np.ndarray, noise: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """The (classes, samples) coefficients. The 1 added to the kernel gives each class a bias."""
    from scipy.linalg import cho_factor, cho_solve

    # Transposed, the matrix is the same, and in the order that LAPACK needs no copy of.
    factor = cho_factor((likeness + 1 + noise).T, lower=True, overwrite_a=True, check_finite=False)
    return (SHARPNESS * cho_solve(factor, targets.T, check_finite=False).T).astype(np.float32)


def left_out_scores(labelled: Samples) -> np.ndarray:
    """(classes, samples): each sample's scores from a regression that never saw its group."""
    inverse = np.linalg.inv(mutual_kernel(labelled.x) + 1 + label_noise(labelled))
    scores = labelled.targets.T.copy()
    dual = inverse @ scores
    for group in np.unique(labelled.groups):
        rows = np.flatnonzero(labelled.groups == group)
        # The block form of the usual leave-one-out residual, dual / inverse's diagonal.
        scores[rows] -= np.linalg.solve(inverse[np.ix_(rows, rows)], dual[rows])
    return SHARPNESS * scores.T


def telling_rows(labelled: Samples) -> np.ndarray:
    """Evenly spaced samples of each group. Of too many, classes and groups take turns."""
    sizes = group_sizes(labelled.groups)
    rows = np.flatnonzero(
        places_in_group(labelled.groups) * _PIXELS_PER_GROUP % sizes < _PIXELS_PER_GROUP
    )
    rng = np.random.default_rng(0)
    return rows[spread_evenly(labelled.classes[rows], labelled.groups[rows], _MOST_LABELS, rng)]


def label_noise(labelled: Samples) -> np.ndarray:
    """The pixels of a group share one error, as of an odd field, and each has its own besides."""
    groups = labelled.groups
    own = np.diag(_PIXEL_NOISE * (group_sizes(groups) > 1))
    return (_GROUP_NOISE * (groups[:, None] == groups) + own) / labelled.weights


def kernel(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """From 1 to 0, how alike each row of `first` is to each row of `second`."""
    likeness = distances(_drawn_in(first), _drawn_in(second))
    # The distance to the power 3/4 gives a sharp peak, so a sample counts most where it lies.
    likeness *= np.sqrt(likeness)
    np.sqrt(likeness, out=likeness)
    likeness *= -1 / _KERNEL_WIDTH
    return np.exp(likeness, out=likeness)


def mutual_kernel(x: np.ndarray) -> np.ndarray:
    """In float64, because float32 puts equal rows apart, and leaves a matrix with no inverse."""
    return kernel(x.astype(float), x.astype(float))


def _drawn_in(x: np.ndarray) -> np.ndarray:
    """Pulls in the rows far from the image's mean, where a class's pixels lie further apart."""
    lengths = np.linalg.norm(x, axis=1, keepdims=True)
    return x * ((_CROWDED_RADIUS + FEATURE_SPREAD) / (_CROWDED_RADIUS + lengths))
