"""Joins a model's bands to those of another image, by their names and dates."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from string import ascii_uppercase

from ..imagery.band import Band
from ..imagery.products.layer import SPECTRUM
from ..imagery.table.band_table import grouped
from ..legend import name_key
from .model import Model

_MATCHING_KEYS: Sequence[Callable[[Band], str]] = (
    lambda band: name_key(band.common_name) if band.is_named else "",
    lambda band: name_key(band.own_name),
    lambda band: band.code.lstrip(ascii_uppercase + "_0"),  # so that SR_B4 is B04
    lambda band: "nir" if band.common_name in ("nir", "nir08") else "",
)


def match_bands(model: Model, bands: Sequence[Band]) -> tuple[list[Band | None], bool]:
    """For each of the model's bands, the image's, or None. Also says whether names decided.

    Only where one of the two has no name does the order count, and then only if the image has as
    many bands as the training image.
    """
    found: dict[int, Band] = {}
    for key_of in _MATCHING_KEYS:
        used = set(found.values())
        offered = grouped((band for band in bands if band not in used), key_of)
        wanted = grouped((band for band in model.bands if band.index not in found), key_of)
        for key in filter(None, wanted):
            pairs = _paired(wanted[key], offered.get(key, []))
            found |= {
                mine.index: its for mine, its in pairs if not _are_different_colours(mine, its)
            }
    by_name = all(band.index in found for band in model.bands)
    if not by_name and len(bands) == model.band_count:
        taken = {band.index for band in found.values()}
        rest = [index for index in range(len(bands)) if index not in found]
        by_order = dict(zip(rest, (band for band in bands if band.index not in taken)))
        for band in model.bands:
            other = by_order.get(band.index)
            if other is not None and not (band.is_named and other.is_named):
                found[band.index] = other
    return [found.get(band.index) for band in model.bands], by_name


def _are_different_colours(first: Band, second: Band) -> bool:
    """Whether two bands differ in colour: B4 is red on one sensor, near-infrared on another."""
    kinds = {first.common_name.removesuffix("08"), second.common_name.removesuffix("08")}
    return len(kinds) == 2 and kinds <= set(SPECTRUM)


def _paired(wanted: Sequence[Band], offered: Sequence[Band]) -> list[tuple[Band, Band]]:
    """Pairs the dates of one kind of band: in order if they are as many, and else by season."""
    if len(wanted) == len(offered):
        if all(band.date for band in (*wanted, *offered)):
            wanted = sorted(wanted, key=lambda band: str(band.date))
            offered = sorted(offered, key=lambda band: str(band.date))
        return list(zip(wanted, offered))
    gaps = []
    for mine in wanted:
        for its in offered:
            if not (mine.date and its.date):
                return []
            days = abs((mine.date - its.date).days)
            days_in_season = round(min(days % 365.25, -days % 365.25))
            gaps.append((days_in_season, days, mine, its))
    pairs: dict[Band, Band] = {}
    for _, _, mine, its in sorted(gaps, key=lambda gap: gap[:2]):
        if mine not in pairs and its not in pairs.values():
            pairs[mine] = its
    return list(pairs.items())
