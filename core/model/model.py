"""A fitted model: all that is needed to turn band values into classes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..features.extraction import Extractor, FeatureTile
from ..features.views import ViewedPixels
from ..imagery.band import Band
from ..imagery.pairs.transform import PairTransform
from ..legend import Legend
from .anchors import Anchors
from .appearance import Appearance
from .blurring import blurred
from .calibration import Calibration, calibrated
from .ensemble import Ensemble, Vote
from .ground import Ground
from .old_classes import OldClasses
from .plain_objects import RIM, PlainObjects

UNMAPPED = 255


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
    calibration: Calibration | None = None
    objects: PlainObjects | None = None
    reads_as_stored: bool = False  # it learned the files' own numbers, and not products
    real_values: tuple[float, ...] = ()  # they looked like fill in the training image, but were not
    pair: PairTransform | None = None  # for a model of change
    ground: Ground | None = None
    anchors: Anchors | None = None  # on the grid of the image that is mapped
    blur: int = 0  # how many times the scores are averaged over 3 by 3 pixels
    old_classes: OldClasses | None = None

    @property
    def has_kinds(self) -> bool:
        """Whether the model's bands have kinds, which those of a model from 0.3.0 lack."""
        return any(band.kind for band in self.bands)

    @property
    def rim(self) -> int:
        """How many pixels of features `classify` needs around those that it maps."""
        return RIM if self.objects else self.blur

    @property
    def halo(self) -> int:
        """How many pixels a tile needs on each side."""
        return self.extractor.halo + self.rim

    def classify(self, features: FeatureTile, with_probabilities: bool = False) -> Prediction:
        """The classes inside the rim of `features`. Without a rim, nothing is blurred."""
        whole = features
        features = whole.inside(whole.rim) if whole.rim else whole
        valid = features.valid
        shape = (len(self.legend), *features.valid.shape)
        if not valid.any():
            nothing = np.full(shape, np.nan, np.float32) if with_probabilities else None
            return Prediction(np.full(valid.shape, UNMAPPED, np.uint8), nothing)
        pixels = ViewedPixels(self.ensemble.views, features.channels)
        if self.blur and whole.rim:
            vote = Vote(self._blurred_scores(whole, features), None)
        else:
            vote = self.ensemble.vote_on(pixels)
        if self.objects:
            vote = Vote(vote.scores + self.objects.scores(whole), None)
        if self.old_classes:
            self.old_classes.add_to(vote.scores, features)
        if self.anchors:
            self.anchors.add_to(vote.scores, pixels, features)
        classes = vote.classes().reshape(valid.shape)
        classes[~valid] = UNMAPPED
        if not with_probabilities:
            return Prediction(classes, None)
        completeness = np.where(valid, features.completeness, np.float32(np.nan)).ravel()
        probabilities = calibrated(vote, pixels, self.calibration, completeness)
        return Prediction(classes, probabilities.reshape(shape))

    def _blurred_scores(self, whole: FeatureTile, inner: FeatureTile) -> np.ndarray:
        sharp = self.ensemble.vote(whole.channels).scores.reshape(-1, *whole.valid.shape)
        scores = blurred(sharp, whole.valid, self.blur)
        if self.anchors:  # which were fitted to the scores of their own pixels
            rows, columns = self.anchors.pixels_in(inner)
            scores[:, rows, columns] = sharp[:, rows + self.blur, columns + self.blur]
        return scores.reshape(len(scores), -1)

    def probabilities(self, features: FeatureTile) -> np.ndarray:
        """The (classes, rows, columns) probabilities that `classify` gives."""
        return np.asarray(self.classify(features, with_probabilities=True).probabilities)
