"""Reads the image once, and sums up each parcel's features."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...features.extraction import FeatureTile
from ...features.reading import Pending, read_features
from ...geometry.grid import Window
from ...labels.placed_parcels import NO_PARCEL, Burnt, PlacedParcels
from ...runtime.feedback import Progress
from ...runtime.threads import map_in_order
from ..prepared import PreparedImage

# A parcel's mean is that of about so many pixels.
_PIXELS = 100
# As many are kept of each parcel if all fit in these bytes, and never under _FEWEST_KEPT.
_KEPT_BYTES = 96 * 2**20
_FEWEST_KEPT = 4
# What a pixel counts at a parcel's border, and where the parcel does not even hold its centre.
_BORDER_WEIGHT = 0.2
_NEARBY_WEIGHT = 0.05
_GOLDEN_RATIO = 0.6180339887


@dataclass(frozen=True)
class ParcelPixels:
    """Pixels of parcels: (pixels,) `owners` and `weights`, and (channels, pixels) `channels`."""

    owners: np.ndarray
    weights: np.ndarray
    channels: np.ndarray


@dataclass(frozen=True)
class Measured:
    """What the image shows of the parcels.

    Attributes:
        means: (parcels, channels), NaN for one that has no valid pixel.
        valid_pixels: (parcels,), how many valid pixels have their centres in each.
        kept: a sample of each one's pixels, in pieces.
    """

    means: np.ndarray
    valid_pixels: np.ndarray
    kept: list[ParcelPixels]

    @property
    def is_seen(self) -> np.ndarray:
        """Whether each parcel has a valid pixel, and so a mean."""
        return ~np.isnan(self.means[:, 0])


def measure_parcels(image: PreparedImage, parcels: PlacedParcels, progress: Progress) -> Measured:
    """Averages and samples each parcel's features. Only the tiles that hold a parcel are read."""
    stack = image.scene.stack
    extractor = image.space.extractor
    threads = image.scene.threads
    count = len(parcels.areas)
    depth = extractor.channel_count
    windows = [
        each for each in stack.tiles_to_map(stack.tile_size(depth)) if len(parcels.near(each))
    ]
    affordable = _KEPT_BYTES // (4 * depth * len(parcels.near(stack.grid.window)))
    kept_count = int(np.clip(affordable, _FEWEST_KEPT, _PIXELS))

    def sample(
        task: tuple[Window, Pending, list[Burnt]],
    ) -> list[tuple[_ParcelTile, ParcelPixels, ParcelPixels]]:
        window, pending, rasters = task
        features = pending()
        tiles = [_ParcelTile(parcels, window, features, burnt) for burnt in rasters]
        return [(tile, tile.sample(_PIXELS), tile.sample(kept_count)) for tile in tiles]

    pending = read_features(stack, extractor, windows, threads, progress)
    tasks = zip(windows, pending, (parcels.burn(window.grown(1)) for window in windows))
    sums = np.zeros((count, depth))
    weights = np.zeros(count)
    valid_pixels = np.zeros(count, int)
    kept = []
    for done, samples in enumerate(map_in_order(sample, tasks, threads), 1):
        for tile, many, few in samples:
            valid_pixels[tile.near] += tile.counts
            if len(many.owners):
                owners, firsts = np.unique(many.owners, return_index=True)
                sums[owners] += np.add.reduceat(many.channels * many.weights, firsts, axis=1).T
                weights[owners] += np.add.reduceat(many.weights, firsts)
                kept.append(few)
        progress.advance(done / len(windows))
    means = sums / np.where(weights > 0, weights, np.nan)[:, None]
    return Measured(means.astype(np.float32), valid_pixels, kept)


class _ParcelTile:
    """The valid pixels of the parcels `near` one window. They are burnt with a margin of one."""

    def __init__(
        self, parcels: PlacedParcels, window: Window, features: FeatureTile, burnt: Burnt
    ) -> None:
        near, places, _ = burnt
        self.near = near
        self._areas = parcels.areas[near]
        self._features = features
        self._places = places
        valid = features.valid
        shifted = np.where(valid, places[1:-1, 1:-1], NO_PARCEL).ravel() + 1
        # numpy sorts narrow integers many times faster.
        shifted = shifted.astype(np.min_scalar_type(len(near)))
        self._by_parcel = np.argsort(shifted, kind="stable")
        self._starts = np.searchsorted(shifted[self._by_parcel], np.arange(1, len(near) + 2))
        self.counts = np.diff(self._starts)

        pixels = parcels.narrow_pixels - (window.row, window.column)
        here = np.flatnonzero(((pixels >= 0) & (pixels < window.shape)).all(axis=1))
        here = here[valid[tuple(pixels[here].T)] & np.isin(parcels.narrow[here], near)]
        self._narrow = parcels.narrow[here]
        self._under_narrow = pixels[here] @ (window.columns, 1)

    def sample(self, count: int) -> ParcelPixels:
        """This tile's share of about `count` pixels from each parcel, in the parcels' order."""
        shares = np.minimum(count / np.maximum(self._areas, 1), 1)
        sizes = np.ceil(self.counts * shares).astype(int)
        own = np.repeat(np.arange(len(sizes)), sizes)
        turns = np.arange(len(own)) - (np.cumsum(sizes) - sizes)[own]
        spacing = self.counts[own] / sizes[own]
        # Even steps could follow one column of a rectangle.
        offsets = (turns + (turns + 1) * _GOLDEN_RATIO % 1) * spacing
        pixels = self._by_parcel[self._starts[own] + offsets.astype(int)]

        rows, columns = np.divmod(pixels, self._features.completeness.shape[1])
        is_inside = np.ones(len(own), bool)
        for down, across in ((0, 1), (1, 0), (1, 2), (2, 1)):
            is_inside &= self._places[rows + down, columns + across] == own
        weights = spacing * np.where(is_inside, 1, _BORDER_WEIGHT)

        owners = np.append(self.near[own], self._narrow)
        order = np.argsort(owners, kind="stable")
        pixels = np.append(pixels, self._under_narrow)[order]
        weights = np.append(weights, np.full(len(self._narrow), _NEARBY_WEIGHT))[order]
        weights *= self._features.completeness.ravel()[pixels]
        channels = self._features.channels.take(pixels, axis=1)
        return ParcelPixels(owners[order], weights.astype(np.float32), channels)
