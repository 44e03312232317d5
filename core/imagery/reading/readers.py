"""Reads the rows of a band table. Each file is described once, however many rows it has."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from ...geometry.grid import Grid, Window
from ...inputs import Raster
from ...runtime.feedback import Progress
from ..sampling.lattices import lattices
from ..table.band_table import ANYWHERE, BandSource
from .alignment import AlignedReader
from .decoded_blocks import DecodedBlocks
from .open_files import OpenFiles
from .reader import RasterReader, SourceBand

_COUNTED_PIXELS = 2**20
_COUNTED_TILE = 2048
_DRAFT_OVERVIEW = 1
_DRAFT_PIXELS = 4096**2


class Readers:
    """The files of one image. For use by one thread at a time.

    Attributes:
        rare_fill: the stored numbers that reading has shown to be fill, and no sample did.
    """

    def __init__(self, is_draft: bool = False) -> None:
        """For a draft, a large file that is slow to decode is read at a quarter of its size."""
        self._is_draft = is_draft
        self.has_overviews_open = False
        self.rare_fill: set[str] = set()
        self._blocks = DecodedBlocks()
        self.files = OpenFiles(self._blocks)
        self._readers: dict[str, RasterReader] = {}
        self._aligned: dict[tuple[RasterReader, Grid], AlignedReader] = {}
        self._counts: dict[tuple[RasterReader, SourceBand, bool], Counter[float]] = {}

    def close(self) -> None:
        """Closes the files, and forgets what was decoded."""
        self.files.close()
        self._blocks.clear()

    def of(self, raster: Raster) -> RasterReader:
        """The reader of one file."""
        key = repr((raster.path, raster.crs, raster.open_options, raster.ignore_nodata))
        if key not in self._readers:
            reader = RasterReader(raster, self.files)
            if self._is_draft and _is_worth_an_overview(reader):
                options = [*raster.open_options, f"OVERVIEW_LEVEL={_DRAFT_OVERVIEW}"]
                reader = RasterReader(replace(raster, open_options=options), self.files)
                self.has_overviews_open = True
            self._readers[key] = reader
        return self._readers[key]

    def aligned(self, row: BandSource, grid: Grid) -> AlignedReader:
        """The reader of a row's file, on `grid`."""
        key = self.of(row.raster), grid
        if key not in self._aligned:
            self._aligned[key] = AlignedReader(*key)
        return self._aligned[key]

    def grid(self, row: BandSource) -> Grid:
        """The grid of a row's file."""
        return self.of(row.raster).grid

    def declared(self, row: BandSource) -> SourceBand:
        """A row's band, as its file describes it."""
        return self.of(row.raster).bands[row.band - 1]

    def band(self, row: BandSource) -> SourceBand:
        """A row's band, as the row says to read it."""
        nodata = tuple(fill.value for fill in row.fill if fill.where == ANYWHERE)
        return replace(self.declared(row), scale=row.scale, offset=row.offset, nodata=nodata)

    def by_file(
        self, rows: Sequence[BandSource], grid: Grid
    ) -> list[tuple[AlignedReader, list[SourceBand]]]:
        """What `read_bands` needs to read `rows` on `grid`."""
        runs = (list(run) for _, run in groupby(rows, lambda row: row.raster))
        return [(self.aligned(run[0], grid), [self.band(row) for row in run]) for run in runs]

    def value_counts(
        self, row: BandSource, progress: Progress, exactly: bool = False
    ) -> Counter[float]:
        """How often a quality row holds each value: `exactly`, or in a sample of a large file."""
        reader = self.of(row.raster)
        band = self.band(row)
        if (reader, band, exactly) not in self._counts:
            whole = reader.grid.window
            counts = Counter[float]()
            windows = whole.tiles(_COUNTED_TILE)
            for window in windows if exactly else next(lattices([whole], _COUNTED_PIXELS)):
                progress.check()
                self.files.trim()
                values = reader.read(window, [band]).ravel()
                # Codes come in runs, and the runs are far fewer to sort.
                starts = np.flatnonzero(np.diff(np.nan_to_num(values, nan=-0.5), prepend=np.inf))
                lengths = np.diff(starts, append=len(values))
                known = ~np.isnan(values[starts])
                codes, code_of = np.unique(values[starts][known], return_inverse=True)
                counts.update(dict(zip(codes.tolist(), np.bincount(code_of, lengths[known]))))
            self._counts[reader, band, exactly] = counts
        return self._counts[reader, band, exactly]


def _is_worth_an_overview(reader: RasterReader) -> bool:
    if not reader.is_slow_to_decode or reader.grid.window.size < _DRAFT_PIXELS:
        return False
    return bool(reader.dataset.GetRasterBand(1).GetOverviewCount() > _DRAFT_OVERVIEW)


def read_bands(
    files: Sequence[tuple[AlignedReader, Sequence[SourceBand]]], window: Window
) -> np.ndarray:
    """(bands, rows, columns), with NaN for no data."""
    parts = [reader.read(window, bands) for reader, bands in files]
    return parts[0] if len(parts) == 1 else np.concatenate(parts)
