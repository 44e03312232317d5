"""Reads all that the features of windows need, so that any thread can then compute them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import repeat
from typing import Callable

import numpy as np

from ..geometry.grid import Window
from ..imagery.mappable import Readable
from ..imagery.reading.pieces import Layers, read_reduced
from ..imagery.reading.tile import Tile
from ..runtime.feedback import Progress
from .encoder.features import Cells
from .encoder.windows import encoded_cells
from .extraction import Extractor, FeatureTile

Pending = Callable[[], FeatureTile]


def read_features(
    stack: Readable,
    extractor: Extractor,
    windows: Sequence[Window],
    threads: int | None,
    progress: Progress,
    tiles: Iterable[Tile] | None = None,
    rim: int = 0,
) -> Iterator[Pending]:
    """Yields, for each of `windows` in turn, a function that computes its features.

    Any `tiles` stand in for the windows' pixels, with no data in their halos.
    Each tile of features has a `rim` of so many pixels around its window.
    """
    windows = [window.grown(rim) for window in windows]
    halo = extractor.halo
    bands = len(extractor.features.scaling.offset)

    def padded(tile: Tile) -> Callable[[], Layers]:
        margins = ((0, 0), (halo, halo), (halo, halo))
        return lambda: [np.pad(each, margins[-each.ndim :]) for each in extractor.reduce(tile)]

    def extract(reduced: Callable[[], Layers], window: Window, cells: Cells | None) -> FeatureTile:
        return replace(extractor.extract(reduced(), window, cells), rim=rim)

    def read(window: Window) -> Callable[[], Layers]:
        return read_reduced(stack, bands, window.grown(halo), extractor.reduce, threads)

    cells: Iterable[Cells | None] = repeat(None)
    if encoder := extractor.encoder:
        cells = encoded_cells(stack, extractor.gaps, encoder, windows, threads, progress)
    layers = map(padded, tiles) if tiles else map(read, windows)
    for window, reduced, around in zip(windows, layers, cells):
        yield partial(extract, reduced, window, around)
