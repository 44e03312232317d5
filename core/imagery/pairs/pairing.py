"""Makes one scene of two dates."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...geometry.grid import Grid
from ...inputs import Image
from ...runtime.errors import ImageError
from ...runtime.feedback import Progress
from ...runtime.translation import tr
from ...settings import ChangeSettings
from ..opening import MAX_BANDS, within_limits
from ..reading.layout import shared_grid
from ..reading.stack import Stack
from ..sampling.sampled_windows import ImageSample, imputed_sample, pixels_of, sample_tiles
from ..sampling.scene import STATISTICS_PIXELS, Scene
from ..table.band_table import BandTable
from .comparison import fit_comparison
from .pair import Date, Dates, Pair, pair_bands
from .registration import aligned
from .speckle import log_floors
from .transform import PairTransform

_FEWEST_PIXELS = 100
# One band with no more values than this holds classes, and not measurements.
_MOST_CODES = 20


def without_limits(image: Image) -> Image:
    """`image` without its mask and extent, which belong to the pair's grid and not to a date."""
    return replace(image, mask=None, extent=None)


def transform_for(settings: ChangeSettings) -> PairTransform:
    """The transform that the user asks for. Any "auto" in it is settled by `pair_scenes`."""
    alignment = "off" if settings.align == "off" else "field"
    return PairTransform((settings.logarithm, settings.logarithm), alignment)


def pair_scenes(
    before: Scene,
    after: Scene,
    images: Sequence[Image],
    transform: PairTransform,
    progress: Progress,
) -> Scene:
    """One scene of both dates, on the finer grid, within any mask and extent of the `images`."""
    for scene in (before, after):
        _warn_if_class_map(scene, progress)
    dates = _on_one_grid(before, after, images, transform, progress)
    bands = pair_bands(dates.before.stack.bands, dates.after.stack.bands)
    if len(bands) > MAX_BANDS:
        raise ImageError(tr("The two dates have too many bands. Choose fewer, with BANDS."))

    finding, fitting, sampling = progress.split(1, 1, 1)
    sample = _sample(dates, finding)
    _refuse_identical(dates, sample)
    moved, alignment = aligned(dates, sample.windows, transform.alignment, fitting)
    if moved is not dates:
        dates = moved
        sample = _sample(moved, fitting)
    comparison = fit_comparison(sample, dates.earlier, dates.is_logged, transform.matching)
    first, second = ("off" if d.log_floors is None else "on" for d in (dates.before, dates.after))
    transform = replace(transform, logarithms=(first, second))
    pair = Pair(dates, comparison, transform, bands, bands, [alignment])
    tiles = sample_tiles(pair, dates.frame.bounds, None, sampling)
    compared = imputed_sample(tiles, None) or sample
    return Scene(pair, None, compared, pixels_of(tiles, STATISTICS_PIXELS), before.threads)


def _on_one_grid(
    before: Scene,
    after: Scene,
    images: Sequence[Image],
    transform: PairTransform,
    progress: Progress,
) -> Dates:
    grid = shared_grid([(each.stack.title, each.stack.grid) for each in (before, after)])
    floors = log_floors((before, after), transform.logarithms)
    earlier = _date(before, floors[0], transform.logarithms[0], grid, progress)
    later = _date(after, floors[1], transform.logarithms[1], grid, progress)
    first, second = earlier.stack, later.stack
    real_values = tuple(sorted({*first.table.real_values, *second.table.real_values}))
    table = BandTable(first.table.rows + second.table.rows, real_values=real_values)
    acquisitions = first.acquisitions + second.acquisitions
    bands = first.bands + second.bands
    frame = Stack(table, first.readers, grid, acquisitions, bands, bands, grid.window)
    mask = images[0].mask or images[-1].mask
    extent = images[0].extent or images[-1].extent
    frame = within_limits(frame, replace(images[0], mask=mask, extent=extent), progress)
    return Dates(earlier, later, frame)


def _warn_if_class_map(scene: Scene, progress: Progress) -> None:
    values = scene.pixels[~np.isnan(scene.pixels)]
    if len(scene.pixels) == 1 and len(np.unique(values)) <= _MOST_CODES:
        note = tr(
            "“{layer}” looks like a class map, but its codes are compared as brightness. "
            "To compare maps, use “Transitions between two maps”."
        )
        progress.warn(note.format(layer=scene.stack.title))


def _date(
    scene: Scene, floors: np.ndarray | None, logarithm: str, grid: Grid, progress: Progress
) -> Date:
    if floors is not None:
        note = tr(
            "“{layer}” is compared in logarithms, as suits radar. LOGARITHM=off prevents that."
        )
        progress.info(note.format(layer=scene.stack.title))
    elif logarithm == "on":
        note = tr("“{layer}” has values below 0, so its logarithm is not taken.")
        progress.warn(note.format(layer=scene.stack.title))
    return Date(scene.stack.frame.on(grid, progress), scene.gaps, floors)


def _sample(dates: Dates, progress: Progress) -> ImageSample:
    tiles = sample_tiles(dates, dates.frame.bounds, None, progress)
    sample = imputed_sample(tiles, None)
    if sample is None or sum(valid.sum() for valid in sample.valid) < _FEWEST_PIXELS:
        raise ImageError(
            tr(
                "The dates “{pair}” do not overlap where both are clear and inside the mask. "
                "Choose dates with less cloud or nodata there."
            ).format(pair=dates.title)
        )
    return sample


def _refuse_identical(dates: Dates, sample: ImageSample) -> None:
    earlier = dates.earlier
    frame = dates.frame
    if not all(np.array_equal(values[:earlier], values[earlier:]) for values in sample.values):
        return
    # A small edit can lie between the sampled windows, so only a full reading can tell.
    for window in frame.tiles(frame.bounds, frame.tile_size()):
        values = np.nan_to_num(dates.read(window).values)
        if not np.array_equal(values[:earlier], values[earlier:]):
            return
    problem = tr("BEFORE and AFTER are the same image: “{pair}”. Choose two dates.")
    raise ImageError(problem.format(pair=dates.title))
