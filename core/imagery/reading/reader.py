"""Reads one raster as float32, with every form of nodata turned into NaN."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from osgeo import gdal, gdal_array

from ...geometry.crs import spatial_reference
from ...geometry.grid import NO_GEOREFERENCE, Grid, Window
from ...inputs import Raster
from ...runtime.errors import ImageError
from ...runtime.gdal_errors import gdal_failures, gdal_setting, raising
from ...runtime.translation import tr
from .block_reading import BlockReader, block_reader, read_window, source_block
from .open_files import OpenFiles

# No measurement is this large. The least Int64 and Float32, often left undeclared, are.
_LARGEST_VALUE = 9e18


@dataclass(frozen=True)
class SourceBand:
    """A band of a file, and how its stored numbers become values.

    Attributes:
        nodata: the stored numbers that mean no data.
        mask_number: the band whose GDAL mask applies, if any.
        is_alpha: whether it is tagged as opacity.
        listed_bad: whether the file's own list says not to use it.
        palette: for one colour of a palette image, each index's brightness.
    """

    number: int
    name: str
    dtype: np.dtype
    nodata: tuple[float, ...]
    scale: float
    offset: float
    mask_number: int | None
    is_alpha: bool
    listed_bad: bool
    palette: tuple[float, ...] = ()


class RasterReader:
    """One raster: its `grid` and `bands`. `files` keeps it open, and may be shared with others.

    The red, green and blue of a palette image follow its one band, as if they were three more.
    """

    def __init__(self, raster: Raster, files: OpenFiles | None = None) -> None:
        self.raster = raster
        self.files = files or OpenFiles()
        self._key = object()
        self._refuse_unusable()
        dataset = self.dataset
        geotransform = tuple(dataset.GetGeoTransform(can_return_null=True) or NO_GEOREFERENCE)
        if raster.crs:
            crs = spatial_reference(raster.crs).ExportToWkt(["FORMAT=WKT2_2018"])
        else:
            crs = dataset.GetProjection()
        self.grid = Grid(geotransform, dataset.RasterYSize, dataset.RasterXSize, crs)
        numbers = range(1, dataset.RasterCount + 1)
        flags = re.findall(r"[\d.]+(?:[eE][+-]?\d+)?", dataset.GetMetadataItem("bbl", "ENVI") or "")
        bad = {number for number, flag in zip(numbers, flags) if float(flag) == 0}
        self.bands = [self._band(number, number in bad) for number in numbers]
        self.bands += self._colours()

    @property
    def stored_bands(self) -> list[SourceBand]:
        """Its bands, without any that is tagged as alpha, and without a palette's colours."""
        return [band for band in self.bands if not (band.is_alpha or band.palette)]

    @property
    def dataset(self) -> gdal.Dataset:
        """The open file. Keep it no longer than one read."""
        return self.files.get(self._key, lambda: open_raster(self.raster))

    @cached_property
    def in_strips(self) -> bool:
        """Whether reading any part of a row decodes all of it."""
        block, width = source_block(self.dataset)
        return block.columns >= width

    @cached_property
    def is_lossy(self) -> bool:
        """Whether compression may have blurred the bytes of a picture."""
        compression = self.dataset.GetMetadataItem("COMPRESSION", "IMAGE_STRUCTURE") or ""
        formats = compression + self.dataset.GetDriver().ShortName
        return self.bands[0].dtype == np.uint8 and bool(re.search("JPEG|JP2|WEBP|ECW|SID", formats))

    @cached_property
    def is_slow_to_decode(self) -> bool:
        """Whether it is JPEG 2000."""
        return bool(self.dataset.GetDriver().ShortName.startswith("JP2"))

    @cached_property
    def blocks(self) -> BlockReader | None:
        """The reader of its decoded blocks, or None if they are not kept."""
        kept = self.files.blocks
        path = os.fspath(self.raster.path)
        return block_reader(self.dataset, path, kept) if kept else None

    def is_unwritten(self, window: Window) -> bool:
        """Whether the file says that it stores nothing there, as a sparse mosaic does."""
        dataset = self.dataset
        with gdal_failures():
            for band in self.stored_bands:
                status = dataset.GetRasterBand(band.number).GetDataCoverageStatus(
                    *window.box, gdal.GDAL_DATA_COVERAGE_STATUS_DATA
                )[0]
                if status != gdal.GDAL_DATA_COVERAGE_STATUS_EMPTY:
                    return False
            return True
        return False

    def read(
        self,
        window: Window,
        bands: Sequence[SourceBand],
        dtype: type = np.float32,
        warped: gdal.Dataset | None = None,
    ) -> np.ndarray:
        """(bands, rows, columns), for a window inside the raster or its `warped` view."""
        dataset = warped or self.dataset
        raw = np.empty(
            (len(bands), *window.shape), np.result_type(dtype, *{b.dtype for b in bands})
        )
        # A warped view has applied the file's masks already.
        masks = set() if warped else {band.mask_number for band in bands} - {None}
        with raising(self.unreadable):
            numbers = [band.number for band in bands]
            read = self.blocks.read if not warped and self.blocks else read_window
            read(dataset, window, numbers, raw)
            hidden = {
                n: dataset.GetRasterBand(n).GetMaskBand().ReadAsArray(*window.box) == 0
                for n in masks
            }
        values: np.ndarray = raw.astype(dtype, copy=False)
        for band, stored, layer in zip(bands, raw, values):
            gaps = self._decode(band, stored, layer)
            if band.mask_number in hidden:
                gaps.append(hidden[band.mask_number])
            for gap in gaps:
                np.copyto(layer, np.nan, where=gap)
        return values

    def unreadable(self, reason: str) -> ImageError:
        """The error for a read that failed."""
        return unreadable(self.raster, reason)

    def _decode(self, band: SourceBand, stored: np.ndarray, values: np.ndarray) -> list[np.ndarray]:
        """Turns `stored` into `values`, which may be the same array, and returns masks of gaps."""
        if band.dtype == np.int8:  # before GDAL 3.7, these are read as unsigned
            values[:] = stored[:] = (stored + 128) % 256 - 128
        gaps = []
        if band.nodata or band.dtype.kind == "f" or band.dtype.itemsize > 4:
            # Most tiles hold no nodata, and their range says so faster than comparisons would.
            low, high = np.fmin.reduce(values, axis=None), np.fmax.reduce(values, axis=None)
            nodata = np.array(band.nodata, values.dtype)
            gaps = [values == value for value in nodata if low <= value <= high]
            if max(-low, high) > _LARGEST_VALUE:
                gaps.append(np.abs(values) > _LARGEST_VALUE)
        # QGIS's own ranges of nodata are in the values that it shows.
        declared = self.bands[band.number - 1]
        for limits in self.raster.extra_nodata.get(band.number, ()):
            shown = (stored.astype(float) * declared.scale + declared.offset).astype(values.dtype)
            least, greatest = np.array(limits, values.dtype)
            gaps.append((shown >= least) & (shown <= greatest))
        if band.palette:
            indices = np.nan_to_num(stored, nan=len(band.palette)).astype(np.intp)
            values[:] = np.array([*band.palette, np.nan]).take(indices, mode="clip")
        elif (band.scale, band.offset) != (1, 0):
            np.add(np.multiply(stored, band.scale, dtype=float), band.offset, out=values)
        return gaps

    def _colours(self) -> list[SourceBand]:
        is_single = len(self.stored_bands) == 1
        table = self.dataset.GetRasterBand(1).GetColorTable() if is_single else None
        if table is None:
            return []
        entries = np.array([table.GetColorEntry(i) for i in range(table.GetCount())], float)
        entries[entries[:, 3] == 0] = np.nan
        return [
            replace(self.bands[0], name=name, palette=tuple(values))
            for name, values in zip(("red", "green", "blue"), entries.T.tolist())
        ]

    def _band(self, number: int, listed_bad: bool) -> SourceBand:
        band = self.dataset.GetRasterBand(number)
        dtype = np.dtype(gdal_array.GDALTypeCodeToNumericTypeCode(band.DataType))
        if dtype == np.uint8 and "PIXELTYPE" in band.GetMetadata("IMAGE_STRUCTURE"):
            dtype = np.dtype(np.int8)
        if dtype.kind == "c":
            raise ImageError(
                tr("“{layer}” holds complex numbers. Convert it to amplitude first.").format(
                    layer=self.raster.title
                )
            )
        nodata = None if number in self.raster.ignore_nodata else band.GetNoDataValue()
        if nodata is not None:
            nodata = float(np.float32(nodata) if dtype == np.float32 else nodata)
        flags = band.GetMaskFlags()
        masked = flags not in (gdal.GMF_ALL_VALID, gdal.GMF_NODATA) and not flags & gdal.GMF_ALPHA
        mask_number = None
        if masked:
            mask_number = 1 if flags & gdal.GMF_PER_DATASET else number
        return SourceBand(
            number,
            band.GetDescription() or _variable_name(band),
            dtype,
            () if nodata is None else (nodata,),
            band.GetScale() or 1,
            band.GetOffset() or 0,
            mask_number,
            band.GetColorInterpretation() == gdal.GCI_AlphaBand,
            listed_bad,
        )

    def _refuse_unusable(self) -> None:
        dataset = self.dataset
        layer = self.raster.title
        if not dataset.RasterCount:
            raise only_a_container(layer, [name for name, _ in dataset.GetSubDatasets()])
        is_placed_otherwise = dataset.GetGCPCount() or dataset.GetMetadata("RPC")
        if is_placed_otherwise and not dataset.GetGeoTransform(can_return_null=True):
            raise ImageError(
                tr(
                    "“{layer}” is placed by control points or RPCs, and has no grid. Run Raster > "
                    "Projections > Warp on it first."
                ).format(layer=layer)
            )
        # GDAL fills the missing end of an ENVI file with zeros and says nothing.
        header = dataset.GetMetadata("ENVI") if dataset.GetDriver().ShortName == "ENVI" else None
        if header and header.get("file_compression", "0") == "0":
            values = dataset.RasterXSize * dataset.RasterYSize * dataset.RasterCount
            size = values * gdal.GetDataTypeSize(dataset.GetRasterBand(1).DataType) // 8
            if gdal.VSIStatL(dataset.GetFileList()[0]).size < size:
                raise self.unreadable(tr("it is shorter than its header says"))


