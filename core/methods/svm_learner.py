"""Fits a support vector machine with scikit-learn, and searches for its parameters."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import Callable

import numpy as np

from ..model.svm import SupportVectorMachine
from ..runtime.arrays import Advance

EXPONENTS = range(-5, 6)
MAX_FOLDS = 10


class SvmLearner:
    """Fits a `SupportVectorMachine`, `scorer_`, with the penalty `c` and kernel width `gamma`."""

    def __init__(self, c: float = 10.0, gamma: float = 0.125) -> None:
        self.c = c
        self.gamma = gamma

    def fit(self, x: np.ndarray, y: np.ndarray, sample_weight: np.ndarray) -> SvmLearner:
        """Fits `scorer_` to (samples, features) `x`, and (samples,) `y` and `sample_weight`."""
        from sklearn.svm import SVC

        # Without a seed of its own, SVC draws on numpy's global generator.
        svc = SVC(C=self.c, gamma=self.gamma, random_state=0).fit(x, y, sample_weight=sample_weight)
        classes = len(svc.classes_)
        owners = np.repeat(np.arange(classes), svc.n_support_)
        # libsvm lists each vector's opponents in order, skipping its own class.
        coefficients = np.zeros((len(owners), classes), np.float32)
        coefficients[owners[:, None] != np.arange(classes)] = np.abs(svc.dual_coef_).T.ravel()
        intercepts = np.zeros((classes, classes), np.float32)
        # scikit-learn flips the signs of a two-class machine.
        intercepts[np.triu_indices(classes, 1)] = svc.intercept_ * (-1 if classes == 2 else 1)
        self.scorer_ = SupportVectorMachine(
            self.gamma,
            svc.support_vectors_.astype(np.float32),
            svc.n_support_.astype(int),
            np.ascontiguousarray(coefficients.T),
            intercepts - intercepts.T,
        )
        return self


@dataclass(frozen=True)
class ParameterSearch:
    """The best `c` and `gamma`, and how well each pair tried predicted held-out samples."""

    c: float
    gamma: float
    folds: int  # 0 where the samples were too few to hold any out
    agreement: np.ndarray  # (C exponents, gamma exponents); NaN where not tried


def search_parameters(x: np.ndarray, y: np.ndarray, seed: int, advance: Advance) -> ParameterSearch:
    """Cross-validates every third power of two, then the neighbours of the best pair.

    `x` is (samples, features) and `y` their classes. `seed` fixes the folds.
    """
    agreement = np.full((len(EXPONENTS), len(EXPONENTS)), np.nan)
    vector_counts = np.zeros_like(agreement)
    splits = _folds(y, seed)
    if not splits:
        return ParameterSearch(2.0 ** EXPONENTS[-1], 1.0, 0, agreement)
    coarse = range(1, len(EXPONENTS), 3)
    pairs = [(row, column) for row in coarse for column in coarse]
    done = count(1)

    def on_fit() -> None:
        # The fine search tries the 8 neighbours of the best coarse pair.
        advance(next(done) / ((len(coarse) ** 2 + 8) * len(splits)))

    for _ in ("coarse", "fine"):
        tried = tuple(np.transpose(pairs))
        agreement[tried], vector_counts[tried] = _cross_validate(x, y, pairs, splits, on_fit)
        # Among equals, the machine with the fewest vectors is the simplest and the fastest.
        first = np.lexsort((vector_counts.ravel(), -agreement.ravel().round(9)))[0]
        best = divmod(int(first), len(EXPONENTS))
        untried = np.argwhere(np.isnan(agreement))
        is_neighbour = np.abs(untried - best).max(axis=1) == 1
        pairs = [(row, column) for row, column in untried[is_neighbour]]
    return ParameterSearch(
        2.0 ** EXPONENTS[best[0]], 2.0 ** EXPONENTS[best[1]], len(splits), agreement
    )


def _folds(y: np.ndarray, seed: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """Stratified (training, test) indices. A class's only sample always trains."""
    from sklearn.model_selection import StratifiedKFold

    sizes = np.bincount(y)[y]
    testable = np.flatnonzero(sizes > 1)
    single = np.flatnonzero(sizes == 1)
    if not len(testable):
        return []
    folds = StratifiedKFold(min(MAX_FOLDS, sizes[testable].min()), shuffle=True, random_state=seed)
    splits = folds.split(testable, y[testable])
    return [(np.append(testable[train], single), testable[test]) for train, test in splits]


def _cross_validate(
    x: np.ndarray,
    y: np.ndarray,
    pairs: Sequence[tuple[int, int]],
    splits: Sequence[tuple[np.ndarray, np.ndarray]],
    on_fit: Callable[[], None],
) -> tuple[np.ndarray, np.ndarray]:
    """For each pair of places in EXPONENTS, the mean agreement and number of support vectors."""
    from sklearn.svm import SVC

    figures = np.empty((len(pairs), len(splits), 2))
    for (c, gamma), row in zip(pairs, figures):
        svc = SVC(C=2.0 ** EXPONENTS[c], gamma=2.0 ** EXPONENTS[gamma], random_state=0)
        for fold, (training, test) in enumerate(splits):
            svc.fit(x[training], y[training])
            row[fold] = np.mean(svc.predict(x[test]) == y[test]), len(svc.support_)
            on_fit()
    agreement, vectors = figures.mean(axis=1).T
    return agreement, vectors
