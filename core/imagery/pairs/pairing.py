"""Makes one scene of two dates."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...geometry.grid import Grid, Window
from ...inputs import Image
from ...runtime.errors import ImageError
from ...runtime.feedback import Progress
from ...runtime.translation import tr
from ...settings import ChangeSettings
from ..band_table import BandTable
from ..layout import shared_grid
from ..opening import MAX_BANDS, within_limits
from ..sampling import ImageSample, filled_sample, pixels_of, sample_tiles
from ..scene import STATISTICS_PIXELS, Scene
from ..shifts import measure_shift
from .comparison import fit_comparison
from .speckle import log_floors
from .stack import Date, PairStack, pair_bands

# Shifts of up to a quarter of this side are found.
_SHIFT_SIDE, _SHIFT_WINDOWS, _SHIFT_BANDS = 256, 12, 6
# A smaller shift harms less than the resampling that would mend it.
_LEAST_SHIFT = 0.2
_FEWEST_PIXELS = 100
# One band with no more values than this holds classes, and not measurements.
_MOST_CODES = 20


def without_limits(image: Image) -> Image:
    """A date is opened whole, since the mask and the extent belong to the pair's grid."""
    return replace(image, mask=None, extent=None)


def pair_scenes(
    before: Scene,
    after: Scene,
    images: Sequence[Image],
    settings: ChangeSettings,
    progress: Progress,
) -> tuple[Scene, PairStack]:
    """On the finer of their grids, within any mask and extent of the `images`."""
    for scene in (before, after):
        _doubt_class_map(scene, progress)
    grid = shared_grid([(each.stack.title, each.stack.grid) for each in (before, after)])
    sides = zip((before, after), log_floors((before, after), settings.logarithm))
    dates = tuple(_date(*each, grid, settings.logarithm, progress) for each in sides)
    first, second = (date.stack for date in dates)
    bands = pair_bands(first.bands, second.bands)
    if len(bands) > MAX_BANDS:
        raise ImageError(tr("The two dates have too many bands. Choose fewer, with BANDS."))
    real_values = (*sorted({*first.table.real_values, *second.table.real_values}),)
    table = BandTable(first.table.rows + second.table.rows, real_values=real_values)
    acquisitions, plain = first.acquisitions + second.acquisitions, bands[: -len(second.bands) - 1]
    stack = PairStack(
        table, first.readers, grid, acquisitions, bands, plain, grid.window, dates=dates
    )
    mask, extent = images[0].mask or images[-1].mask, images[0].extent or images[-1].extent
    stack = within_limits(stack, replace(images[0], mask=mask, extent=extent), progress)

    finding, fitting, sampling = progress.split(1, 1, 1)
    sample = _sample(stack, finding)
    _refuse_twins(stack, sample)
    stack = _aligned(stack, sample, settings.align, fitting)
    if any(stack.dates[1].shift):
        sample = _sample(stack, fitting)
    is_logged = np.array([date.log_floors is not None for date in dates for _ in date.stack.bands])
    comparison = fit_comparison(sample.values, sample.valid, len(first.bands), is_logged)
    stack = replace(stack, bands=bands, comparison=comparison)
    tiles = sample_tiles(stack, stack.bounds, None, sampling)
    compared = filled_sample(tiles, None) or sample
    pixels = pixels_of(tiles, STATISTICS_PIXELS)
    return Scene(stack, None, compared, pixels, before.threads), stack


def _doubt_class_map(scene: Scene, progress: Progress) -> None:
    values = scene.pixels[~np.isnan(scene.pixels)]
    if len(scene.pixels) == 1 and len(np.unique(values)) <= _MOST_CODES:
        note = tr(
            "“{layer}” looks like a class map, but its codes are compared as brightness. "
            "To compare maps, use “Transitions between two maps”."
        )
        progress.warn(note.format(layer=scene.stack.title))


def _date(
    scene: Scene, floors: np.ndarray | None, grid: Grid, logarithm: str, progress: Progress
) -> Date:
    if floors is not None:
        note = tr(
            "“{layer}” is compared in logarithms, as suits radar. LOGARITHM=off prevents that."
        )
        progress.info(note.format(layer=scene.stack.title))
    elif logarithm == "on":
        note = tr("“{layer}” has values below 0, so its logarithm is not taken.")
        progress.warn(note.format(layer=scene.stack.title))
    return Date(scene.stack.on(grid, progress), scene.gaps, floors)


def _sample(stack: PairStack, progress: Progress) -> ImageSample:
    sample = filled_sample(sample_tiles(stack, stack.bounds, None, progress), None)
    if sample is None or sum(valid.sum() for valid in sample.valid) < _FEWEST_PIXELS:
        raise ImageError(
            tr(
                "The dates “{pair}” do not overlap where both are clear and inside the mask. "
                "Choose dates with less cloud or nodata there."
            ).format(pair=stack.title)
        )
    return sample


def _refuse_twins(stack: PairStack, sample: ImageSample) -> None:
    earlier = len(stack.parts[0].bands)
    is_same = all(np.array_equal(values[:earlier], values[earlier:]) for values in sample.values)
    # A small edit can lie between the sampled windows, so only a full reading can tell.
    windows = stack.tiles(stack.bounds, stack.tile_size()) if is_same else ()
    for values in (np.nan_to_num(stack.read(window).values) for window in windows):
        if not np.array_equal(values[:earlier], values[earlier:]):
            return
    if is_same:
        raise ImageError(
            tr("BEFORE and AFTER are the same image: “{pair}”. Choose two dates.").format(
                pair=stack.title
            )
        )


def _aligned(stack: PairStack, sample: ImageSample, align: str, progress: Progress) -> PairStack:
    margin = (_SHIFT_SIDE - max(sample.windows[0].shape)) // 2
    grown = (each.grown(max(margin, 0)).intersection(stack.bounds) for each in sample.windows)
    windows = [piece for each in grown for piece in each.tiles(_SHIFT_SIDE)]

    def read(window: Window) -> tuple[np.ndarray, np.ndarray]:
        progress.check()
        before, after = np.split(stack.read(window).values, [len(stack.parts[0].bands)])
        return before[:: len(before) // _SHIFT_BANDS + 1], after[:: len(after) // _SHIFT_BANDS + 1]

    shift = measure_shift(map(read, windows[:: len(windows) // _SHIFT_WINDOWS + 1]), _SHIFT_SIDE)
    is_harmful = shift is None or (align == "off" and shift.length >= _LEAST_SHIFT)
    if shift is None:
        note = tr(
            "The dates have too few edges in common to measure a shift. Check by eye that they "
            "lie on each other."
        )
    elif shift.length < _LEAST_SHIFT:
        note = tr("The dates lie on each other: the shift is {shift}.")
    elif align == "off":
        note = tr("AFTER is shifted by {shift}, which looks like change. ALIGN=auto mends that.")
    else:
        note = tr("AFTER was shifted by {shift}, and is moved back onto BEFORE.")
        stack = replace(stack, dates=(stack.dates[0], replace(stack.dates[1], shift=shift)))
    note = note.format(shift=shift and shift.text(stack.grid))
    (progress.warn if is_harmful else progress.info)(note)
    return replace(stack, alignment=note)
