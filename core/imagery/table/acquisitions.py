"""Sorts granules into acquisitions: the bands and the cloud mask of one footprint at one time."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...geometry.grid import overlaps
from ...runtime.translation import tr
from ..products.names import date_in, shared_words
from ..products.paths import shared_start
from .band_table import AND, NAME, BandSource, grouped
from .granules import Granule

# Footprints that share this much of each other are one.
SAME_PLACE = 0.9
# Footprints that share less than this lie side by side.
BESIDE = 0.5


@dataclass(frozen=True, eq=False)
class Acquisition:
    """The `granules` of one footprint at one time. No other has its `name`."""

    granules: tuple[Granule, ...]
    name: str = ""

    @property
    def first(self) -> Granule:
        """The granule that stands for all."""
        return self.granules[0]

    @property
    def data(self) -> list[BandSource]:
        """The rows that are learned from."""
        return [row for each in self.granules for row in each.data]

    @property
    def quality(self) -> list[BandSource]:
        """The rows that mask clouds."""
        return [row for each in self.granules for row in each.quality]

    def revised(self, rows: Iterable[BandSource]) -> Acquisition:
        """A copy in which each of `rows` replaces the row with its address, if there is one."""
        by_file = grouped(rows, lambda row: row.path)
        granules = []
        for granule in self.granules:
            paths = {row.path for row in granule.rows}
            own = [row for path in paths for row in by_file.get(path, ())]
            granules.append(granule.revised(own))
        return replace(self, granules=tuple(granules))


def sort_into_acquisitions(granules: Sequence[Granule]) -> tuple[list[Acquisition], list[Granule]]:
    """The acquisitions, and the granules that belong to none."""
    groups = _footprints([each for each in granules if each.data])
    rest = [each for each in granules if not (each.data or each.quality)]
    dates = {group[0].date for group in groups}
    for mask in (each for each in granules if each.is_mask):
        if group := _group_of_mask(mask, groups, is_undated=dates == {None}):
            group.append(mask)
        else:
            rest.append(mask.ignored(NAME, tr("no band is known to share its date and place")))
    return _named([Acquisition(_without_coarser_copies(group)) for group in groups]), rest


def _footprints(granules: Sequence[Granule]) -> list[list[Granule]]:
    groups: list[list[Granule]] = []
    for alike in grouped(granules, _source).values():
        boxes = [each.box for each in alike]
        shares = overlaps(boxes, boxes)
        is_same_place = np.minimum(shares, shares.T) >= SAME_PLACE
        by_first: dict[int, list[Granule]] = {}
        for at, granule in enumerate(alike):
            near = (group for other, group in by_first.items() if is_same_place[at, other])
            if group := next((each for each in near if _belongs(granule, each)), None):
                group.append(granule)
            else:
                by_first[at] = [granule]
        groups += by_first.values()
    return groups


def _source(granule: Granule) -> tuple[object, ...]:
    origin = granule.origin
    return origin.date, origin.product, origin.tile, origin.download


def _belongs(granule: Granule, group: Sequence[Granule]) -> bool:
    """Whether `granule` may join `group`. A file of several bands, or a repeated band, may not."""
    if len(granule.data) > 1 or len(group[0].data) > 1:
        return False
    if granule.scene:
        return {granule.origin.level, group[0].origin.level} != {1, 2}
    name = granule.data[0].name
    return not name or all(each.data[0].name != name for each in group)


def _group_of_mask(
    mask: Granule, groups: Sequence[list[Granule]], is_undated: bool
) -> list[Granule] | None:
    """The group that a mask was made for. Without a date, all that it fits must share theirs."""
    fitting = [
        group
        for group in groups
        if (group[0].date == mask.date or not mask.date or is_undated) and _fits(mask, group[0])
    ]
    if not fitting or not (mask.date or len({group[0].date for group in fitting}) == 1):
        return None
    return max(fitting, key=lambda group: _likeness(mask, group[0]))


def _fits(mask: Granule, data: Granule) -> bool:
    pairs = ((mask.product, data.product), (mask.origin.tile, data.origin.tile))
    is_alike = all(not first or not second or first == second for first, second in pairs)
    return is_alike and mask.box.intersection(data.box).size > 0


def _likeness(mask: Granule, data: Granule) -> tuple[object, ...]:
    """A sort key for how well `mask` fits `data`: by footprint, then folders, then names."""
    paths = [each.rows[0].path for each in (mask, data)]
    shared = mask.box.intersection(data.box).size / max(mask.box.size, data.box.size)
    folders = shared_start(*(path.split("/")[:-1] for path in paths))
    return round(shared, 1), folders, shared_words(*paths)


def _without_coarser_copies(group: Sequence[Granule]) -> tuple[Granule, ...]:
    candidates = [each for each in group if each.is_mask or (each.scene and each.is_published)]
    copies = set()
    for alike in grouped(candidates, lambda each: (each.data or each.quality)[0].name).values():
        finest = max(alike, key=lambda each: each.grid.window.size)
        for each in alike:
            if each is not finest and each.box.intersection(finest.box).size > each.box.size / 2:
                copies.add(each)
    reason = tr("it is a second copy of a band, and no finer")
    return tuple(each.ignored(NAME, reason) if each in copies else each for each in group)


def _named(acquisitions: Sequence[Acquisition]) -> list[Acquisition]:
    """Names the acquisitions. Each row gets its own one's name, and a mask's row all it masks."""
    names = {}
    for title, alike in grouped(acquisitions, _title).items():
        for number, each in enumerate(sorted(alike, key=lambda a: -a.first.box.size), 1):
            names[each] = title if number == 1 else f"{title} ({number})"
    masked = {each: [names[each]] for each in acquisitions if each.quality}
    for other in (each for each in acquisitions if not each.quality):
        if owner := next((each for each in masked if _also_masks(each, other)), None):
            masked[owner].append(names[other])
    named = []
    for each in acquisitions:
        rows = [
            replace(row, acquisition=AND.join(masked[each]) if granule.is_mask else names[each])
            for granule in each.granules
            for row in granule.rows
        ]
        named.append(replace(each.revised(rows), name=names[each]))
    return named


def _title(acquisition: Acquisition) -> str:
    first = next((each for each in acquisition.granules if each.data), acquisition.first)
    origin = first.origin
    product = first.product
    name = ""
    if product:
        name = f"{product.name} {product.level_names.get(origin.level, '')}".strip()
    file = "" if product and first.is_band_file else first.rows[0].raster.title
    date = None if date_in(file) == origin.date else origin.date
    return ", ".join(str(part) for part in (date, name, origin.tile, file) if part)


def _also_masks(owner: Acquisition, other: Acquisition) -> bool:
    """Whether `owner`'s mask covers `other`: a file of its date or, undated, a tile beside it."""
    box = other.first.box
    is_beside = box.intersection(owner.first.box).size < BESIDE * box.size
    if _source(owner.first) != _source(other.first) or not (owner.first.date or is_beside):
        return False
    masks = (each for each in owner.granules if each.is_mask)
    return any(each.box.intersection(box).size >= SAME_PLACE * box.size for each in masks)
