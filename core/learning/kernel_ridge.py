"""Kernel ridge regression, from which samples can be left out in closed form."""

from __future__ import annotations

import numpy as np

from . import tuning
from .arrays import distances
from .grouping import group_sizes


class KernelRidge:
    """Ridge regression with a Laplacian kernel and a bias."""

    def fit(self, x: np.ndarray, targets: np.ndarray, groups: np.ndarray) -> KernelRidge:
        """`x` is (samples, features), `targets` (samples, classes) and `groups` (samples,)."""
        self._x, self._groups = x.astype(float), groups
        # Pixels of one group share one label's worth of trust.
        ridge = tuning.RIDGE * np.sqrt(group_sizes(groups))
        self._inverse = np.linalg.inv(_kernel(self._x, self._x) + np.diag(ridge))
        self._dual = self._inverse @ targets
        return self

    def predict(self, x: np.ndarray) -> np.ndarray:
        """(samples, classes) scores."""
        known, dual = self._x.astype(np.float32), self._dual.astype(np.float32)
        return np.vstack(
            [_kernel(part, known) @ dual for part in np.array_split(x, len(x) // 1024 + 1)]
        )

    def predict_left_out(self, x: np.ndarray) -> np.ndarray:
        """Scores for a row `x` of each training sample, as if its group had not been fitted."""
        likeness, scores = _kernel(x.astype(float), self._x), np.empty_like(self._dual)
        for group in np.unique(self._groups):
            rows = np.flatnonzero(self._groups == group)
            # Removing rows from the system changes its solution by this, from the block inverse.
            block = self._inverse[np.ix_(rows, rows)]
            change = self._inverse[:, rows] @ np.linalg.solve(block, self._dual[rows])
            scores[rows] = likeness[rows] @ (self._dual - change)
        return scores


def _kernel(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.exp(distances(first, second) / -tuning.KERNEL_WIDTH) + 1
