"""The patches of a map in memory: the outline of one, and the removal of small ones."""

from __future__ import annotations

import numpy as np
from osgeo import gdal, gdal_array

from ..geometry.grid import Grid, Window
from ..geometry.shapes import scratch_vectors
from ..runtime.gdal_errors import gdal_failures

CONNECTEDNESS = 8
_WHOLLY_SIEVED_PIXELS = 2**20
_SIEVING_MARGIN = 128


def sieved(codes: np.ndarray, nodata: int, smallest_patch: int) -> np.ndarray:
    """`codes`, in which each patch of fewer pixels has joined its largest neighbour."""
    result = codes.copy()
    rasters = [gdal_array.OpenArray(each) for each in (codes, np.uint8(codes != nodata), result)]
    gdal.SieveFilter(*(each.GetRasterBand(1) for each in rasters), smallest_patch, CONNECTEDNESS)
    return result


def sieving_window(window: Window, grid: Grid) -> Window:
    """The window to sieve for `window`. Which neighbour is the largest shows only far beyond it."""
    if grid.window.size <= _WHOLLY_SIEVED_PIXELS:
        return Window.enclosing([window, grid.window])
    return window.grown(_SIEVING_MARGIN)


def patch_outline(codes: np.ndarray, grid: Grid, row: int, column: int) -> bytes:
    """The WKB outline, in the grid's CRS, of the 4-connected patch that holds this pixel."""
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
