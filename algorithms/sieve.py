"""The toolbox entry that removes small patches."""

from __future__ import annotations

from collections.abc import Sequence

from ..core import Feedback, sieve
from ..core.jobs.sieve import DEFAULT_MINIMUM
from ..core.output.styles import class_style
from ..core.runtime.translation import tr
from . import parameters as p
from .base import Entry, Results, Work
from .layers.rasters import read_class_map
from .layers.styling import style_raster
from .request import Request


class Sieve(Entry):
    """The entry `semilabel:sieve`, which runs `sieve`."""

    def name(self) -> str:
        return "sieve"

    def displayName(self) -> str:
        return tr("Remove small patches (sieve)")

    def help_paragraphs(self) -> Sequence[str]:
        return (
            tr(
                "Gives each patch below a minimum size the class of its largest neighbour. Pixels "
                "that touch at a corner belong to one patch, so thin roads and rivers stay."
            ),
            tr("Unlike GDAL's Sieve, it keeps the class names and colours. Nodata stays nodata."),
        )

    def initAlgorithm(self, configuration: object = None) -> None:
        minimum = p.number(
            "MINIMUM_PIXELS",
            tr("Smallest patch to keep, in pixels"),
            DEFAULT_MINIMUM,
            tr("The minimum mapping unit. At 30 m, 11 pixels are about a hectare."),
        )
        output = p.raster_output(
            "OUTPUT", tr("Sieved map"), tr("A GeoTIFF with the same legend."), optional=False
        )
        self.add(p.class_map(), minimum, output)

    def plan(self, request: Request) -> Work:
        class_map, shown = read_class_map(request)

        def work(request: Request, feedback: Feedback) -> Results:
            path = request.layer_output("OUTPUT")
            minimum = request.integer("MINIMUM_PIXELS")
            legend = sieve(class_map, path, minimum, shown_legend=shown, feedback=feedback)
            style_raster(request.context, path, class_style(legend))
            return {"OUTPUT": path}

        return work
