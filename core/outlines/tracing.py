"""Traces a class map's patches along the edges of their pixels, with GDAL."""

from __future__ import annotations

from array import array
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain, count, repeat
from pathlib import Path
from typing import Callable

import numpy as np
from osgeo import gdal, ogr

from ..geometry.grid import NO_GEOREFERENCE, Grid, Window
from ..mapping.class_map import Census, ClassMap
from ..output.publishing import unwritable
from ..output.raster_writer import RasterWriter
from ..runtime.feedback import Progress
from ..runtime.gdal_closing import closing
from ..runtime.gdal_errors import raising
from .rings import Rings
from .smoothing import corner_keys
from .spools import RingSpool

# A polygon cannot hold together by a corner.
_CONNECTEDNESS = 4

_NODATA = 255
_TILE = 1024
_BATCH_BYTES = 2**21


@dataclass(frozen=True)
class Traced:
    """Patches in pixel coordinates.

    Attributes:
        batches: their rings.
        classes: for each polygon's number, its place in the legend.
        nodes: the sorted keys of the corners at which more than two borders meet.
    """

    batches: RingSpool
    classes: np.ndarray
    nodes: np.ndarray


def trace(
    source: ClassMap,
    census: Census,
    chosen: Sequence[int],
    minimum_pixels: int,
    folder: Path,
    progress: Progress,
) -> Traced:
    """The patches of the `chosen` places in the legend, after a sieve. `folder` is for scratch."""
    copying, sieving, scanning, tracing, reading = progress.split(1, 3, 1, 6, 1)
    grid = Grid(NO_GEOREFERENCE, source.grid.rows, source.grid.columns, "")

    with ExitStack() as files:
        paths = (folder / f"{number}.tif" for number in count())

        def scratch(nodata: int = _NODATA) -> RasterWriter:
            return files.enter_context(RasterWriter(next(paths), grid, 1, np.uint8, nodata, _TILE))

        classes = scratch()
        for window, codes in source.chunks(copying):
            places = census.positions(codes)
            classes.write(window, np.where(places < 0, _NODATA, places).astype(np.uint8)[None])
        if minimum_pixels > 1:
            classes = _sieved(classes, minimum_pixels, scratch, grid, sieving)
        mask = scratch(nodata=0)
        nodes = _scan(classes, mask, chosen, grid, scanning)
        batches, found = _polygonize(classes, mask, folder / "traced.gpkg", tracing, reading)
    return Traced(batches, found, nodes)


def _sieved(
    classes: RasterWriter,
    minimum_pixels: int,
    scratch: Callable[[], RasterWriter],
    grid: Grid,
    progress: Progress,
) -> RasterWriter:
    """Sieves until nothing changes, since GDAL leaves a small patch among other small ones."""
    # Where no patch is large enough yet, a first round with a lower threshold makes some.
    first_round = [minimum_pixels // 4] if minimum_pixels >= 8 else []
    for threshold in chain(first_round, repeat(minimum_pixels)):
        this_round, progress = progress.split(1, 2)
        before = classes
        classes = scratch()
        classes.write_sieved(before, threshold, this_round, _CONNECTEDNESS)
        for raster in (before, classes):
            raster.dataset.GetRasterBand(1).GetMaskBand().FlushCache()
            raster.dataset.FlushCache()
        are_same = (
            np.array_equal(_read(before, each), _read(classes, each))
            for each in grid.window.tiles(_TILE)
        )
        if threshold == minimum_pixels and all(are_same):
            break
    return classes


def _read(raster: RasterWriter, window: Window) -> np.ndarray:
    with raising(lambda reason: unwritable(raster.path, reason)):
        values = raster.dataset.ReadAsArray(*window.box)
        raster.dataset.GetRasterBand(1).FlushCache()  # or GDAL would hold the whole map
        return values


def _scan(
    classes: RasterWriter, mask: RasterWriter, chosen: Sequence[int], grid: Grid, progress: Progress
) -> np.ndarray:
    """Fills in the `mask` of the chosen classes, and finds the nodes."""
    is_chosen = np.isin(np.arange(256), chosen).astype(np.uint8)
    right, bottom = grid.columns, grid.rows
    nodes = [corner_keys(np.array([(0, 0), (right, 0), (0, bottom), (right, bottom)]))]
    windows = grid.window.tiles(_TILE)
    for done, window in enumerate(windows):
        progress.advance(done / len(windows))
        around = window.grown(1)
        inside = around.intersection(grid.window)
        values = np.full(around.shape, _NODATA, np.uint8)
        values[inside.slices_in(around)] = _read(classes, inside)
        mask.write(window, is_chosen[values[None, 1:-1, 1:-1]])
        vertical = (values[:, 1:] != values[:, :-1]).astype(np.uint8)
        horizontal = (values[1:] != values[:-1]).astype(np.uint8)
        borders = vertical[1:] + vertical[:-1] + horizontal[:, 1:] + horizontal[:, :-1]
        rows, columns = np.nonzero(borders > 2)
        nodes.append(corner_keys(np.column_stack([columns + window.column, rows + window.row])))
    return np.unique(np.concatenate(nodes))


def _polygonize(
    classes: RasterWriter, mask: RasterWriter, path: Path, tracing: Progress, reading: Progress
) -> tuple[RingSpool, np.ndarray]:
    with closing(ogr.GetDriverByName("GPKG").CreateDataSource(str(path))) as dataset:
        try:
            with raising(lambda reason: unwritable(path, reason)):
                layer = dataset.CreateLayer("patches", None, ogr.wkbPolygon, ["SPATIAL_INDEX=NO"])
                layer.CreateField(ogr.FieldDefn("place", ogr.OFTInteger))
                dataset.StartTransaction()
                gdal.Polygonize(
                    classes.dataset.GetRasterBand(1),
                    mask.dataset.GetRasterBand(1),
                    layer,
                    0,
                    callback=lambda fraction, *_: tracing.show(fraction),
                )
                dataset.CommitTransaction()
        finally:
            tracing.check()  # GDAL reports a cancel as a failure
        return _in_batches(layer, reading)


def _in_batches(layer: ogr.Layer, progress: Progress) -> tuple[RingSpool, np.ndarray]:
    batches = RingSpool()
    classes = array("B")
    total = layer.GetFeatureCount()
    waiting = []
    size = 0
    for feature in layer:
        classes.append(feature.GetFieldAsInteger(0))
        waiting.append(bytes(feature.GetGeometryRef().ExportToWkb(ogr.wkbNDR)))
        size += len(waiting[-1])
        if size > _BATCH_BYTES or len(classes) == total:
            batches.append(Rings.from_wkb(waiting, len(classes) - len(waiting)))
            waiting = []
            size = 0
            progress.advance(len(classes) / total)
    return batches, np.array(classes)
