"""Finds fill that no file declares, by how its pixels lie.

Fill is one exact value. Either it lies far outside all the others, or it covers the same solid
patches in several bands. In a photograph, and where bands are few, it must also surround the image.
"""

from __future__ import annotations

from collections import Counter

import numpy as np

from ..reading.collar import connected_to_edge, is_blank
from .band_table import ALL_BANDS, EDGE, PIXELS, Fill
from .probes import CORNERS, percentiles

SEVERAL_BANDS = 3
# A band with no more values than this holds flags or categories.
_MOST_CATEGORIES = 16
# How far beyond all other values fill lies, in widths of the band's range. Measurements rarely go
# negative or reach their type's limit in one leap, but cloud and roofs are far brighter than most.
_SMALL_GAP = 0.1  # for a negative value, or the type's greatest
_LOW_GAP = 1  # for any other least value
_HIGH_GAP = 10  # for any other greatest value
_CATEGORY_GAP = 50  # in a band of categories, at either end
# An enlarged image repeats every value, so fill must be this much commoner than the next one.
_LEAST_REPEATS = 4
# Fill has the same outline in each band. Dark water that was clipped to 0 has not.
_SAME_OUTLINE = 0.9
# A smaller patch in a corner is a roof or a shadow.
_LEAST_COLLAR = 0.002
# About so many pixels are enough to count distinct values, or to compare outlines.
_COUNTED_PIXELS = 5000
# A frame shows in corners of this side, which have less than this share of the median brightness.
_CORNER_SIDE = 5
_FRAME_BRIGHTNESS = 0.4


def outlying_fill(band: np.ndarray, dtype: np.dtype) -> list[Fill]:
    """The least and the greatest stored value of a band's probe, if they lie far from the rest."""
    rest = band[~np.isnan(band)]
    found = []
    if dtype.itemsize == 1 or not len(rest):  # bytes leave no room for that
        return []
    ends = (rest.min(), rest.max())
    counts = [np.count_nonzero(rest == end) for end in ends]
    if max(counts) < _LEAST_REPEATS:
        return []
    inner = rest[(rest != ends[0]) & (rest != ends[1])]
    if not len(inner):
        return []
    nearest = inner.min(), inner.max()
    if _is_measured(inner):
        width = float(np.ptp(percentiles(inner[None], [1, 99])))
        is_limit = dtype.kind != "f" and ends[1] == np.float32(np.iinfo(dtype).max)
        low_gap = _SMALL_GAP if ends[0] < 0 else _LOW_GAP
        high_gap = _SMALL_GAP if is_limit else _HIGH_GAP
        gaps = low_gap, high_gap
    else:
        width = float(min(nearest[1] - ends[0], ends[1] - nearest[0]))
        gaps = _CATEGORY_GAP, _CATEGORY_GAP
    for end, count, near, gap in zip(ends, counts, nearest, gaps):
        is_apart = abs(float(end) - float(near)) > gap * width
        if is_apart and count >= _LEAST_REPEATS * np.count_nonzero(inner == near):
            found.append(Fill(float(str(end)), basis=PIXELS))
    return found


def usual_range(band: np.ndarray, dtype: np.dtype) -> tuple[float, float] | None:
    """From a band's probe, the stored numbers that are too near the rest to be fill."""
    known = band[~np.isnan(band)]
    if dtype.itemsize == 1 or not _is_measured(known):
        return None
    least = float(known.min())
    greatest = float(known.max())
    width = float(np.ptp(percentiles(known[None], [1, 99])))
    highest = greatest + _HIGH_GAP * width
    if dtype.kind != "f" and np.iinfo(dtype).max > greatest + _SMALL_GAP * width:
        highest = min(highest, np.iinfo(dtype).max - 0.5)
    return least - _LOW_GAP * width, highest


