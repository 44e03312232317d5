"""A large raster's overviews, made from pixels that are put aside while it is written.

Reading the raster back would take almost half as long as compressing it, and GDAL's own resampling
would also draw all of it through its cache.
"""

from __future__ import annotations

import tempfile
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
from osgeo import gdal

from ..geometry.grid import Window
from ..runtime.feedback import Progress

_OVERVIEWS_ABOVE = 2048  # pixels along the raster's longer side
_SMALLEST_OVERVIEW = 512  # pixels along the overview's longer side
# A half-size overview would cost three times all the others, and hardly speed up drawing.
_FIRST_FACTOR = 4
_TILE = 1024


class _Piece(NamedTuple):
    """What was put aside of one write.

    Attributes:
        written: its window in the raster.
        place: its window in the first overview, which is empty for a sliver.
        start: where it starts in the scratch file. Nodata alone has none, and takes no room.
    """

    written: Window
    place: Window
    start: int | None


class Overviews:
    """Keeps every fourth row and column in a scratch file in `folder`, until it is closed.

    Attributes:
        factors: how many times smaller each overview is. A small raster has none.
    """

    def __init__(self, whole: Window, dtype: type, nodata: float, folder: Path) -> None:
        self._dtype: np.dtype = np.dtype(dtype)
        self._nodata = nodata
        self._folder = folder
        self._pieces: list[_Piece] = []
        self.factors: list[int] = []
        longest = max(whole.shape)
        factor = _FIRST_FACTOR
        while longest > _OVERVIEWS_ABOVE and longest // factor >= _SMALLEST_OVERVIEW:
            self.factors.append(factor)
            factor *= 2

    def collect(self, window: Window, layers: np.ndarray) -> None:
        """Puts aside what it needs of (bands, rows, columns) `layers`. Later pixels win."""
        if not self.factors:
            return
        place, thinned = _thinned(window, layers, _FIRST_FACTOR)
        values = thinned.astype(self._dtype)
        if (values == self._nodata).all():
            self._pieces.append(_Piece(window, place, None))
        else:
            self._pieces.append(_Piece(window, place, self._file.tell()))
            self._file.write(values.tobytes())

    def add_to(self, dataset: gdal.Dataset, progress: Progress) -> None:
        """Writes the overviews of every band of `dataset`."""
        if not self.factors:
            return
        dataset.BuildOverviews("NONE", self.factors)
        for band, share in enumerate(progress.split(*[1] * dataset.RasterCount)):
            parts = share.split(*(1 / factor for factor in self.factors))
            for level, (factor, part) in enumerate(zip(self.factors, parts)):
                overview = dataset.GetRasterBand(band + 1).GetOverview(level)
                self._fill(overview, band, factor, part)

    def close(self) -> None:
        """Frees the scratch file."""
        if file := vars(self).pop("_file", None):
            with suppress(OSError):  # what a full disk did not take is needed no more
                file.close()

    def _fill(self, overview: gdal.Band, band: int, factor: int, progress: Progress) -> None:
        """Writes every tile of a `band`'s `overview` under which anything was written."""
        step = factor // _FIRST_FACTOR
        boxes = np.array([piece.written.box for piece in self._pieces]).reshape(-1, 4)
        tiles = Window(0, 0, overview.YSize, overview.XSize).tiles(_TILE)
        for done, tile in enumerate(tiles):
            progress.advance(done / len(tiles))
            touched = np.flatnonzero(tile.scaled(factor).touches(boxes)).tolist()
            if not touched:
                continue
            values = np.full(tile.shape, self._nodata, self._dtype)
            for number in touched:
                piece = self._pieces[number]
                place, kept = _thinned(piece.place, self._read(piece, band), step)
                shared = place.intersection(tile)
                values[shared.slices_in(tile)] = kept[shared.slices_in(place)]
            overview.WriteArray(values, tile.column, tile.row)
            overview.FlushCache()

    def _read(self, piece: _Piece, band: int) -> np.ndarray:
        if piece.start is None:
            return np.full(piece.place.shape, self._nodata, self._dtype)
        band_bytes = piece.place.size * self._dtype.itemsize
        self._file.seek(piece.start + band * band_bytes)
        return np.frombuffer(self._file.read(band_bytes), self._dtype).reshape(piece.place.shape)

    @cached_property
    def _file(self) -> IO[bytes]:
        return tempfile.TemporaryFile(dir=self._folder)


def _thinned(window: Window, values: np.ndarray, step: int) -> tuple[Window, np.ndarray]:
    """The `values` in every `step`th row and column of the raster, and their window among those."""
    skipped_rows = -window.row % step
    skipped_columns = -window.column % step
    kept = values[..., skipped_rows::step, skipped_columns::step]
    row = (window.row + skipped_rows) // step
    column = (window.column + skipped_columns) // step
    return Window(row, column, *kept.shape[-2:]), kept
