"""The toolbox entry that maps change between two dates."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ..core import ChangeSettings, Feedback, detect_change
from ..core.output.styles import HIGHEST_MAGNITUDE, ramp_style
from ..core.runtime.translation import tr
from . import parameters as p
from .base import Entry, Results, Work
from .classifier import read_class_bias, run_classification, validation_accuracy_output
from .layers.labels import read_edits, read_training, read_validation
from .layers.rasters import read_image
from .layers.styling import style_raster
from .request import Request


class DetectChange(Entry):
    """The entry `semilabel:detectchange`, which runs `detect_change`."""

    def name(self) -> str:
        return "detectchange"

    def displayName(self) -> str:
        return tr("Detect change between two dates")

    def tags(self) -> list[str]:
        return tr("change detection,deforestation,flood,fire,urban growth,mad").split(",")

    def help_paragraphs(self) -> Sequence[str]:
        return (
            tr(
                "Maps what changed between two images of one place, of the same sensor or not, "
                "radar included. It matches their brightness, and mends a shift between them."
            ),
            tr(
                "Without labels, code 1 is no change, and any clear difference counts. To say "
                "which change you mean, label about ten places “no change”, and ten of each kind, "
                "such as “cleared”."
            ),
            tr("Where either date is cloud or nodata, the map is nodata."),
        )

    def initAlgorithm(self, configuration: object = None) -> None:
        takes = tr("One raster or several, or folders or archives of downloads.")
        kinds = p.number(
            "CLUSTER_COUNT",
            tr("Kinds of change"),
            None,
            tr(
                "Without labels, splits the change into so many kinds. If left empty, there is one."
            ),
            "kinds_of_change",
        )
        align = p.choice(
            "ALIGN",
            tr("Mend a shift between the dates"),
            tr(
                "auto moves AFTER onto BEFORE, by up to a quarter of the image, and follows a "
                "slight turn. off only reports the shift."
            ),
        )
        logarithm = p.choice(
            "LOGARITHM",
            tr("Compare logarithms"),
            tr("auto takes them of a date that has radar's speckle, unless it is in decibels."),
        )
        magnitude = p.raster_output(
            "MAGNITUDE",
            tr("Magnitude of change"),
            tr("How unlike the dates are around each pixel. Unchanged ground has about 1 or less."),
        )
        self.add(p.imagery("BEFORE", tr("Before"), takes), p.imagery("AFTER", tr("After"), takes))
        self.add(*p.training(optional=True), p.unchanged_class(), kinds, p.encoder())
        self.add(
            *p.image_limits(),
            p.after_bands_from(),
            *p.validation(),
            *p.edits(),
            p.class_bias(),
            *map(p.advanced, (align, logarithm)),
            p.seed(),
        )
        self.add(*p.map_outputs(), magnitude, *p.training_outputs())
        self.addOutput(validation_accuracy_output())

    def plan(self, request: Request) -> Work:
        settings = ChangeSettings(
            cluster_count=request.integer("CLUSTER_COUNT") or None,
            unchanged_class=request.text("UNCHANGED_CLASS") or None,
            align=request.choice("ALIGN"),
            logarithm=request.choice("LOGARITHM"),
            encoder=request.choice("ENCODER"),
            seed=request.integer("SEED"),
        )
        before = read_image(request, "BEFORE")
        after = read_image(request, "AFTER")
        after = replace(after, bands_from=request.file("AFTER_BANDS_FROM") or after.bands_from)
        inputs = (before, after, read_training(request))
        validation = read_validation(request)
        edits = read_edits(request)
        class_bias = read_class_bias(request)

        def work(request: Request, feedback: Feedback) -> Results:
            path = request.raster_output("MAGNITUDE")
            options = {
                "validation": validation,
                "edits": edits,
                "class_bias": class_bias,
                "magnitude": path,
            }
            results = run_classification(
                request, feedback, detect_change, inputs, settings, options
            )
            style_raster(request.context, path, ramp_style(HIGHEST_MAGNITUDE), visible=False)
            if path:
                results["MAGNITUDE"] = path
            return results

        return work
