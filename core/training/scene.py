"""An image that is ready to be learned from."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..imagery.sampling import ImageSample
from ..imagery.stack import Stack
from ..imagery.survey import survey
from ..inputs import Image
from ..learning.ensemble import Ensemble
from ..legend import Legend
from ..model.extraction import Extractor
from ..model.model import Band, Model
from ..runtime.feedback import Progress
from ..settings import check_settings, check_type

_PERCENTILE_PIXELS = 5000


@dataclass(frozen=True)
class Scene:
    """The image's `stack`, a `sample` of it, and how many `threads` may work on it."""

    stack: Stack
    sample: ImageSample
    threads: int | None

    def model(
        self,
        method: str,
        settings: Mapping[str, object],
        extractor: Extractor,
        ensemble: Ensemble,
        legend: Legend,
    ) -> Model:
        """A model of the parts given, which also remembers what this image's bands were like."""
        pixels = self.sample.draw(_PERCENTILE_PIXELS).values
        ranges = np.percentile(pixels, [1, 50, 99], axis=1).T.tolist()
        names = self.stack.band_names
        bands = tuple(Band(i, names[i], *values) for i, values in zip(self.stack.used, ranges))
        return Model(method, settings, len(names), bands, extractor, ensemble, legend)


def open_scene(image: Image, threads: int | None, progress: Progress) -> Scene:
    """Opens and samples `image`. No seed is involved, so every run sees the same sample."""
    check_type("image", image, Image)
    check_settings(threads=threads)
    stack = Stack(image, progress)
    return Scene(stack, survey(stack, np.random.default_rng(0), progress), threads)
