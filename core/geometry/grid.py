"""Pixel grids and windows on them. Pixel coordinates are (column, row), from the top left."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ..inputs import Extent
from .crs import reproject, transformation

# Where QGIS draws a raster that has no georeference.
NO_GEOREFERENCE = (0.0, 1.0, 0.0, 0.0, 0.0, -1.0)
_EVEN_STEPS = np.linspace(0, 1, 21)


@dataclass(frozen=True)
class Window:
    """A rectangle of pixels, from its top left `row` and `column`."""

    row: int
    column: int
    rows: int
    columns: int

    @classmethod
    def around(cls, rows: np.ndarray, columns: np.ndarray) -> Window:
        """The smallest window that holds the pixels given."""
        top, left = int(rows.min()), int(columns.min())
        return cls(top, left, int(rows.max()) + 1 - top, int(columns.max()) + 1 - left)

    @classmethod
    def of_centres(cls, points: np.ndarray) -> Window:
        """The pixels whose centres lie in the bounds of (..., 2) pixel coordinates."""
        known = points[np.isfinite(points).all(axis=-1)]
        if not len(known):
            return cls(0, 0, 0, 0)
        bounds = np.round([known.min(axis=0), known.max(axis=0)], 6).clip(-(2**31), 2**31)
        (left, top), (right, bottom) = np.ceil(bounds - 0.5).astype(np.int64).tolist()
        return cls(top, left, bottom - top, right - left)

    @classmethod
    def enclosing(cls, windows: Iterable[Window]) -> Window:
        """The least window that holds all of `windows` that are not empty."""
        boxes = np.array([window.box for window in windows if window.size]).reshape(-1, 4)
        return cls.of_centres(np.vstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]]))

    @property
    def shape(self) -> tuple[int, int]:
        """(rows, columns)."""
        return self.rows, self.columns

    @property
    def size(self) -> int:
        """The number of pixels."""
        return self.rows * self.columns

    @property
    def box(self) -> tuple[int, int, int, int]:
        """(column, row, columns, rows), which is the order of GDAL's arguments."""
        return self.column, self.row, self.columns, self.rows

    def grown(self, margin: int) -> Window:
        """This window with `margin` more pixels on each side."""
        return Window(
            self.row - margin,
            self.column - margin,
            self.rows + 2 * margin,
            self.columns + 2 * margin,
        )

    def moved(self, rows: int, columns: int) -> Window:
        """This window, moved down by `rows` and to the right by `columns`."""
        return Window(self.row + rows, self.column + columns, self.rows, self.columns)

    def scaled(self, step: int) -> Window:
        """The same ground, in pixels that are `step` times smaller."""
        return Window(self.row * step, self.column * step, self.rows * step, self.columns * step)

    def coarsened(self, step: int) -> Window:
        """The smallest window that covers this one, in pixels that are `step` times larger."""
        top, left = self.row // step, self.column // step
        # The far edges are rounded up.
        bottom = (self.row + self.rows + step - 1) // step
        right = (self.column + self.columns + step - 1) // step
        return Window(top, left, bottom - top, right - left)

    def intersection(self, other: Window) -> Window:
        """The pixels in both, which may be none."""
        top, left = max(self.row, other.row), max(self.column, other.column)
        bottom = min(self.row + self.rows, other.row + other.rows)
        right = min(self.column + self.columns, other.column + other.columns)
        return Window(top, left, max(bottom - top, 0), max(right - left, 0))

    def touches(self, boxes: np.ndarray) -> np.ndarray:
        """Which of the windows whose `box`es are the rows of an array share a pixel with this."""
        start = np.array(self.box[:2])
        starts = boxes[:, :2]
        return ((starts + boxes[:, 2:] > start) & (starts < start + self.box[2:])).all(axis=1)

    def slices_in(self, outer: Window) -> tuple[slice, slice]:
        """The slices that cut this window from an array that covers `outer`."""
        top, left = self.row - outer.row, self.column - outer.column
        return slice(top, top + self.rows), slice(left, left + self.columns)

    def tiles(self, size: int, panel: int | None = None) -> list[Window]:
        """Cuts this window into tiles of at most `size` pixels a side, row by row.

        With `panel`, the order runs down one strip of that many tiles' width after another.
        """
        corners = [
            (row, column)
            for row in range(0, self.rows, size)
            for column in range(0, self.columns, size)
        ]
        if panel:
            corners.sort(key=lambda corner: corner[1] // (panel * size))
        return [
            Window(self.row + row, self.column + column, size, size).intersection(self)
            for row, column in corners
        ]

    def lattice(self, nodes: int, nodes_across: int | None = None) -> np.ndarray:
        """(nodes, nodes_across or nodes, 2) pixel coordinates, evenly spread from edge to edge."""
        across = np.linspace(self.column, self.column + self.columns, nodes_across or nodes)
        down = np.linspace(self.row, self.row + self.rows, nodes)
        return np.stack(np.meshgrid(across, down), axis=-1)


@dataclass(frozen=True)
class Grid:
    """Where a raster's pixels lie on the map."""

    geotransform: tuple[float, ...]
    rows: int
    columns: int
    crs: str

    @property
    def window(self) -> Window:
        """The window of all the grid's pixels."""
        return Window(0, 0, self.rows, self.columns)

    @property
    def axes(self) -> np.ndarray:
        """(2, 2): the map vector of one column, and of one row."""
        return np.array(self.geotransform).reshape(2, 3)[:, 1:].T

    def to_map(self, pixels: np.ndarray) -> np.ndarray:
        """Map coordinates, from (column, row) pairs along the last axis."""
        return pixels @ self.axes + self.geotransform[::3]

    def to_pixels(self, points: np.ndarray) -> np.ndarray:
        """(column, row) pairs, from map coordinates along the last axis."""
        return (points - self.geotransform[::3]) @ np.linalg.inv(self.axes)

    def centres(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """The map coordinates of the middle of each pixel given."""
        return self.to_map(np.column_stack([columns, rows]) + 0.5)

    def pixels_on(self, other: Grid, pixels: np.ndarray) -> np.ndarray:
        """Pixel coordinates of this grid, as those of another."""
        return other.to_pixels(reproject(self.to_map(pixels), transformation(self.crs, other.crs)))

    def coarsened(self, step: int) -> Grid:
        """This grid with pixels that are `step` times larger."""
        x, a, b, y, d, e = self.geotransform
        rows, columns = self.window.coarsened(step).shape
        return Grid((x, a * step, b * step, y, d * step, e * step), rows, columns, self.crs)

    def cropped(self, window: Window) -> Grid:
        """The grid of just the pixels in `window`."""
        x, y = self.to_map(np.array([window.column, window.row])).tolist()
        _, a, b, _, d, e = self.geotransform
        return Grid((x, a, b, y, d, e), window.rows, window.columns, self.crs)


def interpolate(nodes: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Bilinear values of a 2-D array, at every pair of fractional row and column indices."""
    for axis, places in ((1, columns), (0, rows)):
        lower = np.minimum(places.astype(int), nodes.shape[axis] - 2)
        share = np.expand_dims(places - lower, 1 - axis)
        nodes = nodes.take(lower, axis) * (1 - share) + nodes.take(lower + 1, axis) * share
    return nodes


def footprint(source: Grid, target: Grid) -> Window:
    """The window of `target` that `source` covers."""
    # Only the part near the target is projected: a world map has no outline in UTM.
    near = Window.of_centres(target.pixels_on(source, target.window.lattice(21))).grown(2)
    shared = near.intersection(source.window)
    if not shared.size:
        return Window(0, 0, 0, 0)
    covered = Window.of_centres(source.pixels_on(target, shared.lattice(21)))
    return covered.intersection(target.window)


def outline(source: Grid, target: Grid) -> Window:
    """The window that a nearby `source` covers in pixels of `target`, even beyond its edges."""
    return Window.of_centres(source.pixels_on(target, source.window.lattice(21)))


def overlaps(windows: Sequence[Window], others: Sequence[Window]) -> np.ndarray:
    """(windows, others): how much of each window lies in each other, from 0 to 1."""
    first = np.array([window.box for window in windows], float).reshape(-1, 4)
    second = np.array([window.box for window in others], float).reshape(-1, 4)
    starts = np.maximum(first[:, None, :2], second[:, :2])
    ends = np.minimum((first[:, :2] + first[:, 2:])[:, None], second[:, :2] + second[:, 2:])
    return (ends - starts).clip(0).prod(axis=2) / first[:, 2:].prod(axis=1).clip(1)[:, None]


def pixel_area(grid: Grid, reference: Grid) -> float:
    """The size of the middle pixel of `grid`, in pixels of `reference`."""
    middle = np.array([grid.columns, grid.rows]) / 2
    corners = grid.pixels_on(reference, middle + np.array([[0, 0], [1, 0], [0, 1]]))
    return abs(float(np.linalg.det(corners[1:] - corners[0])))


def spread_over(extent: Extent, crs: str, steps: np.ndarray = _EVEN_STEPS) -> np.ndarray:
    """(points, 2) in `crs`: the lattice at these `steps`, from 0 to 1, of each side of `extent`."""
    across = extent.west + steps * (extent.east - extent.west)
    up = extent.south + steps * (extent.north - extent.south)
    points = np.stack(np.meshgrid(across, up), axis=-1).reshape(-1, 2)
    return reproject(points, transformation(extent.crs, crs))


def window_of(extent: Extent, grid: Grid) -> Window:
    """The pixels of `grid` whose centres lie in `extent`."""
    pixels = grid.to_pixels(spread_over(extent, grid.crs))
    return Window.of_centres(pixels).intersection(grid.window)
