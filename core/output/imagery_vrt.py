"""Products as one virtual raster: scaled, masked, joined and stacked, for any program to read.

Semilabel itself reads the products that the raster's metadata lists, which is much faster.
"""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from html import escape

from osgeo import gdal

from ..geometry.crs import transformation
from ..geometry.grid import Grid
from ..imagery.cloud_census import CloudCensus
from ..imagery.reader import RasterReader
from ..imagery.sheets import BandSource, CloudSource
from ..imagery.stack import Stack
from ..products.granules import PRODUCTS_KEY, fingerprint
from ..runtime.gdal_errors import raising


def imagery_vrt(stack: Stack, censuses: Mapping[CloudSource, CloudCensus]) -> gdal.Dataset:
    """An in-memory VRT with the bands of `stack`. Reflectance is Float32, and NaN under cloud."""
    bands, files = [], dict[str, None]()
    for number, band in enumerate(stack.all_bands, 1):
        sheets = [each.sheet.bands for each in stack.layers[band.layer]]
        sources = [each[band.key] for each in sheets if band.key in each]
        # A later source paints over an earlier one, and the first sheet is to win.
        painted = "".join(_placed(each, stack.grid, censuses) for each in reversed(sources))
        bands.append(_band(number, f"<Description>{escape(band.name)}</Description>{painted}"))
        for each in sources:
            readers = [each.reader, *([each.clouds.reader] if each.clouds else [])]
            files |= dict.fromkeys(os.fspath(reader.raster.path) for reader in readers)
    dataset = gdal.Open(_dataset(stack.grid, "".join(bands)))
    listing = {"fingerprint": fingerprint(dataset), "files": [*files]}
    dataset.SetMetadataItem(PRODUCTS_KEY, json.dumps(listing))
    return dataset


def _placed(source: BandSource, grid: Grid, censuses: Mapping[CloudSource, CloudCensus]) -> str:
    band, own = source.band, source.reader.grid
    scaling = f"<ScaleOffset>{band.offset!r}</ScaleOffset><ScaleRatio>{band.scale!r}</ScaleRatio>"
    inner = _band(1, _file(source.reader, 1, own, f"{scaling}<NODATA>{band.nodata[0]}</NODATA>"))
    if source.clouds:
        inner += _mask(source.clouds, censuses[source.clouds], own)
    xml = _dataset(own, inner)
    if transformation(own.crs, grid.crs):
        with raising(source.reader.unreadable):
            warped = gdal.Warp(
                "", xml, format="VRT", dstSRS=grid.crs, srcNodata="None", dstNodata=float("nan")
            )
        size = warped.RasterYSize, warped.RasterXSize
        xml, own = warped.GetMetadata("xml:VRT")[0], Grid(warped.GetGeoTransform(), *size, grid.crs)
    return _source(xml, 1, own, grid, "<UseMaskBand>true</UseMaskBand>")


def _mask(clouds: CloudSource, census: CloudCensus, grid: Grid) -> str:
    """255 where the ground shows. A VRT cannot test bits, so it looks up the codes that occur."""
    shown = {code + step: 0 for code in census.codes or (0,) for step in (-1, 1)}
    table = ",".join(
        f"{k}:{v}" for k, v in sorted((shown | dict.fromkeys(census.codes, 255)).items())
    )
    first, *others = clouds.bands
    sources = _file(clouds.reader, first.number, grid, f"<LUT>{table}</LUT>")
    for band in others:
        sources += _file(clouds.reader, band.number, grid, "<NODATA>0</NODATA><LUT>0:0,255:0</LUT>")
    return f'<MaskBand><VRTRasterBand dataType="Byte">{sources}</VRTRasterBand></MaskBand>'


def _file(reader: RasterReader, number: int, grid: Grid, more: str) -> str:
    return _source(os.fspath(reader.raster.path), number, reader.grid, grid, more)


def _source(name: str, number: int, own: Grid, grid: Grid, more: str) -> str:
    (left, top), (right, bottom) = own.pixels_on(grid, own.window.lattice(2))[[0, 1], [0, 1]].round(
        6
    )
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
