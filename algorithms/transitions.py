"""The toolbox entry that compares two class maps."""

from __future__ import annotations

from collections.abc import Sequence

from qgis.core import QgsProcessingParameterFeatureSink, QgsProcessingParameterRasterLayer

from ..core import Feedback, find_transitions
from ..core.output.styles import class_style
from ..core.runtime.translation import tr
from . import parameters as p
from .base import Entry, Results, Work
from .compat import ANY_TABLE
from .layers.rasters import read_class_map
from .layers.styling import style_raster
from .layers.tables import TableOutput
from .request import Request


class FindTransitions(Entry):
    """The entry `semilabel:transitions`, which runs `find_transitions`."""

    def name(self) -> str:
        return "transitions"

    def displayName(self) -> str:
        return tr("Transitions between two maps")

    def tags(self) -> list[str]:
        return tr("change matrix,from-to,cross tabulation,gains and losses").split(",")

    def help_paragraphs(self) -> Sequence[str]:
        return (
            tr(
                "Maps from which class to which the ground went, such as “forest → cleared”, and "
                "counts the hectares. Code 1 is no change. Classes are matched by name, or else by "
                "code."
            ),
            tr(
                "Give a map from “Detect change” too. Without one, the errors of both maps count "
                "as change."
            ),
        )

    def initAlgorithm(self, configuration: object = None) -> None:
        any_map = tr("One band of whole class codes, made by Semilabel or any other tool.")
        change = tr("Where it marks no change, the ground keeps its earlier class.")
        for name, label, help_text in (
            ("BEFORE", tr("Earlier class map"), any_map),
            ("AFTER", tr("Later class map"), any_map),
            ("CHANGE", tr("Map of change"), change),
        ):
            layer = QgsProcessingParameterRasterLayer(name, label, optional=name == "CHANGE")
            self.add(p.explained(layer, help_text))
        table = QgsProcessingParameterFeatureSink(
            "TABLE", tr("Matrix of hectares"), ANY_TABLE, None, True
        )
        self.add(
            p.advanced(p.unchanged_class()),
            p.raster_output("OUTPUT", tr("Transitions"), tr("A GeoTIFF with its legend."), False),
            p.explained(
                table, tr("A row for each earlier class, and a column for each later one.")
            ),
            p.report_output(
                tr("One HTML page with the three maps, and gains and losses by class.")
            ),
        )

    def plan(self, request: Request) -> Work:
        before, before_legend = read_class_map(request, "BEFORE")
        after, after_legend = read_class_map(request, "AFTER")
        has_change = request.has("CHANGE")
        change, change_legend = read_class_map(request, "CHANGE") if has_change else (None, [])

        def work(request: Request, feedback: Feedback) -> Results:
            path = request.layer_output("OUTPUT")
            table = TableOutput(request, "TABLE")
            report = request.file_output("REPORT")
            legend, found = find_transitions(
                before,
                after,
                path,
                change=change,
                unchanged=request.text("UNCHANGED_CLASS") or None,
                table=table.file,
                report=report,
                shown_legends=(before_legend, after_legend, change_legend),
                feedback=feedback,
            )
            style_raster(request.context, path, class_style(legend))
            files = {"OUTPUT": path, "TABLE": table.finish(found.matrix()), "REPORT": report}
            return {name: source for name, source in files.items() if source}

        return work
