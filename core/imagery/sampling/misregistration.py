"""Warns where the dates of a stack do not lie on each other."""

from __future__ import annotations

from ...runtime.feedback import Progress
from ...runtime.translation import tr
from ..reading.stack import Stack
from ..table.band_table import DATA, grouped
from .sampled_windows import ImageSample
from .shifts import measure_shift

_SIDE = 96
_MOST_WINDOWS = 8
_MOST_BANDS = 4
_HARMFUL_SHIFT = 0.75


def warn_of_shifted_dates(stack: Stack, sample: ImageSample, progress: Progress) -> None:
    """Compares each date, or each undated file, with the first."""
    names = {row.key: str(row.date or row.acquisition) for row in stack.table.having(DATA)[::-1]}
    by_date = grouped(range(len(stack.bands)), lambda at: names[stack.bands[at].key])
    (first, first_bands), *others = by_date.items()
    pieces = [
        values[(..., *piece.slices_in(window))]
        for window, values, valid in zip(sample.windows, sample.values, sample.valid)
        for piece in window.tiles(_SIDE)
        if valid[piece.slices_in(window)].all()
    ]
    pieces = pieces[:: len(pieces) // _MOST_WINDOWS + 1]
    shifted = []
    for name, bands in others:
        windows = ((each[first_bands[:_MOST_BANDS]], each[bands[:_MOST_BANDS]]) for each in pieces)
        if (shift := measure_shift(windows, _SIDE)) and shift.length >= _HARMFUL_SHIFT:
            shifted.append(f"“{name}”: {shift.text(stack.grid)}")
    if shifted:
        progress.warn(
            tr(
                "These lie shifted from “{first}”, which blurs borders and looks like change: "
                "{shifted}. Align them first or, for two dates, use “Detect change”, which does."
            ).format(first=first, shifted="; ".join(shifted))
        )
