"""The ground that a click, a stroke or a polygon edits."""

from __future__ import annotations

import numpy as np
from qgis.core import QgsGeometry, QgsPointXY

from ..algorithms.compat import LINE_LAYER, POLYGON_LAYER
from ..core.geometry.grid import Grid
from ..core.mapping.patches import patch_outline
from ..core.runtime.errors import LabelError
from ..core.runtime.translation import tr
from .engine import Answer

# A stroke is this share of the view wide, which is about what its sketch looks like, and no
# narrower than a pixel's diagonal.
_STROKE_WIDTH = 0.006
_LEAST_WIDTH = 1.5


def edited_ground(shape: QgsGeometry, answer: Answer | None, snaps: bool) -> QgsGeometry:
    """A polygon, for a `shape` in the image's CRS. A click that `snaps` takes its whole patch."""
    if shape.type() == POLYGON_LAYER:
        return shape
    if (
        not (answer and answer.grid and answer.codes is not None)
        or answer.step > 1
        or answer.is_draft
    ):
        raise LabelError(tr("Zoom in, or wait, until the preview shows its true pixels."))
    grid = answer.grid
    if shape.type() == LINE_LAYER:
        pixels = max(_STROKE_WIDTH * max(grid.rows, grid.columns), _LEAST_WIDTH)
        return shape.buffer(pixels / 2 * float(np.hypot(*grid.axes[0])), 4)
    row, column = pixel_at(shape.asPoint(), grid)
    if not (0 <= row < grid.rows and 0 <= column < grid.columns):
        raise LabelError(tr("That place is not on the image."))
    if not snaps:
        return pixel_outline(row, column, grid)
    patch = QgsGeometry()
    patch.fromWkb(patch_outline(answer.codes, grid, row, column))
    return patch


def pixel_at(point: QgsPointXY, grid: Grid) -> tuple[int, int]:
    """The row and column of a point in the grid's CRS."""
    place = grid.to_pixels(np.array([point.x(), point.y()]))
    column, row = np.floor(place).clip(-(2**30), 2**30)
    return int(row), int(column)


def pixel_outline(row: int, column: int, grid: Grid) -> QgsGeometry:
    """A pixel as a polygon in the grid's CRS."""
    corners = grid.to_map(np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) + np.array([column, row]))
    return QgsGeometry.fromPolygonXY([[QgsPointXY(x, y) for x, y in corners.tolist()]])
