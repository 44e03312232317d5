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
from .band_table import BandSource, grouped
from .granules import Granule
from .overlaps import Address, band_identity

# Landsat passes the next path a week later, and returns after 16 days.
_SAME_PASS_DAYS = 9
# The basis of a date that was taken from a neighbouring tile.
NEIGHBOUR = "neighbour"


def with_joint_dates(acquisitions: Sequence[Acquisition]) -> list[Acquisition]:
    """Neighbouring tiles get one date if they are days apart, or are never seen together.

    Stacked, each would have bands that the other lacks, and no label would carry over.
    """
    dated = (each for each in acquisitions if each.data and each.first.date)
    joined: dict[Acquisition, Acquisition] = {}
    for alike in grouped(dated, _band_set).values():
        for each, date in _joint_dates(sorted(alike, key=lambda a: str(a.first.date))).items():
            rows = (row for granule in each.granules for row in granule.rows)
            joined[each] = each.revised(row.knowing(NEIGHBOUR, date=date) for row in rows)
    return [joined.get(each, each) for each in acquisitions]


def _joint_dates(members: Sequence[Acquisition]) -> dict[Acquisition, datetime.date | None]:
    """The new date of each of `members`, given in order of date, that joins an earlier one."""
    boxes = [each.first.box for each in members]
    shares = overlaps(boxes, boxes)
    tiles = np.array([each.first.origin.tile for each in members])
    is_other_tile = (tiles[:, None] != tiles) & (tiles[:, None] != "") & (tiles != "")
    is_beside = np.maximum(shares, shares.T) < np.where(is_other_tile, SAME_PLACE, BESIDE)
    days = np.array([(each.first.date or datetime.date.min).toordinal() for each in members])
    is_near = np.abs(days[:, None] - days) <= _SAME_PASS_DAYS
    # Two places are seen together if any two of their acquisitions are near in time.
    is_here = (~is_beside).astype(np.float32)
    may_join = is_beside & (is_near | (is_here @ is_near.astype(np.float32) @ is_here == 0))
    layers: list[np.ndarray] = []
    dates: dict[Acquisition, datetime.date | None] = {}
    for day in np.unique(days):
        own = np.flatnonzero(days == day)
        free = [at for at, layer in enumerate(layers) if may_join[np.ix_(own, layer)].all()]
        if not free:
            layers.append(own)
            continue
        at = free[-1] if is_near[own[0], layers[free[-1]][0]] else free[0]
        layers[at] = np.append(layers[at], own)
        dates |= {members[index]: members[layers[at][0]].first.date for index in own.tolist()}
    return dates


@dataclass
class _Band:
    """The `granules` that together give one band, and the `first` row among them."""

    name: str
    granules: set[Address]
    first: BandSource


def with_band_names(
    granules: Sequence[Granule], other_images: Mapping[Address, set[Address]]
) -> list[Granule]:
    """The granules with a band's name for every data row.

    A row joins a like band, unless that has another image of its place. Otherwise it starts one.
    """
    bands: dict[tuple[object, object], list[_Band]] = {}
    counts = Counter[object]()
    taken = Counter[object]()
    named = []
    for granule in granules:
        data = granule.data
        rows = []
        apart = {granule.address, *other_images.get(granule.address, ())}
        for place, row in enumerate(data):
            alike = bands.setdefault((row.date, band_identity(row, place, len(data))), [])
            free = [band for band in alike if band.granules.isdisjoint(apart)]
            if free:
                band = max(free, key=lambda band: shared_words(band.first.path, row.path))
            else:
                counts[row.date] += 1
                name = row.name or _made_up_name(row, len(data), counts[row.date])
                band = _Band(numbered(name, row.date, taken), set(), row)
                alike.append(band)
            band.granules.add(granule.address)
            rows.append(replace(row, name=band.name))
        named.append(granule.revised(rows))
    return named


def numbered(name: str, date: datetime.date | None, taken: Counter[object]) -> str:
    """`name`, with a number from its second use on a date. `taken` counts the uses."""
    taken[date, name_key(name)] += 1
    uses = taken[date, name_key(name)]
    return name if uses == 1 else f"{name} ({uses})"


def _made_up_name(row: BandSource, count: int, number: int) -> str:
    title = without_date(row.own_name) if count == 1 else ""
    return title or tr("band {number}").format(number=number)


def _band_set(acquisition: Acquisition) -> object:
    """A key that is equal for acquisitions that have the same bands."""
    first = acquisition.first
    rows = acquisition.data
    if first.is_band_file and first.product:
        return first.product, first.origin.level == 1, rows[0].scale
    return tuple(sorted(row.key[1] for row in rows))
