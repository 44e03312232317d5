"""From which class to which each pixel went, between two maps."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Callable

import numpy as np

from ..geometry.grid import Grid, Window
from ..geometry.ground_area import GroundArea
from ..labels.class_values import class_key
from ..legend import Legend, MapClass
from ..runtime.errors import ImageError
from ..runtime.feedback import Progress
from ..runtime.translation import tr
from ..table import Table
from .class_map import Census, ClassMap

_TILE = 1024

# For a window, each pixel's class as a number from 0, and -1 for nodata.
ClassReader = Callable[[Window], np.ndarray]


@dataclass(frozen=True)
class Transitions:
    """What became of each class.

    Attributes:
        classes: the classes of both maps together.
        areas: (from, to), in hectares, or in pixels where `has_area` is false.
        unexplained: the area that is marked as change, but has one class in both maps.
    """

    classes: tuple[MapClass, ...]
    areas: np.ndarray
    has_area: bool
    unexplained: float

    @property
    def moves(self) -> np.ndarray:
        """The (from, to) areas that changed class: `areas` with a diagonal of 0."""
        return self.areas - np.diag(np.diag(self.areas))

    def matrix(self) -> Table:
        """A row for each class before, and a column for each class after."""
        fields = {"from": str} | {f"to {each.name}": float for each in self.classes}
        return Table(fields, [(c.name, *row) for c, row in zip(self.classes, self.areas.tolist())])


def joint_classes(
    before: Legend, after: Legend, progress: Progress
) -> tuple[tuple[MapClass, ...], np.ndarray]:
    """The classes of both legends, `before`'s first, and the position of each of `after`'s."""

    def names(legend: Legend) -> dict[object, int]:
        return {class_key(c.name): at for at, c in enumerate(legend) if c.name != str(c.code)}

    known = names(before)
    classes = list(before)
    places = []
    share_no_name = bool(known and names(after) and not known.keys() & names(after).keys())
    if share_no_name:
        progress.warn(
            tr(
                "The maps share no class name, so their classes are matched by code. If that is "
                "wrong, give them the same names with “Merge and rename classes”."
            )
        )
    taken = {known.get(name) for name in names(after)}
    for own, each in enumerate(after):
        at = known.get(class_key(each.name))
        is_named = own in names(after).values()
        if at is None and each.code in before.codes:
            same = before.codes.index(each.code)
            are_both_named = is_named and same in known.values()
            if same not in taken and (share_no_name or not are_both_named):
                at = same
                if same not in known.values():
                    classes[at] = replace(classes[at], name=each.name)
        if at is None:
            at = len(classes)
            classes.append(each)
        places.append(at)
    alone = [each.name for at, each in enumerate(classes) if at >= len(before) or at not in places]
    if alone:
        progress.warn(tr("Only one of the maps has: {names}.").format(names=", ".join(alone)))
    return tuple(classes), np.array(places)


def class_reader(source: ClassMap, census: Census, numbers: np.ndarray, grid: Grid) -> ClassReader:
    """Reads `source` on `grid`, with one of the `numbers` for each class of its `census`."""
    read = source.reader_on(grid)
    table = np.append(numbers, -1)
    return lambda window: table[census.positions(read(window))]


def refuse_unnamed_clusters(source: ClassMap, census: Census) -> None:
    """Stops at a map of unnamed clusters, whose numbers mean nothing in another map."""
    names = [each.name for each in census.legend]
    stored_names = [each.name for each in source.stored]
    if source.stored.clusters and names == stored_names:
        raise ImageError(
            tr(
                "“{layer}” holds clusters, whose numbers mean nothing in another map. Name them "
                "first, with “Merge and rename classes”."
            ).format(layer=source.title)
        )


@dataclass(frozen=True)
class MapPair:
    """Two maps of so many `classes` on one `grid`. `change` is 1 where it lets a class change."""

    grid: Grid
    classes: int
    before: ClassReader
    after: ClassReader
    change: ClassReader | None

    def tiles(self, progress: Progress) -> Iterator[tuple[Window, np.ndarray, np.ndarray]]:
        """Yields each window, its transitions, and where change is marked but the class stays.

        A transition is numbered `from * classes + to`, and nodata is -1.
        """
        windows = self.grid.window.tiles(_TILE)
        for done, window in enumerate(windows):
            progress.advance(done / len(windows))
            before, after = self.before(window), self.after(window)
            marks = self.change(window) if self.change else (before != after).astype(int)
            valid = (before >= 0) & (after >= 0) & (marks >= 0)
            pairs = before * self.classes + np.where(marks == 1, after, before)
            yield window, np.where(valid, pairs, -1), valid & (marks == 1) & (before == after)

    def areas(self, progress: Progress) -> tuple[np.ndarray, float]:
        """The (from, to) square metres, and the area marked as change whose class stays."""
        ground = GroundArea(self.grid)
        totals = np.zeros(self.classes**2 + 1)
        unexplained = 0.0
        for window, pairs, stays in self.tiles(progress):
            totals += np.bincount(pairs.ravel() + 1, ground.of(window).ravel(), len(totals))
            unexplained += float(ground.of(window)[stays].sum())
        return totals[1:].reshape(self.classes, -1), unexplained
