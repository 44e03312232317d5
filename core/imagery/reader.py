"""Reads one raster as float32, with every form of nodata turned into NaN."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from osgeo import gdal, gdal_array

from ..geometry.crs import spatial_reference
from ..geometry.grid import NO_GEOREFERENCE, Grid, Window
from ..inputs import Raster
from ..runtime.errors import ImageError
from ..runtime.gdal_errors import gdal_failures, raising
from ..runtime.translation import tr

# No measurement is this large. The least Int64 and Float32, often left undeclared, are.
_LARGEST_VALUE = 9e18


@dataclass(frozen=True)
class SourceBand:
    number: int
    name: str
    dtype: np.dtype
    nodata: float | None
    scale: float
    offset: float
    mask_number: int | None  # the band whose GDAL mask applies
    listed_bad: bool


class RasterReader:
    def __init__(self, raster: Raster) -> None:
        self.raster = raster
        self.reopen()
        self._refuse_unusable()
        dataset = self.dataset
        self.grid = Grid(
            tuple(dataset.GetGeoTransform(can_return_null=True) or NO_GEOREFERENCE),
            dataset.RasterYSize,
            dataset.RasterXSize,
            spatial_reference(raster.crs).ExportToWkt(["FORMAT=WKT2_2018"])
            if raster.crs
            else dataset.GetProjection(),
        )
        numbers = range(1, dataset.RasterCount + 1)
        self.alpha_numbers = [
            number
            for number in numbers
            if dataset.GetRasterBand(number).GetColorInterpretation() == gdal.GCI_AlphaBand
        ]
        flags = re.findall(r"[\d.]+(?:[eE][+-]?\d+)?", dataset.GetMetadataItem("bbl", "ENVI") or "")
        bad = {number for number, flag in zip(numbers, flags) if float(flag) == 0}
        self.bands = [self._band(n, n in bad) for n in numbers if n not in self.alpha_numbers]
        self.files: list[str] = dataset.GetFileList() or []

    def reopen(self) -> None:
        """Also frees the blocks that GDAL has cached for this file."""
        self.dataset: gdal.Dataset = None
        with gdal_failures() as failures:
            self.dataset = gdal.OpenEx(
                os.fspath(self.raster.path),
                gdal.OF_RASTER | gdal.OF_VERBOSE_ERROR,
                open_options=list(self.raster.open_options),
            )
        if self.dataset is None:
            raise self.unreadable("; ".join(failures))

    @property
    def in_strips(self) -> bool:
        """Whether reading any part of a row decodes all of it."""
        dataset = self.dataset
        if dataset.GetDriver().ShortName == "VRT" and len(self.files) > 1:
            with gdal_failures():
                dataset = gdal.Open(self.files[1]) or dataset
        return bool(dataset.GetRasterBand(1).GetBlockSize()[0] >= dataset.RasterXSize)

    def read(
        self, window: Window, bands: Sequence[SourceBand], dtype: type = np.float32
    ) -> np.ndarray:
        """(bands, rows, columns), for a window inside the raster."""
        exact_type = np.result_type(dtype, *{band.dtype for band in bands})
        raw = np.empty((len(bands), *window.shape), exact_type)
        with raising(self.unreadable):
            self.dataset.ReadAsArray(
                *window.box,
                buf_obj=raw if len(bands) > 1 else raw[0],
                band_list=[band.number for band in bands],
            )
            hidden = {
                number: self.dataset.GetRasterBand(number).GetMaskBand().ReadAsArray(*window.box)
                for number in {band.mask_number for band in bands} - {None}
            }
            alphas = [
                self.dataset.GetRasterBand(number).ReadAsArray(*window.box)
                for number in self.alpha_numbers
            ]
        values: np.ndarray = raw.astype(dtype, copy=False)
        for band, stored, layer in zip(bands, raw, values):
            if band.dtype == np.int8:  # before GDAL 3.7, these are read as unsigned
                layer[:] = stored[:] = (stored + 128) % 256 - 128
            gaps = [mask == 0 for mask in alphas]
            if band.mask_number:
                gaps.append(hidden[band.mask_number] == 0)
            if band.nodata is not None:
                gaps.append(stored == band.nodata)
            if (band.scale, band.offset) != (1, 0):
                layer[:] = stored.astype(float) * band.scale + band.offset
            if band.dtype.kind == "f" or band.dtype.itemsize == 8:
                gaps.append(np.abs(layer) > _LARGEST_VALUE)
            for low, high in np.array(self.raster.extra_nodata.get(band.number, ()), dtype):
                gaps.append((layer >= low) & (layer <= high))
            for gap in gaps:
                np.copyto(layer, np.nan, where=gap)
        return values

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
        mask_number = (1 if flags & gdal.GMF_PER_DATASET else number) if masked else None
        return SourceBand(
            number,
            band.GetDescription(),
            dtype,
            nodata,
            band.GetScale() or 1,
            band.GetOffset() or 0,
            mask_number,
            listed_bad,
        )

    def _refuse_unusable(self) -> None:
        dataset, layer = self.dataset, self.raster.title
        if not dataset.RasterCount:
            raise ImageError(
                tr("“{layer}” only holds other rasters. Choose among them: {names}").format(
                    layer=layer, names=", ".join(name for name, _ in dataset.GetSubDatasets()[:8])
                )
            )
        if not dataset.GetGeoTransform(can_return_null=True) and dataset.GetGCPCount():
            raise ImageError(
                tr(
                    "“{layer}” is placed by control points and has no grid. Run Raster > "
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

    def unreadable(self, reason: str) -> ImageError:
        return ImageError(
            tr(
                "Cannot read “{layer}” ({reason}). If the file is truncated or damaged, "
                "download or export it again."
            ).format(layer=self.raster.title, reason=reason)
        )
