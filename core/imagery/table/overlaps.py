"""Compares granules of one date where they overlap: are they tiles, copies, or different images?"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ...geometry.grid import Grid, footprint, overlaps
from ...runtime.feedback import Progress
from ...runtime.translation import tr
from ..reading.readers import Readers
from .acquisitions import BESIDE, SAME_PLACE, Acquisition
from .band_table import NAME, PIXELS, BandSource, grouped
from .granules import Granule
from .probes import probe, without_any_fill

_COMPARED_BANDS = 3
_COMPARED_VALUES = 2**15
_LEAST_PIXELS = 50
# Of the pixels that two files share, this many are equal if they hold the same image.
_SAME_PIXELS = 0.98
# As a share of the values' spread: a step between tiles that would show in the map.
_NOTABLE_STEP = 0.25

Address = tuple[str, int]
Pairs = Sequence[tuple[BandSource, BandSource]]


@dataclass(frozen=True)
class Overlap:
    """How a later granule compares with an earlier one, on the bands and the ground that both have.

    Attributes:
        is_same: whether they hold the same values, or no pixel has data in both.
        adds: whether the later has data where the earlier has none.
        step: the median of the later's values less the earlier's.
        spread: the standard deviation of the earlier's values.
    """

    is_same: bool
    adds: bool
    step: float = 0.0
    spread: float = 0.0


@dataclass(frozen=True)
class Seam:
    """Where the tiles of two `acquisitions` overlap, and the `step` between their values."""

    acquisitions: tuple[str, str]
    step: float
    is_even: bool


@dataclass(frozen=True)
class Comparison:
    """What the overlaps showed.

    Attributes:
        copies: the rows that are left out, since others hold the same.
        other_images: for a granule's address, those of different images of its date and place.
    """

    copies: Sequence[BandSource]
    other_images: Mapping[Address, set[Address]]
    seams: Sequence[Seam]


def compare(
    acquisitions: Sequence[Acquisition], readers: Readers, progress: Progress
) -> Comparison:
    """Compares each granule with the earlier ones of its date that it overlaps."""
    comparer = _Comparer(readers)
    with_data = (each for own in acquisitions for each in own.granules if each.data)
    for granules in grouped(with_data, lambda each: each.date).values():
        # Where two are copies, the corrected, the larger and the finer one stays.
        granules.sort(key=lambda g: (g.origin.level == 1, -g.box.size, -g.grid.window.size))
        boxes = [each.box for each in granules]
        shares = overlaps(boxes, boxes)
        for at, later in enumerate(granules):
            progress.check()
            shared = np.maximum(shares[at, :at], shares[:at, at])
            # Lone bands without names are as often two variables as two tiles.
            is_vague = len(later.data) == 1 and not later.data[0].name
            is_joined = False
            for other in np.argsort(-shared, kind="stable")[: np.count_nonzero(shared)]:
                if shared[other] >= (BESIDE if is_vague else SAME_PLACE):
                    comparer.at_one_place(granules[other], later, shares[at, other] > 0.99)
                elif not is_joined:
                    is_joined = comparer.side_by_side(granules[other], later, shared[other])
    return Comparison([*comparer.copies.values()], comparer.other_images, comparer.seams)


class _Comparer:
    def __init__(self, readers: Readers) -> None:
        self._readers = readers
        self._probes: dict[tuple[object, ...], np.ndarray] = {}
        self.copies: dict[Address, BandSource] = {}
        self.other_images: dict[Address, set[Address]] = {}
        self.seams: list[Seam] = []

    def at_one_place(self, earlier: Granule, later: Granule, is_within: bool) -> None:
        pairs = self._pairs(earlier, later)
        is_one_scene = later.scene and later.scene == earlier.scene
        if is_one_scene and (earlier.origin.level, later.origin.level) == (2, 1):
            self._leave_out(later.data, NAME, tr("the same scene is also given at Level 2"))
        elif pairs and pairs[0][0].acquisition == pairs[0][1].acquisition:
            self._mark_as_different(earlier, later)
        elif pairs:
            overlap = self._overlap(pairs)
            # Cropped to a site in their overlap, two tiles of one pass lie in the same place.
            is_one_pass = earlier.scene and later.scene and earlier.product is later.product
            is_of_one_kind = is_one_pass and later.is_band_file and earlier.is_band_file
            if not (overlap.is_same or is_of_one_kind):
                self._mark_as_different(earlier, later)
            elif is_within and not overlap.adds:
                reason = tr("it is a second copy of {path}").format(path=_location_text(earlier))
                self._leave_out([row for _, row in pairs], PIXELS, reason)

    def side_by_side(self, earlier: Granule, later: Granule, shared: float) -> bool:
        """Records the seam between two tiles. Returns whether they have a band in common."""
        pairs = self._pairs(earlier, later)
        overlap = self._overlap(pairs) if pairs else None
        if overlap and overlap.spread:
            has_step = abs(overlap.step) > _NOTABLE_STEP * overlap.spread
            is_even = not has_step and (shared < BESIDE or overlap.is_same)
            names = pairs[0][0].acquisition, pairs[0][1].acquisition
            self.seams.append(Seam(names, overlap.step, bool(is_even)))
        return bool(pairs)

    def _leave_out(self, rows: Sequence[BandSource], basis: str, reason: str) -> None:
        self.copies |= {row.address: row.ignored(basis, reason) for row in rows}

    def _mark_as_different(self, first: Granule, second: Granule) -> None:
        self.other_images.setdefault(first.address, set()).add(second.address)
        self.other_images.setdefault(second.address, set()).add(first.address)

    def _pairs(self, earlier: Granule, later: Granule) -> Pairs:
        first = self._rows_by_band(earlier)
        second = self._rows_by_band(later)
        return [(row, second[band]) for band, row in first.items() if band in second]

    def _rows_by_band(self, granule: Granule) -> dict[object, BandSource]:
        rows = granule.data
        return {
            band_identity(row, at, len(rows)): row
            for at, row in enumerate(rows)
            if row.address not in self.copies
        }

    def _overlap(self, pairs: Pairs) -> Overlap:
        chosen = pairs[:: math.ceil(len(pairs) / _COMPARED_BANDS)]
        grids = [self._readers.grid(row) for row in chosen[0]]
        shared = footprint(*grids)
        if not shared.size:
            return Overlap(is_same=True, adds=True)
        earlier, later = (self._probe(rows, grids[1].cropped(shared)) for rows in zip(*chosen))
        both = ~np.isnan(earlier + later)
        adds = bool((np.isnan(earlier) & ~np.isnan(later)).mean() > 0.001)
        if both.sum() < _LEAST_PIXELS:
            return Overlap(is_same=True, adds=adds)
        differences = (later - earlier)[both]
        spread = float(earlier[both].std())
        is_same = (np.abs(differences) <= 1e-3 * spread).mean() >= _SAME_PIXELS
        return Overlap(bool(is_same), adds, float(np.median(differences)), spread)

    def _probe(self, rows: Sequence[BandSource], grid: Grid) -> np.ndarray:
        key = grid, *((row.path, row.band, row.offset) for row in rows)
        if key not in self._probes:
            plain = [without_any_fill(row) for row in rows]
            self._probes[key] = probe(plain, grid, self._readers, _COMPARED_VALUES)
        return self._probes[key]


def band_identity(row: BandSource, place: int, count: int) -> object:
    """A key shared by rows that can be one band: the name, or else the `place` among `count`."""
    return row.key[1] or (place, count)


def _location_text(granule: Granule) -> str:
    """Names a granule in a message: by its file or, for a product's band, by its folder."""
    first = granule.rows[0]
    if granule.is_published:
        return tr("a band in “{folder}”").format(folder=first.path.split("/")[-2])
    return f"“{first.raster.title}”"
