"""Which labels cover which pixels, a tile at a time."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np

from ..geometry.crs import crs_name
from ..geometry.grid import Grid, Window
from ..geometry.placing import from_rings, parts_of, rings_of
from ..geometry.shapes import Shape, position_of, shapes_on
from ..runtime.errors import LabelError
from ..runtime.feedback import Progress
from ..runtime.translation import tr
from .classes import SortedLabels

# Polygons count as a map if there are at least so many,
_FEWEST_COVERING = 30
# and if they cover this share of the rectangle around them.
_MIN_COVERED_SHARE = 0.4


@dataclass(frozen=True)
class LabelTile:
    """The labelled pixels of one window."""

    window: Window  # the least that holds these pixels
    rows: np.ndarray
    columns: np.ndarray
    shapes: np.ndarray

    def pick(self, array: np.ndarray) -> np.ndarray:
        """The values at these pixels, from an `array` whose last two axes cover the window."""
        return array[..., self.rows - self.window.row, self.columns - self.window.column]


class RasterisedLabels:
    """The labels' shapes on a grid. `features`, `classes` and `steps` have an entry for each."""

    def __init__(
        self, labels: SortedLabels, grid: Grid, image_name: str, may_cover: bool = True
    ) -> None:
        self.labels = labels
        self._grid = grid
        self._may_cover = may_cover
        if not labels.labels:
            raise LabelError(
                tr(
                    "“{layer}” has no feature with both a geometry and a value in “{field}”. "
                    "Fill in the field, and check the layer's selection and filter."
                ).format(layer=labels.name, field=labels.field)
            )
        shapes: list[Shape] = []
        for index, layer in enumerate(labels.layers):
            own = [each.feature.geometry if each.layer == index else None for each in labels.labels]
            shapes += shapes_on(grid, own, layer.crs)
        if not shapes:
            raise _off_the_image(labels, grid, image_name)
        steps = [label.feature.step or 0 for label in labels.labels]
        self.shapes = sorted(shapes, key=lambda shape: (steps[shape.feature], position_of(shape)))
        self.features = np.array([shape.feature for shape in self.shapes])
        self.classes = np.array(labels.classes)[self.features]
        self.steps = np.array(steps)[self.features]
        self.all_points = all(shape.dimension == 0 for shape in self.shapes)

    @cached_property
    def is_cover(self) -> np.ndarray:
        """Which shapes are polygons that cover the ground, as those of a map do."""
        is_polygon = np.array([shape.dimension == 2 for shape in self.shapes]) & (self.steps == 0)
        polygons = list(compress(self.shapes, is_polygon)) if self._may_cover else []
        windows = [shape.window.intersection(self._grid.window) for shape in polygons]
        area = 0.0
        for shape, window in zip(polygons, windows):
            whole = shape.geometry.GetArea() if shape.geometry else 1
            area += whole * window.size / shape.window.size
        if (
            len(polygons) < _FEWEST_COVERING
            or area < _MIN_COVERED_SHARE * Window.enclosing(windows).size
        ):
            return np.zeros(len(self.shapes), bool)
        return is_polygon

    def tiles(self, size: int, progress: Progress, report: bool = True) -> Iterator[LabelTile]:
        """Yields each labelled pixel once. Of two classes that claim it, the later step's wins.

        If they are of one step, the pixel is left out, and reported.
        """
        contested = 0
        clashing_classes = set()
        for tile, indices in self._by_tile(size, progress):
            owners = np.full(tile.shape, -1)
            clashes = np.zeros(tile.shape, bool)
            for index in indices:
                progress.check()
                window = self.shapes[index].window.intersection(tile)
                covered = self.shapes[index].burn(window)
                within = window.slices_in(tile)
                earlier = owners[within]
                claimed = covered & (earlier >= 0)
                clash = claimed & (self.classes[earlier] != self.classes[index])
                is_later = self.steps[earlier] < self.steps[index]
                corrected = claimed & is_later & (clash | clashes[within])
                clash &= ~corrected
                clashes[within] &= ~corrected
                if clash.any():
                    clashes[within] |= clash
                    clashing_classes.update(
                        self.classes[[index, *np.unique(earlier[clash])]].tolist()
                    )
                earlier[corrected | (covered & ~claimed)] = index
            contested += int(clashes.sum())
            rows_in_tile, columns_in_tile = np.nonzero((owners >= 0) & ~clashes)
            if len(rows_in_tile):
                pixels = rows_in_tile + tile.row, columns_in_tile + tile.column
                yield LabelTile(
                    Window.around(*pixels), *pixels, owners[rows_in_tile, columns_in_tile]
                )
        if contested and report:
            progress.warn(
                tr("“{layer}”: left out {count} pixel(s) claimed by two classes ({names}).").format(
                    layer=self.labels.name,
                    count=contested,
                    names=", ".join(
                        self.labels.legend[each].name for each in sorted(clashing_classes)
                    ),
                )
            )

    def points(self, size: int, progress: Progress) -> Iterator[LabelTile]:
        """Yields every point, even if it shares its pixel. All the shapes must be points."""
        for _, indices in self._by_tile(size, progress):
            columns, rows = np.array([self.shapes[index].window.box[:2] for index in indices]).T
            yield LabelTile(Window.around(rows, columns), rows, columns, np.array(indices))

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
    """Which of the pixels a label covers, whether or not training happened to sample them."""
    claimed = np.zeros(len(rows), bool)
    for tile in RasterisedLabels(labels, grid, "").tiles(1024, progress, report=False):
        claimed |= np.isin(rows * grid.columns + columns, tile.rows * grid.columns + tile.columns)
    return claimed


def _off_the_image(labels: SortedLabels, grid: Grid, image_name: str) -> LabelError:
    crs = labels.layers[labels.labels[0].layer].crs
    swapped = [
        bytes(from_rings([rings_of(part)[0][:1, ::-1]], 0).ExportToWkb())
        for label in labels.labels
        for part in parts_of(label.feature.geometry)
    ]
    if shapes_on(grid, swapped, crs):
        remedy = tr(
            "Its longitude and latitude, or X and Y, are swapped: the other way round, it lies on "
            "the image. Rename the columns, or run “Swap X and Y coordinates”."
        )
    else:
        remedy = tr(
            "If they should overlap, one has the wrong CRS: assign the right one in its "
            "properties. In a table, name columns of degrees longitude and latitude."
        )
    problem = tr("No feature of “{layer}” ({crs}) lies on “{image}” ({image_crs}).").format(
        layer=labels.name, crs=crs_name(crs), image=image_name, image_crs=crs_name(grid.crs)
    )
    return LabelError(f"{problem} {remedy}")
