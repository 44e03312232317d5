"""An older or coarser class map, laid on the image's grid."""

from __future__ import annotations

import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..geometry.grid import Window
from ..imagery.mappable import Learnable
from ..legend import MAX_CLASSES, Legend, MapClass, complete_colors
from ..runtime.errors import ImageError, LabelError
from ..runtime.feedback import Progress
from ..runtime.translation import tr
from .class_values import class_key
from .classes import SortedLabels

_TILE = 1024
# A raster with more values than this, none of them named, holds measurements.
_MOST_UNNAMED = 64
# How many example pixels are kept of each class.
_EXAMPLES = 20


@dataclass(frozen=True)
class OldMap:
    """An old map on the image's grid. Its `legend` has only the classes that occur there.

    Attributes:
        numbers: (rows, columns), 0 where it has no class, and else a place in `codes`, plus 1.
        examples: (pixels, 2), the rows and columns of a few pixels of every class.
    """

    title: str
    legend: Legend
    codes: np.ndarray
    numbers: np.ndarray
    examples: np.ndarray


def lay_old_map(
    title: str,
    read: Callable[[Window], np.ndarray],
    legend_of: Callable[[list[int]], Legend],
    image: Learnable,
    progress: Progress,
) -> OldMap:
    """Reads an old map onto the grid of `image`.

    `read` gives its codes on that grid, with NaN for none, and `legend_of` names them.
    """
    # On disk, where the parts that are never written take no room.
    with tempfile.TemporaryFile() as file:
        numbers = np.memmap(file, np.uint8, "w+", shape=image.grid.window.shape)
    sites = (site.intersection(image.frame.bounds) for site in image.frame.sites)
    windows = [window for site in sites if site.size for window in site.tiles(_TILE)]
    examples: dict[int, np.ndarray] = {}
    rng = np.random.default_rng(0)
    for done, window in enumerate(windows):
        progress.advance(done / len(windows))
        codes = read(window)
        present = np.unique(codes[~np.isnan(codes)])
        if (present % 1).any() or len({*examples, *present[: MAX_CLASSES + 1]}) > MAX_CLASSES:
            raise _no_classes(title)
        for code in present.astype(int).tolist():
            places = np.argwhere(codes == code) + np.array([window.row, window.column])
            few = rng.choice(places, min(len(places), _EXAMPLES), replace=False)
            examples[code] = np.vstack([examples.get(code, few[:0]), few])
            numbers[tuple(places.T)] = list(examples).index(code) + 1
    if not examples:
        problem = tr(
            "“{map}” has no class on the image. Choose a map of this place, and check its CRS."
        )
        raise ImageError(problem.format(map=title))
    legend = legend_of(list(examples))
    classes = tuple(each for each in legend if each.code in examples)
    if len(classes) > _MOST_UNNAMED and all(each.name == str(each.code) for each in classes):
        raise _no_classes(title)
    chosen = np.vstack([rng.permutation(own)[:_EXAMPLES] for own in examples.values()])
    return OldMap(title, Legend(classes), np.array(list(examples)), numbers, chosen)


def in_codes_of(old: OldMap, labels: SortedLabels) -> SortedLabels:
    """`labels` in the old map's codes, matched by name. Other names get new codes."""
    by_name = {class_key(text): each for each in old.legend for text in (each.label, each.name)}
    named = [each for each in labels.legend if each.label]
    if not named:
        return labels
    if all(each.name == str(each.code) for each in old.legend):
        problem = tr(
            "The labels have names, but “{map}” has only codes. Put its codes in the class field, "
            "or name its classes in its style."
        )
        raise LabelError(problem.format(map=old.title))
    classes = list(old.legend)
    matched = []
    for each in named:
        known = by_name.get(class_key(each.label))
        if known is None:
            names = [c.name for c in classes]
            colors = [c.color for c in classes]
            own = "" if each.color in colors else each.color
            color = complete_colors([*names, each.name], [*colors, own])[-1]
            known = MapClass(classes[-1].code + 1, each.name, color, each.label)
            classes.append(known)
        matched.append(known)
    ordered = sorted(set(matched), key=lambda each: each.code)
    places = [ordered.index(matched[at]) for at in labels.classes]
    return replace(labels, legend=replace(labels.legend, classes=tuple(ordered)), classes=places)


def _no_classes(title: str) -> ImageError:
    problem = tr("“{map}” holds measurements, and no classes. Choose a map of whole class codes.")
    return ImageError(problem.format(map=title))
