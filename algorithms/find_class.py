"""The toolbox entry that maps one class."""

from __future__ import annotations

from collections.abc import Sequence

from qgis.core import QgsProcessingParameterString

from ..core import Feedback, MapFiles, find_class
from ..core.output.styles import ramp_style
from ..core.runtime.translation import tr
from . import parameters as p
from .base import Entry, Results, Work, thread_count
from .classifier import map_results, nodata_help
from .layers.labels import read_places
from .layers.rasters import read_image
from .layers.styling import style_map_files, style_raster
from .request import Request


class FindClass(Entry):
    """The entry `semilabel:findclass`, which runs `find_class`."""

    def name(self) -> str:
        return "findclass"

    def displayName(self) -> str:
        return tr("Find one class")

    def tags(self) -> list[str]:
        return tr("one class,presence only,species,detect,similar").split(",")

    def help_paragraphs(self) -> Sequence[str]:
        return (
            tr(
                "Maps one thing, such as mangrove or solar panels, from about ten places where it "
                "is. In the map it is 1, and the rest is 2."
            ),
            tr("If it finds too much, add a few places where the class is not, and run it again."),
            nodata_help(),
        )

    def initAlgorithm(self, configuration: object = None) -> None:
        presence = p.features(
            "PRESENCE",
            tr("Where the class is"),
            False,
            tr("Points, lines or polygons. Every feature counts, and no field is needed."),
        )
        absence = p.features(
            "ABSENCE", tr("Where it is not"), True, tr("Most useful on things that look like it.")
        )
        name = p.explained(
            QgsProcessingParameterString("NAME", tr("Name of the class"), optional=True),
            tr("For the legend. By default, the name of the layer."),
        )
        bias = p.number(
            "CLASS_BIAS",
            tr("Less or more of the class"),
            0.0,
            tr("Moves the threshold. Above 0 it finds more, and also more look-alikes."),
        )
        output = p.raster_output(
            "OUTPUT", tr("Map"), tr("A GeoTIFF of 1 and 2, with its legend."), optional=False
        )
        likeness = p.raster_output(
            "LIKENESS",
            tr("Likeness"),
            tr("From 0 to 1. Above 0.5, a pixel is mapped as the class."),
        )
        self.add(p.image(), presence, absence, name, bias, p.encoder(), *p.image_limits())
        report = p.report_output(tr("One HTML page with the map, its area and the methods."))
        self.add(p.seed(), p.place(), output, likeness, report)

    def plan(self, request: Request) -> Work:
        image = read_image(request)
        presence = read_places(request, "PRESENCE")
        absence = read_places(request, "ABSENCE") if request.has("ABSENCE") else None

        def work(request: Request, feedback: Feedback) -> Results:
            files = MapFiles(
                request.layer_output("OUTPUT"),
                likeness=request.raster_output("LIKENESS"),
                report=request.file_output("REPORT"),
                place=request.text("PLACE"),
            )
            find_class(
                image,
                presence,
                files,
                absence=absence,
                name=request.text("NAME"),
                class_bias=request.number("CLASS_BIAS"),
                encoder=request.choice("ENCODER"),
                seed=request.integer("SEED"),
                feedback=feedback,
                threads=thread_count(),
            )
            style_map_files(request.context, files)
            style_raster(request.context, files.likeness, ramp_style(1), visible=False)
            return map_results(files)

        return work
