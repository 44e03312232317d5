"""From a tile's band values to its features. Nothing here depends on the labels."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..geometry.grid import Window
from ..imagery.gaps import GapModel
from ..imagery.tile import Tile
from .encoder.features import Cells, EncoderFeatures
from .views import Features


@dataclass(frozen=True)
class FeatureTile:
    """The features of (rows, columns) pixels, which can be kept while labels change.

    Attributes:
        channels: (channels, pixels), row after row. There are none if no pixel is valid.
        completeness: (rows, columns), from 1 for a pixel with every band to 0 for nodata.
    """

    channels: np.ndarray
    completeness: np.ndarray

    @property
    def valid(self) -> np.ndarray:
        """(rows, columns): the pixels that can be classified."""
        return self.completeness > 0

    @property
    def nbytes(self) -> int:
        """The memory that it takes."""
        return self.channels.nbytes + self.completeness.nbytes

    def inside(self, margin: int) -> FeatureTile:
        """Without `margin` pixels on each side."""
        inner = np.s_[..., margin:-margin, margin:-margin]
        completeness = self.completeness[inner]
        channels = self.channels.reshape(len(self.channels), *self.completeness.shape)[inner]
        return FeatureTile(channels.reshape(len(channels), completeness.size), completeness)

    def at(self, rows: np.ndarray, columns: np.ndarray) -> FeatureTile:
        """A tile of one row, made of the pixels given."""
        places = rows * self.completeness.shape[1] + columns
        return FeatureTile(self.channels[:, places], self.completeness[None, rows, columns])


@dataclass(frozen=True)
class Extractor:
    """Fills a tile's `gaps`, unless that is None, and computes its `features`.

    The channels of the `encoder`, if there is one, follow theirs, and then the `raw_bands`.
    """

    features: Features
    gaps: GapModel | None = None
    encoder: EncoderFeatures | None = None
    raw_bands: tuple[int, ...] = ()

    @property
    def halo(self) -> int:
        """How many pixels a tile needs on each side."""
        return self.features.halo

    @property
    def channel_count(self) -> int:
        """How many channels a pixel gets."""
        encoded = len(self.encoder.projection) if self.encoder else 0
        return self.features.channel_count + encoded + len(self.raw_bands)

    def extract(self, tile: Tile, window: Window, cells: Cells | None) -> FeatureTile:
        """The features of `window`, from a `tile` of it with its halo, and its `cells`."""
        values, completeness = tile.filled(self.gaps)
        down, across = window.slices_in(window.grown(self.halo))
        inner = completeness[down, across]
        if not inner.any():
            return FeatureTile(np.empty((0, inner.size), np.float32), inner)
        channels = self.features.channels(values, completeness > 0)
        if self.encoder and cells:
            own = len(channels)
            channels = np.pad(channels, ((0, len(self.encoder.projection)), (0, 0)), "empty")
            encoded = channels[own:].reshape(-1, *window.shape)
            self.encoder.upsample(values[:, down, across], window, cells, encoded)
        if self.raw_bands:
            raw = values[self.raw_bands, down, across]
            channels = np.vstack([channels, raw.reshape(len(raw), -1)])
        return FeatureTile(channels, inner)


def joined(tiles: list[FeatureTile]) -> FeatureTile:
    """Tiles of one row each, which all hold a valid pixel, side by side."""
    channels = np.hstack([tile.channels for tile in tiles])
    return FeatureTile(channels, np.hstack([tile.completeness for tile in tiles]))
