"""Tells a quality band that is given as a mask from a plain mask."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ...inputs import Raster
from ...runtime.errors import ImageError
from ...runtime.feedback import Progress
from ...runtime.translation import tr
from ..reading.readers import Readers
from .band_table import QUALITY, BandSource
from .granules import declared_row, sheets_of
from .listing import Listed
from .quality import ALPHA
from .schemes import is_binary, with_scheme


def mask_rows(
    raster: Raster, data: Sequence[BandSource], readers: Readers, progress: Progress
) -> list[BandSource]:
    """The rows that hide what lies outside the mask. A plain mask hides its 0, as alpha does.

    `data` are rows of the image, against which a quality band's codes are checked.
    """
    reader = readers.of(raster)
    plain = [
        replace(declared_row(reader, band.number), role=QUALITY, scheme=ALPHA.name)
        for band in reader.bands
        if band.is_alpha or band is reader.bands[0]
    ]
    sheet = sheets_of(Listed(raster, [reader]))[0]
    named = sheet.quality if sheet.clues.flag_bands else [r for r in sheet.quality if r.band == 1]
    if not named or (len(named) == 1 and is_binary([*readers.value_counts(named[0], progress)])):
        return plain
    rows = [with_scheme(row, sheet.clues.sensor, data, readers, progress) for row in named]
    if doubt := next((row.doubt for row in rows if row.doubt), ""):
        remedy = tr(
            "Give it with the image's files, and choose its scheme in the band table. Or make a "
            "mask of it that is 1 where the ground shows, and 0 elsewhere."
        )
        raise ImageError(f"{doubt} {remedy}")
    return [row for row in rows if row.role == QUALITY] or plain
