"""What the panel shows of the image that a live map learns from."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..geometry.grid import Grid, Window
from ..imagery.composites import Composite, composites
from ..imagery.mappable import Learnable
from ..imagery.pairs.pair import Pair
from ..imagery.pairs.shift_field import NO_SHIFT, ShiftField
from ..imagery.reading.stack import Stack
from ..imagery.sampling.sampled_windows import pixels_of, sample_tiles
from ..imagery.sampling.scene import Scene
from ..imagery.table.band_table import grouped
from ..output.imagery_vrt import imagery_vrt
from ..runtime.feedback import Feedback, Progress
from ..runtime.running import running
from ..runtime.translation import tr

_STRETCH_PIXELS = 5000
_PICTURE_REACH = 20


@dataclass(frozen=True)
class ShownDate:
    """One date of an image. `vrt` is the XML of a raster whose bands its `composites` index."""

    title: str
    vrt: str
    composites: list[Composite]


def shown_dates(image: Learnable, feedback: Feedback) -> list[ShownDate]:
    """The dates of `image` or, for a pair, those of both its sides, as they are aligned."""
    with running(feedback) as progress:
        if not isinstance(image, Pair):
            return _dates(image.frame, "", NO_SHIFT, progress)
        sides = (tr("Before"), image.dates.before), (tr("After"), image.dates.after)
        return [
            each for role, side in sides for each in _dates(side.stack, role, side.shift, progress)
        ]


def _moved_back(grid: Grid, shift: ShiftField) -> tuple[float, ...]:
    """The geotransform that undoes a `shift`, exactly so at three corners."""
    rows, columns = np.array([0, 0, grid.rows]), np.array([0, grid.columns, 0])
    down, across = shift.at(rows, columns)
    origin, right, below = grid.to_map(np.column_stack([columns - across, rows - down]))
    (x, y) = origin
    (a, d) = (right - origin) / grid.columns
    (b, e) = (below - origin) / grid.rows
    if not shift.varies:  # rounding must not turn it, or QGIS would warp it
        _, a, b, _, d, e = grid.geotransform
    return tuple(map(float, (x, a, b, y, d, e)))


def _dates(stack: Stack, role: str, shift: ShiftField, progress: Progress) -> list[ShownDate]:
    raster = imagery_vrt(stack, stack.table, progress)
    raster.SetGeoTransform(_moved_back(stack.grid, shift))
    vrt = raster.GetMetadata("xml:VRT")[0]
    tiles = sample_tiles(stack.unconverted(progress), stack.bounds, None, progress)
    pixels = pixels_of(tiles, _STRETCH_PIXELS)
    return [
        ShownDate(
            f"{role} {date or ''}".strip() or tr("No date"),
            vrt,
            composites([stack.bands[at] for at in own], pixels[own]),
        )
        for date, own in grouped(range(len(stack.bands)), lambda at: stack.bands[at].date).items()
    ]


def pictures_of_dates(scene: Scene, row: int, column: int, composite: str) -> list[np.ndarray]:
    """For each date of a pair, (rows, columns, 4) bytes around a pixel, in that `composite`."""
    values = scene.stack.read(Window(row, column, 1, 1).grown(_PICTURE_REACH)).values
    pictures = []
    start = 0
    for part in scene.stack.parts:
        own = slice(start, start + len(part.bands))
        start = own.stop
        offered = [c for c in composites(part.bands, scene.pixels[own]) if len(c.bands) == 3]
        chosen = next((each for each in offered if each.name == composite), offered[0])
        colours = values[own][[part.bands.index(band) for band in chosen.bands]]
        low, high = np.array(chosen.ranges).T[..., None, None]
        shares = np.nan_to_num((colours - low) / (high - low)).clip(0, 1)
        opacity = ~np.isnan(colours[:1])
        pictures.append((255 * np.vstack([shares, opacity])).astype(np.uint8).transpose(1, 2, 0))
    return pictures
