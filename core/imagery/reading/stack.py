"""The band stack: all of an image's rasters as one array, read a window at a time."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...geometry.grid import Grid, Window
from ...runtime.errors import ImageError
from ...runtime.feedback import Progress
from ...runtime.translation import tr
from ...runtime.wording import first_few
from ..band import Band
from ..table.band_table import CONVERTED_UNITS, DATA, IGNORED, QUALITY, BandTable, grouped
from .acquisition import PlacedAcquisition
from .bounded_cache import BoundedCache
from .decoded_blocks import KEPT_ROWS
from .layout import common_grid, sites_in
from .masks import Mask
from .reader import RasterReader
from .readers import Readers
from .tile import Tile, read_through

_TILE_VALUES = 5_000_000
_TILE_SIZES = (512, 384, 256, 192, 128, 64)
# Tiles go down one panel after another, so that the blocks of a row are still at hand for the next.
_PANEL_PIXELS = 2048
# So many values fit among the kept blocks, at four bytes each.
_KEPT_VALUES = 2**28
_TILES_PER_REGION = 8


@dataclass(frozen=True)
class Stack:
    """An image, as its band `table` says to read it. It never changes: `using` makes a new one.

    Attributes:
        all_bands: one for each key of the table.
        bands: the bands that `read` returns.
        extent: the part of the grid to map.
        recent: a cache of the tiles last read, if `remembering` gave it one.
    """

    table: BandTable
    readers: Readers
    grid: Grid
    acquisitions: tuple[PlacedAcquisition, ...]
    all_bands: tuple[Band, ...]
    bands: tuple[Band, ...]
    extent: Window
    mask: Mask | None = None
    recent: BoundedCache[Tile] | None = None

    @property
    def title(self) -> str:
        """The image's name in messages."""
        titles = [each.title for each in self.acquisitions]
        return first_few(titles, 3, "; ")

    @cached_property
    def sites(self) -> list[Window]:
        """The whole grid or, where it is mostly empty, the parts that are not."""
        return sites_in(self.grid.window, [each.bounds for each in self.acquisitions])

    @cached_property
    def bounds(self) -> Window:
        """The part of the grid that can hold data."""
        return self.mask.bounds if self.mask else self.grid.window

    @property
    def parts(self) -> Sequence[Stack]:
        """The stacks of files that it is made of, which is this one alone."""
        return [self]

    @property
    def frame(self) -> Stack:
        """The stack that tells where the image has data and cloud, which is this one."""
        return self

    @property
    def notes(self) -> Sequence[str]:
        """Sentences for the report. A stack has none, since it is read as it is."""
        return ()

    @property
    def weights(self) -> np.ndarray:
        """How much each of its bands counts, once all have the same spread."""
        return np.ones(len(self.bands))

    def close(self) -> None:
        """Closes its files, and frees their cached blocks. Another read opens them again."""
        self.readers.close()

    def on(self, grid: Grid, progress: Progress) -> Stack:
        """The same bands on another `grid`, with no mask or extent."""
        if grid == self.grid:
            return self
        return open_stack(self.table, self.readers, progress, grid).using(self.bands)

    def using(self, bands: Sequence[Band]) -> Stack:
        """The same image, of which `bands` are read, in that order."""
        return replace(self, bands=tuple(bands), recent=None)

    def remembering(self, most_bytes: int) -> Stack:
        """The same image, with a cache of up to `most_bytes` of the tiles last read."""
        return replace(self, recent=BoundedCache(most_bytes))

    def reopened(self, table: BandTable, progress: Progress) -> Stack:
        """The same bands, mask and extent, by a `table` that has the same keys."""
        other = open_stack(table, self.readers, progress)
        bands = tuple(other.all_bands[band.index] for band in self.bands)
        return replace(other, bands=bands, extent=self.extent, mask=self.mask)

    def with_as_data(self, values: Sequence[float], progress: Progress) -> Stack:
        """The same image, without the guess that `values` are fill."""
        return self.reopened(self.table.with_as_data(values), progress)

    def unconverted(self, progress: Progress) -> Stack:
        """The same image in its files' own units, as a virtual raster shows it."""
        if all(row.unit not in CONVERTED_UNITS for row in self.table.rows):
            return self
        plain = open_stack(self.table.without_kinds(), self.readers, progress, self.grid)
        return replace(plain.using(self.bands), extent=self.extent, mask=self.mask)

    def clouds(self, window: Window) -> np.ndarray:
        """Which pixels of `window` a quality band marks as cloud, on any date."""
        marked = [each.hidden(window, clouds_only=True) for each in self.acquisitions]
        return np.logical_or.reduce(marked)

    def read(self, window: Window) -> Tile:
        """The bands in `window`, which may reach beyond the grid."""
        return read_through(self.recent, window, self._read)

    def _read(self, window: Window) -> Tile:
        if not self._in_strips or window.column <= self.extent.column:
            self.readers.files.trim()  # strips are kept until a row of tiles is done
        inside = self.mask.read(window) if self.mask else None
        if inside is not None and not inside.any():
            return Tile(np.full((len(self.bands), *window.shape), np.nan, np.float32))
        values = self._mosaic(window)
        if inside is not None:
            np.copyto(values, np.nan, where=~inside)
        return Tile(values)

    def _mosaic(self, window: Window) -> np.ndarray:
        """Joins the acquisitions in `window`. Where several have data in a band, the first wins."""
        sources = [self._sources[at] for at in np.flatnonzero(window.touches(self._boxes))]
        if len(sources) == 1:
            acquisition, chosen, targets = sources[0]
            if targets == list(range(len(self.bands))):
                return acquisition.read(window, chosen)
        values = np.empty((len(self.bands), *window.shape), np.float32)
        is_begun = np.zeros(len(self.bands), bool)
        for acquisition, chosen, targets in sources:
            if not chosen:
                continue
            part = acquisition.bounds.intersection(window)
            for target, found in zip(targets, acquisition.read(part, chosen)):
                place = values[target][part.slices_in(window)]
                if not is_begun[target] and part != window:
                    values[target] = np.nan
                np.copyto(place, found, where=np.isnan(place) if is_begun[target] else True)
                is_begun[target] = True
        values[~is_begun] = np.nan
        return values

    @cached_property
    def _sources(self) -> list[tuple[PlacedAcquisition, list[int], list[int]]]:
        """For each acquisition, which of its rows are read, and into which of `bands`."""
        places = {band.key: at for at, band in enumerate(self.bands)}
        sources = []
        for each in self.acquisitions:
            pairs = sorted((places[r.key], at) for at, r in enumerate(each.data) if r.key in places)
            sources.append((each, [at for _, at in pairs], [target for target, _ in pairs]))
        return sources

    @cached_property
    def _boxes(self) -> np.ndarray:
        return np.array([each.bounds.box for each in self.acquisitions])

    def tile_size(self, depth: int = 0) -> int:
        """The largest size at which a tile of `depth` layers, or else of the bands, is small."""
        row_values = self.grid.columns * len(self.bands) if self._in_strips else 0
        for size in _TILE_SIZES:
            is_small = size**2 * (depth or len(self.bands)) <= _TILE_VALUES
            if is_small and size * row_values <= _KEPT_VALUES:
                return size
        return _TILE_SIZES[-1]

    def tiles(self, window: Window, size: int) -> list[Window]:
        """The tiles of `window`, in the order that lets each block be decoded about once."""
        if self._in_strips:
            return window.tiles(size)
        is_kept = all(reader.blocks for reader in self._first_readers)
        widest = _KEPT_VALUES // (len(self.bands) * KEPT_ROWS) if is_kept else 0
        return window.tiles(size, max(widest, _PANEL_PIXELS) // size)

    def tiles_to_map(self, size: int) -> list[Window]:
        """The `tiles` of the extent, without those that are plainly masked or empty."""
        side = size * _TILES_PER_REGION
        extent = self.extent

        def region_of(window: Window) -> tuple[int, int]:
            return (window.row - extent.row) // side, (window.column - extent.column) // side

        # Asking of whole regions first keeps a vast, sparse mosaic cheap.
        occupied = {region_of(each) for each in extent.tiles(side) if not self._is_empty(each)}
        return [
            tile
            for tile in self.tiles(extent, size)
            if region_of(tile) in occupied
            and not self._is_empty(tile)
            and (self.mask is None or self.mask.read(tile).any())
        ]

    @cached_property
    def _in_strips(self) -> bool:
        return any(reader.in_strips for reader in self._first_readers)

    @property
    def _first_readers(self) -> list[RasterReader]:
        """The reader of each band's first file, which stands for the band's other files."""
        by_key = grouped(self.table.having(DATA), lambda row: row.key)
        return [self.readers.of(rows[0].raster) for rows in by_key.values()]

    def _is_empty(self, window: Window) -> bool:
        self.readers.files.trim()
        if not window.intersection(self.bounds).size:
            return True
        near = [self.acquisitions[at] for at in np.flatnonzero(window.touches(self._boxes))]
        if not all(file.is_unwritten(window) for each in near for file in each.aligned):
            return False
        # What is not stored reads as one value, which may yet be data.
        corners = (each.bounds.intersection(window) for each in near)
        unmasked = replace(self, mask=None)
        return not any(unmasked.read(Window(c.row, c.column, 1, 1)).known.any() for c in corners)


def open_stack(
    table: BandTable, readers: Readers, progress: Progress, grid: Grid | None = None
) -> Stack:
    """All bands of `table`, on `grid` or else on their common one."""
    data = table.having(DATA)
    if not data:
        reasons = [f"“{row.raster.title}”: {row.reason}." for row in table.having(IGNORED)]
        problem = tr("No raster with bands to classify was given. Choose at least one.")
        distinct = list(dict.fromkeys(reasons))
        raise ImageError(" ".join([problem, *table.warnings, *distinct[:5]]))
    grid = grid or common_grid(data, readers)
    by_key = grouped(data, lambda row: row.key).values()
    bands = tuple(Band.of(index, rows) for index, rows in enumerate(by_key))
    used = grouped(data, lambda row: row.acquisition)
    for row in table.having(QUALITY):
        for name in row.acquisitions:
            if name in used:
                used[name].append(row)
    placed = [PlacedAcquisition(rows, grid, readers, progress) for rows in used.values()]
    return Stack(table, readers, grid, tuple(placed), bands, bands, grid.window)
