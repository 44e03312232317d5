"""Checks each acquisition's rows against a probe of its pixels: fill, units and quality scheme."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...runtime.feedback import Progress
from ...runtime.translation import tr
from ..reading.collar import LOSSY_TOLERANCE
from ..reading.readers import Readers
from .acquisitions import Acquisition, is_full_scheme
from .band_table import NAME, QUALITY, BandSource, Fill
from .fill import SEVERAL_BANDS, outlying_fill, shared_fill, usual_range
from .probes import as_stored, finest_grid, percentiles, probe, with_some_ground
from .schemes import with_scheme
from .units import by_metadata, by_pixels, published_rows, with_published_fill

# Shared between the acquisitions, so that a long series takes no longer than one large image.
_PROBED_VALUES = 2**23


def check_acquisitions(
    acquisitions: Sequence[Acquisition], readers: Readers, progress: Progress
) -> dict[str, float]:
    """Changes their rows. Returns the usual magnitude of the values of each that was probed."""
    sizes, is_few = {}, max((len(each.data) for each in acquisitions), default=0) < SEVERAL_BANDS
    for done, each in enumerate(acquisitions):
        progress.advance(done / len(acquisitions))
        clues, old = each.first.clues, published_rows(each.sheets)
        new = [with_published_fill(row, clues) for row in old]
        declared = by_metadata(new, clues)
        each.replace_rows(old, declared or new)
        # What a product's metadata declares needs no check, and JPEG 2000 is slow to look at.
        if rows := [row for row in each.data if not (declared and row.unit)]:
            stored, grid = [*map(as_stored, rows)], finest_grid(rows, readers)
            values = probe(stored, grid, readers, _PROBED_VALUES // len(acquisitions))
            if old or not np.isnan(values).all():
                values = with_some_ground(values, stored, grid, readers, progress)
            checked = _with_fill(rows, values, is_few or bool(each.first.date), readers)
            each.replace_rows(rows, checked)
            sizes[rows[0].acquisition] = _check_units(each, checked, values, readers)
        _check_quality(each, readers, progress)
    return {name: size for name, size in sizes.items() if np.isfinite(size)}


def _with_fill(
    rows: Sequence[BandSource], values: np.ndarray, may_be_few: bool, readers: Readers
) -> list[BandSource]:
    """Also takes the fill out of the probe's `values`."""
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
    for row, band, probed, own, joint in zip(rows, bands, values, found, shared):
        if row.band not in row.raster.ignore_nodata:
            usual = usual_range(probed, band.dtype) if is_sampled else None
            row = replace(row, fill=(*row.fill, *own, *joint), usual_range=usual)
        checked.append(row)
    return checked


def _blank(values: np.ndarray, fills: Sequence[Sequence[Fill]]) -> None:
    for band, own in zip(values, fills):
        for fill in own:
            band[band == np.float32(fill.value)] = np.nan


def _check_units(
    acquisition: Acquisition, rows: Sequence[BandSource], values: np.ndarray, readers: Readers
) -> float:
    """Returns the usual magnitude of the brightest band."""
    published = set(map(id, published_rows(acquisition.sheets)))
    places = [at for at, row in enumerate(rows) if id(row) in published]
    scaled = list(rows)
    if places:
        old, dtype = [rows[at] for at in places], readers.declared(rows[places[0]]).dtype
        new = by_pixels(old, acquisition.first.clues, values[places], dtype)
        acquisition.replace_rows(old, new)
        for at, row in zip(places, new):
            scaled[at] = row
    step = len(rows) // 12 + 1
    highs = zip(percentiles(np.abs(values[::step]), [90])[0], scaled[::step])
    return float(np.fmax.reduce([abs(high * row.scale + row.offset) for high, row in highs]))


def _check_quality(acquisition: Acquisition, readers: Readers, progress: Progress) -> None:
    """A band that marks both cloud and shadow, and fits its scheme, makes others needless."""
    full = None
    for row in sorted(acquisition.quality, key=is_full_scheme, reverse=True):
        if full:
            reason = tr("{name} masks the clouds instead").format(name=full.name)
            checked = replace(row, scheme="").ignored(NAME, reason)
        else:
            sensor = acquisition.first.clues.sensor
            checked = with_scheme(row, sensor, acquisition.data, readers, progress)
            full = checked if checked.role == QUALITY and is_full_scheme(row) else None
        acquisition.replace_rows([row], [checked])
