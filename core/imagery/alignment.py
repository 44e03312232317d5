"""Reads rasters of any resolution, extent and CRS on one common grid, by nearest neighbour."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..geometry.crs import crs_name, reproject, transformation
from ..geometry.grid import Grid, Window, interpolate
from ..runtime.errors import ImageError
from ..runtime.translation import tr
from .reader import RasterReader, SourceBand

# Reprojected positions are exact this many pixels apart, and interpolated between.
_NODE_SPACING = 16
_LARGEST_READ = 2**24


def common_grid(readers: Sequence[RasterReader]) -> Grid:
    """The finest raster's grid, cut to the area that all of them cover."""
    first = readers[0].grid
    crs = next((reader.grid.crs for reader in readers if reader.grid.crs), "")
    finest, least = first, _pixel_area(first, first)
    for reader in readers[1:]:
        area = _pixel_area(reader.grid, first)
        if area < 0.98 * least:
            finest, least = reader.grid, area
    window = finest.window
    for reader in readers:
        window = window.intersection(footprint(reader.grid, finest))
        if not window.size:
            raise ImageError(
                tr(
                    "The rasters do not overlap: {layers}. Choose rasters of one place, "
                    "and check each one's CRS. To join neighbouring tiles, build a virtual raster."
                ).format(
                    layers=", ".join(
                        f"“{r.raster.title}” ({crs_name(r.grid.crs)})" for r in readers
                    )
                )
            )
    grid = finest.cropped(window)
    return Grid(grid.geotransform, grid.rows, grid.columns, grid.crs or crs)


def footprint(source: Grid, target: Grid) -> Window:
    """The window of `target` that `source` covers."""
    # Only the part near the target is projected: a world map has no outline in UTM.
    near = Window.of_centres(target.pixels_on(source, target.window.lattice(21))).grown(2)
    shared = near.intersection(source.window)
    if not shared.size:
        return Window(0, 0, 0, 0)
    covered = Window.of_centres(source.pixels_on(target, shared.lattice(21)))
    return covered.intersection(target.window)


def _pixel_area(grid: Grid, reference: Grid) -> float:
    middle = np.array([grid.columns, grid.rows]) / 2
    corners = grid.pixels_on(reference, middle + np.array([[0, 0], [1, 0], [0, 1]]))
    return abs(float(np.linalg.det(corners[1:] - corners[0])))


class AlignedReader:
    def __init__(self, reader: RasterReader, grid: Grid) -> None:
        self.reader = reader
        self.grid = grid
        self._transformation = transformation(grid.crs, reader.grid.crs)
        corners = grid.window.lattice(2)
        shifts = (self._source_pixels(corners) - corners).reshape(-1, 2)
        self.resampled = not np.allclose(shifts, np.round(shifts[0]), rtol=0, atol=0.01)
        self._shift = (0, 0) if self.resampled else (round(shifts[0, 1]), round(shifts[0, 0]))

    def read(self, window: Window, bands: Sequence[SourceBand]) -> np.ndarray:
        """(bands, rows, columns). NaN outside the raster and outside the grid."""
        inside = window.intersection(self.grid.window)
        if not self.resampled:
            rows, columns = self._shift
            inside = inside.intersection(self.reader.grid.window.moved(-rows, -columns))
        if inside == window:
            return self._read_inside(window, bands)
        values = np.full((len(bands), *window.shape), np.nan, np.float32)
        if inside.size:
            down, across = inside.slices_in(window)
            values[:, down, across] = self._read_inside(inside, bands)
        return values

    def _read_inside(self, window: Window, bands: Sequence[SourceBand]) -> np.ndarray:
        if not self.resampled:
            return self.reader.read(window.moved(*self._shift), bands)
        source = self.reader.grid
        columns, rows = self._nearest(window)
        covered = (rows >= 0) & (rows < source.rows) & (columns >= 0) & (columns < source.columns)
        if not covered.any():
            return np.full((len(bands), *window.shape), np.nan, np.float32)
        needed = Window.around(rows[covered], columns[covered])
        if needed.size * len(bands) > _LARGEST_READ and window.size > 1:  # a much finer source
            values = np.empty((len(bands), *window.shape), np.float32)
            for part in window.tiles((max(window.shape) + 1) // 2):
                down, across = part.slices_in(window)
                values[:, down, across] = self._read_inside(part, bands)
            return values
        places = (rows - needed.row) * needed.columns + columns - needed.column
        block = self.reader.read(needed, bands).reshape(len(bands), -1)
        values = block.take(np.where(covered, places, 0).astype(np.intp), axis=1)
        np.copyto(values, np.nan, where=~covered)
        return values

    def _nearest(self, window: Window) -> list[np.ndarray]:
        """The source column and row of each pixel. Nodes are fixed to the grid, not the window."""
        down = np.arange(window.row, window.row + window.rows) / _NODE_SPACING
        across = np.arange(window.column, window.column + window.columns) / _NODE_SPACING
        spans = [np.arange(int(axis[0]), int(axis[-1]) + 2) for axis in (across, down)]
        nodes = self._source_pixels(np.stack(np.meshgrid(*spans), axis=-1) * _NODE_SPACING + 0.5)
        # The nudge settles a centre that lies exactly on the line between two source pixels.
        return [
            np.floor(interpolate(nodes[..., axis], down - spans[1][0], across - spans[0][0]) + 1e-6)
            for axis in (0, 1)
        ]

    def _source_pixels(self, pixels: np.ndarray) -> np.ndarray:
        return self.reader.grid.to_pixels(reproject(self.grid.to_map(pixels), self._transformation))
