"""Gets stored numbers out of GDAL, in the way that is quickest for the file's layout."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from osgeo import gdal, gdal_array

from ...geometry.grid import Window
from ...runtime.gdal_errors import gdal_failures
from ...runtime.sources import is_remote
from ...runtime.translation import tr
from .decoded_blocks import DecodedBlocks

# With more bands than this, GDAL is slow to pull a pixel's values apart.
_MANY_BANDS = 32
# Reads of this size are few enough to be quick, and small enough to waste little.
_SIDE = 512
_VALUES = 2**22
# Blocks of more pixels than this are not kept.
_LARGEST_BLOCK = 2**22


def read_window(
    dataset: gdal.Dataset, window: Window, numbers: Sequence[int], out: np.ndarray
) -> None:
    """Reads `window` of the bands `numbers` into `out`, which is (bands, rows, columns)."""
    if not _is_by_pixel(dataset) or len(numbers) <= _MANY_BANDS:
        target = out if len(out) > 1 else out[0]
        was_read(dataset.ReadAsArray(*window.box, buf_obj=target, band_list=numbers))
        return
    pixels = was_read(dataset.ReadAsArray(*window.box, interleave="pixel"))
    is_all = numbers == [*range(1, dataset.RasterCount + 1)]
    for row, values in enumerate(pixels):  # a row fits the processor's cache
        out[:, row] = values.T if is_all else values.T[np.subtract(numbers, 1)]


class BlockReader:
    """Decodes each of one file's blocks once, and stores it in `kept`.

    GDAL's cache can only be emptied as a whole, and a row of blocks of many bands outgrows it.
    """

    def __init__(self, dataset: gdal.Dataset, block: Window, kept: DecodedBlocks) -> None:
        self._block = block
        self._kept = kept
        self._name = object()
        self._whole = Window(0, 0, dataset.RasterYSize, dataset.RasterXSize)
        self._all = [*range(1, dataset.RasterCount + 1)]
        self._is_by_pixel = _is_by_pixel(dataset)
        types = {dataset.GetRasterBand(number).DataType for number in self._all}
        # A virtual raster computes its values in whatever type is asked for.
        is_as_stored = len(types) == 1 and not _is_virtual(dataset)
        self._type = gdal_array.GDALTypeCodeToNumericTypeCode(min(types)) if is_as_stored else None
        value_bytes = np.dtype(self._type or np.float32).itemsize
        kept.reserve(self._whole.rows, self._whole.columns * len(self._all) * value_bytes)

    def read(
        self, dataset: gdal.Dataset, window: Window, numbers: Sequence[int], out: np.ndarray
    ) -> None:
        """Reads `window` of the bands `numbers` into `out`, from kept blocks where it can."""
        if not self._kept.has_room:
            read_window(dataset, window, numbers, out)
            return
        # Where bands lie pixel by pixel, decoding one decodes them all.
        decoded = self._all if self._is_by_pixel else numbers
        chosen = slice(None) if decoded == numbers else np.subtract(numbers, 1)
        for part, values in self._parts(dataset, window, decoded, self._type or out.dtype):
            shared = part.intersection(window)
            out[(..., *shared.slices_in(window))] = values[(chosen, *shared.slices_in(part))]

    def _parts(
        self, dataset: gdal.Dataset, window: Window, numbers: Sequence[int], dtype: np.dtype
    ) -> Iterator[tuple[Window, np.ndarray]]:
        """Windows that together cover `window`, with their values."""
        batch_shape, part_shape = _batch_and_part(self._block, len(numbers))
        key = (self._name, tuple(numbers))
        kept = self._kept
        for batch in _covering(window, batch_shape, self._whole):
            wanted = _covering(window, part_shape, batch)
            if all((key, part) in kept for part in wanted):
                for part in wanted:
                    shared = part.intersection(window)
                    values = kept.rows((key, part), shared.slices_in(part)[0])
                    yield replace(part, row=shared.row, rows=shared.rows), values
                continue
            for part in _covering(batch, part_shape, batch):
                values = np.empty((len(numbers), *part.shape), dtype)
                read_window(dataset, part, numbers, values)
                kept.put((key, part), values)
                if part in wanted:
                    yield part, values
            # Band by band, because a JPEG that is flushed as a whole starts again from its top.
            for number in self._all:
                dataset.GetRasterBand(number).FlushCache()


def block_reader(dataset: gdal.Dataset, path: str, kept: DecodedBlocks) -> BlockReader | None:
    """A reader that keeps the file's decoded blocks, or None if GDAL alone is as quick."""
    block, width = source_block(dataset)
    if _is_virtual(dataset):
        # The sources of a mosaic do not line up with any one lattice of blocks.
        is_worth_it = dataset.RasterCount > _MANY_BANDS and width == dataset.RasterXSize
    else:
        is_plain = not dataset.GetMetadataItem("COMPRESSION", "IMAGE_STRUCTURE")
        is_direct = dataset.GetDriver().ShortName == "GTiff" and is_plain and os.path.isfile(path)
        is_worth_it = not is_direct
    if not is_worth_it or is_remote(path) or block.size > _LARGEST_BLOCK:
        return None
    return BlockReader(dataset, block, kept)


def source_block(dataset: gdal.Dataset) -> tuple[Window, int]:
    """A block of the file or, if that is virtual, of its first source; and that one's width."""
    if _is_virtual(dataset):
        with gdal_failures():
            sources = (dataset.GetFileList() or [])[1:]
            dataset = (gdal.Open(sources[0]) if sources else None) or dataset
    return Window(0, 0, *dataset.GetRasterBand(1).GetBlockSize()[::-1]), dataset.RasterXSize


def _is_virtual(dataset: gdal.Dataset) -> bool:
    """Whether it is a VRT."""
    return bool(dataset.GetDriver().ShortName == "VRT")


def _is_by_pixel(dataset: gdal.Dataset) -> bool:
    return bool(dataset.GetMetadataItem("INTERLEAVE", "IMAGE_STRUCTURE") == "PIXEL")


def _batch_and_part(block: Window, bands: int) -> tuple[tuple[int, int], tuple[int, int]]:
    """The shape of so many blocks as are decoded in one go, and of the parts that are kept."""
    columns = block.columns * max(_SIDE // block.columns, 1)
    rows = block.rows * max(min(_SIDE, _VALUES // (columns * bands)) // block.rows, 1)
    narrow = min(columns, _SIDE)
    return (rows, columns), (min(rows, max(_VALUES // (narrow * bands), 1)), narrow)


def _covering(window: Window, shape: tuple[int, int], outer: Window) -> list[Window]:
    """Of the windows of `shape` into which `outer` is cut, those that touch `window`."""
    (rows, columns) = shape
    (down, across) = window.intersection(outer).slices_in(outer)
    return [
        Window(outer.row + row, outer.column + column, rows, columns).intersection(outer)
        for row in range(down.start // rows * rows, down.stop, rows)
        for column in range(across.start // columns * columns, across.stop, columns)
    ]


def was_read(values: np.ndarray | None) -> np.ndarray:
    """`values`, or an error for None: a direct read past a file's end fails without a message."""
    if values is None:
        raise RuntimeError(tr("part of the file is missing"))
    return values
