"""The unit of each band. The pixels check what a product states, and never overrule it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..products.layer import SPECTRUM
from ..products.product import Origin
from .acquisitions import Acquisition
from .band_table import (
    ASSUMED,
    DECIBELS,
    DECLARED,
    DISPUTED,
    EMBEDDING,
    NAME,
    PIXELS,
    POWER,
    QUANTISED,
    RADAR,
    BandSource,
    Fill,
)
from .probes import percentiles

# Hardly any ground has a reflectance below this, so an offset that gives one is wrong.
_DARKEST_GROUND = -0.03
# The median of an image's brightest band, from open water to snow.
_PLAUSIBLE = (0.002, 1.6)


def published_rows(acquisition: Acquisition) -> list[BandSource]:
    """The data rows whose publisher documents how they are stored."""
    return [
        row
        for each in acquisition.granules
        if each.is_published and each.product
        for row in each.data
        if row.name in SPECTRUM or row.name in each.product.bands.values() or row.kind == RADAR
    ]


def with_published_fill(row: BandSource, origin: Origin) -> BandSource:
    """The row with the fill of its product, unless the user has switched nodata off."""
    value = origin.product.fill if origin.product else None
    if value is None or row.band in row.raster.ignore_nodata:
        return row
    if value in [fill.value for fill in row.fill]:
        return row
    return replace(row, fill=(*row.fill, Fill(value, basis=NAME)))


def by_metadata(rows: Sequence[BandSource], origin: Origin) -> list[BandSource]:
    """The rows in reflectance if a file beside them gives their offsets, and else nothing."""
    product = origin.product
    if not (product and product.offsets_beside and rows and rows[0].scale == 1):
        return []
    offsets = product.offsets_beside(rows[0].path)
    if offsets is None:
        return []
    by_name = {name: offsets.get(code, 0) for code, name in product.bands.items()}
    scale = product.scale
    unit = product.units[origin.level]
    return [
        row.knowing(DECLARED, scale=scale, offset=by_name.get(row.name, 0), unit=unit)
        for row in rows
    ]


def as_published(
    rows: Sequence[BandSource], origin: Origin, stored: np.ndarray, dtype: np.dtype
) -> list[BandSource]:
    """The rows in reflectance if their probe's `stored` numbers fit that, and else as they are."""
    product = origin.product
    first = rows[0]
    unit = product.units.get(origin.level) if product else None
    darkest, medians = percentiles(stored, [0.5, 50])
    if not (product and unit) or np.isnan(medians).all() or dtype.itemsize == 1:
        return list(rows)

    def fits(scale: float, offset: float) -> bool:
        return bool(_PLAUSIBLE[0] < np.nanmax(medians) * scale + offset < _PLAUSIBLE[1])

    # An HDF file may declare the number to divide by.
    is_scaled = first.scale != 1 and not math.isclose(first.scale * product.scale, 1)
    if is_scaled or (dtype.kind == "f" and fits(1, 0)):
        is_reflectance = fits(first.scale, first.offset)
        return [row.knowing(PIXELS, unit=unit) if is_reflectance else row for row in rows]
    if origin.is_rescaled or not fits(product.scale, product.offset):
        return list(rows)
    offset = product.offset
    basis = NAME
    if product.offsets:
        offset, basis = _scene_offset(origin, product.offsets, np.nanmin(darkest) * product.scale)
    unit = "" if basis == ASSUMED else unit
    return [
        row.knowing(NAME, scale=product.scale, unit=unit).knowing(basis, offset=offset)
        for row in rows
    ]


def with_unit_of_kind(
    row: BandSource, origin: Origin, stored: np.ndarray, dtype: np.dtype
) -> BandSource:
    """A radar or embedding row with its unit, judged from the probe's `stored` numbers."""
    if row.kind == EMBEDDING and dtype.kind == "i":
        return row.knowing(DECLARED, unit=QUANTISED)
    if row.kind != RADAR or dtype.itemsize == 1:  # bytes have been stretched for the eye
        return row
    median = percentiles(stored[None], [50])[0, 0] * row.scale + row.offset
    if median < 0:  # which neither power nor amplitude can be
        return row.knowing(PIXELS, unit=DECIBELS)
    return row.knowing(NAME, unit=origin.unit) if origin.unit else row.knowing(PIXELS, unit=POWER)


def _scene_offset(origin: Origin, offsets: Sequence[float], darkest: float) -> tuple[float, str]:
    possible = [each for each in offsets if each == 0 or darkest + each > _DARKEST_GROUND]
    if origin.offset is not None:
        return origin.offset, origin.basis if origin.offset in possible else DISPUTED
    if origin.usual_offset is not None and origin.usual_offset in possible:
        return origin.usual_offset, NAME
    return 0, PIXELS if possible == [0] else ASSUMED
