"""What both methods learn from, and what they hand back."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Callable

import numpy as np

from ..imagery.sampling import ImageSample
from ..imagery.stack import Stack
from ..learning.ensemble import Ensemble
from ..legend import Legend
from ..model.model import Band, Features, Model
from ..output.table import Table


@dataclass(frozen=True)
class Scene:
    stack: Stack
    sample: ImageSample
    threads: int | None

    def model(
        self,
        method: str,
        settings: Mapping[str, object],
        features: Features,
        ensemble: Ensemble,
        legend: Legend,
    ) -> Model:
        pixels = self.sample.draw(5000, np.random.default_rng(0)).values
        ranges = np.percentile(pixels, [1, 50, 99], axis=1).T.tolist()
        names = self.stack.band_names
        bands = tuple(Band(i, names[i], *values) for i, values in zip(self.stack.used, ranges))
        return Model(method, settings, len(names), bands, features, ensemble, legend)


@dataclass(frozen=True)
class Fitted:
    model: Model
    samples: Table  # the pixels that the method labelled itself
    signatures: tuple[np.ndarray, np.ndarray]  # (pixels, bands) and their classes
    report_sections: Callable[[], Sequence[str]]
    cluster_model: Model | None = None
