"""The toolbox entry that assesses a map."""

from __future__ import annotations

import math
from collections.abc import Sequence

from qgis.core import (
    QgsProcessingOutputNumber,
    QgsProcessingParameterFeatureSink,
    QgsProcessingParameterRasterLayer,
)

from ..core import Feedback, Image, assess_accuracy
from ..core.runtime.translation import tr
from . import parameters as p
from .base import Entry, Results, Work
from .compat import ANY_TABLE
from .layers.labels import read_reference
from .layers.rasters import read_class_map, read_rasters
from .layers.tables import TableOutput
from .request import Request


class Accuracy(Entry):
    """The entry `semilabel:accuracy`, which runs `assess_accuracy`."""

    def name(self) -> str:
        return "accuracy"

    def displayName(self) -> str:
        return tr("Assess accuracy and class areas")

    def tags(self) -> list[str]:
        return tr("confusion matrix,kappa,validation,area estimation").split(",")

    def help_paragraphs(self) -> Sequence[str]:
        return (
            tr(
                "Compares any class map with reference labels. Gives the confusion matrix, and "
                "area-adjusted accuracies and class areas with 95% intervals "
                "(Olofsson et al. 2014, Stehman 2014)."
            ),
            tr(
                "The intervals hold for random points, such as those of “Draw a reference sample”. "
                "Polygons and lines get none. Labels on nodata, and those that a Semilabel map was "
                "trained on, are left out and named."
            ),
        )

    def initAlgorithm(self, configuration: object = None) -> None:
        reference = p.features(
            "REFERENCE",
            tr("Reference labels"),
            False,
            tr("Points, lines or polygons with the true class. Never the training labels."),
        )
        class_field = p.field(
            "CLASS_FIELD",
            tr("Class field"),
            "REFERENCE",
            False,
            tr("The map's codes, or the names in its legend."),
        )
        matching = p.choice(
            "MATCHING",
            tr("Match classes by"),
            tr(
                "auto matches numbers to codes, text to names, and a label-free Semilabel map by "
                "best overlap. Choose clusters for another tool's label-free map."
            ),
        )
        sampled_map = p.explained(
            QgsProcessingParameterRasterLayer(
                "SAMPLED_MAP", tr("Map on which the points were drawn"), optional=True
            ),
            tr(
                "Needed only for a stratified sample that was drawn on another map, and has no "
                "“stratum” and “stratum_ha” fields."
            ),
        )
        class_table = p.explained(
            QgsProcessingParameterFeatureSink(
                "CLASS_TABLE", tr("Class table"), ANY_TABLE, None, True
            ),
            tr("A row a class, with its accuracies, area and intervals."),
        )
        report = p.report_output(
            tr("One HTML page with the map, the estimates and the methods."), by_default=True
        )
        image = p.imagery(
            "IMAGE", tr("The map's image"), tr("The report shows it beside the map."), optional=True
        )
        later_image = p.imagery(
            "LATER_IMAGE", tr("Its later date"), tr("For a map of change."), optional=True
        )
        self.add(
            p.class_map(),
            reference,
            class_field,
            image,
            p.advanced(later_image),
            p.bands_from(),
            p.after_bands_from("LATER_IMAGE"),
            p.advanced(matching),
            p.advanced(sampled_map),
            class_table,
            report,
        )
        for name, label in (
            ("OVERALL_ACCURACY", tr("Overall accuracy, area-adjusted (0 to 1)")),
            ("OVERALL_ACCURACY_CI95", tr("Half-width of its 95% interval")),
            ("PLAIN_ACCURACY", tr("Share of the reference samples that are right")),
            ("KAPPA", tr("Kappa of the plain counts")),
        ):
            self.addOutput(QgsProcessingOutputNumber(name, label))

    def plan(self, request: Request) -> Work:
        class_map, shown = read_class_map(request)
        reference = read_reference(request)
        sampled_map = (
            read_class_map(request, "SAMPLED_MAP")[0] if request.has("SAMPLED_MAP") else None
        )
        tables = {"IMAGE": request.file("BANDS_FROM")}
        tables["LATER_IMAGE"] = request.file("AFTER_BANDS_FROM") or tables["IMAGE"]
        images = [
            Image(read_rasters(request, name), bands_from=table or None)
            for name, table in tables.items()
            if request.has(name)
        ]

        def work(request: Request, feedback: Feedback) -> Results:
            report = request.file_output("REPORT")
            class_table = TableOutput(request, "CLASS_TABLE")
            found = assess_accuracy(
                class_map,
                reference,
                report,
                class_table=class_table.file,
                sampled_map=sampled_map,
                images=images,
                matching=request.choice("MATCHING"),
                shown_legend=shown,
                feedback=feedback,
            )
            files = {"CLASS_TABLE": class_table.finish(found.class_table()), "REPORT": report}
            interval = found.estimates.overall_interval if found.has_intervals else None
            return {
                "OVERALL_ACCURACY": found.overall_accuracy,
                "OVERALL_ACCURACY_CI95": interval,
                "PLAIN_ACCURACY": found.confusion.overall,
                "KAPPA": None if math.isnan(found.kappa) else found.kappa,
                **{name: path for name, path in files.items() if path},
            }

        return work
