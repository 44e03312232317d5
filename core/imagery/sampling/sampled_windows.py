"""A bounded sample of the image, as windows spread evenly over it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ...geometry.grid import Window
from ...runtime.arrays import distances
from ...runtime.feedback import Progress
from ..mappable import Sampled
from ..reading.masks import Mask
from ..reading.tile import Tile
from .gaps import GapModel
from .lattices import lattices

_SAMPLE_PIXELS = 600_000
_SAMPLE_VALUES = 2**24
_ENOUGH_WINDOWS = 12
_RARE_PIXELS = 20


@dataclass(frozen=True)
class ImageSample:
    """Windows of the image, with their gaps imputed. Each holds a valid pixel."""

    windows: Sequence[Window]
    values: Sequence[np.ndarray]  # (bands, rows, columns) for each window
    valid: Sequence[np.ndarray]

    def thinned(self, most: int) -> ImageSample:
        """At most so many of its windows, each as unlike in colour to those before as can be."""
        means = np.array(
            [each[:, valid].mean(axis=1) for each, valid in zip(self.values, self.valid)]
        )
        scores = (means - means.mean(axis=0)) / (means.std(axis=0) + 1e-12)
        chosen = [int(np.square(scores).sum(axis=1).argmin())]
        while len(chosen) < min(most, len(scores)):
            gaps = distances(scores, scores[chosen]).min(axis=1)
            gaps[chosen] = -1
            chosen.append(int(gaps.argmax()))
        chosen.sort()
        return ImageSample(
            [self.windows[at] for at in chosen],
            [self.values[at] for at in chosen],
            [self.valid[at] for at in chosen],
        )

    def draw(self, count: int, seed: int = 0) -> PixelSample:
        """Up to `count` different valid pixels, each as likely as any other."""
        rng = np.random.default_rng(seed)
        places = [np.flatnonzero(valid) for valid in self.valid]
        starts = np.cumsum([0, *map(len, places)])
        chosen = np.sort(rng.choice(starts[-1], min(count, starts[-1]), replace=False))
        shares = np.split(chosen, np.searchsorted(chosen, starts[1:-1]))
        picks = [
            np.divmod(place[share - start], valid.shape[1])
            for place, share, start, valid in zip(places, shares, starts, self.valid)
        ]
        return PixelSample(self, picks)


@dataclass(frozen=True)
class PixelSample:
    """Pixels drawn from an `ImageSample`, in the order of its windows."""

    source: ImageSample
    picks: Sequence[tuple[np.ndarray, np.ndarray]]  # rows and columns within each window

    @property
    def rows(self) -> np.ndarray:
        """Each pixel's row in the image."""
        return np.concatenate([r + w.row for (r, _), w in zip(self.picks, self.source.windows)])

    @property
    def columns(self) -> np.ndarray:
        """Each pixel's column in the image."""
        return np.concatenate([c + w.column for (_, c), w in zip(self.picks, self.source.windows)])

    @property
    def values(self) -> np.ndarray:
        """The pixels' values, as (bands, pixels)."""
        return np.hstack([v[:, r, c] for (r, c), v in zip(self.picks, self.source.values)])

    def with_rare_values(self) -> PixelSample:
        """This sample, plus a few pixels for each band that varies in the windows but not here."""
        values = self.values
        picks = list(self.picks)
        for band in np.flatnonzero(np.ptp(values, axis=1) == 0):
            for at, (block, valid) in enumerate(zip(self.source.values, self.source.valid)):
                rows, columns = np.nonzero(valid & (block[band] != values[band, 0]))
                picks[at] = (
                    np.append(picks[at][0], rows[:_RARE_PIXELS]),
                    np.append(picks[at][1], columns[:_RARE_PIXELS]),
                )
        return PixelSample(self.source, picks)

    def beside(self, down: int, across: int) -> tuple[np.ndarray, np.ndarray]:
        """The (bands, pixels) values of a neighbour of each pixel, and whether it is valid."""
        blocks = []
        validity = []
        for (rows, columns), values, valid in zip(
            self.picks, self.source.values, self.source.valid
        ):
            r = rows + down
            c = columns + across
            validity.append(np.pad(valid, 1)[r + 1, c + 1])
            block = values[:, r.clip(0, valid.shape[0] - 1), c.clip(0, valid.shape[1] - 1)]
            blocks.append(np.where(validity[-1], block, 0))
        return np.hstack(blocks), np.concatenate(validity)

    def neighbourhoods(self) -> tuple[np.ndarray, np.ndarray]:
        """Each pixel's 3 by 3 values, (bands, pixels, 3, 3), and their validity."""
        sides = [self.beside(down, across) for down in (-1, 0, 1) for across in (-1, 0, 1)]
        blocks, valid = (np.stack(each, axis=-1) for each in zip(*sides))
        return blocks.reshape(len(blocks), -1, 3, 3), valid.reshape(-1, 3, 3)


def sample_tiles(
    stack: Sampled, bounds: Window, mask: Mask | None, progress: Progress
) -> dict[Window, Tile]:
    """Evenly spread windows within `bounds` and `mask` that hold data."""
    kept: dict[Window, Tile] = {}
    sites = [site.intersection(bounds) for site in stack.frame.sites]
    budget = min(_SAMPLE_PIXELS, _SAMPLE_VALUES // len(stack.bands))
    for attempt, windows in enumerate(lattices([site for site in sites if site.size], budget)):
        kept = {}
        for done, window in enumerate(windows):
            progress.advance(1 if attempt else done / len(windows))
            inside = mask.read(window) if mask else np.True_
            if inside.any():
                tile = stack.read(window)
                if mask:
                    tile = Tile(np.where(inside, tile.values, np.float32(np.nan)))
                if tile.known.any():
                    kept[window] = tile
        if len(kept) >= _ENOUGH_WINDOWS:
            break
    return kept


def imputed_sample(tiles: Mapping[Window, Tile], gaps: GapModel | None) -> ImageSample | None:
    """The windows with their `gaps` imputed, or None if no pixel of them can be mapped."""
    imputed = ((window, *tile.imputed(gaps)) for window, tile in tiles.items())
    usable = [(window, values, share > 0) for window, values, share in imputed if share.any()]
    return ImageSample(*zip(*usable)) if usable else None


def pixels_of(tiles: Mapping[Window, Tile], count: int) -> np.ndarray:
    """(bands, pixels): up to `count` random pixels that have any data, with NaN for their gaps."""
    values = [tile.values for tile in tiles.values()]
    has_data = [tile.known.any(axis=0) for tile in tiles.values()]
    return ImageSample(list(tiles), values, has_data).draw(count).values