def shared_fill(
    values: np.ndarray, is_photograph: bool, may_be_few: bool, tolerance: float
) -> list[list[Fill]]:
    """For each band of one acquisition's probe, the fill that it shares with the others.

    Args:
        values: the stored numbers.
        is_photograph: whether black and white are colours like any other.
        may_be_few: whether to look for a collar even in one or two bands.
        tolerance: how far compression may have shifted a collar's value.
    """
    found: list[list[Fill]] = [[] for _ in values]
    measured = [at for at, band in enumerate(values) if _is_measured(band[np.abs(band) > 0])]
    if not measured:
        return found
    bands = values if len(measured) == len(values) else values[measured]
    lows, highs = (each.reduce(bands, axis=(1, 2, 3)) for each in (np.fmin, np.fmax))
    low, high = (Counter(each.tolist()).most_common(1)[0][0] for each in (lows, highs))
    is_enough = len(bands) >= SEVERAL_BANDS
    inside = {0.0, low} if is_enough and not is_photograph else set()
    for value in inside:
        for at, fill in zip(measured, _in_patches(bands, value)):
            if fill:
                found[at].append(fill)
    if not (is_enough or may_be_few):
        return found
    around = {0.0, 255.0} if tolerance else {0.0, low, high} - inside
    for value in sorted(around):
        if _surrounds(bands, value, tolerance):
            for at in measured:
                found[at].append(Fill(value, EDGE, PIXELS))
    return found


def has_dark_frame(values: np.ndarray) -> bool:
    """Whether a probe is far darker than usual in all its corners, and not just of one value."""
    windows = range(CORNERS) if values.shape[1] > 1 else [0] * CORNERS
    top = slice(_CORNER_SIDE)
    bottom = slice(-_CORNER_SIDE, None)
    sides = zip(windows, (top, top, bottom, bottom), (top, bottom, top, bottom))
    corners = np.concatenate([values[:, at, rows, columns].ravel() for at, rows, columns in sides])
    known = corners[~np.isnan(corners)]
    if len(known) < len(corners) / 2 or np.ptp(known) == 0:
        return False
    usual = percentiles(values.reshape(1, -1), [50])[0, 0]
    return bool(np.percentile(known, 95) < _FRAME_BRIGHTNESS * usual)


def _in_patches(bands: np.ndarray, value: float) -> list[Fill | None]:
    holds = bands == value
    holders = np.flatnonzero(holds.any(axis=(1, 2, 3)))
    if len(holders) < SEVERAL_BANDS:
        return [None] * len(bands)
    in_all = is_blank(bands, value, 0) & holds.any(axis=0)
    found = [Fill(value, ALL_BANDS, PIXELS) if _is_solid(in_all) else None] * len(bands)
    # In a stack of dates that have no names, each date has patches of its own.
    own = holds[holders] & ~in_all
    places = np.flatnonzero(own.any(axis=0))
    flags = own.reshape(len(own), -1)[:, places[:: len(places) // _COUNTED_PIXELS + 1]]
    shared = flags.astype(np.float32) @ flags.T.astype(np.float32)
    sizes = np.diag(shared)
    is_alike = shared > _SAME_OUTLINE * np.maximum(sizes[:, None], sizes)
    has_partners = is_alike.sum(axis=1) >= SEVERAL_BANDS
    # A lake that is clipped to 0 in some bands is so in patches in others.
    within = flags[~has_partners][:, flags[has_partners].any(axis=0)]
    if within.size and within.mean(axis=1).max() > 1 - _SAME_OUTLINE:
        return found
    for at, band in zip(holders[has_partners], own[has_partners]):
        if _is_solid(band):
            found[at] = Fill(value, basis=PIXELS)
    return found


def _surrounds(bands: np.ndarray, value: float, tolerance: float) -> bool:
    """Whether a patch of `value` reaches in from one of the image's corners."""
    blank = is_blank(bands, value, tolerance)
    is_real = blank & ~np.isnan(bands).all(axis=0)
    windows = range(CORNERS) if len(blank) > 1 else [0] * CORNERS
    corners = zip(windows, (0, 0, -1, -1), (0, -1, 0, -1))
    touched = {at for at, row, column in corners if is_real[at, row, column]}
    reached = [(connected_to_edge(blank[at]) & is_real[at]).mean() for at in touched]
    elsewhere = is_real[CORNERS:] if len(blank) > 1 else is_real
    return min(max(reached, default=0), elsewhere.mean()) >= _LEAST_COLLAR


def _is_solid(flags: np.ndarray) -> bool:
    """Whether some square of 3 by 3 pixels is flagged throughout."""
    rows = flags[..., :-2, :] & flags[..., 1:-1, :] & flags[..., 2:, :]
    return bool((rows[..., :-2] & rows[..., 1:-1] & rows[..., 2:]).any())


def _is_measured(values: np.ndarray) -> bool:
    return len(np.unique(values[:: len(values) // _COUNTED_PIXELS + 1])) > _MOST_CATEGORIES
