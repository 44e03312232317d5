"""Which labels claim which pixels, a tile at a time."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..geometry.crs import crs_name
from ..geometry.grid import Grid, Window
from ..geometry.shapes import shapes_on
from ..runtime.errors import LabelError
from ..runtime.feedback import Progress
from ..runtime.translation import tr
from .classes import SortedLabels


@dataclass(frozen=True)
class TileClaims:
    window: Window  # the least that holds these pixels
    rows: np.ndarray
    columns: np.ndarray
    shapes: np.ndarray

    def pick(self, array: np.ndarray) -> np.ndarray:
        """From an array whose last two axes are the window."""
        return array[..., self.rows - self.window.row, self.columns - self.window.column]


class Claims:
    """The labels' shapes on a grid. `classes` and `feature_ids` have an entry a shape."""

    def __init__(self, labels: SortedLabels, grid: Grid, image_name: str) -> None:
        source = labels.source
        self._labels, self._grid = labels, grid
        self.shapes = shapes_on(grid, [f.geometry for f in labels.features], source.crs)
        if not labels.features:
            raise LabelError(
                tr(
                    "“{layer}” has no feature with both a geometry and a value in “{field}”. "
                    "Fill in the field, and check the layer's selection and filter."
                ).format(layer=source.name, field=source.field)
            )
        if not self.shapes:
            raise LabelError(
                tr(
                    "No feature of “{layer}” ({crs}) lies on “{image}” ({image_crs}). If they "
                    "should overlap, one has the wrong CRS: assign the right one in its "
                    "properties. In a table, name columns of degrees longitude and latitude."
                ).format(
                    layer=source.name,
                    crs=crs_name(source.crs),
                    image=image_name,
                    image_crs=crs_name(grid.crs),
                )
            )
        self.classes = np.array([labels.classes[shape.feature] for shape in self.shapes])
        self.all_points = all(shape.dimension == 0 for shape in self.shapes)
        self.feature_ids = np.array([labels.features[shape.feature].id for shape in self.shapes])

    def tiles(self, size: int, progress: Progress, report: bool = True) -> Iterator[TileClaims]:
        """Each claimed pixel once. One that two classes claim is left out, and reported."""
        contested, rivals = 0, set()
        for tile, indices in self._by_tile(size, progress):
            owners, clashes = np.full(tile.shape, -1), np.zeros(tile.shape, bool)
            for index in indices:
                progress.check()
                window = self.shapes[index].window.intersection(tile)
                covered, within = self.shapes[index].burn(window), window.slices_in(tile)
                earlier = owners[within]
                clash = covered & (earlier >= 0) & (self.classes[earlier] != self.classes[index])
                if clash.any():
                    clashes[within] |= clash
                    rivals.update(self.classes[[index, *np.unique(earlier[clash])]].tolist())
                earlier[covered & (earlier < 0)] = index
            contested += int(clashes.sum())
            down_of, across_of = np.nonzero((owners >= 0) & ~clashes)
            if len(down_of):
                pixels = down_of + tile.row, across_of + tile.column
                yield TileClaims(Window.around(*pixels), *pixels, owners[down_of, across_of])
        if contested and report:
            progress.warn(
                tr("“{layer}”: left out {count} pixel(s) claimed by two classes ({names}).").format(
                    layer=self._labels.source.name,
                    count=contested,
                    names=", ".join(self._labels.legend[each].name for each in sorted(rivals)),
                )
            )

    def points(self, size: int, progress: Progress) -> Iterator[TileClaims]:
        """Where all shapes are points: each of them, even if it shares its pixel."""
        for _, indices in self._by_tile(size, progress):
            columns, rows = np.array([self.shapes[index].window.box[:2] for index in indices]).T
            yield TileClaims(Window.around(rows, columns), rows, columns, np.array(indices))

    def _by_tile(self, size: int, progress: Progress) -> Iterator[tuple[Window, list[int]]]:
        by_tile: dict[tuple[int, int], list[int]] = defaultdict(list)
        for index, shape in enumerate(self.shapes):
            left, top, columns, rows = shape.window.intersection(self._grid.window).box
            for down in range(top // size, (top + rows - 1) // size + 1):
                for across in range(left // size, (left + columns - 1) // size + 1):
                    by_tile[down, across].append(index)
        for done, (down, across) in enumerate(sorted(by_tile)):
            progress.advance(done / len(by_tile))
            tile = Window(down * size, across * size, size, size)
            yield tile.intersection(self._grid.window), by_tile[down, across]


def under_labels(
    grid: Grid, labels: SortedLabels, rows: np.ndarray, columns: np.ndarray, progress: Progress
) -> np.ndarray:
    """Which of the pixels a label claims, whether or not training happened to sample them."""
    claimed = np.zeros(len(rows), bool)
    for tile in Claims(labels, grid, "").tiles(1024, progress, report=False):
        claimed |= np.isin(rows * grid.columns + columns, tile.rows * grid.columns + tile.columns)
    return claimed
