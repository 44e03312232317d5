"""Turns a publisher's stored numbers into reflectance, where the pixels bear the names out."""

from __future__ import annotations

import datetime
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..products.names import Clues
from ..products.product import PLANETSCOPE, SENTINEL_2, SPECTRUM
from ..products.sentinel2 import declared_offsets
from .band_table import DECLARED, NAME, PIXELS, REFLECTANCE, TOP_OF_ATMOSPHERE, BandSource, Fill
from .granules import Sheet
from .probes import percentiles

# Since processing baseline 04.00, which began on this day, Sentinel-2 stores 1000 more. Older
# scenes have been processed again, and some services take the 1000 off.
BASELINE_OFFSET = -0.1
_FIRST_BASELINE, _FIRST_DAY = 400, datetime.date(2022, 1, 25)
# Stored values: with the 1000, hardly any pixel is darker than the first, and nearly every scene
# has water, shade or leaves that are darker than the second.
_TOO_DARK, _USUAL_DARKEST = 700, 1500
# The median of an image's brightest band, from open water to snow.
_PLAUSIBLE = (0.002, 1.6)
# The basis of an offset for which neither the names nor the darkest values speak.
ASSUMED = "assumed"


def published_rows(sheets: Sequence[Sheet]) -> list[BandSource]:
    """The spectral rows of those `sheets` whose publisher documents how they are stored."""
    return [
        row
        for sheet in sheets
        if sheet.is_published and sheet.clues.sensor
        for row in sheet.data
        if row.name in SPECTRUM
    ]


def with_published_fill(row: BandSource, clues: Clues) -> BandSource:
    """The row with the fill of its sensor, unless the user has switched nodata off."""
    values = [fill.value for fill in row.fill]
    if not clues.sensor or clues.sensor.fill in values or row.band in row.raster.ignore_nodata:
        return row
    return replace(row, fill=(*row.fill, Fill(clues.sensor.fill, basis=NAME)))


def by_metadata(rows: Sequence[BandSource], clues: Clues) -> list[BandSource]:
    """The rows in reflectance, if a Sentinel-2 product's metadata gives their offsets."""
    is_original = rows and clues.sensor is SENTINEL_2 and rows[0].scale == 1
    offsets = declared_offsets(rows[0].path) if is_original else None
    if offsets is None:
        return []
    scale, unit = SENTINEL_2.scale, _unit(clues)
    codes = {name: code for code, name in SENTINEL_2.bands.items()}
    return [
        row.knowing(
            DECLARED, scale=scale, offset=offsets.get(codes.get(row.name, ""), 0) * scale, unit=unit
        )
        for row in rows
    ]


def by_pixels(
    rows: Sequence[BandSource], clues: Clues, stored: np.ndarray, dtype: np.dtype
) -> list[BandSource]:
    """The rows in reflectance if their probe's `stored` numbers fit that, and else as they are."""
    sensor, first = clues.sensor, rows[0]
    darkest, medians = percentiles(stored, [0.5, 50])
    if not sensor or np.isnan(medians).all() or dtype.itemsize == 1:
        return list(rows)

    def fits(scale: float, offset: float) -> bool:
        return bool(_PLAUSIBLE[0] < np.nanmax(medians) * scale + offset < _PLAUSIBLE[1])

    unit = _unit(clues)
    if first.scale != 1 or (dtype.kind == "f" and fits(1, 0)):
        is_reflectance = unit and fits(first.scale, first.offset)
        return [row.knowing(PIXELS, unit=unit) if is_reflectance else row for row in rows]
    if clues.is_rescaled or not unit or not fits(sensor.scale, sensor.offset):
        return list(rows)
    offset, basis = sensor.offset, NAME
    if sensor is SENTINEL_2:
        offset, basis = _baseline_offset(clues, float(np.nanmin(darkest)))
    return [
        row.knowing(NAME, scale=sensor.scale, unit=unit).knowing(basis, offset=offset)
        for row in rows
    ]


def _baseline_offset(clues: Clues, darkest: float) -> tuple[float, str]:
    if darkest < _TOO_DARK:
        return 0, PIXELS
    if clues.baseline:
        return BASELINE_OFFSET * (clues.baseline >= _FIRST_BASELINE), NAME
    is_recent = clues.date is not None and clues.date >= _FIRST_DAY
    if 1000 <= darkest < _USUAL_DARKEST or (is_recent and darkest < _USUAL_DARKEST):
        return BASELINE_OFFSET, PIXELS
    return BASELINE_OFFSET * is_recent, PIXELS if darkest < 1000 else ASSUMED


def _unit(clues: Clues) -> str:
    """Only Sentinel-2 stores Level 1 as it does Level 2."""
    if clues.sensor is SENTINEL_2:
        return TOP_OF_ATMOSPHERE if clues.level == 1 else REFLECTANCE
    is_surface = clues.level == 2 or (clues.sensor is not PLANETSCOPE and "SR_" in clues.code)
    return REFLECTANCE if is_surface else ""
