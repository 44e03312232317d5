"""What the panel shows of the image that a live map learns from."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..imagery.band_table import grouped
from ..imagery.composites import Composite, composites
from ..imagery.pairs.stack import PairStack
from ..imagery.sampling import pixels_of, sample_tiles
from ..imagery.shifts import Shift
from ..imagery.stack import Stack
from ..output.imagery_vrt import imagery_vrt
from ..runtime.feedback import Feedback, Progress
from ..runtime.running import running
from ..runtime.translation import tr

_STRETCH_PIXELS = 5000


@dataclass(frozen=True)
class ShownDate:
    """One date of an image. `vrt` is the XML of a raster whose bands its `composites` index."""

    title: str
    vrt: str
    composites: list[Composite]


def shown_dates(stack: Stack, feedback: Feedback) -> list[ShownDate]:
    """Those of `stack` or, for a pair, of both its sides, as they are aligned."""
    with running(feedback) as progress:
        if not isinstance(stack, PairStack):
            return _dates(stack, "", Shift(0, 0), progress)
        sides = zip((tr("Before"), tr("After")), stack.dates)
        return [
            each for role, side in sides for each in _dates(side.stack, role, side.shift, progress)
        ]


def _dates(stack: Stack, role: str, shift: Shift, progress: Progress) -> list[ShownDate]:
    raster = imagery_vrt(stack, stack.table, progress)
    x, y = stack.grid.to_map(-np.array([shift.columns, shift.rows])).tolist()
    _, a, b, _, d, e = stack.grid.geotransform
    raster.SetGeoTransform((x, a, b, y, d, e))
    vrt = raster.GetMetadata("xml:VRT")[0]
    pixels = pixels_of(sample_tiles(stack, stack.bounds, None, progress), _STRETCH_PIXELS)
    return [
        ShownDate(
            f"{role} {date or ''}".strip() or tr("No date"),
            vrt,
            composites([stack.bands[at] for at in own], pixels[own]),
        )
        for date, own in grouped(range(len(stack.bands)), lambda at: stack.bands[at].date).items()
    ]
