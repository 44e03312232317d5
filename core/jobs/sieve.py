"""Merges a class map's small patches into their surroundings, and keeps its legend."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..inputs import FilePath, Raster, as_raster, sources_of
from ..legend import Legend, MapClass
from ..mapping.class_map import ClassMap
from ..output.publishing import RASTER_SUFFIXES, Outputs
from ..output.raster_writer import class_writer, unsieved_path
from ..output.reports.provenance import sieving_sentence
from ..runtime.feedback import Feedback
from ..runtime.running import running
from ..settings import check_settings

DEFAULT_MINIMUM = 9


def sieve(
    class_map: Raster | FilePath,
    output: FilePath,
    minimum_pixels: int = DEFAULT_MINIMUM,
    *,
    shown_legend: Sequence[MapClass] = (),
    feedback: Feedback | None = None,
) -> Legend:
    """Writes `output`, without the patches under `minimum_pixels`, and returns its legend.

    Example:
        sieve("map.tif", "sieved.tif", minimum_pixels=20)
    """
    check_settings(minimum_pixels=minimum_pixels)
    with running(feedback) as progress:
        counting, copying, sieving, finishing = progress.split(2, 1, 6, 1)
        source = ClassMap(as_raster(class_map), shown_legend)
        with Outputs(sources_of(class_map), progress) as outputs:
            path = outputs.stage(output, RASTER_SUFFIXES)
            legend = source.census(counting).legend
            provenance = legend.provenance.followed_by(sieving_sentence(minimum_pixels))
            legend = replace(legend, provenance=provenance)
            with class_writer(unsieved_path(path), source.grid, legend) as copy:
                for window, codes in source.chunks(copying):
                    copy.write(
                        window, np.nan_to_num(codes, nan=copy.nodata).astype(copy.dtype)[None]
                    )
                with class_writer(path, source.grid, legend) as writer:
                    writer.write_sieved(copy, minimum_pixels, sieving)
                    writer.finish(finishing)
    return legend
