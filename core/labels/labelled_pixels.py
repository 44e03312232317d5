"""A bounded choice of the valid pixels under the labels."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from itertools import compress
from typing import Callable

import numpy as np

from ..imagery.mappable import Learnable
from ..imagery.sampling.gaps import GapModel
from ..legend import Legend
from ..runtime.feedback import Progress
from .classes import SortedLabels
from .grouping import PIXELS_PER_SHAPE, places_in_group
from .rasterised import RasterisedLabels

# Thousands of polygons give fewer pixels each, but at least one.
_MOST_SHAPE_PIXELS = 24_000

MAX_VALIDATION_PIXELS = 20_000
# Polygons that cover the ground give so many pixels in all.
_PIXELS_BY_AREA = 1200
# They also give at least so many pixels of each class.
_FEWEST_PER_CLASS = 5

# From the shapes of pixels in a random order, which of those pixels to keep.
Choice = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class LabelledPixels:
    """Labelled pixels, in a random-looking order that only their positions decide.

    So taking the first few is a fair draw, which a new label does not shuffle. Every array has an
    entry for each pixel.
    """

    labels: SortedLabels
    legend: Legend
    rows: np.ndarray
    columns: np.ndarray
    classes: np.ndarray  # positions in the legend
    shapes: np.ndarray  # equal for the pixels of one point, line or polygon
    features: np.ndarray  # positions among the sorted labels
    steps: np.ndarray
    values: np.ndarray  # (pixels, bands)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def codes(self) -> np.ndarray:
        """The code of each pixel's class."""
        return np.array(self.legend.codes)[self.classes]

    def take(self, chosen: np.ndarray) -> LabelledPixels:
        """The pixels that `chosen`, a mask or indices, selects."""
        arrays = {field.name: getattr(self, field.name)[chosen] for field in fields(self)[2:]}
        return replace(self, **arrays)

    def without_empty_classes(self) -> LabelledPixels:
        """The same pixels, with a legend of just the classes that they have."""
        present, classes = np.unique(self.classes, return_inverse=True)
        legend = replace(self.legend, classes=tuple(self.legend[position] for position in present))
        return replace(self, legend=legend, classes=classes)


def training_pixels(
    stack: Learnable, gaps: GapModel | None, rasterised: RasterisedLabels, progress: Progress
) -> LabelledPixels:
    """Draws pixels to train on: a few of each shape, or by area where polygons cover the ground."""
    is_cover = rasterised.is_cover
    large = sum(shape.geometry is not None for shape in compress(rasterised.shapes, ~is_cover))
    per_shape = PIXELS_PER_SHAPE
    while per_shape > 1 and per_shape * large > _MOST_SHAPE_PIXELS:
        per_shape //= 2

    def choose(shapes: np.ndarray) -> np.ndarray:
        is_chosen = places_in_group(shapes) < per_shape
        by_area = np.flatnonzero(is_cover[shapes])
        is_chosen[by_area] = (
            places_in_group(rasterised.classes[shapes[by_area]]) < _FEWEST_PER_CLASS
        )
        is_chosen[by_area[:_PIXELS_BY_AREA]] = True
        return is_chosen

    pixels = _gather(stack, gaps, rasterised, choose, progress)
    # Each pixel that was drawn by area is a label of its own.
    own_numbers = len(rasterised.shapes) + np.arange(len(pixels))
    return replace(pixels, shapes=np.where(is_cover[pixels.shapes], own_numbers, pixels.shapes))


def validation_pixels(
    stack: Learnable, gaps: GapModel | None, rasterised: RasterisedLabels, progress: Progress
) -> LabelledPixels:
    """Draws a simple random sample of the valid pixels under the labels."""

    def choose(shapes: np.ndarray) -> np.ndarray:
        return np.arange(len(shapes)) < MAX_VALIDATION_PIXELS

    return _gather(stack, gaps, rasterised, choose, progress)


def _gather(
    stack: Learnable,
    gaps: GapModel | None,
    rasterised: RasterisedLabels,
    choose: Choice,
    progress: Progress,
) -> LabelledPixels:
    rows = columns = shapes = np.empty(0, int)
    values = np.empty((0, len(stack.bands)), np.float32)
    for tile in rasterised.tiles(stack.tile_size(), progress):
        block, completeness = stack.read(tile.window).imputed(gaps)
        new = np.flatnonzero(tile.pick(completeness))
        earlier = len(rows)
        rows, columns = np.append(rows, tile.rows[new]), np.append(columns, tile.columns[new])
        shapes = np.append(shapes, tile.shapes[new])
        # What is dropped here could not come back: later tiles only push a pixel further down.
        order = np.argsort(_scrambled(rows, columns))
        order = np.sort(order[choose(shapes[order])])
        rows = rows[order]
        columns = columns[order]
        shapes = shapes[order]
        added = order >= earlier
        fresh = block[:, rows[added] - tile.window.row, columns[added] - tile.window.column]
        values = np.vstack([values[order[~added]], fresh.T])
    pixels = LabelledPixels(
        rasterised.labels,
        rasterised.labels.legend,
        rows,
        columns,
        rasterised.classes[shapes],
        shapes,
        rasterised.features[shapes],
        rasterised.steps[shapes],
        values,
    )
    return pixels.take(np.argsort(_scrambled(rows, columns)))


def _scrambled(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """A random-looking key that depends on nothing but a pixel's position."""
    key = (rows.astype(np.uint64) << np.uint64(32)) | columns.astype(np.uint64)
    for _ in range(3):
        key = (key ^ (key >> np.uint64(31))) * np.uint64(0x9E3779B97F4A7C15)
    return key
