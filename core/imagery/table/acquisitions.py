"""Sorts sheets into acquisitions: the bands and the quality band of one footprint at one time."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ...geometry.grid import overlaps
from ...runtime.translation import tr
from ..products.names import CLOUD, FLAG, QA60, date_in, shared_words
from ..products.paths import shared_start
from ..products.product import SENTINEL_2
from .band_table import AND, NAME, BandSource, grouped
from .granules import Sheet

# Footprints that share this much of each other are one, and with less than that lie side by side.
SAME_PLACE, BESIDE = 0.9, 0.5


@dataclass(eq=False)
class Acquisition:
    """The `sheets` of one footprint at one time. The first has data.

    `sharers` are other acquisitions that its quality band masks too.
    """

    sheets: list[Sheet]
    sharers: list[Acquisition] = field(default_factory=list)

    @property
    def first(self) -> Sheet:
        """The sheet that stands for all."""
        return self.sheets[0]

    @property
    def data(self) -> list[BandSource]:
        """The rows that are learned from."""
        return [row for sheet in self.sheets for row in sheet.data]

    @property
    def quality(self) -> list[BandSource]:
        """The rows that mask clouds."""
        return [row for sheet in self.sheets for row in sheet.quality]

    @property
    def title(self) -> str:
        """For the user."""
        clues, date = self.first.clues, self.first.date
        level = {1: " L1C", 2: " L2A"} if clues.sensor is SENTINEL_2 else {1: " Level 1"}
        sensor = clues.sensor and clues.sensor.name + level.get(clues.level, "")
        file = "" if sensor and self.first.is_band_file else self.first.rows[0].raster.title
        date = None if date_in(file) else date
        return ", ".join(str(part) for part in (date, sensor, clues.tile, file) if part)

    def replace_rows(self, old: Sequence[BandSource], new: Sequence[BandSource]) -> None:
        """Puts each of `new` in the place of the same one of `old`."""
        successors = dict(zip(map(id, old), new))
        for sheet in self.sheets:
            sheet.revise(old, lambda row: successors[id(row)])


def gather_acquisitions(sheets: Sequence[Sheet]) -> list[Acquisition]:
    """Those of the `sheets` that have data. Coarser copies of a band are left out."""
    acquisitions: list[Acquisition] = []
    for group in grouped((sheet for sheet in sheets if sheet.data), _origin).values():
        shares = overlaps(*[[sheet.box for sheet in group]] * 2)
        is_same_place = np.minimum(shares, shares.T) >= SAME_PLACE
        homes: dict[int, Acquisition] = {}
        for at, sheet in enumerate(group):
            near = (home for other, home in homes.items() if is_same_place[at, other])
            if home := next((each for each in near if _belongs(sheet, each)), None):
                home.sheets.append(sheet)
            else:
                homes[at] = Acquisition([sheet])
        acquisitions += homes.values()
    for each in acquisitions:
        if each.first.scene:
            _keep_finest([sheet for sheet in each.sheets if sheet.is_published])
    return acquisitions


def attach_quality(sheets: Sequence[Sheet], acquisitions: Sequence[Acquisition]) -> None:
    """Gives each of `sheets`, which are quality files, to the acquisition that it was made for."""
    dates = {each.first.date for each in acquisitions}
    for sheet in sheets:
        fitting = [
            each
            for each in acquisitions
            if (each.first.date == sheet.date or not sheet.date or dates == {None})
            and _is_of(sheet, each.first)
        ]
        if fitting and (sheet.date or len({each.first.date for each in fitting}) == 1):
            max(fitting, key=lambda each: _kinship(sheet, each.first)).sheets.append(sheet)
        else:
            sheet.ignore(sheet.quality, NAME, tr("no band is known to share its date and place"))
    for each in acquisitions:
        _keep_finest([sheet for sheet in each.sheets if sheet.quality and not sheet.data])
    masked = {other for each in acquisitions for other in each.sharers}
    lenders = [each for each in acquisitions if each.quality]
    for other in (each for each in acquisitions if not each.quality and each not in masked):
        if lender := next((each for each in lenders if _also_masks(each, other)), None):
            lender.sharers.append(other)


def _also_masks(lender: Acquisition, other: Acquisition) -> bool:
    """A quality file covers the other files of its date, and without a date the tiles beside."""
    first, box = lender.first, other.first.box
    is_beside = box.intersection(first.box).size < BESIDE * box.size
    return (
        _origin(first) == _origin(other.first)
        and bool(first.date or is_beside)
        and any(
            sheet.quality
            and not sheet.data
            and sheet.box.intersection(box).size >= SAME_PLACE * box.size
            for sheet in lender.sheets
        )
    )


def is_full_scheme(row: BandSource) -> bool:
    """Whether a quality row's name promises cloud and shadow alike, which makes others needless."""
    return row.name not in (QA60, FLAG, CLOUD)


def name_acquisitions(acquisitions: Sequence[Acquisition]) -> None:
    """Writes a name of its own in the rows of each."""
    names = {}
    for title, alike in grouped(acquisitions, lambda each: each.title).items():
        for number, each in enumerate(sorted(alike, key=lambda a: -a.first.box.size), 1):
            names[each] = title if number == 1 else f"{title} ({number})"
    for each in acquisitions:
        masked = AND.join(names[other] for other in (each, *each.sharers))
        for sheet in each.sheets:
            name = masked if sheet.quality and not sheet.data else names[each]
            sheet.rows = [replace(row, acquisition=name) for row in sheet.rows]


def _origin(sheet: Sheet) -> tuple[object, ...]:
    clues = sheet.clues
    return sheet.date, clues.sensor and clues.sensor.name, clues.tile, clues.product


def _belongs(sheet: Sheet, acquisition: Acquisition) -> bool:
    """A file of several bands is an acquisition of its own, and so is a band that comes again."""
    if len(sheet.data) > 1 or len(acquisition.first.data) > 1:
        return False
    if sheet.scene:
        return {sheet.clues.level, acquisition.first.clues.level} != {1, 2}
    name = sheet.data[0].name
    return not name or all(row.name != name for row in acquisition.data)


def _is_of(quality: Sheet, data: Sheet) -> bool:
    mine, its = quality.clues, data.clues
    pairs = ((mine.sensor, its.sensor), (mine.tile, its.tile))
    is_alike = all(not first or not second or first == second for first, second in pairs)
    return is_alike and quality.box.intersection(data.box).size > 0


def _kinship(quality: Sheet, data: Sheet) -> tuple[object, ...]:
    paths = [sheet.rows[0].path for sheet in (quality, data)]
    shared = quality.box.intersection(data.box).size / max(quality.box.size, data.box.size)
    folders = shared_start(*(path.split("/")[:-1] for path in paths))
    return round(shared, 1), folders, shared_words(*paths)


def _keep_finest(sheets: Sequence[Sheet]) -> None:
    for alike in grouped(sheets, lambda sheet: (sheet.data or sheet.quality)[0].name).values():
        finest = max(alike, key=lambda sheet: sheet.grid.window.size)
        for sheet in alike:
            if sheet is not finest and sheet.box.intersection(finest.box).size > sheet.box.size / 2:
                sheet.ignore(sheet.rows, NAME, tr("it is a second copy of a band, and no finer"))
