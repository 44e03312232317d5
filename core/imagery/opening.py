"""From what a user gives as an image, through its band table, to its stack."""

from __future__ import annotations

from dataclasses import replace

from ..geometry.crs import crs_name
from ..geometry.grid import window_of
from ..inputs import Area, Image, Raster
from ..runtime.errors import ImageError
from ..runtime.feedback import Progress
from ..runtime.translation import tr
from .band_choice import choose_bands
from .reading.masks import Mask, PolygonMask, RasterMask
from .reading.readers import Readers
from .reading.stack import Stack, open_stack
from .table.band_table import QUALITY, USER, BandTable
from .table.inspection import inspect, refuse_doubts
from .table.mask_rows import mask_rows
from .table.quality import ALPHA

MAX_BANDS = 2000


def open_image(
    image: Image, progress: Progress, has_kinds: bool = True, is_draft: bool = False
) -> Stack:
    """Inspects `image`, and opens it."""
    readers = Readers(is_draft)
    inspecting, opening = progress.split(3, 1)
    return open_table(inspect(image, readers, inspecting, has_kinds), image, readers, opening)


def open_table(table: BandTable, image: Image, readers: Readers, progress: Progress) -> Stack:
    """The stack of `table`, within the bands, the mask and the extent that `image` asks for."""
    if image.clouds == "keep":
        reason = tr("CLOUDS is set to keep")
        rows = [
            replace(row.ignored(USER, reason), scheme="")
            if row.role == QUALITY and row.scheme != ALPHA.name
            else row
            for row in table.rows
        ]
        table = replace(table, rows=tuple(rows))
    refuse_doubts(table.rows)
    stack = open_stack(table, readers, progress)
    chosen = choose_bands(stack.all_bands, image.bands)
    if len(chosen) > MAX_BANDS:
        raise ImageError(
            tr("“{layer}” has {count} bands. Choose from 1 to {limit}, with BANDS.").format(
                layer=stack.title, count=len(chosen), limit=MAX_BANDS
            )
        )
    return within_limits(replace(stack, bands=tuple(chosen)), image, progress)


def within_limits(stack: Stack, image: Image, progress: Progress) -> Stack:
    """`stack`, with the mask and the extent of `image`."""
    extent = window_of(image.extent, stack.grid) if image.extent else stack.extent
    if not extent.size:
        raise ImageError(
            tr(
                "The extent holds no pixel of “{layer}” ({crs}). Draw it over the image, "
                "and check its CRS."
            ).format(layer=stack.title, crs=crs_name(stack.grid.crs))
        )
    mask = open_mask(image.mask, stack, progress) if image.mask else None
    return replace(stack, mask=mask, extent=extent)


def open_mask(area: Area, stack: Stack, progress: Progress) -> Mask:
    """`area` on the grid of `stack`, or an error if it covers none of it."""
    grid = stack.grid
    mask: Mask
    if isinstance(area, Raster):
        data = stack.acquisitions[0].data
        mask = RasterMask(mask_rows(area, data, stack.readers, progress), grid, stack.readers)
    else:
        mask = PolygonMask(area, grid)
    if not mask.bounds.size:
        raise ImageError(
            tr(
                "“{layer}” ({crs}) covers no part of the image ({image_crs}). "
                "Choose a raster or polygons that do, and check the CRS."
            ).format(layer=mask.title, crs=crs_name(mask.crs), image_crs=crs_name(grid.crs))
        )
    return mask
