"""Gives every row its key, a date and a name, so that tiles share one and nothing else does."""

from __future__ import annotations

import datetime
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...geometry.grid import overlaps
from ...legend import name_key
from ...runtime.translation import tr
from ..products.names import shared_words, without_date
from .acquisitions import BESIDE, SAME_PLACE, Acquisition
from .band_table import DATA, BandSource, grouped
from .granules import Sheet
from .overlaps import kind_of

# Landsat passes the next path a week later, and returns after 16 days.
_SAME_PASS_DAYS = 9
# The basis of a date that was taken from a neighbouring tile.
NEIGHBOUR = "neighbour"


def join_dates(acquisitions: Sequence[Acquisition]) -> None:
    """Gives neighbouring tiles one date if they are days apart, or are never seen together.

    Stacked, each would have bands that the other lacks, and no label would carry over.
    """
    dated = (each for each in acquisitions if each.data and each.first.date)
    for alike in grouped(dated, _kind).values():
        _join(sorted(alike, key=lambda each: str(each.first.date)))


def _join(members: Sequence[Acquisition]) -> None:
    shares = overlaps(*[[each.first.box for each in members]] * 2)
    tiles = np.array([each.first.clues.tile for each in members])
    is_other_tile = (tiles[:, None] != tiles) & (tiles[:, None] != "") & (tiles != "")
    is_beside = np.maximum(shares, shares.T) < np.where(is_other_tile, SAME_PLACE, BESIDE)
    days = np.array([(each.first.date or datetime.date.min).toordinal() for each in members])
    is_near = np.abs(days[:, None] - days) <= _SAME_PASS_DAYS
    # Two places are seen together if any two of their acquisitions are near in time.
    is_here = (~is_beside).astype(np.float32)
    may_join = is_beside & (is_near | (is_here @ is_near.astype(np.float32) @ is_here == 0))
    layers: list[np.ndarray] = []
    for day in np.unique(days):
        own = np.flatnonzero(days == day)
        free = [at for at, layer in enumerate(layers) if may_join[np.ix_(own, layer)].all()]
        if not free:
            layers.append(own)
            continue
        at = free[-1] if is_near[own[0], layers[free[-1]][0]] else free[0]
        layers[at] = np.append(layers[at], own)
        joint = members[layers[at][0]].first.date
        for sheet in (sheet for index in own.tolist() for sheet in members[index].sheets):
            sheet.rows = [row.knowing(NEIGHBOUR, date=joint) for row in sheet.rows]


@dataclass
class _Band:
    """The `sheets` that together give one band, and the `first` row among them."""

    name: str
    sheets: set[Sheet]
    first: BandSource


def name_bands(sheets: Sequence[Sheet], rivals: Mapping[Sheet, set[Sheet]]) -> None:
    """A row joins a band of its kind unless that has one of its `rivals`, and else starts one."""
    bands: dict[tuple[object, object], list[_Band]] = {}
    counts, taken = Counter[object](), Counter[object]()
    for sheet in sheets:
        data, names = sheet.data, {}
        for place, row in enumerate(data):
            alike = bands.setdefault((row.date, kind_of(row, place, len(data))), [])
            free = [band for band in alike if band.sheets.isdisjoint(rivals[sheet])]
            if free:
                band = max(free, key=lambda band: shared_words(band.first.path, row.path))
            else:
                counts[row.date] += 1
                name = row.name or _made_up_name(row, len(data), counts[row.date])
                alike.append(band := _Band(numbered(name, row.date, taken), set(), row))
            band.sheets.add(sheet)
            names[id(row)] = band.name
        sheet.rows = [replace(r, name=names[id(r)]) if r.role == DATA else r for r in sheet.rows]


def numbered(name: str, date: datetime.date | None, taken: Counter[object]) -> str:
    """`name`, with a number from its second use on a date. `taken` counts the uses."""
    taken[date, name_key(name)] += 1
    uses = taken[date, name_key(name)]
    return name if uses == 1 else f"{name} ({uses})"


def _made_up_name(row: BandSource, count: int, number: int) -> str:
    title = without_date(row.own_name) if count == 1 else ""
    return title or tr("band {number}").format(number=number)


def _kind(acquisition: Acquisition) -> object:
    """Equal for acquisitions that have the same bands."""
    first, rows = acquisition.first, acquisition.data
    if first.is_band_file and first.clues.sensor:
        return first.clues.sensor.name, rows[0].unit
    return tuple(sorted(row.key[1] for row in rows))
