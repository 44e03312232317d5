"""From a tile's band values to its features. Nothing here depends on the labels."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..imagery.tile import Tile
from ..learning.features import Features, Stages
from ..learning.gaps import GapModel


@dataclass(frozen=True)
class FeatureTile:
    """The features of (rows, columns) pixels, which can be kept while labels change.

    Attributes:
        stages: (channels, pixels) for each stage, row after row. Empty if no pixel is valid.
        completeness: (rows, columns), from 1 for a pixel with every band to 0 for nodata.
    """

    stages: Stages
    completeness: np.ndarray

    @property
    def valid(self) -> np.ndarray:
        """(rows, columns): the pixels that can be classified."""
        return self.completeness > 0

    def at(self, rows: np.ndarray, columns: np.ndarray) -> FeatureTile:
        """A tile of one row, made of the pixels given."""
        places = rows * self.completeness.shape[1] + columns
        stages = {steps: channels[:, places] for steps, channels in self.stages.items()}
        return FeatureTile(stages, self.completeness[None, rows, columns])


@dataclass(frozen=True)
class Extractor:
    """Fills a tile's `gaps`, unless that is None, and computes its `features`."""

    features: Features
    gaps: GapModel | None = None

    @property
    def halo(self) -> int:
        """How many pixels a tile needs on each side."""
        return self.features.halo

    def extract(self, tile: Tile) -> FeatureTile:
        """The features inside the halo of `tile`."""
        values, completeness = tile.filled(self.gaps)
        inner = completeness[
            tuple(slice(self.halo, side - self.halo) for side in completeness.shape)
        ]
        if not inner.any():
            return FeatureTile({}, inner)
        return FeatureTile(self.features.stages(values, completeness > 0), inner)


def joined(tiles: list[FeatureTile]) -> FeatureTile:
    """Tiles of one row each, which all hold a valid pixel, side by side."""
    stages = {steps: np.hstack([tile.stages[steps] for tile in tiles]) for steps in tiles[0].stages}
    return FeatureTile(stages, np.hstack([tile.completeness for tile in tiles]))
