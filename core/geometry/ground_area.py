"""The ground area of pixels, in any CRS."""

from __future__ import annotations

import numpy as np

from ..runtime.translation import tr
from .crs import reproject, spatial_reference, transformation
from .grid import Grid, Window, interpolate

SQUARE_METRES_PER_HECTARE = 10_000
_NODES = 129
# UTM and national grids stay within this, and people expect their 30 m pixel to be 900 m².
_TOLERATED_DISTORTION = 0.01


class GroundArea:
    """The ground area of a grid's pixels, in square metres.

    Where the grid has no CRS, `known` is false and each pixel counts as 1.
    """

    def __init__(self, grid: Grid, nodes: int = _NODES) -> None:
        self._grid = grid
        self._nodes: np.ndarray | None = None
        reference = spatial_reference(grid.crs) if grid.crs else None
        self.known = reference is not None
        self._nominal = 1.0
        if reference is None:
            return
        self._nominal = abs(float(np.linalg.det(grid.axes))) * reference.GetLinearUnits() ** 2
        if reference.IsLocal():
            return
        areas = _on_ellipsoid(grid, nodes)
        projection = reference.GetAttrValue("PROJECTION") or ""
        distorts = reference.IsGeographic() or projection.startswith("Mercator")
        if distorts or (np.abs(areas / self._nominal - 1) > _TOLERATED_DISTORTION).any():
            self._nodes = np.nan_to_num(areas, nan=float(np.nanmedian(areas)))

    def of(self, window: Window) -> np.ndarray:
        """(rows, columns): the area of each pixel in `window`."""
        if self._nodes is None:
            return np.broadcast_to(self._nominal, window.shape)
        rows = window.row + np.arange(window.rows)
        columns = window.column + np.arange(window.columns)
        return interpolate(self._nodes, *self._among(self._nodes, rows, columns))

    def at(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """The areas of the pixels at these `rows` and `columns`."""
        if self._nodes is None:
            return np.full(len(rows), self._nominal)
        from scipy.ndimage import map_coordinates

        places = self._among(self._nodes, rows, columns)
        return map_coordinates(self._nodes, places, order=1, mode="nearest")

    @property
    def smallest(self) -> float:
        """The area of the smallest pixel."""
        return self._nominal if self._nodes is None else float(self._nodes.min())

    def _among(
        self, nodes: np.ndarray, rows: np.ndarray, columns: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The grid's `rows` and `columns` as fractional indices of its `nodes`."""
        down = rows / max(self._grid.rows - 1, 1) * (nodes.shape[0] - 1)
        across = columns / max(self._grid.columns - 1, 1) * (nodes.shape[1] - 1)
        return down, across


def _on_ellipsoid(grid: Grid, nodes: int) -> np.ndarray:
    """Areas on a lattice from the first pixel to the last, as cross products of their sides."""
    geographic = spatial_reference(grid.crs).CloneGeogCS()
    to_angles = transformation(grid.crs, geographic.ExportToWkt())
    major, minor = geographic.GetSemiMajor(), geographic.GetSemiMinor()
    # A short side needs only a node for each pixel, but interpolation needs two.
    counts = np.clip(grid.window.shape, 2, nodes)
    centres = Window(0, 0, grid.rows - 1, grid.columns - 1).lattice(*counts) + 0.5

    def geocentric(offset: np.ndarray) -> np.ndarray:
        angles = reproject(grid.to_map(centres + offset), to_angles) * geographic.GetAngularUnits()
        cos, sin = np.cos(angles), np.sin(angles)
        normal = major**2 / np.hypot(major * cos[..., 1], minor * sin[..., 1])
        ring = normal * cos[..., 1]
        height = normal * sin[..., 1] * (minor / major) ** 2
        return np.stack([ring * cos[..., 0], ring * sin[..., 0], height], axis=-1)

    across, down = (geocentric(half) - geocentric(-half) for half in np.eye(2) / 2)
    return np.linalg.norm(np.cross(across, down), axis=-1)


def pixel_metres(grid: Grid) -> float | None:
    """The side of a square as large as the middle pixel, or None if the grid has no CRS."""
    if not grid.crs:
        return None
    middle = Window(grid.rows // 2, grid.columns // 2, 1, 1)
    return float(np.sqrt(GroundArea(grid.cropped(middle), nodes=2).of(Window(0, 0, 1, 1))[0, 0]))


def distance_text(grid: Grid, pixels: float) -> str:
    """A distance for the user to read: in metres where the grid tells them."""
    metres = pixel_metres(grid)
    if metres is None:
        return tr("{count} pixel(s)").format(count=pixels)
    rounded = float(f"{pixels * metres:.3g}")  # to three significant digits
    return f"{rounded:g} m"
