"""Where the pixels contradict the files, or each other, only the user can say which holds."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from ...runtime.translation import tr
from .acquisitions import BESIDE
from .band_table import ASSUMED, DATA, DISPUTED, BandSource, grouped
from .overlaps import Seam
from .pixel_checks import Checked

# A step lies within this share of the difference between two offsets, if that is its cause.
_TOLERANCE = 0.25
# Tiles whose values differ by more than this factor are in different units.
_OTHER_UNITS = 300


def with_doubts(
    rows: Sequence[BandSource], checked: Sequence[Checked], seams: Sequence[Seam]
) -> list[BandSource]:
    """The `rows` of the `checked` acquisitions, with any doubts. They must have their keys."""
    varying = {each.acquisition.name: each for each in checked if _offsets(each)}
    data = [row for row in rows if row.role == DATA]
    reasons = _unproven_tiles(data, seams) | _unlike_dates([*varying.values()])
    reasons |= _unlike_tiles(seams, varying)
    for row in (row for row in data if row.basis.get("offset") == DISPUTED):
        reason = tr("“{name}” states an offset of {offset:g}, but has pixels too dark for that.")
        reasons[row.acquisition] = reason.format(name=row.acquisition, offset=row.offset)
    units = _unlike_units(data, {each.acquisition.name: each.size for each in checked})

    def doubted(row: BandSource) -> BandSource:
        if row.role == DATA and row.acquisition in reasons and "offset" in row.basis:
            choices = tr("Its offset is {offset:g} if its numbers still hold one, and 0 if not.")
            choices = choices.format(offset=min(_offsets(varying[row.acquisition])))
            row = row.knowing(DISPUTED, offset=row.offset)
            return replace(row, doubt=f"{reasons[row.acquisition]} {choices}")
        if row.role == DATA and row.acquisition in units:
            return replace(row, doubt=units[row.acquisition])
        return row

    return [doubted(row) for row in rows]


def _offsets(checked: Checked) -> Sequence[float]:
    """The offsets that an acquisition may have. Empty if its offset is settled."""
    product = checked.acquisition.first.product
    rows = checked.acquisition.data
    is_scaled = product and any(row.scale == product.scale for row in rows)
    # Only what a product's metadata declares is not probed.
    return product.offsets if product and is_scaled and checked.darkest else ()


def _is_an_offset(steps: Sequence[float], checked: Checked) -> bool:
    shares = np.array(steps) / np.ptp(_offsets(checked))
    return bool((np.abs(shares - 1) < _TOLERANCE).all() or (np.abs(shares + 1) < _TOLERANCE).all())


def _unproven_tiles(rows: Sequence[BandSource], seams: Sequence[Seam]) -> dict[str, str]:
    agreeing = {name for seam in seams if seam.is_even for name in seam.acquisitions}
    reason = tr("“{name}” has no metadata, no dark ground and no overlap with the other tiles.")
    reasons: dict[str, str] = {}
    for tiles in grouped(rows, lambda row: row.key).values():
        assumed = [row.acquisition for row in tiles if row.basis.get("offset") == ASSUMED]
        if len(assumed) < len(tiles):
            reasons |= {name: reason.format(name=name) for name in assumed if name not in agreeing}
    return reasons


def _unlike_tiles(seams: Sequence[Seam], varying: dict[str, Checked]) -> dict[str, str]:
    reason = tr("“{name}” differs by {step:.2f} from “{other}”, where they overlap.")
    reasons = {}
    for seam in seams:
        for name, other in (seam.acquisitions, seam.acquisitions[::-1]):
            if name in varying and _is_an_offset([seam.step], varying[name]):
                reasons[name] = reason.format(name=name, step=abs(seam.step), other=other)
    return reasons


def _unlike_dates(series: Sequence[Checked]) -> dict[str, str]:
    """The reason to doubt each date that lies an offset away from most others, by its name.

    Haze or a season moves each band by another amount, and a wrong offset all by the same.
    """
    odd = dict[str, list[str]]()
    agreeing = Counter[str]()
    for first, second in combinations(series, 2):
        box = first.acquisition.first.box
        other = second.acquisition.first.box
        names = [name for name in first.darkest if name in second.darkest]
        if len(names) < 2 or box.intersection(other).size < BESIDE * max(box.size, other.size):
            continue
        steps = [first.darkest[name] - second.darkest[name] for name in names]
        for one, two in ((first, second), (second, first)):
            if _is_an_offset(steps, first):
                odd.setdefault(one.acquisition.name, []).append(two.acquisition.name)
            else:
                agreeing[one.acquisition.name] += 1
    reason = tr("In every band, the dark ground of “{name}” is an offset away from “{other}”.")
    return {
        name: reason.format(name=name, other=others[0])
        for name, others in odd.items()
        if len(others) > agreeing[name]
    }


def _unlike_units(rows: Sequence[BandSource], sizes: dict[str, float]) -> dict[str, str]:
    doubts = {}
    for tiles in grouped(rows, lambda row: row.key).values():
        own = ((sizes[row.acquisition], row.acquisition) for row in tiles)
        known = sorted(pair for pair in own if np.isfinite(pair[0]))
        if known and known[-1][0] > _OTHER_UNITS * known[0][0] > 0:
            (small, first) = known[0]
            (large, second) = known[-1]
            doubts[second] = tr(
                "The tiles “{first}” and “{second}” are in different units: their values are about "
                "{small:.2g} and {large:.2g}. One of them needs another scale."
            ).format(first=first, second=second, small=small, large=large)
    return doubts
