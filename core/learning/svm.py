"""The RBF support vector machine: scikit-learn fits it, matrix products apply it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .arrays import Advance, clip_below, distances, multiply, softmax

EXPONENTS = range(-5, 6)
MAX_FOLDS = 10
# A sample on the margin of a two-class machine gets a posterior of 0.95.
_POSTERIOR_SLOPE = 1.5


@dataclass(frozen=True)
class SupportVectorMachine:
    """One against one. A class scores its worst duel, so one that wins them all comes first."""

    gamma: float
    vectors: np.ndarray  # (vectors, features), ordered by class
    vector_counts: np.ndarray  # (classes,)
    coefficients: (
        np.ndarray
    )  # (classes, vectors): a vector's pull for its own class against each other
    intercepts: np.ndarray  # (classes, classes), antisymmetric

    @property
    def width(self) -> int:
        return max(len(self.vectors), self.intercepts.size)

    @cached_property
    def _exponent_weights(self) -> np.ndarray:
        lengths = (self.vectors**2).sum(axis=1, keepdims=True)
        weights = self.gamma * np.hstack([2 * self.vectors, -lengths, -np.ones_like(lengths)])
        return weights.astype(np.float32)

    def scores(self, pixels: np.ndarray) -> np.ndarray:
        lengths = np.einsum("ij,ij->j", pixels, pixels)
        kernel = multiply(
            self._exponent_weights, np.vstack([pixels, np.ones_like(lengths), lengths])
        )
        np.exp(clip_below(kernel, -60), out=kernel)  # denormal numbers would slow the next product
        ends = np.cumsum(self.vector_counts)
        pulls = np.stack(
            [
                multiply(self.coefficients[:, start:end], kernel[start:end])
                for start, end in zip(ends - self.vector_counts, ends)
            ]
        )
        duels = pulls - pulls.swapaxes(0, 1)
        duels += self.intercepts[:, :, None]
        duels[np.diag_indices(len(duels))] = np.inf
        return duels.min(axis=1) * np.float32(_POSTERIOR_SLOPE)


class SvmLearner:
    def __init__(self, c: float = 10.0, gamma: float = 0.125) -> None:
        self.c = c
        self.gamma = gamma

    def fit(self, x: np.ndarray, y: np.ndarray, sample_weight: np.ndarray) -> SvmLearner:
        """`x` is (samples, features); `y` and `sample_weight` are (samples,)."""
        from sklearn.svm import SVC

        # Without a seed of its own, SVC draws on numpy's global generator.
        svc = SVC(C=self.c, gamma=self.gamma, random_state=0).fit(x, y, sample_weight=sample_weight)
        self.classes_ = svc.classes_
        count = len(svc.classes_)
        owners = np.repeat(np.arange(count), svc.n_support_)
        # libsvm lists each vector's opponents in order, skipping its own class.
        coefficients = np.zeros((len(owners), count), np.float32)
        coefficients[owners[:, None] != np.arange(count)] = np.abs(svc.dual_coef_).T.ravel()
        intercepts = np.zeros((count, count), np.float32)
        # scikit-learn flips the signs of a two-class machine.
        intercepts[np.triu_indices(count, 1)] = svc.intercept_ * (-1 if count == 2 else 1)
        self.scorer_ = SupportVectorMachine(
            self.gamma,
            svc.support_vectors_.astype(np.float32),
            svc.n_support_.astype(int),
            np.ascontiguousarray(coefficients.T),
            intercepts - intercepts.T,
        )
        return self

    def predict_proba(self, x: np.ndarray) -> np.ndarray:
        """Posteriors, (samples, classes)."""
        return softmax(self.scorer_.scores(x.T)).T


@dataclass(frozen=True)
class ParameterSearch:
    c: float
    gamma: float
    folds: int  # 0 where the samples were too few to hold any out
    agreement: np.ndarray  # (C exponents, gamma exponents); NaN where not tried


def search_parameters(
    x: np.ndarray, y: np.ndarray, weights: np.ndarray, seed: int, advance: Advance
) -> ParameterSearch:
    """Cross-validates every third power of two, then the neighbours of the best pair."""
    from sklearn import config_context
    from sklearn.model_selection import StratifiedKFold
    from sklearn.svm import SVC

    agreement = np.full((len(EXPONENTS), len(EXPONENTS)), np.nan)
    class_sizes = np.bincount(y)
    testable, single = np.flatnonzero(class_sizes[y] > 1), np.flatnonzero(class_sizes[y] == 1)
    if not len(testable):
        return ParameterSearch(2.0 ** EXPONENTS[-1], 1.0, 0, agreement)
    folds = min(MAX_FOLDS, int(class_sizes[y[testable]].min()))
    splitter = StratifiedKFold(folds, shuffle=True, random_state=seed)
    splits = [
        (np.concatenate([testable[train], single]), testable[test])
        for train, test in splitter.split(testable, y[testable])
    ]
    squared_distances = distances(x, x).astype(float) ** 2
    vector_counts = np.zeros_like(agreement)

    def cross_validate(row: int, column: int) -> None:
        kernel = np.exp(-(2.0 ** EXPONENTS[column]) * squared_distances)
        svc = SVC(C=2.0 ** EXPONENTS[row], kernel="precomputed", random_state=0)
        right = 0.0
        for train, test in splits:
            svc.fit(kernel[np.ix_(train, train)], y[train], sample_weight=weights[train])
            right += weights[test] @ (svc.predict(kernel[np.ix_(test, train)]) == y[test])
            vector_counts[row, column] += len(svc.support_)
        agreement[row, column] = round(right / weights[testable].sum(), 9)
        advance(np.isfinite(agreement).sum() / (len(coarse) ** 2 + 8))

    def best() -> tuple[int, int]:
        # Among equals, the machine with the fewest vectors is the simplest and the fastest.
        first = np.lexsort((vector_counts.ravel(), -agreement.ravel()))[0]
        return divmod(int(first), len(EXPONENTS))

    coarse = range(1, len(EXPONENTS), 3)
    with config_context(assume_finite=True):
        for row in coarse:
            for column in coarse:
                cross_validate(row, column)
        centre = best()
        for row, column in np.argwhere(np.isnan(agreement)):
            if max(abs(row - centre[0]), abs(column - centre[1])) == 1:
                cross_validate(row, column)
    row, column = best()
    return ParameterSearch(2.0 ** EXPONENTS[row], 2.0 ** EXPONENTS[column], folds, agreement)
