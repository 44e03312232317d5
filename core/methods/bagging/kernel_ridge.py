"""Kernel ridge regression, which minimises Chi and Bruzzone's equation 4 in closed form."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...labels.grouping import PIXELS_PER_SHAPE, group_sizes, places_in_group, spread_evenly
from ...model.kernel import kernel, mutual_kernel
from ...runtime.arrays import piece_size
from ..samples import Samples, Semilabeled

# The regression gives about 1 for a pixel's class and 0 for others. Times this, it is log odds.
SHARPNESS = 8.0
# The variance of the error in a sample's target. The larger it is, the less the sample weighs.
_GROUP_NOISE = 0.1  # shared by a group's pixels
_PIXEL_NOISE = 0.6  # each pixel's own, in a group of several
_SEMILABEL_NOISE = 0.75
# Where labels near each other share their errors, this much of a group's error is its alone.
_UNSHARED = 0.2
# Time grows with the cube of the samples.
MOST_LABELS = 1500


@dataclass(frozen=True)
class KernelRidge:
    """A sum of one kernel for each of the samples `x`, with (classes, samples) `coefficients`."""

    x: np.ndarray
    coefficients: np.ndarray

    @property
    def width(self) -> int:
        return len(self.x)

    def scores(self, pixels: np.ndarray) -> np.ndarray:
        """The (classes, pixels) scores of (features, pixels)."""
        step = piece_size(self.width)
        parts = (pixels[:, start : start + step].T for start in range(0, pixels.shape[1], step))
        scores = np.hstack([self.coefficients @ kernel(self.x, part) for part in parts])
        return scores + self.coefficients.sum(axis=1, keepdims=True)


def fit_kernel_ridge(labelled: Samples, semilabeled: Semilabeled) -> KernelRidge:
    """Fits one member to the labels and the semilabeled pixels.

    A semilabeled pixel's target is its posteriors, so the fit changes smoothly with those.
    """
    x, noise, targets = _hybrid_set(labelled, semilabeled)
    return KernelRidge(x, solve(mutual_kernel(x), noise, targets))


def _hybrid_set(
    labelled: Samples, semilabeled: Semilabeled
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Equation 2: the features, the covariance of the errors, and the targets."""
    from scipy.linalg import block_diag

    x = np.vstack([labelled.x, semilabeled.x])
    noise = block_diag(label_noise(labelled), np.diag(_SEMILABEL_NOISE / semilabeled.weights))
    return x, noise, np.hstack([labelled.targets, semilabeled.posteriors])


def solve(likeness: np.ndarray, noise: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """The (classes, samples) coefficients. The 1 added to the kernel gives each class a bias."""
    from scipy.linalg import cho_factor, cho_solve

    # Transposed, the matrix is the same, and in the order that LAPACK needs no copy of.
    factor = cho_factor((likeness + 1 + noise).T, lower=True, overwrite_a=True, check_finite=False)
    return (SHARPNESS * cho_solve(factor, targets.T, check_finite=False).T).astype(np.float32)


def left_out_scores(labelled: Samples, prior: Semilabeled | None = None) -> np.ndarray:
    """(classes, samples): each label's scores from a regression that never saw its group."""
    x, noise, targets = _hybrid_set(labelled, prior or Semilabeled.none(labelled))
    inverse = _inverse(mutual_kernel(x) + 1 + noise)[: len(labelled.x)]
    scores = labelled.targets.T.copy()
    dual = inverse @ targets.T
    is_alone = group_sizes(labelled.groups) == 1
    scores[is_alone] -= dual[is_alone] / np.diag(inverse)[is_alone, None]
    for group in np.unique(labelled.groups[~is_alone]):
        rows = np.flatnonzero(labelled.groups == group)
        # The block form of the line above.
        scores[rows] -= np.linalg.solve(inverse[np.ix_(rows, rows)], dual[rows])
    return SHARPNESS * scores.T


def _inverse(covariance: np.ndarray) -> np.ndarray:
    """The inverse of a positive definite matrix, in half the time of a general one's."""
    from scipy.linalg import cholesky, lapack

    factor = cholesky(covariance.T, lower=True, overwrite_a=True, check_finite=False)
    lower, _ = lapack.dpotri(factor, lower=True, overwrite_c=True)
    inverse = lower + lower.T
    np.fill_diagonal(inverse, np.diag(lower))
    return inverse


def fair_choice(classes: np.ndarray, groups: np.ndarray, most: int = MOST_LABELS) -> np.ndarray:
    """The indices of each group's first samples. Beyond `most`, classes and groups take turns."""
    rows = np.flatnonzero(places_in_group(groups) < PIXELS_PER_SHAPE)
    return rows[spread_evenly(classes[rows], groups[rows], most)]


def label_noise(labelled: Samples) -> np.ndarray:
    """The (samples, samples) covariance of the labels' errors.

    The pixels of a group share one error, as of an odd field, and each has its own besides.
    """
    groups = labelled.groups
    in_group = _GROUP_NOISE * (groups[:, None] == groups)
    own = np.diag(_PIXEL_NOISE * (group_sizes(groups) > 1))
    if labelled.shared_errors is None:
        return (in_group + own) / labelled.weights
    shared = labelled.shared_errors / np.sqrt(np.outer(labelled.weights, labelled.weights))
    return (_UNSHARED * in_group + own) / labelled.weights + shared
