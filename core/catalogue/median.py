"""One image from many dates: each pixel's median over those on which it is clear."""

from __future__ import annotations

from contextlib import ExitStack
from pathlib import Path

import numpy as np
from osgeo import gdal

from ..imagery.products.product import Identity, Origin
from ..imagery.products.tags import read_tag, write_tag
from ..imagery.reading.stack import Stack
from ..imagery.table.band_table import DATA, grouped
from ..output.publishing import RASTER_SUFFIXES, Outputs
from ..output.raster_writer import RasterWriter
from ..runtime.feedback import Progress
from ..runtime.threads import map_in_order


def median(values: np.ndarray) -> np.ndarray:
    """The median along the first axis, ignoring NaN. Several times quicker than `nanmedian`."""
    count = (~np.isnan(values)).sum(axis=0)
    middle = np.stack([(count - 1).clip(0) // 2, count // 2])
    return np.take_along_axis(np.sort(values, axis=0), middle, axis=0).mean(axis=0)


def write_median(stack: Stack, folder: Path, progress: Progress) -> list[Path]:
    """Writes each band's median to a file, tagged with what it holds, as a fetched file is."""
    places = grouped(range(len(stack.bands)), lambda at: stack.bands[at].common_name)
    rows = {row.name: row for row in stack.table.having(DATA)}
    paths = [folder / f"median_{name}.tif" for name in places]
    size = stack.tile_size()
    windows = stack.tiles(stack.grid.window, size)
    folder.mkdir(exist_ok=True)
    with Outputs([], progress) as outputs, ExitStack() as files:
        writers = [
            files.enter_context(
                RasterWriter(
                    outputs.stage(p, RASTER_SUFFIXES), stack.grid, 1, np.float32, np.nan, size
                )
            )
            for p in paths
        ]
        for writer, name in zip(writers, places):
            write_tag(writer.dataset, _undated(stack.readers.of(rows[name].raster).dataset))
        medians = map_in_order(
            lambda tile: [median(tile.values[own]) for own in places.values()],
            map(stack.read, windows),
            None,
        )
        working, finishing = progress.split(9, 1)
        for done, (window, layers) in enumerate(zip(windows, medians), 1):
            for writer, layer in zip(writers, layers):
                writer.write(window, layer[None])
            working.advance(done / len(windows))
        for writer, part in zip(writers, finishing.split(*[1] * len(writers))):
            writer.finish(part)
    return paths


def _undated(fetched: gdal.Dataset) -> Identity:
    identity = read_tag(fetched) or Identity()
    return Identity(Origin(identity.origin.product, level=identity.origin.level), identity.layer)
