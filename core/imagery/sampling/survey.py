"""A sample of an image, and the bands in it that hold nothing to learn from."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ...geometry.grid import Window
from ...runtime.errors import ImageError
from ...runtime.feedback import Progress
from ...runtime.translation import tr
from ..band import Band
from ..mappable import Learnable
from ..reading.stack import Stack
from ..reading.tile import Tile
from .sampled_windows import sample_tiles

_RARE_WINDOW = 32

Tiles = dict[Window, Tile]


def survey(stack: Learnable, progress: Progress) -> Tiles:
    """Windows with data from all over the image."""
    tiles = sample_tiles(stack, stack.frame.bounds, None, progress)
    if not tiles:
        raise no_valid_pixel(stack.title)
    return tiles


def without_idle_bands(stack: Stack, tiles: Tiles, progress: Progress) -> tuple[Stack, Tiles]:
    """Drops the bands that are empty or constant in the whole image, and not just in the sample.

    Where a band varies only outside the sample, a window from there joins the sample.
    """
    low, high = _ranges([*tiles.values()])
    if [*tiles] != [stack.bounds] and not (high > low).all():
        unvarying = np.flatnonzero(~(high > low))
        bands = [stack.bands[at] for at in unvarying]
        for window in _where_they_vary(stack, bands, low[unvarying], progress):
            tiles = tiles | {window: stack.read(window)}
        low, high = _ranges([*tiles.values()])
    varies = high > low
    if varies.all():
        return stack, tiles
    if not varies.any():
        raise no_valid_pixel(stack.title)
    idle = [band.name for band, kept in zip(stack.bands, varies) if not kept]
    progress.warn(tr("Dropped because empty or constant: {bands}.").format(bands=", ".join(idle)))
    stack = stack.using([band for band, kept in zip(stack.bands, varies) if kept])
    return stack, {window: Tile(tile.values[varies]) for window, tile in tiles.items()}


def no_valid_pixel(title: str) -> ImageError:
    """The error for an image in which nothing can be mapped."""
    return ImageError(
        tr(
            "“{layer}” has no valid pixel to classify: all are nodata, cloud, masked or of one "
            "value. Check the nodata settings, the mask, the extent and GAPS. If its zeros are "
            "real values, tick “Zeros and fill values are data” (KEEP_ZEROS)."
        ).format(layer=title)
    )


def _ranges(tiles: Sequence[Tile]) -> tuple[np.ndarray, np.ndarray]:
    """Each band's least and greatest value, and NaN if it has none."""
    lows = [np.fmin.reduce(tile.values, axis=(1, 2)) for tile in tiles]
    highs = [np.fmax.reduce(tile.values, axis=(1, 2)) for tile in tiles]
    return np.fmin.reduce(lows), np.fmax.reduce(highs)


def _where_they_vary(
    stack: Stack, bands: Sequence[Band], usual: np.ndarray, progress: Progress
) -> list[Window]:
    """Reads `bands` until each has shown a value other than its `usual` one, and says where."""
    found = []
    pending = dict(zip(bands, usual))
    size = stack.using(bands).tile_size()
    sites = (s.intersection(stack.bounds) for s in stack.sites)
    for window in (window for site in sites for window in stack.tiles(site, size)):
        progress.check()
        if not pending:
            continue
        unseen = list(pending)
        for band, values in zip(unseen, stack.using(unseen).read(window).values):
            differs = ~np.isnan(values) & (values != pending[band])
            if differs.any():
                row, column = np.unravel_index(differs.argmax(), differs.shape)
                spot = Window(window.row + int(row), window.column + int(column), 0, 0)
                found.append(spot.grown(_RARE_WINDOW // 2).intersection(stack.bounds))
                del pending[band]
    return [*dict.fromkeys(found)]
