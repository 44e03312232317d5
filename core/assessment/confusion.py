"""The confusion matrix, and the accuracies that are plain shares of it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class AssessedClass:
    """A class of the map, of the reference, or of both."""

    code: int | None  # None for a class that the reference only names
    name: str
    color: str


@dataclass(frozen=True)
class Accuracies:
    """The accuracies of a square matrix with map classes in rows. A share of nothing is NaN."""

    matrix: np.ndarray

    @property
    def overall(self) -> float:
        """The share on which map and reference agree."""
        return float(np.trace(self.matrix) / self.matrix.sum())

    @property
    def users(self) -> np.ndarray:
        """Each class's user's accuracy: the share of what is mapped as it that is right."""
        return _shares(np.diag(self.matrix), self.matrix.sum(axis=1))

    @property
    def producers(self) -> np.ndarray:
        """Each class's producer's accuracy: the share of its reference that is mapped as it."""
        return _shares(np.diag(self.matrix), self.matrix.sum(axis=0))

    @property
    def f1(self) -> np.ndarray:
        """Each class's F1 score: the harmonic mean of its user's and producer's accuracy."""
        return _shares(2 * np.diag(self.matrix), self.matrix.sum(axis=0) + self.matrix.sum(axis=1))

    @property
    def kappa(self) -> float:
        """Cohen's kappa: agreement beyond chance."""
        shares = self.matrix / self.matrix.sum()
        chance = float(shares.sum(axis=0) @ shares.sum(axis=1))
        return (self.overall - chance) / (1 - chance) if chance < 1 else float("nan")


@dataclass(frozen=True)
class Confusion(Accuracies):
    """The reference samples, counted by mapped and by true class."""

    classes: tuple[AssessedClass, ...]


def cross_tabulate(
    mapped: np.ndarray,
    reference: np.ndarray,
    shape: tuple[int, int],
    counts: np.ndarray | None = None,
) -> np.ndarray:
    """How often each pair of classes occurs, if each pair given stands for `counts` samples."""
    cells = np.ravel_multi_index((mapped, reference), shape)
    return np.bincount(cells, counts, shape[0] * shape[1]).astype(np.int64).reshape(shape)


def _shares(parts: np.ndarray, wholes: np.ndarray) -> np.ndarray:
    return np.divide(parts, wholes, out=np.full(len(parts), np.nan), where=wholes > 0)
