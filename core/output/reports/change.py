"""The parts of reports that show two dates side by side."""

from __future__ import annotations

import numpy as np

from ...features.encoder.picture import colour_bands
from ...imagery.mappable import Mappable
from ...imagery.reading.stack import Stack
from ...mapping.class_map import ClassMap
from ...runtime.feedback import Progress
from ...runtime.translation import tr
from .accuracy import PREVIEW_SIZE
from .charts import captioned, class_picture, colour_picture, side_by_side
from .page import paragraphs


def dates_beside(pair: Mappable, change: ClassMap, progress: Progress) -> str:
    """Both dates, and then the map of their `change`."""
    before, after = (
        _thumbnail(part, pair, step) for part, step in zip(pair.parts, progress.split(1, 1))
    )
    mapped = class_picture(change.overview(PREVIEW_SIZE), change.stored, tr("Change"))
    pictures = colour_picture(before, tr("Before")), colour_picture(after, tr("After")), mapped
    titles = tr("Before"), tr("After"), tr("Change")
    return side_by_side(*map(captioned, titles, pictures)) + paragraphs(pair.notes)


def _thumbnail(date: Stack, pair: Mappable, progress: Progress) -> np.ndarray:
    """(4, rows, columns) bytes of the pair's extent, in colour if its bands allow."""
    chosen = colour_bands(date.bands) or np.linspace(len(date.bands) - 1, 0, 3).astype(int).tolist()
    distinct = sorted(set(chosen))
    # A model may have mapped the pair in larger pixels than the date's own.
    coarsening = round(date.grid.columns / pair.grid.columns)
    extent = pair.extent.scaled(coarsening)
    stack, step = (
        date.using([date.bands[at] for at in distinct]),
        -(-max(extent.shape) // PREVIEW_SIZE),
    )
    values = np.full((len(distinct), *(-(-side // step) for side in extent.shape)), np.nan)
    windows = date.tiles(extent, step * max(512 // step, 1))
    for done, window in enumerate(windows):
        progress.advance(done / len(windows))
        small = window.moved(-extent.row, -extent.column).coarsened(step)
        down, across = slice(small.row, small.row + small.rows), slice(small.column, None)
        values[:, down, across][..., : small.columns] = stack.read(window).values[:, ::step, ::step]
    values, valid = values[np.searchsorted(distinct, chosen)], ~np.isnan(values).any(axis=0)
    low, high = np.percentile(values[:, valid] if valid.any() else [[0]], [1, 99], axis=1)[
        ..., None, None
    ]
    colours = np.nan_to_num((values - low) / (high - low)).clip(0, 1)
    return (255 * np.vstack([colours, valid[None]])).astype(np.uint8)
