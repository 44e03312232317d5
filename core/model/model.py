"""A fitted model: all that is needed to turn band values into classes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..imagery.tile import Tile
from ..learning.appearance import Appearance
from ..learning.ensemble import Ensemble
from ..legend import Legend
from .extraction import Extractor, FeatureTile

UNMAPPED = 255


@dataclass(frozen=True)
class Band:
    """A band that the model uses. `index` is its place in the training image, from 0."""

    index: int
    name: str


@dataclass(frozen=True)
class Prediction:
    """What a model says of a tile.

    Attributes:
        classes: (rows, columns) positions in the legend, and UNMAPPED where there is no data.
        probabilities: (classes, rows, columns), NaN where unmapped. None unless asked for.
    """

    classes: np.ndarray
    probabilities: np.ndarray | None


@dataclass(frozen=True)
class Model:
    """Holds only numbers and text, so it can be saved, or sent to another process.

    Maps, validation and suggestions all get their classes from `classify`.
    """

    method: str
    settings: Mapping[str, object]
    band_count: int  # of the training image, used or not
    bands: tuple[Band, ...]
    appearance: Appearance
    pixel_metres: float | None
    extractor: Extractor
    ensemble: Ensemble
    legend: Legend
    reads_as_stored: bool = False  # it learned the files' own numbers, and not products

    @property
    def halo(self) -> int:
        """How many pixels a tile needs on each side."""
        return self.extractor.halo

    def predict(self, tile: Tile, with_probabilities: bool = False) -> Prediction:
        """The classes inside the halo of a tile of the model's `bands`."""
        return self.classify(self.extractor.extract(tile), with_probabilities)

    def classify(self, features: FeatureTile, with_probabilities: bool = False) -> Prediction:
        """As `predict`, from features that `extractor` has computed."""
        valid, shape = features.valid, (len(self.legend), *features.valid.shape)
        if not valid.any():
            nothing = np.full(shape, np.nan, np.float32) if with_probabilities else None
            return Prediction(np.full(valid.shape, UNMAPPED, np.uint8), nothing)
        vote = self._on_stages.vote(features.stages)
        classes = np.where(valid, vote.classes().reshape(valid.shape), np.uint8(UNMAPPED))
        if not with_probabilities:
            return Prediction(classes, None)
        # The less is known of a pixel, the nearer its probabilities come to a mere guess.
        known = np.where(valid, features.completeness, np.float32(np.nan))
        return Prediction(
            classes, vote.probabilities().reshape(shape) * known + (1 - known) / shape[0]
        )

    def probabilities(self, features: FeatureTile) -> np.ndarray:
        """Just the (classes, rows, columns) probabilities of `classify`."""
        return np.asarray(self.classify(features, with_probabilities=True).probabilities)

    @cached_property
    def _on_stages(self) -> Ensemble:
        return self.ensemble.on_stages(self.extractor.features.views)
