"""The band stack: all of an image's rasters as one array, read a window at a time."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import groupby

import numpy as np
from osgeo import gdal

from ..geometry.crs import crs_name, reproject, transformation
from ..geometry.grid import Window
from ..inputs import Extent, Image, as_raster
from ..runtime.errors import ImageError
from ..runtime.feedback import Progress
from ..runtime.translation import tr
from .alignment import AlignedReader, common_grid
from .masks import open_mask
from .reader import RasterReader
from .tile import Tile
from .zero_border import border_groups, edge_zeros

MAX_BANDS = 2000
_TILE_VALUES = 2**23
_TILE_SIZES = (512, 256, 128, 64)
_PANEL_TILES = 4
# GDAL would otherwise fill its whole cache, a twentieth of the machine's memory.
_CACHE_BYTES = 128 * 2**20


class Stack:
    """`used` lists the bands that `read` returns; at first, all that no file lists as bad."""

    def __init__(self, image: Image, progress: Progress) -> None:
        if not image.rasters:
            raise ImageError(tr("No raster was given. Choose at least one."))
        self._readers = [RasterReader(as_raster(raster)) for raster in image.rasters]
        self.title = ", ".join(reader.raster.title for reader in self._readers)
        band_count = sum(len(reader.bands) for reader in self._readers)
        if not 1 <= band_count <= MAX_BANDS:
            raise ImageError(
                tr("“{layer}” has {count} bands. Choose from 1 to {limit}.").format(
                    layer=self.title, count=band_count, limit=MAX_BANDS
                )
            )
        self.grid = common_grid(self._readers)
        aligned = [AlignedReader(reader, self.grid) for reader in self._readers]
        self._bands = [(source, band) for source in aligned for band in source.reader.bands]
        self.band_names = [self._band_name(index) for index in range(band_count)]
        self.mask = open_mask(image.mask, self.grid) if image.mask else None
        self.bounds = self.mask.bounds if self.mask else self.grid.window
        self.extent = self._window_of(image.extent) if image.extent else self.grid.window
        self._in_strips = any(reader.in_strips for reader in self._readers)
        self._cache_floor, self._last_row = gdal.GetCacheUsed(), 0
        self._describe(aligned, progress)
        # What a stored 0 reads as, once its band's offset is added.
        self._zeros = np.array([[[band.offset]] for _, band in self._bands], np.float32)
        read_all = partial(self._read_files, bands=range(band_count))
        self._edge_zeros = (
            [] if image.keep_zeros else edge_zeros(read_all, self.grid.window, self._zeros)
        )
        self.use([i for i, (_, band) in enumerate(self._bands) if not band.listed_bad])

    def use(self, bands: Sequence[int]) -> None:
        self.used = list(bands)
        self.zero_border = border_groups(self._edge_zeros, self.used)

    def read(self, window: Window) -> Tile:
        """The used bands in `window`."""
        values = self.read_bands(window, self.used)
        if self.zero_border:
            np.copyto(values, np.nan, where=~self.validity(values))
        return Tile(values)

    def read_bands(self, window: Window, bands: Sequence[int]) -> np.ndarray:
        """(bands, rows, columns), with NaN where a band is nodata or the pixel is masked."""
        self._limit_cache(window)
        inside = self.mask.read(window) if self.mask else None
        if inside is not None and not inside.any():
            return np.full((len(bands), *window.shape), np.nan, np.float32)
        values = self._read_files(window, bands)
        if inside is not None:
            np.copyto(values, np.nan, where=~inside)
        return values

    def validity(self, values: np.ndarray) -> np.ndarray:
        valid = ~np.isnan(values.min(axis=0))
        if self.zero_border:
            nonzero = values != self._zeros[self.used]
            for group in self.zero_border:
                valid &= nonzero[group].any(axis=0)
        return valid

    def tile_size(self, halo: int, depth: int = 0) -> int:
        """The largest size at which a tile of the bands, or of `depth` layers, is still small."""
        layers = max(len(self.used), depth)
        fitting = (size for size in _TILE_SIZES if (size + 2 * halo) ** 2 * layers <= _TILE_VALUES)
        return next(fitting, _TILE_SIZES[-1])

    def tiles(self, window: Window, size: int) -> list[Window]:
        """In the order that lets GDAL decode each block about once, with a small cache."""
        return window.tiles(size, None if self._in_strips else _PANEL_TILES)

    def _read_files(self, window: Window, bands: Sequence[int]) -> np.ndarray:
        parts = [
            source.read(window, [band for _, band in pairs])
            for source, pairs in groupby((self._bands[i] for i in bands), lambda pair: pair[0])
        ]
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def _limit_cache(self, window: Window) -> None:
        moved_on = not self._in_strips or window.row != self._last_row
        if moved_on and gdal.GetCacheUsed() - self._cache_floor > _CACHE_BYTES:
            for reader in self._readers + (self.mask.readers if self.mask else []):
                reader.reopen()
            self._cache_floor = gdal.GetCacheUsed()
        self._last_row = window.row

    def _window_of(self, extent: Extent) -> Window:
        across = np.linspace(extent.west, extent.east, 21)
        points = np.stack(np.meshgrid(across, np.linspace(extent.south, extent.north, 21)), axis=-1)
        pixels = self.grid.to_pixels(reproject(points, transformation(extent.crs, self.grid.crs)))
        window = Window.of_centres(pixels).intersection(self.grid.window)
        if not window.size:
            raise ImageError(
                tr(
                    "The extent holds no pixel of “{layer}” ({crs}). Draw it over the image, "
                    "and check its CRS."
                ).format(layer=self.title, crs=crs_name(self.grid.crs))
            )
        return window

    def _band_name(self, index: int) -> str:
        source, band = self._bands[index]
        if band.name:
            return band.name
        if len(source.reader.bands) == 1:
            return source.reader.raster.title
        return tr("band {number}").format(number=index + 1)

    def _describe(self, aligned: Sequence[AlignedReader], progress: Progress) -> None:
        width, height = np.hypot(*self.grid.axes.T)
        progress.info(
            tr("Image: {columns} × {rows} pixels of {size}, {bands} band(s), {crs}.").format(
                columns=self.grid.columns,
                rows=self.grid.rows,
                size=f"{width:.6g} × {height:.6g}",
                bands=len(self._bands),
                crs=crs_name(self.grid.crs),
            )
        )
        for source in aligned:
            reader, notes = source.reader, []
            if source.resampled or reader.grid.window != self.grid.window:
                notes.append(tr("“{layer}” is aligned to the finest grid over the common area."))
            if self.grid.crs and not reader.grid.crs:
                notes.append(tr("“{layer}” has no CRS, and is taken to share that of the others."))
            if reader.alpha_numbers:
                notes.append(tr("The alpha band of “{layer}” marks nodata, and is not classified."))
            if any(band.listed_bad for band in reader.bands):
                notes.append(tr("The bands on the bad-band list of “{layer}” are dropped."))
            for note in notes:
                progress.info(note.format(layer=reader.raster.title))
