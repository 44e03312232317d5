"""Reads a raster of any resolution, extent and CRS on another grid, by nearest neighbour."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from osgeo import gdal

from ...geometry.crs import transformation
from ...geometry.grid import NO_GEOREFERENCE, Grid, Window, footprint
from ...runtime.gdal_errors import raising
from ...runtime.translation import tr
from ...runtime.vrt_xml import named, set_text, tree_of
from .reader import RasterReader, SourceBand

# In pixels: how far GDAL's interpolated reprojection may stray from the exact one.
_WARP_TOLERANCE = 0.001


class AlignedReader:
    """`reader`'s raster on `grid`. `bounds` is the part of the grid that it covers."""

    def __init__(self, reader: RasterReader, grid: Grid) -> None:
        self.reader = reader
        self.grid = grid
        self._key = object()
        self._nesting = _nesting(reader.grid, grid)
        self.bounds = footprint(reader.grid, grid)
        if self._nesting:
            zoom, row, column = self._nesting
            whole = Window(row, column, reader.grid.rows * zoom, reader.grid.columns * zoom)
            self.bounds = whole.intersection(grid.window)

    @property
    def is_resampled(self) -> bool:
        """Whether its pixels differ from the grid's."""
        return self._nesting is None or self._nesting[0] > 1

    def read(self, window: Window, bands: Sequence[SourceBand]) -> np.ndarray:
        """`bands` in `window`, as (bands, rows, columns). NaN outside the raster or the grid."""
        inside = window.intersection(self.bounds)
        if inside == window:
            return self._read_inside(window, bands)
        values = np.full((len(bands), *window.shape), np.nan, np.float32)
        if inside.size:
            down, across = inside.slices_in(window)
            values[:, down, across] = self._read_inside(inside, bands)
        return values

    def is_unwritten(self, window: Window) -> bool:
        """Whether the raster is known, without reading it, to store nothing in `window`."""
        inside = window.intersection(self.bounds)
        if not inside.size:
            return True
        if self._nesting is None or self.is_resampled:
            return False
        _, row, column = self._nesting
        return self.reader.is_unwritten(inside.moved(-row, -column))

    def _read_inside(self, window: Window, bands: Sequence[SourceBand]) -> np.ndarray:
        if self._nesting is None:
            return self.reader.read(
                window, bands, warped=self.reader.files.get(self._key, self._warp)
            )
        zoom, row, column = self._nesting
        own = window.moved(-row, -column)
        if zoom == 1:
            return self.reader.read(own, bands)
        # A product's coarser bands nest in its finest, and repeating is far faster than warping.
        rows = np.arange(own.row, own.row + own.rows) // zoom
        columns = np.arange(own.column, own.column + own.columns) // zoom
        block = self.reader.read(Window.around(rows, columns), bands)
        return block.take(columns - columns[0], axis=2).take(rows - rows[0], axis=1)

    def _warp(self) -> gdal.Dataset:
        """A warped VRT of the stored numbers, as floats, with NaN outside the raster."""
        source = self.reader
        grid = self.grid
        if source.grid.geotransform == NO_GEOREFERENCE:
            raise source.unreadable(tr("it has no georeference by which to align it"))
        is_wide = np.result_type(np.float32, *{band.dtype for band in source.bands}) == np.float64
        options = ["-of", "VRT", "-ot", "Float64" if is_wide else "Float32", "-ovr", "NONE"]
        options += ["-srcnodata", "None", "-dstnodata", "nan", "-nosrcalpha"]
        options += ["-et", str(_WARP_TOLERANCE)]
        options += ["-ts", str(grid.columns), str(grid.rows)]
        if transformation(source.grid.crs, grid.crs):
            options += ["-s_srs", source.grid.crs, "-t_srs", grid.crs]
        with raising(source.unreadable):
            tree = tree_of(gdal.Warp("", source.dataset, options=options))
            # gdalwarp only makes north-up grids, so ours is put in afterwards.
            inverse = gdal.InvGeoTransform(grid.geotransform)
            transforms = {"": grid.geotransform, "Dst": grid.geotransform, "DstInv": inverse}
            for kind, numbers in transforms.items():
                for element in named(tree, f"{kind}GeoTransform"):
                    set_text(element, ",".join(repr(float(number)) for number in numbers))
        with raising(source.unreadable):
            return gdal.Open(gdal.SerializeXMLTree(tree))


def _nesting(source: Grid, grid: Grid) -> tuple[int, int, int] | None:
    """If source pixels are squares of whole `grid` pixels: their side, first row and column."""
    if transformation(source.crs, grid.crs):
        return None
    corners = source.window.lattice(2).reshape(-1, 2)
    placed = source.pixels_on(grid, corners)
    zoom = round((placed[1, 0] - placed[0, 0]) / source.columns)
    column, row = placed[0].round().astype(int).tolist()
    fits = zoom >= 1 and np.allclose(placed, corners * zoom + (column, row), rtol=0, atol=0.01)
    return (zoom, row, column) if fits else None
