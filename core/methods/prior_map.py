"""A prior map, as a job finds it on an image."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ..features.extraction import FeatureTile
from ..labels.labelled_pixels import LabelledPixels
from ..legend import Legend
from ..runtime.feedback import Progress


@dataclass(frozen=True)
class PriorPixels:
    """Semilabeled pixels, with `codes` from the `legend`. `Prior` explains the rest."""

    legend: Legend
    codes: np.ndarray
    channels: np.ndarray
    weight: float
    accuracy: float = 1.0
    is_by_area: bool = False
    recall: float | None = None


class PriorMap(Protocol):
    """A weak opinion of an image. It is found once, before any label is read."""

    def pixels_beside(
        self, labelled: LabelledPixels | None, features: FeatureTile | None, progress: Progress
    ) -> PriorPixels | None:
        """Its pixels, with the codes that the `labelled` have. None if it has no opinion."""
