"""Writes tiled, compressed and styled GeoTIFFs, a tile at a time."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from types import TracebackType

import numpy as np
from osgeo import gdal, gdal_array

from ..geometry.grid import NO_GEOREFERENCE, Grid, Window
from ..legend import Legend
from ..mapping.codes import class_storage
from ..mapping.patches import CONNECTEDNESS
from ..mapping.stored_legend import write_legend
from ..runtime.errors import OutputError
from ..runtime.feedback import Progress
from ..runtime.gdal_closing import close, closing
from ..runtime.gdal_errors import gdal_failures, raising
from ..runtime.translation import tr
from .overviews import Overviews
from .publishing import unwritable
from .styles import class_style, ramp_style

PROBABILITY_NODATA = -1.0
# Finer than any probability is known, and the zeros after it compress quickly and well.
_PROBABILITY_STEPS = 2**16

_BLOCK = 256


def stored_probabilities(probabilities: np.ndarray) -> np.ndarray:
    """Rounds `probabilities` in place for the file, and turns NaN into its nodata value."""
    probabilities *= _PROBABILITY_STEPS
    np.rint(probabilities, out=probabilities)
    probabilities *= 1 / _PROBABILITY_STEPS
    np.copyto(probabilities, np.float32(PROBABILITY_NODATA), where=np.isnan(probabilities[0]))
    return probabilities


class RasterWriter:
    """A context manager that always closes the file. Call `finish` when every tile is written."""

    def __init__(
        self, path: Path, grid: Grid, bands: int, dtype: type, nodata: float, tile_size: int
    ) -> None:
        self.path = path
        self.dtype = dtype
        self.nodata = nodata
        self._written: list[Window] = []
        self._written_by_gdal: list[Window] = []
        self._overviews = Overviews(grid.window, dtype, nodata, path.parent)
        block = math.gcd(tile_size, _BLOCK)  # a block that is written twice takes its room twice
        options = ["TILED=YES", f"BLOCKXSIZE={block}", f"BLOCKYSIZE={block}", "INTERLEAVE=BAND"]
        options += ["COMPRESS=DEFLATE", "ZLEVEL=1", "BIGTIFF=IF_SAFER"]
        with raising(self._failure):
            self.dataset = gdal.GetDriverByName("GTiff").Create(
                str(path),
                grid.columns,
                grid.rows,
                bands,
                gdal_array.NumericTypeCodeToGDALTypeCode(dtype),
                options,
            )
        # By this, a result in a folder of imagery is not taken for one more band.
        self.dataset.SetMetadataItem("TIFFTAG_SOFTWARE", "Semilabel")
        if grid.geotransform != NO_GEOREFERENCE or grid.crs:
            self.dataset.SetGeoTransform(grid.geotransform)
        if grid.crs:
            self.dataset.SetProjection(grid.crs)
        for number in range(1, bands + 1):
            self.dataset.GetRasterBand(number).SetNoDataValue(nodata)

    def __enter__(self) -> RasterWriter:
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        with gdal_failures():
            self._close()
        self._overviews.close()

    def write(self, window: Window, layers: np.ndarray) -> None:
        """Writes (bands, rows, columns) `layers` to `window`. What is never written is nodata."""
        self._written.append(window)
        with self._writing():
            for number, layer in enumerate(layers, 1):
                band = self.dataset.GetRasterBand(number)
                band.WriteArray(layer, window.column, window.row)
                band.FlushCache()  # or GDAL would hold the whole map in its cache
            self._overviews.collect(window, layers)

    def overwrite(self, window: Window, layers: np.ndarray, where: np.ndarray) -> None:
        """Writes `layers` to the pixels of `window` at which `where` is true."""
        self.write(window, np.where(where, layers, self._read(window)).astype(self.dtype))

    def write_sieved(
        self,
        source: RasterWriter,
        minimum_pixels: int,
        progress: Progress,
        connectedness: int = CONNECTEDNESS,
    ) -> None:
        """Writes all of `source`, with each patch under `minimum_pixels` given to a neighbour."""
        self._written += source._written
        self._written_by_gdal += source._written
        band = source.dataset.GetRasterBand(1)
        target = self.dataset.GetRasterBand(1)
        try:
            with raising(self._failure):
                gdal.SieveFilter(
                    band,
                    band.GetMaskBand(),
                    target,
                    minimum_pixels,
                    connectedness,
                    callback=lambda fraction, *_: progress.show(fraction),
                )
        finally:
            progress.check()  # GDAL reports a cancel as a failure

    def finish(self, progress: Progress) -> None:
        """Adds overviews to a large raster, closes it, and checks that all is on the disk."""
        has_legend = self.dataset.GetRasterBand(1).GetDefaultRAT() is not None
        with self._writing():
            for window in self._written_by_gdal:
                progress.check()
                self._overviews.collect(window, self._read(window))
                self.dataset.GetRasterBand(1).FlushCache()
            self._overviews.add_to(self.dataset, progress)
            self.dataset.FlushCache()
            self._close()
        factors = self._overviews.factors
        written = np.array([window.box for window in self._written]).reshape(-1, 4)
        with raising(self._failure), closing(gdal.Open(str(self.path))) as stored:
            if not _is_whole(stored, self.path.stat().st_size, factors, has_legend, written):
                raise self._failure(tr("the file is incomplete"))
        progress.advance(1)

    def _read(self, window: Window) -> np.ndarray:
        with raising(self._failure):
            return self.dataset.ReadAsArray(*window.box).reshape(-1, *window.shape)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            with raising(self._failure):
                yield
        except OSError as error:
            raise self._failure(error.strerror or "") from error

    def _close(self) -> None:
        dataset = self.dataset
        self.dataset = None
        close(dataset)

    def _failure(self, reason: str) -> OutputError:
        return unwritable(self.path.name, reason)


def _is_whole(
    dataset: gdal.Dataset | None,
    file_size: int,
    factors: Sequence[int],
    has_legend: bool,
    written: np.ndarray,
) -> bool:
    """Whether all that was written is on disk. GDAL may not report that its last write failed."""
    if dataset is None or (has_legend and dataset.GetRasterBand(1).GetDefaultRAT() is None):
        return False
    for number in range(1, dataset.RasterCount + 1):
        band = dataset.GetRasterBand(number)
        if band.GetOverviewCount() != len(factors):
            return False
        levels = [band, *map(band.GetOverview, range(len(factors)))]
        for scale, level in zip([1, *factors], levels):
            side = level.GetBlockSize()[0]
            for block in Window(0, 0, level.YSize, level.XSize).tiles(side):
                place = f"{block.column // side}_{block.row // side}"
                start, length = (
                    int(level.GetMetadataItem(f"BLOCK_{part}_{place}", "TIFF") or 0)
                    for part in ("OFFSET", "SIZE")
                )
                # Older GDAL leaves out the blocks that nothing was written to.
                is_lost = not length and block.touches(written / scale).any()
                if is_lost or start + length > file_size:
                    return False
    return True


def unsieved_path(staged: Path) -> Path:
    """A place for a map that is still to be sieved, in a folder that is not published."""
    (staged.parent / "unsieved").mkdir()
    return staged.parent / "unsieved" / staged.name


def class_writer(path: Path, grid: Grid, legend: Legend, tile_size: int = _BLOCK) -> RasterWriter:
    """A writer for a map, which has its legend and style already."""
    path.with_suffix(".qml").write_text(class_style(legend), encoding="utf-8")
    writer = RasterWriter(path, grid, 1, *class_storage(legend.codes), tile_size)
    write_legend(writer.dataset, legend)
    return writer


def ramp_writer(
    path: Path, grid: Grid, names: Sequence[str], tile_size: int, highest: float = 1
) -> RasterWriter:
    """A writer of a band for each of `names`, whose values are shown from 0 to `highest`."""
    path.with_suffix(".qml").write_text(ramp_style(highest), encoding="utf-8")
    writer = RasterWriter(path, grid, len(names), np.float32, PROBABILITY_NODATA, tile_size)
    for number, name in enumerate(names, 1):
        writer.dataset.GetRasterBand(number).SetDescription(name)
    return writer
