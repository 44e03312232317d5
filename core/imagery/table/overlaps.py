"""Compares sheets of one date where they overlap: are they tiles, copies, or different images?"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...geometry.grid import Grid, footprint, overlaps
from ...runtime.feedback import Progress
from ...runtime.translation import tr
from ..products.product import SENTINEL_2
from ..reading.readers import Readers
from .acquisitions import BESIDE, SAME_PLACE, Acquisition
from .band_table import DECLARED, NAME, PIXELS, BandSource, grouped
from .granules import Sheet
from .probes import probe, without_any_fill
from .units import ASSUMED, BASELINE_OFFSET

_COMPARED_BANDS, _COMPARED_VALUES, _LEAST_PIXELS = 3, 2**15, 50
# Of the pixels that two files share, this many are equal if they hold the same image.
_SAME_PIXELS = 0.98
# As a share of the values' spread: a step between tiles that would show in the map.
_NOTABLE_STEP = 0.25
_SURENESS = {DECLARED: 3, NAME: 2, PIXELS: 1}


@dataclass(frozen=True)
class Overlap:
    """How a later sheet compares with an earlier one, on the bands and the ground that both have.

    Attributes:
        is_same: whether they hold the same values, or no pixel has data in both.
        adds: whether the later has data where the earlier has none.
        step: the later's usual lead, and `spread` how much the earlier's values vary.
    """

    is_same: bool
    adds: bool
    step: float = 0.0
    spread: float = 0.0


class Comparer:
    """Compares `acquisitions`, and changes their rows by what it finds.

    Attributes:
        rivals: for each sheet, the others of its date and place that are different images.
        warnings: of tiles that disagree.
    """

    def __init__(self, acquisitions: Sequence[Acquisition], readers: Readers) -> None:
        self._readers = readers
        self._homes = {sheet: each for each in acquisitions for sheet in each.sheets}
        self._probes: dict[tuple[object, ...], np.ndarray] = {}
        self.rivals = {sheet: {sheet} for sheet in self._homes}
        self.warnings: list[str] = []

    def compare_all(self, progress: Progress) -> None:
        """Leaves out copies, finds rivals, and mends or names the steps between tiles."""
        with_data = (sheet for sheet in self._homes if sheet.data)
        for sheets in grouped(with_data, lambda sheet: sheet.date).values():
            # Where two are copies, the corrected, the larger and the finer one stays.
            sheets.sort(key=lambda s: (s.clues.level == 1, -s.box.size, -s.grid.window.size))
            shares = overlaps(*[[sheet.box for sheet in sheets]] * 2)
            for at, later in enumerate(sheets):
                progress.check()
                shared = np.maximum(shares[at, :at], shares[:at, at])
                is_joined = False
                for other in np.argsort(-shared, kind="stable")[: np.count_nonzero(shared)]:
                    # Lone bands without names are as often two variables as two tiles.
                    is_vague = len(later.data) == 1 and not later.data[0].name
                    if shared[other] >= (BESIDE if is_vague else SAME_PLACE):
                        self._at_one_place(sheets[other], later, shares[at, other] > 0.99)
                    elif not is_joined:
                        is_joined = self._side_by_side(sheets[other], later, shared[other])

    def _at_one_place(self, earlier: Sheet, later: Sheet, is_within: bool) -> None:
        pairs, is_one_scene = _pairs(earlier, later), later.scene and later.scene == earlier.scene
        if is_one_scene and (earlier.clues.level, later.clues.level) == (2, 1):
            later.ignore(later.data, NAME, tr("the same scene is also given at Level 2"))
        elif pairs and self._homes[earlier] is self._homes[later]:
            self._part(earlier, later)
        elif pairs:
            overlap = self._overlap(pairs)
            # Cropped to a site in their overlap, two tiles of one pass lie in the same place.
            is_one_pass = earlier.scene and later.scene and earlier.scene[0] == later.scene[0]
            is_of_one_kind = is_one_pass and later.is_band_file and earlier.is_band_file
            if not (overlap.is_same or is_of_one_kind):
                self._part(earlier, later)
            elif is_within and not overlap.adds:
                reason = tr("it is a second copy of {path}").format(path=_place(earlier))
                later.ignore([row for _, row in pairs], PIXELS, reason)

    def _part(self, first: Sheet, second: Sheet) -> None:
        self.rivals[first].add(second)
        self.rivals[second].add(first)

    def _side_by_side(self, earlier: Sheet, later: Sheet, shared: float) -> bool:
        """Whether they have a band in common."""
        if not (pairs := _pairs(earlier, later)):
            return False
        overlap = self._overlap(pairs)
        homes = self._homes[earlier], self._homes[later]
        is_sentinel = all(s.clues.sensor is SENTINEL_2 and s.data[0].unit for s in (earlier, later))
        if is_sentinel and overlap.spread and self._settle_offsets(homes, pairs[0], overlap.step):
            return True
        has_step = abs(overlap.step) > _NOTABLE_STEP * overlap.spread
        if has_step or (shared >= BESIDE and not overlap.is_same):
            warning = tr(
                "“{first}” and “{second}” are joined as tiles, but differ where they overlap, so "
                "the map may show a seam. Correct a scale or an offset in the band table or, if "
                "they are two dates, give each its date there."
            ).format(first=homes[0].title, second=homes[1].title)
            self.warnings += [warning] * (warning not in self.warnings)
        return True

    def _settle_offsets(
        self, homes: Sequence[Acquisition], rows: Sequence[BandSource], step: float
    ) -> bool:
        """Whether the `step` is none, or is that between two baselines, which it then mends."""
        baselines = step / BASELINE_OFFSET
        if abs(baselines - round(baselines)) > 0.2:
            return False
        change = round(baselines) * BASELINE_OFFSET
        offsets = [rows[0].offset + change, rows[1].offset - change]
        sureness = [_SURENESS.get(row.basis["offset"], 0) for row in rows]
        for at in np.argsort(sureness, kind="stable"):
            if round(offsets[at], 6) in (0, BASELINE_OFFSET) and sureness[at] < 3:
                if change or sureness[at] < max(sureness):
                    old = [row for row in homes[at].data if row.unit]
                    new = [row.knowing(PIXELS, offset=round(offsets[at], 6)) for row in old]
                    homes[at].replace_rows(old, new)
                    self._settle(homes[1 - at])
                return True
        return not change

    def _settle(self, acquisition: Acquisition) -> None:
        old = [row for row in acquisition.data if row.basis.get("offset") == ASSUMED]
        acquisition.replace_rows(old, [row.knowing(PIXELS, offset=row.offset) for row in old])

    def _overlap(self, pairs: Sequence[tuple[BandSource, BandSource]]) -> Overlap:
        chosen = pairs[:: -(-len(pairs) // _COMPARED_BANDS)]
        grids = [self._readers.grid(row) for row in chosen[0]]
        shared = footprint(*grids)
        if not shared.size:
            return Overlap(is_same=True, adds=True)
        earlier, later = (self._probe(rows, grids[1].cropped(shared)) for rows in zip(*chosen))
        both = ~np.isnan(earlier + later)
        adds = bool((np.isnan(earlier) & ~np.isnan(later)).mean() > 0.001)
        if both.sum() < _LEAST_PIXELS:
            return Overlap(is_same=True, adds=adds)
        differences, spread = (later - earlier)[both], float(earlier[both].std())
        is_same = (np.abs(differences) <= 1e-3 * spread).mean() >= _SAME_PIXELS
        return Overlap(bool(is_same), adds, float(np.median(differences)), spread)

    def _probe(self, rows: Sequence[BandSource], grid: Grid) -> np.ndarray:
        key = grid, *((row.path, row.band, row.offset) for row in rows)
        if key not in self._probes:
            plain = [without_any_fill(row) for row in rows]
            self._probes[key] = probe(plain, grid, self._readers, _COMPARED_VALUES)
        return self._probes[key]


def kind_of(row: BandSource, place: int, count: int) -> object:
    """Equal for rows that can be one band: by name or, without one, by their `place` of `count`."""
    return row.key[1] or (place, count)


def with_doubts_of_mosaics(rows: Sequence[BandSource], sizes: dict[str, float]) -> list[BandSource]:
    """Marks the rows that cannot safely share a band with other tiles.

    `sizes` has the usual magnitude of each acquisition's values.
    """
    doubts = {}
    for tiles in grouped(rows, lambda row: row.key).values():
        assumed = [row for row in tiles if row.basis.get("offset") == ASSUMED]
        if assumed and len(assumed) < len(tiles):
            doubts[assumed[0].acquisition] = tr(
                "“{tile}” has no metadata, no dark ground and no overlap with the other tiles. Its "
                "offset is -0.1 if its processing baseline is 04.00 or later, and 0 if not."
            ).format(tile=assumed[0].acquisition)
        known = sorted(
            (sizes[row.acquisition], row.acquisition) for row in tiles if row.acquisition in sizes
        )
        if known and known[-1][0] > 300 * known[0][0] > 0:
            doubts[known[-1][1]] = tr(
                "The tiles “{first}” and “{second}” are in different units: their values are about "
                "{small:.2g} and {large:.2g}. One of them needs another scale."
            ).format(first=known[0][1], second=known[-1][1], small=known[0][0], large=known[-1][0])
    return [replace(row, doubt=doubts.get(row.acquisition, row.doubt)) for row in rows]


def _pairs(earlier: Sheet, later: Sheet) -> list[tuple[BandSource, BandSource]]:
    first, second = (
        {kind_of(row, at, len(rows)): row for at, row in enumerate(rows)}
        for rows in (earlier.data, later.data)
    )
    return [(row, second[kind]) for kind, row in first.items() if kind in second]


def _place(sheet: Sheet) -> str:
    """Its file, or the folder of a product's many."""
    path = sheet.rows[0].path
    if sheet.is_published:
        return tr("a band in “{folder}”").format(folder=path.split("/")[-2])
    return f"“{sheet.rows[0].raster.title}”"
