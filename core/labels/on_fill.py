"""Labels overrule a guess: a class that lies on what looked like fill shows that it is data."""

from __future__ import annotations

import numpy as np

from ..imagery.reading.stack import Stack
from ..runtime.feedback import Progress
from ..runtime.translation import tr
from .classes import SortedLabels
from .rasterised import RasterisedLabels

_FEWEST_ON_A_GAP = 3


def values_shown_to_be_data(stack: Stack, labels: SortedLabels, progress: Progress) -> list[float]:
    """The guessed fill values that hold most of the features of some class.

    A stray label, or a polygon that reaches into the collar, shows nothing.
    """
    if not (stack.table.guessed_fill and labels.labels):
        return []
    rasterised = RasterisedLabels(labels, stack.grid, stack.title)
    classes = np.array(labels.classes)
    real = []
    quiet = progress.split(0, 1)[0]
    bands = _most_bands(stack, rasterised, progress)
    if (np.bincount(classes, bands == len(stack.bands)) >= np.bincount(classes) / 2).all():
        return []
    for value in stack.table.guessed_fill:
        is_on_it = _most_bands(stack.with_as_data([value], quiet), rasterised, quiet) > bands
        on_it = np.bincount(classes, is_on_it)
        beside = np.bincount(classes, ~is_on_it & (bands > 0))
        # A gap in some bands, as beyond one date's edge, is no class's own unless it alone has it.
        is_own = (on_it == on_it.sum()) & (on_it >= _FEWEST_ON_A_GAP)
        has_no_band = np.bincount(classes, is_on_it & (bands == 0)) > beside
        classes_on_it = np.flatnonzero(has_no_band | (is_own & (on_it > beside)))
        if len(classes_on_it):
            position = classes_on_it[0]
            real.append(value)
            progress.warn(
                tr(
                    "The value {value:g} looked like fill, but the labels of “{name}” lie on it, "
                    "so it is mapped. If it is fill, move those labels."
                ).format(value=value, name=labels.legend[position].name)
            )
    return real


def _most_bands(stack: Stack, rasterised: RasterisedLabels, progress: Progress) -> np.ndarray:
    """For each feature, how many bands the most complete of its pixels has."""
    most = np.zeros(len(rasterised.labels.labels), int)
    for tile in rasterised.tiles(stack.tile_size(), progress, report=False):
        features = rasterised.features[tile.shapes]
        if (most[features] < len(stack.bands)).any():
            np.maximum.at(most, features, tile.pick(stack.read(tile.window).known).sum(axis=0))
    return most
