"""Tells a quality band that is given as a mask from a plain mask."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace

from ...inputs import Raster
from ...runtime.errors import ImageError
from ...runtime.feedback import Progress
from ...runtime.translation import tr
from ..products.known import described_layer, identify
from ..products.paths import name_parts
from ..reading.readers import Readers
from .band_table import QUALITY, BandSource
from .headers import declared_row, granules_of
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
    identity = identify(os.fspath(raster.path))
    # The user says that it is a mask, so its name counts as much as a band's description.
    described = described_layer(name_parts(os.fspath(raster.path))[-1])
    if described.mask and not identity.layer.mask:
        identity = replace(identity, layer=described)
    granule = granules_of(Listed(raster, [reader], identity=identity))[0]
    named = [row for row in granule.quality if row.band in (granule.layer.mask_bands or (1,))]
    if not named or (len(named) == 1 and is_binary([*readers.value_counts(named[0], progress)])):
        return plain
    rows = [with_scheme(row, granule.product, data, readers, progress) for row in named]
    if doubt := next((row.doubt for row in rows if row.doubt), ""):
        remedy = tr(
            "Give it with the image's files, and choose its scheme in the band table. Or make a "
            "mask of it that is 1 where the ground shows, and 0 elsewhere."
        )
        raise ImageError(f"{doubt} {remedy}")
    return [row for row in rows if row.role == QUALITY] or plain
