"""A look at a few of a file's pixels, by which a guess is checked."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...geometry.grid import Grid, Window
from ...runtime.feedback import Progress
from ..reading.readers import Readers, read_bands
from ..sampling.lattices import lattices
from .band_table import ANYWHERE, BandSource

CORNERS = 4
_FEWEST_PIXELS = 2**13


def probe(rows: Sequence[BandSource], grid: Grid, readers: Readers, values: int) -> np.ndarray:
    """About so many `values` of `rows`, as (bands, windows, rows, columns) with NaN for no data.

    A small grid is one window. Of a large one, the first windows are its CORNERS.
    """
    whole = grid.window
    is_slow = any(readers.of(row.raster).is_slow_to_decode for row in rows)
    windows = next(lattices([whole], max(values // len(rows), _FEWEST_PIXELS), few=is_slow))
    height, width = np.max([window.shape for window in windows], axis=0).tolist()
    if windows != [whole]:
        corners = [(r, c) for r in (0, whole.rows - height) for c in (0, whole.columns - width)]
        windows = [Window(*corner, height, width) for corner in corners] + windows
    files = readers.by_file(rows, grid)
    found = np.empty((len(rows), len(windows), height, width), np.float32)
    readers.files.trim()
    # In the order of the file's rows, since one in strips is decoded by the row.
    for at in sorted(range(len(windows)), key=lambda at: windows[at].row):
        found[:, at] = read_bands(files, replace(windows[at], rows=height, columns=width))
        readers.files.trim()
    return found


def with_some_ground(
    found: np.ndarray, rows: Sequence[BandSource], grid: Grid, readers: Readers, progress: Progress
) -> np.ndarray:
    """A probe, with more windows if it has missed a small island of data in a sea of fill."""
    if found.shape[1] == 1 or any(map(_varies, found.swapaxes(0, 1))):
        return found
    files = readers.by_file(rows, grid)
    (height, width) = found.shape[2:]
    for windows in lattices([grid.window], found[0].size):
        varied = []
        for window in windows:
            progress.check()
            readers.files.trim()
            values = read_bands(files, replace(window, rows=height, columns=width))
            if _varies(values):
                varied.append(values)
        if varied:
            return np.concatenate([found, np.stack(varied[: found.shape[1]], axis=1)], axis=1)
    return found


def _varies(window: np.ndarray) -> bool:
    return bool((np.fmax.reduce(window, axis=(1, 2)) > np.fmin.reduce(window, axis=(1, 2))).any())


def as_stored(row: BandSource) -> BandSource:
    """A row that gives its file's own numbers."""
    return replace(row, scale=1, offset=0)


def without_any_fill(row: BandSource) -> BandSource:
    """A row that gives no value that may be fill, wherever it lies."""
    return replace(row, fill=tuple(replace(fill, where=ANYWHERE) for fill in row.fill))


def finest_grid(rows: Sequence[BandSource], readers: Readers) -> Grid:
    """The grid with the most pixels, among `rows` of one footprint."""
    return max(map(readers.grid, rows), key=lambda grid: grid.window.size)


def percentiles(values: np.ndarray, levels: Sequence[float]) -> np.ndarray:
    """(levels, bands) of a probe, and NaN for a band that has no data there."""
    flat = values.reshape(len(values), -1)
    step = (flat.shape[1] // _FEWEST_PIXELS) | 1  # odd, and so at least 1
    known = [band[~np.isnan(band)] for band in flat[:, ::step]]
    return np.transpose([np.percentile(band if len(band) else np.nan, levels) for band in known])
