"""Gets stored numbers out of GDAL, in the way that is quickest for the file's layout."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

import numpy as np
from osgeo import gdal

from ..geometry.grid import Window
from ..runtime.translation import tr
from .decoded_blocks import DecodedBlocks

# With more bands than this, GDAL is slow to pull a pixel's values apart.
_MANY_BANDS = 32


def read_window(
    dataset: gdal.Dataset, window: Window, numbers: Sequence[int], out: np.ndarray
) -> None:
    """Fills (bands, rows, columns) `out` with the bands `numbers`."""
    by_pixel = dataset.GetMetadataItem("INTERLEAVE", "IMAGE_STRUCTURE") == "PIXEL"
    if not by_pixel or len(numbers) <= _MANY_BANDS:
        target = out if len(out) > 1 else out[0]
        was_read(dataset.ReadAsArray(*window.box, buf_obj=target, band_list=numbers))
        return
    pixels = was_read(dataset.ReadAsArray(*window.box, interleave="pixel"))
    is_all = numbers == [*range(1, dataset.RasterCount + 1)]
    for row, values in enumerate(pixels):  # a row fits the processor's cache
        out[:, row] = values.T if is_all else values.T[np.subtract(numbers, 1)]


def read_through_blocks(
    dataset: gdal.Dataset,
    window: Window,
    numbers: Sequence[int],
    out: np.ndarray,
    kept: DecodedBlocks,
    name: Hashable,
) -> None:
    """As `read_window`, but decodes whole blocks, which are `kept` under the file's `name`.

    GDAL's cache can only be emptied as a whole, and JPEG 2000 is too slow to decode again.
    """
    whole = Window(0, 0, dataset.RasterYSize, dataset.RasterXSize)
    width, height = dataset.GetRasterBand(1).GetBlockSize()
    for top in range(window.row // height * height, window.row + window.rows, height):
        for left in range(window.column // width * width, window.column + window.columns, width):
            block = Window(top, left, height, width).intersection(whole)
            shared = block.intersection(window)
            rows, columns = shared.slices_in(block)
            if (name, block) in kept:
                layers = [kept.rows((name, block), number - 1, rows) for number in numbers]
            else:
                values = was_read(dataset.ReadAsArray(*block.box)).reshape(-1, *block.shape)
                dataset.FlushCache()
                kept.put((name, block), values)
                layers = [values[number - 1, rows] for number in numbers]
            for target, layer in zip(out, layers):
                target[shared.slices_in(window)] = layer[:, columns]


def was_read(values: np.ndarray | None) -> np.ndarray:
    """Raises as GDAL would. A direct read past the end of a file fails without a message."""
    if values is None:
        raise RuntimeError(tr("part of the file is missing"))
    return values
