"""One image from many dates: each pixel's median over those on which it is clear."""

from __future__ import annotations

import re
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from ..imagery.reading.stack import Stack
from ..imagery.table.band_table import DATA, grouped
from ..output.publishing import RASTER_SUFFIXES, Outputs
from ..output.raster_writer import RasterWriter
from ..runtime.feedback import Progress
from ..runtime.threads import map_in_order


def median(values: np.ndarray) -> np.ndarray:
    """Along the first axis, without the NaN. Several times quicker than numpy's `nanmedian`."""
    count = (~np.isnan(values)).sum(axis=0)
    middle = np.stack([(count - 1).clip(0) // 2, count // 2])
    return np.take_along_axis(np.sort(values, axis=0), middle, axis=0).mean(axis=0)


def write_median(stack: Stack, folder: Path, progress: Progress) -> list[Path]:
    """A file for each kind of band, named as one sensor's files are, but for the date."""
    places = grouped(range(len(stack.bands)), lambda at: stack.bands[at].common_name)
    rows = sorted(stack.table.having(DATA), key=lambda row: Path(row.path).name)
    names = {row.name: Path(row.path).name for row in rows}
    paths = [folder / re.sub(r"(_\d{6})?_\d{8}(_T\w{5})?", "_median", names[k]) for k in places]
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
