"""Shows an image to the network a window at a time, and blends what it sees.

Windows lie side by side on two lattices, which are fixed to the image's grid. The second is shifted
by half a window and half a patch, and is shown upside down. So each place is seen in two ways, and
where one window fades out, the other is at its best.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from ...geometry.grid import Window
from ...imagery.mappable import Readable
from ...imagery.reading.bounded_cache import BoundedCache
from ...imagery.reading.pieces import Layers, read_reduced
from ...imagery.reading.tile import Tile
from ...imagery.sampling.gaps import GapModel
from ...runtime.feedback import Progress
from ...runtime.threads import map_in_order
from .features import Cells, EncoderFeatures
from .picture import paint
from .token_cache import TokenCache
from .tokens import PATCHES, Picture, square_sums, tokens_of
from .weights import encoder_folder

CELLS = 2 * PATCHES
_KEPT_VALUES = 2**23
_FADE = np.sqrt(np.sin(np.pi * (np.arange(CELLS) + 0.5) / CELLS), dtype=np.float32)


def encoded_cells(
    stack: Readable,
    gaps: GapModel | None,
    encoder: EncoderFeatures,
    places: Sequence[Window],
    threads: int | None,
    progress: Progress,
) -> Iterator[Cells]:
    """The cells that each of the `places` draws on. Other threads encode the windows to come."""
    wanted = [encoder.cells_for(place) for place in places]
    features = len(encoder.projection)
    layers = features + len(encoder.pictures) + 1
    room = _KEPT_VALUES // (layers * CELLS**2)

    def painted(tile: Tile) -> Layers:
        values, completeness = tile.imputed(gaps)
        valid = completeness > 0
        colours = (paint(encoder.pictures, values) * 255 + 0.5).astype(np.uint8)
        return [colours * valid, valid]

    def read(window: Window) -> list[Picture]:
        progress.check()
        bands = encoder.pictures.shape[1] - 1
        pixels = window.scaled(encoder.cell)
        colours, valid = read_reduced(stack, bands, pixels, painted, threads)()
        is_turned = bool(window.row % CELLS)
        return [Picture(each, valid, is_turned) for each in np.split(colours, len(colours) // 3)]

    encode = partial(_faded, encoder.projection, TokenCache(encoder_folder() / "tokens"))
    coming = map_in_order(encode, map(read, _windows_not_kept(wanted, room)), threads)
    kept: BoundedCache[np.ndarray] = BoundedCache(room)
    for cells in wanted:
        total = np.zeros((*cells.shape, layers), np.float32)
        for window in _windows_over(cells):
            part = kept.get(window)
            if part is None:
                part = next(coming)
                kept.put(window, part, 1)
            shared = window.intersection(cells)
            total[shared.slices_in(cells)] += part[shared.slices_in(window)]
        valid = total[..., -1] > 0
        total /= np.where(valid, total[..., -1], 1)[..., None]
        yield Cells(cells, total[..., :features], total[..., features:-1], valid)


def _windows_not_kept(wanted: Sequence[Window], room: int) -> Iterator[Window]:
    """A dry run: the windows that a cache with `room` for so many will lack, in their order."""
    kept: BoundedCache[bool] = BoundedCache(room)
    for cells in wanted:
        for window in _windows_over(cells):
            if kept.get(window) is None:
                kept.put(window, True, 1)
                yield window


def _windows_over(cells: Window) -> list[Window]:
    def starts(first: int, count: int, shift: int) -> range:
        return range(first - (first - shift) % CELLS, first + count, CELLS)

    return [
        Window(row, column, CELLS, CELLS)
        for shift in (0, PATCHES + 1)
        for row in starts(cells.row, cells.rows, shift)
        for column in starts(cells.column, cells.columns, shift)
    ]


def _faded(projection: np.ndarray, cache: TokenCache, pictures: Sequence[Picture]) -> np.ndarray:
    """(rows, columns, layers): the cells' weighted features and colours, and their weight."""
    counts = square_sums(pictures[0].valid, CELLS)[..., None]
    sums = np.vstack([square_sums(picture.colours, CELLS) for picture in pictures])
    colours = sums.transpose(1, 2, 0) / (255 * np.maximum(counts, 1))
    reduced = np.dstack([tokens_of(picture, cache) for picture in pictures]) @ projection.T
    is_valid_patch = square_sums(counts[..., 0], PATCHES) > 0
    doubled = _doubled(np.dstack([reduced, is_valid_patch]))
    weights = doubled[..., -1:]
    layers = np.dstack([doubled[..., :-1], colours * weights, weights])
    return layers * (np.outer(_FADE, _FADE)[..., None] * (counts > 0))


def _doubled(patches: np.ndarray) -> np.ndarray:
    """Upsamples (rows, columns, layers) from patches to cells, bilinearly."""
    places = (np.arange(CELLS) / 2 - 0.25).clip(0, PATCHES - 1)
    shares = np.maximum(1 - np.abs(places[:, None] - np.arange(PATCHES)), 0).astype(np.float32)
    return shares @ np.tensordot(shares, patches, 1)
