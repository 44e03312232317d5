"""Labelled pixels as a learner sees them."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np


@dataclass(frozen=True)
class Samples:
    """Labelled pixels.

    Attributes:
        x: (samples, features).
        classes: (samples,), numbered from 0.
        groups: (samples,), equal for pixels that vouch for each other, as those of a polygon do.
        weights: (samples,), how much each counts. By default, all count 1.
        class_count: by default, one more than the highest class.
        shared_errors: (samples, samples), the covariance of their errors, if that is known.
    """

    x: np.ndarray
    classes: np.ndarray
    groups: np.ndarray
    weights: np.ndarray = field(default_factory=lambda: np.ones(1))
    class_count: int = 0
    shared_errors: np.ndarray | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "weights", np.broadcast_to(self.weights, len(self.classes)))
        object.__setattr__(self, "class_count", self.class_count or int(self.classes.max()) + 1)

    @property
    def targets(self) -> np.ndarray:
        """(classes, samples): 1 for a sample's class, and 0 for the others."""
        return (self.classes == np.arange(self.class_count)[:, None]).astype(float)

    def joined_to(self, other: Samples) -> Samples:
        """These samples, and then those of the `other`, whose groups stay apart."""
        return Samples(
            np.vstack([self.x, other.x]),
            np.append(self.classes, other.classes),
            np.append(self.groups, other.groups + self.groups.max(initial=0) + 1),
            class_count=self.class_count,
        )

    def take(self, rows: np.ndarray) -> Samples:
        """The samples at `rows`."""
        arrays = self.x[rows], self.classes[rows], self.groups[rows], self.weights[rows]
        shared = None if self.shared_errors is None else self.shared_errors[np.ix_(rows, rows)]
        return Samples(*arrays, self.class_count, shared)


@dataclass(frozen=True)
class Semilabeled:
    """Unlabelled pixels with a classifier's opinion of them.

    Attributes:
        x: (samples, features).
        posteriors: (classes, samples).
        weights: (samples,), as in equation 4.
    """

    x: np.ndarray
    posteriors: np.ndarray
    weights: np.ndarray

    @classmethod
    def none(cls, beside: Samples) -> Semilabeled:
        """An empty set, with the features and classes of the labels `beside` it."""
        return cls(beside.x[:0], beside.targets[:, :0], np.empty(0))

    @classmethod
    def of(cls, samples: Samples, weight: float) -> Semilabeled:
        """Takes the classes of `samples` as only an opinion, with that `weight`."""
        return cls(samples.x, samples.targets, np.full(len(samples.x), weight))

    @property
    def classes(self) -> np.ndarray:
        """Each pixel's likeliest class."""
        return self.posteriors.argmax(axis=0)

    def joined_to(self, other: Semilabeled) -> Semilabeled:
        """These pixels, and then those of the `other`."""
        return Semilabeled(
            np.vstack([self.x, other.x]),
            np.hstack([self.posteriors, other.posteriors]),
            np.append(self.weights, other.weights),
        )
