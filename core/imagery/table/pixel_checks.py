"""Checks an acquisition's rows against a probe of its pixels: fill, units and quality scheme."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ...runtime.feedback import Progress
from ...runtime.translation import tr
from ..products.layer import CLOUD, FLAG, QA60
from ..reading.collar import LOSSY_TOLERANCE
from ..reading.readers import Readers
from .acquisitions import Acquisition
from .band_table import CATEGORY, EMBEDDING, NAME, QUALITY, RADAR, BandSource, Fill
from .fill import SEVERAL_BANDS, has_dark_frame, outlying_fill, shared_fill, usual_range
from .probes import as_stored, finest_grid, percentiles, probe, with_some_ground
from .schemes import with_scheme
from .units import as_published, by_metadata, published_rows, with_published_fill, with_unit_of_kind

# Shared between the acquisitions, so that a long series takes no longer than one large image.
_PROBED_VALUES = 2**23
_MEASURED_BANDS = 12
_DARK_PERCENTILE = 2


@dataclass(frozen=True)
class Checked:
    """An `acquisition` with its checked rows, and what its probe showed, if it had one.

    Attributes:
        size: the usual magnitude of its brightest band.
        darkest: by the names of some of its bands, the value of their dark pixels.
    """

    acquisition: Acquisition
    size: float = np.nan
    darkest: Mapping[str, float] = field(default_factory=dict)
    warning: str = ""


def check_acquisitions(
    acquisitions: Sequence[Acquisition], readers: Readers, progress: Progress
) -> list[Checked]:
    """Checks each acquisition's fill, units and masks against its own pixels."""
    is_few = max((len(each.data) for each in acquisitions), default=0) < SEVERAL_BANDS
    found = []
    for done, each in enumerate(acquisitions):
        progress.advance(done / len(acquisitions))
        budget = _PROBED_VALUES // len(acquisitions)
        checked = _check_data(each, budget, is_few or bool(each.first.date), readers, progress)
        masks = _checked_masks(checked.acquisition, readers, progress)
        found.append(replace(checked, acquisition=checked.acquisition.revised(masks)))
    return found


def _check_data(
    acquisition: Acquisition, budget: int, may_be_few: bool, readers: Readers, progress: Progress
) -> Checked:
    origin = acquisition.first.origin
    published = [with_published_fill(row, origin) for row in published_rows(acquisition)]
    declared = by_metadata(published, origin)
    acquisition = acquisition.revised(declared or published)
    # What a product's metadata declares needs no check, and JPEG 2000 is slow to look at.
    rows = [row for row in acquisition.data if not (declared and row.unit)]
    if not rows:
        return Checked(acquisition)
    stored = [*map(as_stored, rows)]
    grid = finest_grid(rows, readers)
    values = probe(stored, grid, readers, budget)
    if published or not np.isnan(values).all():
        values = with_some_ground(values, stored, grid, readers, progress)
    rows = _with_fill(rows, values, may_be_few, readers)

    dtypes = [readers.declared(row).dtype for row in rows]
    rows = [with_unit_of_kind(row, origin, values[at], dtypes[at]) for at, row in enumerate(rows)]
    addresses = {row.address for row in published}
    places = [at for at, row in enumerate(rows) if row.address in addresses]
    if places:
        scaled = as_published(
            [rows[at] for at in places], origin, values[places], dtypes[places[0]]
        )
        for at, row in zip(places, scaled):
            rows[at] = row

    warning = ""
    if all(each == np.uint8 for each in dtypes) and has_dark_frame(values):
        warning = tr(
            "“{layer}” has dark corners, like the frame of a scan. They are mapped as ground. To "
            "leave them out, draw a polygon inside the frame, and give it as MASK."
        ).format(layer=acquisition.name)
    step = len(rows) // _MEASURED_BANDS + 1
    return Checked(acquisition.revised(rows), *_levels(rows[::step], values[::step]), warning)


def _levels(rows: Sequence[BandSource], stored: np.ndarray) -> tuple[float, dict[str, float]]:
    lows, highs = percentiles(np.abs(stored), [_DARK_PERCENTILE, 90])
    sizes = [abs(high * row.scale + row.offset) for high, row in zip(highs, rows)]
    darkest = {row.name: float(low * row.scale + row.offset) for low, row in zip(lows, rows)}
    return float(np.fmax.reduce(sizes)), darkest


def _with_fill(
    rows: Sequence[BandSource], values: np.ndarray, may_be_few: bool, readers: Readers
) -> list[BandSource]:
    """The rows with the fill that their probe shows. That fill becomes NaN in `values`."""
    # Any number can be a category's code, or a part of an embedding.
    may_have_fill = [row.kind not in (CATEGORY, EMBEDDING) for row in rows]
    if not any(may_have_fill):
        return list(rows)
    bands = [readers.declared(row) for row in rows]
    found = [outlying_fill(each, band.dtype) for each, band in zip(values, bands)]
    _blank(values, found)
    is_bytes = all(band.dtype.itemsize == 1 for band in bands)
    is_photograph = is_bytes and len(rows) in (3, 4) and len({row.path for row in rows}) == 1
    tolerance = LOSSY_TOLERANCE if readers.of(rows[0].raster).is_lossy else 0
    shared = shared_fill(values, is_photograph, may_be_few, tolerance)
    _blank(values, shared)
    is_sampled = values.shape[1] > 1
    checked = []
    for at, row in enumerate(rows):
        if may_have_fill[at] and row.band not in row.raster.ignore_nodata:
            # In radar, a roof can be a thousand times brighter than any sample.
            has_range = is_sampled and row.kind != RADAR
            usual = usual_range(values[at], bands[at].dtype) if has_range else None
            row = replace(row, fill=(*row.fill, *found[at], *shared[at]), usual_range=usual)
        checked.append(row)
    return checked


def _blank(values: np.ndarray, fills: Sequence[Sequence[Fill]]) -> None:
    for band, own in zip(values, fills):
        for fill in own:
            band[band == np.float32(fill.value)] = np.nan


def _checked_masks(
    acquisition: Acquisition, readers: Readers, progress: Progress
) -> list[BandSource]:
    """The quality rows with their schemes. One that marks cloud and shadow replaces the rest."""
    full = None
    found = []
    for row in sorted(acquisition.quality, key=_marks_shadow_too, reverse=True):
        if full:
            reason = tr("{name} masks the clouds instead").format(name=full.name)
            checked = replace(row, scheme="").ignored(NAME, reason)
        else:
            product = acquisition.first.product
            checked = with_scheme(row, product, acquisition.data, readers, progress)
            full = checked if checked.role == QUALITY and _marks_shadow_too(row) else None
        found.append(checked)
    return found


def _marks_shadow_too(row: BandSource) -> bool:
    return row.name not in (QA60, FLAG, CLOUD)
