"""What an estimator learns from."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .grouping import spread_evenly
from .tuning import MOST_REGRESSION_LABELS


@dataclass(frozen=True)
class TrainingSet:
    """Labelled and unlabelled pixels, each seen in one or more views.

    Attributes:
        labelled: for each view, (labels, features).
        classes: (labels,), from 0, with every class present.
        groups: (labels,), equal for pixels that are not independent, such as a polygon's.
        unlabelled: for each view, (pixels, features), from all over the image.
        is_textured: whether each view's last feature is the texture.
        priors: (classes,), what the labels' shapes add to the score of each class, if anything.
    """

    labelled: Sequence[np.ndarray]
    classes: np.ndarray
    groups: np.ndarray
    unlabelled: Sequence[np.ndarray]
    is_textured: bool = False
    priors: np.ndarray | None = None

    @property
    def class_count(self) -> int:
        """How many classes there are."""
        return int(self.classes.max()) + 1

    @cached_property
    def regression_rows(self) -> np.ndarray:
        """The labels that a kernel regression has room for, spread over classes and groups."""
        most = max(MOST_REGRESSION_LABELS, 3 * self.class_count)
        return spread_evenly(self.classes, self.groups, most, np.random.default_rng(0))

    def without_texture(self) -> TrainingSet:
        """The same pixels of a textured set, with one feature less in each view."""
        labelled, unlabelled = (
            [x[:, :-1] for x in views] for views in (self.labelled, self.unlabelled)
        )
        return replace(self, labelled=labelled, unlabelled=unlabelled, is_textured=False)

    def pool_rows(self, count: int) -> np.ndarray:
        """Up to `count` of the unlabelled pixels, spread evenly over them all."""
        available = len(self.unlabelled[0])
        return np.linspace(0, available - 1, min(count, available)).astype(int)

    def pool(self, count: int) -> list[np.ndarray]:
        """The features of `pool_rows`, in each view."""
        return [x[self.pool_rows(count)] for x in self.unlabelled]
