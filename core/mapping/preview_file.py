"""A preview as a raster in GDAL's memory, from which QGIS can draw it."""

from __future__ import annotations

import secrets

import numpy as np
from osgeo import gdal, gdal_array

from ..geometry.grid import Grid

# A raster that needs no file and shows nothing.
EMPTY_RASTER = (
    '<VRTDataset rasterXSize="1" rasterYSize="1"><GeoTransform>0,1,0,0,0,-1</GeoTransform>'
    '<VRTRasterBand dataType="Byte" band="1">'
    "<NoDataValue>0</NoDataValue></VRTRasterBand></VRTDataset>"
)


def write_preview(values: np.ndarray, grid: Grid, nodata: float) -> str:
    """The path of a new GeoTIFF of (rows, columns) `values` on `grid`. Free it by `discard`."""
    path = f"/vsimem/semilabel-{secrets.token_hex(8)}/preview.tif"
    kind = gdal_array.NumericTypeCodeToGDALTypeCode(values.dtype.type)
    dataset = gdal.GetDriverByName("GTiff").Create(path, grid.columns, grid.rows, 1, kind)
    dataset.SetGeoTransform(grid.geotransform)
    dataset.SetProjection(grid.crs)
    dataset.GetRasterBand(1).SetNoDataValue(nodata)
    dataset.GetRasterBand(1).WriteArray(values)
    dataset.FlushCache()
    return path


def write_virtual(xml: str) -> str:
    """The path of a new in-memory virtual raster with this `xml`. Free it by `discard`."""
    path = f"/vsimem/semilabel-{secrets.token_hex(8)}/image.vrt"
    gdal.FileFromMemBuffer(path, xml.encode())
    return path


def discard(path: str) -> None:
    """Frees a preview. What is drawing it at this moment can finish."""
    gdal.RmdirRecursive(path.rpartition("/")[0])
