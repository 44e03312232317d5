"""Reads one acquisition on the image's grid, with its clouds and its fill removed."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import numpy as np

from ...geometry.grid import Grid, Window
from ...runtime.feedback import Progress
from ..table.band_table import ANYWHERE, DATA, EDGE, BandSource
from ..table.quality import ALPHA, SCHEMES
from .alignment import AlignedReader
from .collar import LOSSY_TOLERANCE, is_blank, trace_collar
from .conversion import convert
from .rare_fill import has_outliers, rare_fill, value_limits
from .reader import SourceBand
from .readers import Readers, read_bands

JointFill = tuple[float, str]  # a fill's value, and where it counts


class PlacedAcquisition:
    """The `data` rows of one acquisition, and the `quality` rows that mask them, on `grid`.

    Attributes:
        bounds: the part of the grid that it covers.
        aligned: a reader for each of its files.
    """

    def __init__(
        self, rows: Sequence[BandSource], grid: Grid, readers: Readers, progress: Progress
    ) -> None:
        self.title = rows[0].acquisition
        self._grid = grid
        self._readers = readers
        self.data = [row for row in rows if row.role == DATA]
        self.quality = [row for row in rows if row.role != DATA]
        self._plans: dict[tuple[int, ...], list[tuple[AlignedReader, list[SourceBand]]]] = {}
        data_files = self._plan(range(len(self.data)))
        self._masks = [(readers.by_file([row], grid), SCHEMES[row.scheme]) for row in self.quality]
        self.aligned = [reader for reader, _ in data_files]
        for files, _ in self._masks:
            self.aligned += [reader for reader, _ in files]
        self.bounds = Window.enclosing(reader.bounds for reader, _ in data_files)
        self._limits = np.array([value_limits(r, readers.declared(r).dtype) for r in self.data])
        # For each fill that counts only where several bands hold it, the bands that list it.
        self._joint: dict[JointFill, list[int]] = {}
        for at, row in enumerate(self.data):
            for fill in row.fill:
                if fill.where != ANYWHERE:
                    self._joint.setdefault((fill.value, fill.where), []).append(at)
        self._collars = {
            fill: trace_collar(partial(self._scan, fill), self.bounds, progress)
            for fill in self._joint
            if fill[1] == EDGE
        }

    def read(self, window: Window, chosen: Sequence[int]) -> np.ndarray:
        """The `chosen` ones of its `data` as (bands, rows, columns), with NaN for no data."""
        hidden = self.hidden(window) if self._masks else None
        if hidden is not None and hidden.all():
            return np.full((len(chosen), *window.shape), np.nan, np.float32)
        values = read_bands(self._plan(chosen), window)
        if has_outliers(values, self._limits[list(chosen)]):
            self._blank_rare_fill(values, window, chosen)
        blanks = [(fill, self._where_fill(window, fill, chosen, values)) for fill in self._joint]
        for fill, blank in blanks:
            if not blank.any():
                continue
            holders = set(self._joint[fill])
            for at, layer in zip(chosen, values):
                if at in holders:
                    np.copyto(layer, np.nan, where=blank)
        if hidden is not None and hidden.any():
            np.copyto(values, np.nan, where=hidden)
        for at, layer in zip(chosen, values):
            convert(layer, self.data[at].unit)
        return values

    def hidden(self, window: Window, clouds_only: bool = False) -> np.ndarray:
        """Which pixels of `window` its quality bands hide."""
        hidden = np.zeros(window.shape, bool)
        for files, scheme in self._masks:
            if not (clouds_only and scheme is ALPHA):
                codes = read_bands(files, window)[0]
                hides = scheme.hides(codes)
                if clouds_only:
                    hides = hides & ~np.isnan(codes) & (codes != scheme.fill)
                hidden |= hides
        return hidden

    def _plan(self, chosen: Sequence[int]) -> list[tuple[AlignedReader, list[SourceBand]]]:
        key = tuple(chosen)
        if key not in self._plans:
            self._plans[key] = self._readers.by_file([self.data[at] for at in key], self._grid)
        return self._plans[key]

    def _blank_rare_fill(self, values: np.ndarray, window: Window, chosen: Sequence[int]) -> None:
        around = read_bands(self._plan(range(len(self.data))), window.grown(1))
        for at, layer, is_fill in zip(chosen, values, rare_fill(around, self._limits)[[*chosen]]):
            row = self.data[at]
            stored = (np.unique(layer[is_fill]) - row.offset) / row.scale
            self._readers.rare_fill.update(f"{value:.5g}" for value in stored)
            layer[is_fill] = np.nan

    def _where_fill(
        self, window: Window, fill: JointFill, chosen: Sequence[int], values: np.ndarray
    ) -> np.ndarray:
        """Where all the bands that list `fill` hold it. `values` are those of the `chosen` ones."""
        blank = self._collars[fill].read(window) if fill[1] == EDGE else np.ones(window.shape, bool)
        layers = dict(zip(chosen, values))
        # The bands at hand clear most tiles, so that the others need not be read.
        for at in sorted(self._joint[fill], key=lambda at: at not in layers):
            if not blank.any():
                break
            layer = layers[at] if at in layers else read_bands(self._plan([at]), window)[0]
            row = self.data[at]
            colour = np.array(fill[0] * row.scale + row.offset, np.float32)
            blank &= is_blank(layer[None], colour, self._tolerance(row, fill))
        return blank

    def _scan(self, fill: JointFill, window: Window) -> np.ndarray:
        self._readers.files.trim()
        rows = [self.data[at] for at in self._joint[fill]]
        colours = np.array([fill[0] * row.scale + row.offset for row in rows], np.float32)
        values = read_bands(self._plan(self._joint[fill]), window)
        return is_blank(values, colours[:, None, None], self._tolerance(rows[0], fill))

    def _tolerance(self, row: BandSource, fill: JointFill) -> float:
        is_blurred = fill[1] == EDGE and self._readers.of(row.raster).is_lossy
        return LOSSY_TOLERANCE * row.scale if is_blurred else 0
