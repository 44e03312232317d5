"""The toolbox entry that draws a reference sample."""

from __future__ import annotations

from collections.abc import Sequence

from ..core import Feedback, draw_reference_sample
from ..core.jobs.reference_sample import DEFAULT_COUNT, DEFAULT_MINIMUM
from ..core.runtime.translation import tr
from . import parameters as p
from .base import Entry, Results, Work
from .layers.rasters import read_class_map
from .layers.styling import style_to_visit
from .layers.tables import TableOutput
from .request import Request


class ReferenceSample(Entry):
    """The entry `semilabel:referencesample`, which runs `draw_reference_sample`."""

    def name(self) -> str:
        return "referencesample"

    def displayName(self) -> str:
        return tr("Draw a reference sample")

    def tags(self) -> list[str]:
        return tr("stratified,random,points,validation").split(",")

    def help_paragraphs(self) -> Sequence[str]:
        return (
            tr(
                "Draws random points within each class of a map, in proportion to its area and "
                "never on nodata. Such a sample is what an accuracy figure needs to be published."
            ),
            tr(
                "Type each point's true class, as a name or a code, in the “reference” field, "
                "without looking at the map. Then run “Assess accuracy and class areas” on it."
            ),
        )

    def initAlgorithm(self, configuration: object = None) -> None:
        count = p.number(
            "COUNT",
            tr("Number of points"),
            DEFAULT_COUNT,
            tr("300 points give overall accuracy to within about 5 points."),
            "reference_count",
        )
        minimum = p.number(
            "MINIMUM_PER_CLASS",
            tr("Fewest points in a class"),
            DEFAULT_MINIMUM,
            tr("Rare classes get this many, even if the total is then exceeded."),
        )
        show = p.switch(
            "SHOW_MAP_CLASS",
            tr("Add the mapped class to each point"),
            False,
            tr("Seeing the map's answer sways whoever labels the points."),
        )
        points = p.point_output(
            "OUTPUT", tr("Reference sample"), tr("Points in random order, ready to be labelled.")
        )
        self.add(p.class_map(), count, minimum, p.advanced(show), p.seed(), points)

    def plan(self, request: Request) -> Work:
        class_map, shown = read_class_map(request)

        def work(request: Request, feedback: Feedback) -> Results:
            output = TableOutput(request, "OUTPUT")
            points = draw_reference_sample(
                class_map,
                request.integer("COUNT"),
                request.integer("MINIMUM_PER_CLASS"),
                output=output.file,
                seed=request.integer("SEED"),
                show_map_class=request.flag("SHOW_MAP_CLASS"),
                shown_legend=shown,
                feedback=feedback,
            )
            source = output.finish(points)
            style_to_visit(request.context, source, points)
            return {"OUTPUT": source}

        return work
