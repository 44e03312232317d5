"""A stack as one virtual raster: scaled, masked, joined and stacked, for any program to read.

Semilabel itself reads the files by the band table in the raster's metadata, which is much faster.
Other programs still see a collar, since a VRT cannot tell it from the same colour inside.
"""

from __future__ import annotations

from collections.abc import Sequence
from html import escape

import numpy as np
from osgeo import gdal

from ..geometry.crs import transformation
from ..geometry.grid import Grid
from ..imagery.reading.reader import RasterReader
from ..imagery.reading.stack import Stack
from ..imagery.table.band_table import DATA, EDGE, BandSource, BandTable, grouped
from ..imagery.table.layers import store_table
from ..imagery.table.quality import SCHEMES
from ..inputs import FilePath
from ..runtime.feedback import Progress
from ..runtime.gdal_errors import raising

_MASKED = "<UseMaskBand>true</UseMaskBand>"


def imagery_vrt(
    stack: Stack, table: BandTable, progress: Progress, target: FilePath = ""
) -> gdal.Dataset:
    """An in-memory VRT that holds `table`. Its bands are Float32, and NaN under cloud.

    `target` is where it will be saved, if anywhere.
    """
    masks = {each.title: each.quality for each in stack.acquisitions}
    bands = []
    by_key = grouped(stack.table.having(DATA), lambda row: row.key).values()
    for band, rows in zip(stack.all_bands, by_key):
        progress.advance(band.index / len(by_key))
        # A later source paints over an earlier one, and the first row is to win.
        painted = "".join(
            _placed(row, masks[row.acquisition], stack, progress) for row in rows[::-1]
        )
        bands.append(
            _band(band.index + 1, f"<Description>{escape(band.name)}</Description>{painted}")
        )
    dataset = gdal.Open(_dataset(stack.grid, "".join(bands)))
    store_table(dataset, table, target)
    return dataset


def _placed(row: BandSource, masks: Sequence[BandSource], stack: Stack, progress: Progress) -> str:
    """The VRT source for one `row`: scaled, masked, and placed on the stack's grid."""
    reader = stack.readers.of(row.raster)
    band = stack.readers.declared(row)
    grid = stack.grid
    name = row.path
    number = band.number
    own = reader.grid
    # A source takes one nodata value, so each step wraps the one before.
    steps = [f"<NODATA>{fill.value!r}</NODATA>" for fill in row.fill if fill.where != EDGE] or [""]
    steps[-1] += f"<ScaleOffset>{row.offset!r}</ScaleOffset><ScaleRatio>{row.scale!r}</ScaleRatio>"
    if band.palette:
        steps[0] += f"<ColorTableComponent>{row.band - len(reader.bands) + 3}</ColorTableComponent>"
    if band.mask_number:
        steps = [_MASKED, *steps]
    steps[0] += _open_options(reader)
    for step in steps:
        name = _dataset(own, _band(1, _source(name, number, own, own, step)))
        number = 1
    if masks:
        mask = "".join(_mask(each, at == 0, own, stack, progress) for at, each in enumerate(masks))
        mask = f'<MaskBand><VRTRasterBand dataType="Byte">{mask}</VRTRasterBand></MaskBand>'
        name = name.removesuffix("</VRTDataset>") + f"{mask}</VRTDataset>"
    if transformation(own.crs, grid.crs):
        with raising(reader.unreadable):
            warped = gdal.Warp(
                "", name, format="VRT", dstSRS=grid.crs, srcNodata="None", dstNodata=float("nan")
            )
        size = warped.RasterYSize, warped.RasterXSize
        name = warped.GetMetadata("xml:VRT")[0]
        own = Grid(warped.GetGeoTransform(), *size, grid.crs)
    return _source(name, 1, own, grid, _MASKED)


def _mask(row: BandSource, is_first: bool, grid: Grid, stack: Stack, progress: Progress) -> str:
    """A source that is 255 on clear ground. A VRT cannot test bits, so it looks codes up."""
    codes = np.array([*stack.readers.value_counts(row, progress, exactly=True)], float)
    shown = codes[~SCHEMES[row.scheme].hides(codes)].astype(int).tolist()
    # GDAL interpolates between entries, so the codes beside each clear one are set to 0.
    table = {code + step: 0 for code in shown or [0] for step in (-1, 1)}
    table |= dict.fromkeys(shown, 255)
    lookup = (
        "<LUT>" + ",".join(f"{code}:{value}" for code, value in sorted(table.items())) + "</LUT>"
    )
    reader = stack.readers.of(row.raster)
    source = _source(row.path, row.band, reader.grid, grid, lookup + _open_options(reader))
    if is_first:
        return source
    # A further mask may only paint where it hides.
    return _source(_dataset(grid, _band(1, source)), 1, grid, grid, "<NODATA>255</NODATA>")


def _open_options(reader: RasterReader) -> str:
    pairs = (each.partition("=") for each in reader.raster.open_options)
    items = "".join(f'<OOI key="{escape(key)}">{escape(value)}</OOI>' for key, _, value in pairs)
    return f"<OpenOptions>{items}</OpenOptions>" if items else ""


def _source(name: str, number: int, own: Grid, grid: Grid, more: str) -> str:
    corners = own.pixels_on(grid, own.window.lattice(2)).round(6)
    left, top = corners[0, 0]
    right, bottom = corners[1, 1]
    return (
        f'<ComplexSource><SourceFilename relativeToVRT="0">{escape(name)}</SourceFilename>'
        f"<SourceBand>{number}</SourceBand>"
        f'<SrcRect xOff="0" yOff="0" xSize="{own.columns}" ySize="{own.rows}"/>'
        f'<DstRect xOff="{left}" yOff="{top}" xSize="{right - left}" ySize="{bottom - top}"/>'
        f"{more}</ComplexSource>"
    )


def _band(number: int, body: str) -> str:
    nodata = "<NoDataValue>nan</NoDataValue>"
    return f'<VRTRasterBand dataType="Float32" band="{number}">{nodata}{body}</VRTRasterBand>'


def _dataset(grid: Grid, body: str) -> str:
    return (
        f'<VRTDataset rasterXSize="{grid.columns}" rasterYSize="{grid.rows}">'
        f"<SRS>{escape(grid.crs)}</SRS>"
        f"<GeoTransform>{','.join(map(repr, grid.geotransform))}</GeoTransform>{body}</VRTDataset>"
    )
