"""A prior map, as a job finds it on an image."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ..features.extraction import FeatureTile
from ..labels.labelled_pixels import LabelledPixels
from ..legend import Legend
from ..runtime.feedback import Progress
from .evidence import Prior


@dataclass(frozen=True)
class PriorPixels:
    """A `prior` whose classes are still codes of the `legend`, which labels may yet extend."""

    legend: Legend
    prior: Prior


class PriorMap(Protocol):
    """A weak opinion of an image. It is found once, before any label is read."""

    def pixels_beside(
        self, labelled: LabelledPixels | None, features: FeatureTile | None, progress: Progress
    ) -> PriorPixels | None:
        """The map's pixels, with the codes that the `labelled` have. None if it has no opinion."""

    def steps_of(self, labelled: LabelledPixels) -> np.ndarray:
        """The step at which each label counts. Those above 0 can be corrections."""
