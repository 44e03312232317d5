"""The outline of the patch that a pixel of a map belongs to."""

from __future__ import annotations

import numpy as np
from osgeo import gdal, gdal_array

from ..geometry.grid import Grid
from ..geometry.shapes import scratch_vectors
from ..runtime.gdal_errors import gdal_failures


def patch_outline(codes: np.ndarray, grid: Grid, row: int, column: int) -> bytes:
    """WKB in the grid's CRS: the pixels of one code that this one reaches by their sides."""
    from scipy.ndimage import label

    patches = label(codes == codes[row, column])[0]
    raster = gdal_array.OpenArray((patches == patches[row, column]).astype(np.uint8))
    raster.SetGeoTransform(grid.geotransform)
    with gdal_failures():
        vectors = scratch_vectors()
        layer = vectors.CreateLayer("patch")
        gdal.Polygonize(raster.GetRasterBand(1), raster.GetRasterBand(1), layer, -1)
    feature = layer.GetNextFeature()
    return bytes(feature.geometry().ExportToWkb())
