"""Reads all that the features of windows need, so that any thread can then compute them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import repeat
from typing import Callable

from ..geometry.grid import Window
from ..imagery.tile import Tile
from ..runtime.feedback import Progress
from .encoder.features import Cells
from .encoder.windows import Readable, encoded_cells
from .extraction import Extractor, FeatureTile

Pending = Callable[[], FeatureTile]


def read_features(
    stack: Readable,
    extractor: Extractor,
    windows: Sequence[Window],
    threads: int | None,
    progress: Progress,
    tiles: Iterable[Tile] | None = None,
) -> Iterator[Pending]:
    """For each of `windows` in turn. `tiles` hold them with their halos, if they have been read."""
    cells: Iterable[Cells | None] = repeat(None)
    if encoder := extractor.encoder:
        cells = encoded_cells(stack, extractor.gaps, encoder, windows, threads, progress)
    tiles = tiles or (stack.read(window.grown(extractor.halo)) for window in windows)
    for window, tile, around in zip(windows, tiles, cells):
        yield partial(extractor.extract, tile, window, around)