def open_raster(raster: Raster) -> gdal.Dataset:
    """The dataset, or an error that gives GDAL's reason."""
    # An uncompressed GeoTIFF on a disk is read faster, and in less memory, past GDAL's cache.
    direct = "YES" if os.path.isfile(raster.path) else "NO"
    with gdal_failures() as failures, gdal_setting("GTIFF_DIRECT_IO", direct):
        dataset = gdal.OpenEx(
            os.fspath(raster.path),
            gdal.OF_RASTER | gdal.OF_VERBOSE_ERROR,
            open_options=list(raster.open_options),
        )
        if dataset is not None:
            return dataset
    raise unreadable(raster, "; ".join(failures))


def only_a_container(title: str, subdatasets: Sequence[str]) -> ImageError:
    """The error for a file of rasters that do not make one image."""
    return ImageError(
        tr(
            "“{layer}” holds rasters that do not make one image. Add those that you want to the "
            "project, and choose them: {names}"
        ).format(layer=title, names=", ".join(subdatasets[:8]))
    )


def _variable_name(band: gdal.Band) -> str:
    """A NetCDF band's variable, and its place along the variable's other dimensions."""
    items = band.GetMetadata()
    places = [value for key, value in sorted(items.items()) if key.startswith("NETCDF_DIM_")]
    return " ".join([items.get("NETCDF_VARNAME", ""), *places]).strip()


def unreadable(raster: Raster, reason: str) -> ImageError:
    """The error for a file that cannot be opened or read. GDAL does not always give a `reason`."""
    return ImageError(
        tr(
            "Cannot read “{layer}”{reason}. If the file is truncated or damaged, "
            "download or export it again."
        ).format(layer=raster.title, reason=f" ({reason})" if reason else "")
    )
