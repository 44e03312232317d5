"""From a tile's band values to its features. Nothing here depends on the labels."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..imagery.tile import Tile
from ..learning.features import Features, Stages


@dataclass(frozen=True)
class FeatureTile:
    """The features of (rows, columns) pixels, which can be kept while labels change.

    Attributes:
        stages: (channels, pixels) for each stage, row after row. Empty if no pixel is valid.
        valid: (rows, columns), the pixels that can be classified.
    """

    stages: Stages
    valid: np.ndarray

    def at(self, rows: np.ndarray, columns: np.ndarray) -> FeatureTile:
        """A tile of one row, made of the pixels given."""
        places = rows * self.valid.shape[1] + columns
        stages = {steps: channels[:, places] for steps, channels in self.stages.items()}
        return FeatureTile(stages, self.valid[None, rows, columns])


@dataclass(frozen=True)
class Extractor:
    """Computes `features` for the pixels of a tile that have every band."""

    features: Features

    @property
    def halo(self) -> int:
        """How many pixels a tile needs on each side."""
        return self.features.halo

    def extract(self, tile: Tile) -> FeatureTile:
        """The features inside the halo of `tile`."""
        valid = tile.complete
        inner = valid[tuple(slice(self.halo, length - self.halo) for length in valid.shape)]
        if not inner.any():
            return FeatureTile({}, inner)
        values = tile.values if valid.all() else np.where(valid, tile.values, np.float32(0))
        return FeatureTile(self.features.stages(values, valid), inner)


def joined(tiles: list[FeatureTile]) -> FeatureTile:
    """Tiles of one row each, which all hold a valid pixel, side by side."""
    stages = {steps: np.hstack([tile.stages[steps] for tile in tiles]) for steps in tiles[0].stages}
    return FeatureTile(stages, np.hstack([tile.valid for tile in tiles]))
