"""The mean of a raster within each traced patch, from the patches' rings alone.

By Green's theorem, a sum over a patch is a sum along its border of all that lies to the left.
"""

from __future__ import annotations

from typing import Callable

import numpy as np

from ..geometry.grid import Grid, Window
from ..runtime.feedback import Progress
from .tracing import Traced

_STRIP_PIXELS = 2**21


def patch_means(
    traced: Traced, read: Callable[[Window], np.ndarray], grid: Grid, progress: Progress
) -> np.ndarray:
    """For each polygon's number, the mean of what `read` gives. NaN is left out."""
    totals = np.zeros((2, len(traced.classes)))
    spans = [(batch.vertices[:, 1].min(), batch.vertices[:, 1].max()) for batch in traced.batches]
    height = max(_STRIP_PIXELS // grid.columns, 1)
    for top in range(0, grid.rows, height):
        progress.advance(top / grid.rows)
        strip = Window(top, 0, height, grid.columns).intersection(grid.window)
        values = read(strip)
        tables = [_summed_area_table(each) for each in (np.nan_to_num(values), ~np.isnan(values))]
        for batch, (first, last) in zip(traced.batches, spans):
            if first >= top + height or last <= top:
                continue
            columns = batch.vertices[:, 0].astype(int)
            starts = np.clip(batch.vertices[:, 1] - top, 0, strip.rows).astype(int)
            ends = starts[batch.following]
            for total, table in zip(totals, tables):
                to_the_left = table[ends, columns] - table[starts, columns]
                total[batch.numbers] += batch.summed(batch.signs * to_the_left)
    sums, counts = totals
    return sums / np.where(counts > 0, counts, np.nan)


def _summed_area_table(values: np.ndarray) -> np.ndarray:
    table = np.zeros((values.shape[0] + 1, values.shape[1] + 1))
    np.cumsum(values, axis=1, dtype=float, out=table[1:, 1:])
    return np.cumsum(table, axis=0, out=table)
