"""A fitted model: all that is needed to turn band values into classes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Union

import numpy as np

from ..learning.context import Context
from ..learning.ensemble import Ensemble
from ..learning.scaling import BandScaling
from ..legend import Legend

Features = Union[BandScaling, Context]


@dataclass(frozen=True)
class Band:
    """A band that the model uses, and the values that it had in training."""

    index: int  # from 0, among all the image's bands
    name: str
    low: float  # 1st percentile
    median: float
    high: float  # 99th percentile


@dataclass(frozen=True)
class Model:
    """Holds only numbers and text, so it can be saved, or sent to another process."""

    method: str
    settings: Mapping[str, object]
    band_count: int
    bands: tuple[Band, ...]
    features: Features
    ensemble: Ensemble
    legend: Legend

    def scores(self, values: np.ndarray, valid: np.ndarray) -> np.ndarray:
        """(classes, pixels) inside the halo of a (bands, rows, columns) tile."""
        return self.ensemble.scores(self.features.views(values, valid))
