"""Gets stored numbers out of GDAL, in the way that is quickest for the file's layout."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np
from osgeo import gdal

from ..geometry.grid import Window
from ..runtime.translation import tr
from .decoded_blocks import DecodedBlocks

# With more bands than this, GDAL is slow to pull a pixel's values apart.
MANY_BANDS = 32
# Reads of this size are few enough to be quick, and small enough to waste little.
_SIDE, _VALUES = 512, 2**22


def read_window(
    dataset: gdal.Dataset, window: Window, numbers: Sequence[int], out: np.ndarray
) -> None:
    """Fills (bands, rows, columns) `out` with the bands `numbers`."""
    by_pixel = dataset.GetMetadataItem("INTERLEAVE", "IMAGE_STRUCTURE") == "PIXEL"
    if not by_pixel or len(numbers) <= MANY_BANDS:
        target = out if len(out) > 1 else out[0]
        was_read(dataset.ReadAsArray(*window.box, buf_obj=target, band_list=numbers))
        return
    pixels = was_read(dataset.ReadAsArray(*window.box, interleave="pixel"))
    is_all = numbers == [*range(1, dataset.RasterCount + 1)]
    for row, values in enumerate(pixels):  # a row fits the processor's cache
        out[:, row] = values.T if is_all else values.T[np.subtract(numbers, 1)]


def read_through_blocks(
    dataset: gdal.Dataset,
    block: Window,
    window: Window,
    numbers: Sequence[int],
    dtype: np.dtype,
    out: np.ndarray,
    kept: DecodedBlocks,
    name: Hashable,
) -> None:
    """As `read_window`, but decodes each `block` of the file once, and has it `kept` by `name`.

    GDAL's cache can only be emptied as a whole, and a row of blocks of many bands outgrows it.
    """
    whole = Window(0, 0, dataset.RasterYSize, dataset.RasterXSize)
    batch, part = _batch_and_part(block, len(numbers))
    key = name, tuple(numbers)

    def copy(source: Window, values: np.ndarray) -> None:
        shared = source.intersection(window)
        out[(..., *shared.slices_in(window))] = values[(..., *shared.slices_in(source))]

    for decoded in _covering(window, batch, whole):
        wanted = _covering(window, part, decoded)
        if all((key, each) in kept for each in wanted):
            for each in wanted:
                shared = each.intersection(window)
                rows = kept.rows((key, each), shared.slices_in(each)[0])
                copy(replace(shared, column=each.column, columns=each.columns), rows)
            continue
        for each in _covering(decoded, part, decoded):
            values = np.empty((len(numbers), *each.shape), dtype)
            read_window(dataset, each, numbers, values)
            kept.put((key, each), values)
            if each in wanted:
                copy(each, values)
        # Band by band, because a JPEG that is flushed as a whole starts again from its top.
        for number in range(1, dataset.RasterCount + 1):
            dataset.GetRasterBand(number).FlushCache()


def _batch_and_part(block: Window, bands: int) -> tuple[tuple[int, int], tuple[int, int]]:
    """The shape of so many blocks as are decoded in one go, and of the parts that are kept."""
    columns = block.columns * max(_SIDE // block.columns, 1)
    rows = block.rows * max(min(_SIDE, _VALUES // (columns * bands)) // block.rows, 1)
    narrow = min(columns, _SIDE)
    return (rows, columns), (min(rows, max(_VALUES // (narrow * bands), 1)), narrow)


def _covering(window: Window, shape: tuple[int, int], outer: Window) -> list[Window]:
    """Of the windows of `shape` into which `outer` is cut, those that touch `window`."""
    (rows, columns), (down, across) = shape, window.intersection(outer).slices_in(outer)
    return [
        Window(outer.row + row, outer.column + column, rows, columns).intersection(outer)
        for row in range(down.start // rows * rows, down.stop, rows)
        for column in range(across.start // columns * columns, across.stop, columns)
    ]


def was_read(values: np.ndarray | None) -> np.ndarray:
    """Raises as GDAL would. A direct read past the end of a file fails without a message."""
    if values is None:
        raise RuntimeError(tr("part of the file is missing"))
    return values
