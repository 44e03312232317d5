"""From a tile's band values to its features. Nothing here depends on the labels."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..geometry.grid import Window
from ..imagery.reading.pieces import Layers
from ..imagery.reading.tile import Tile
from ..imagery.sampling.gaps import GapModel
from .encoder.features import Cells, EncoderFeatures
from .encoder.picture import paint
from .views import Features


@dataclass(frozen=True)
class FeatureTile:
    """The features of (rows, columns) pixels, which can be kept while labels change.

    Attributes:
        channels: (channels, pixels), row after row. There are none if no pixel is valid.
        completeness: (rows, columns), from 1 for a pixel with every band to 0 for nodata.
        places: the pixels' rows and columns in the image, which broadcast to (rows, columns).
        rim: how many pixels on each side are there only as neighbours of those that are mapped.
    """

    channels: np.ndarray
    completeness: np.ndarray
    places: tuple[np.ndarray, np.ndarray] | None = None
    rim: int = 0

    @property
    def valid(self) -> np.ndarray:
        """(rows, columns): the pixels that can be classified."""
        return self.completeness > 0

    def inside(self, margin: int) -> FeatureTile:
        """The tile without `margin` pixels on each side."""
        inner = np.s_[..., margin:-margin, margin:-margin]
        completeness = self.completeness[inner]
        channels = self.channels.reshape(len(self.channels), *self.completeness.shape)[inner]
        places = None
        if self.places:
            rows, columns = self.places
            places = rows[margin:-margin], columns[:, margin:-margin]
        return FeatureTile(channels.reshape(len(channels), completeness.size), completeness, places)

    def at(self, rows: np.ndarray, columns: np.ndarray) -> FeatureTile:
        """A tile of one row, made of the pixels given."""
        shape = self.completeness.shape
        places = None
        if self.places:
            down, across = (np.broadcast_to(each, shape) for each in self.places)
            places = down[None, rows, columns], across[None, rows, columns]
        channels = self.channels[:, rows * shape[1] + columns]
        return FeatureTile(channels, self.completeness[None, rows, columns], places)


@dataclass(frozen=True)
class Extractor:
    """Imputes a tile's `gaps`, unless that is None, and computes its `features`.

    The channels of the `encoder`, if there is one, follow theirs, and then the `raw_bands`.
    Last, each of the `categories`, a band and a code, is 1 where that band holds that code.
    """

    features: Features
    gaps: GapModel | None = None
    encoder: EncoderFeatures | None = None
    raw_bands: tuple[int, ...] = ()
    categories: tuple[tuple[int, float], ...] = ()

    @property
    def halo(self) -> int:
        """How many pixels a tile needs on each side."""
        return self.features.halo

    @property
    def channel_count(self) -> int:
        """How many channels a pixel gets."""
        encoded = len(self.encoder.projection) if self.encoder else 0
        return self.features.channel_count + encoded + self.side_count

    @property
    def side_count(self) -> int:
        """How many channels come straight from the bands: the raw bands and the categories."""
        return len(self.raw_bands) + len(self.categories)

    def side_channels(self, values: np.ndarray) -> np.ndarray:
        """The raw bands and the categories' flags, from `values` whose first axis is the bands."""
        flags = [values[band, None] == np.float32(code) for band, code in self.categories]
        return np.concatenate([values[self.raw_bands,], *flags])

    def reduce(self, tile: Tile) -> Layers:
        """All that `extract` needs of each pixel. Its neighbours play no part in that."""
        values, completeness = tile.imputed(self.gaps)
        colours = paint(self.encoder.pictures, values) if self.encoder else values[:0].copy()
        own = self.features.of_pixels(values.reshape(len(values), -1))
        return [
            own.reshape(-1, *completeness.shape),
            colours,
            self.side_channels(values),
            completeness,
        ]

    def extract(self, reduced: Layers, window: Window, cells: Cells | None) -> FeatureTile:
        """The features of `window`, from its `cells` and its `reduced` pixels with their halo."""
        own, colours, raw, completeness = reduced
        down, across = window.slices_in(window.grown(self.halo))
        inner = completeness[down, across]
        places = (
            window.row + np.arange(window.rows)[:, None],
            window.column + np.arange(window.columns)[None],
        )
        if not inner.any():
            return FeatureTile(np.empty((0, inner.size), np.float32), inner, places)
        channels = self.features.channels(own.reshape(len(own), -1), completeness > 0)
        if self.encoder and cells:
            start = len(channels)
            channels = np.pad(channels, ((0, len(self.encoder.projection)), (0, 0)), "empty")
            encoded = channels[start:].reshape(-1, *window.shape)
            self.encoder.upsample(colours[:, down, across], window, cells, encoded)
        if self.side_count:
            channels = np.vstack([channels, raw[:, down, across].reshape(len(raw), -1)])
        return FeatureTile(channels, inner, places)


def joined(tiles: list[FeatureTile]) -> FeatureTile:
    """Joins tiles of one row side by side. Each must hold a valid pixel."""
    channels = np.hstack([tile.channels for tile in tiles])
    places = [tile.places for tile in tiles if tile.places]
    rows = np.hstack([down for down, _ in places])
    columns = np.hstack([across for _, across in places])
    return FeatureTile(channels, np.hstack([tile.completeness for tile in tiles]), (rows, columns))
