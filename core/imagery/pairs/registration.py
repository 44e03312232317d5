"""Finds how far the later date lies from the earlier, from coarse to fine, and moves it back."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...geometry.grid import Window
from ...geometry.ground_area import distance_text
from ...runtime.feedback import Progress
from ...runtime.translation import tr
from ..sampling.shifts import Shift, measure_shift
from .pair import Dates
from .shift_field import NO_SHIFT, ShiftField, fit_varying_field

# A window shows shifts of up to a quarter of its side.
_SIDE = 256
_LEAST_SIDE = 64
_OVERVIEW_SIDE = 384
# The most windows that are pooled for one shift, and that are measured one by one for a field.
_POOLED_WINDOWS = 12
_LOCAL_WINDOWS = 25
# A field needs a clear shift in so many windows.
_FEWEST_LOCAL = 6
# The most bands of each date that are correlated.
_BANDS = 6
# Each round starts from the last one's field, and so reaches further.
_ROUNDS = 3
# A smaller shift harms less than the resampling that would mend it.
_LEAST_SHIFT = 0.2


def aligned(
    dates: Dates, sampled: Sequence[Window], alignment: str, progress: Progress
) -> tuple[Dates, str]:
    """The co-registered `dates`, and a note on their shift. The `sampled` windows hold data."""
    field = _measured(dates, sampled, alignment, progress)
    grid = dates.frame.grid
    bounds = dates.frame.bounds
    if field is None:
        note = tr(
            "No shift between the dates was found, within a quarter of the image. They may have "
            "too few edges in common. Check by eye that they lie on each other."
        )
        progress.warn(note)
        return dates, note
    shift = field.at_centre(bounds)
    text = shift.text(grid)
    if field.varies:
        rows = bounds.row, bounds.row + bounds.rows
        columns = bounds.column, bounds.column + bounds.columns
        spread = np.ptp(field.at(*np.meshgrid(rows, columns)), axis=(1, 2)).max()
        text = tr("{shift} at the centre, varying by {spread} over the image").format(
            shift=text, spread=distance_text(grid, round(spread, 1))
        )
    tell = progress.info
    if shift.length < _LEAST_SHIFT and not field.varies:
        note = tr("The dates lie on each other: the shift is {shift}.")
    elif alignment == "off":
        note = tr("AFTER is shifted by {shift}, which looks like change. ALIGN=auto mends that.")
        tell = progress.warn
    else:
        note = tr("AFTER was shifted by {shift}, and is moved back onto BEFORE.")
        dates = _moved(dates, field)
    note = note.format(shift=text)
    tell(note)
    return dates, note


def _measured(
    dates: Dates, sampled: Sequence[Window], alignment: str, progress: Progress
) -> ShiftField | None:
    bounds = dates.frame.bounds
    pooled = _windows(sampled, bounds, _SIDE, _POOLED_WINDOWS)
    if alignment == "constant":
        shift = _shift_in(dates, pooled, _SIDE, progress)
        return ShiftField.constant(shift) if shift else None
    # On a small site, a wider search would find a peak by chance.
    shift = _shift_in(dates, pooled, min(_SIDE, max(bounds.shape)), progress)
    if shift is None and max(bounds.shape) > _SIDE:
        coarse = _coarse_shift(dates, progress)
        if coarse:
            rest = _shift_in(_moved(dates, ShiftField.constant(coarse)), pooled, _SIDE, progress)
            shift = Shift(*np.add(coarse, rest or (0, 0)).tolist())
    field = ShiftField.constant(shift) if shift else None

    side = int(np.clip(min(bounds.shape) // 4, _LEAST_SIDE, _SIDE))
    local = _windows(sampled, bounds, side, _LOCAL_WINDOWS)
    for _ in range(_ROUNDS):
        better = _refined(dates, field or NO_SHIFT, local, side, progress)
        if better is None:
            break
        field = better
    return field


def _refined(
    dates: Dates, field: ShiftField, windows: Sequence[Window], side: int, progress: Progress
) -> ShiftField | None:
    """Measures what is left of the shift in each window by itself."""
    moved = _moved(dates, field)
    places = []
    shifts = []
    for window in windows:
        if rest := _shift_in(moved, [window], side, progress):
            places.append((window.row + window.rows / 2, window.column + window.columns / 2))
            shifts.append(np.add(field.at_centre(window), rest))
    if len(places) < _FEWEST_LOCAL:
        return None
    return fit_varying_field(np.array(places), np.array(shifts))


def _coarse_shift(dates: Dates, progress: Progress) -> Shift | None:
    """The shift in whole pixels, measured on an overview of the whole image."""
    bounds = dates.frame.bounds
    step = math.ceil(max(bounds.shape) / _OVERVIEW_SIDE)
    origin = bounds.moved(-bounds.row, -bounds.column)
    whole = origin.coarsened(step)
    overviews = []
    for date in (dates.before, dates.after):
        stack = date.stack.using(date.stack.bands[:: len(date.stack.bands) // 3 + 1])
        overview = np.full((len(stack.bands), *whole.shape), np.nan, np.float32)
        for part in whole.tiles(max(stack.tile_size() // step, 1)):
            progress.check()
            values = stack.read(part.scaled(step).moved(bounds.row, bounds.column)).values
            squares = values.reshape(len(values), part.rows, step, part.columns, step)
            overview[(..., *part.slices_in(whole))] = squares.mean(axis=(2, 4))
        overviews.append(overview)
    # With room to spare, a shift of a quarter of the image does not wrap around.
    found = measure_shift([(overviews[0], overviews[1])], _OVERVIEW_SIDE * 4 // 3)
    if found is None:
        return None
    return Shift(round(found.rows * step), round(found.columns * step))


def _windows(sampled: Sequence[Window], bounds: Window, side: int, most: int) -> list[Window]:
    margin = max((side - max(sampled[0].shape)) // 2, 0)
    grown = (each.grown(margin).intersection(bounds) for each in sampled)
    windows = [piece for each in grown for piece in each.tiles(side)]
    return windows[:: len(windows) // most + 1]


def _shift_in(
    dates: Dates, windows: Sequence[Window], side: int, progress: Progress
) -> Shift | None:
    def read(window: Window) -> tuple[np.ndarray, np.ndarray]:
        progress.check()
        before, after = np.split(dates.read(window).values, [dates.earlier])
        return before[:: len(before) // _BANDS + 1], after[:: len(after) // _BANDS + 1]

    return measure_shift(map(read, windows), side)


def _moved(dates: Dates, field: ShiftField) -> Dates:
    return replace(dates, after=replace(dates.after, shift=field))
