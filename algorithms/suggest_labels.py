"""The toolbox entry that says where to label next."""

from __future__ import annotations

from collections.abc import Sequence

from ..core import Feedback, suggest_labels
from ..core.jobs.suggest_labels import DEFAULT_COUNT
from ..core.runtime.translation import tr
from . import parameters as p
from .base import Entry, Results, Work, thread_count
from .layers.labels import read_training
from .layers.rasters import read_area, read_image
from .layers.styling import style_to_visit
from .layers.tables import TableOutput
from .request import Request


class SuggestLabels(Entry):
    """The entry `semilabel:suggestlabels`, which runs `suggest_labels`."""

    def name(self) -> str:
        return "suggestlabels"

    def displayName(self) -> str:
        return tr("Suggest where to label next")

    def tags(self) -> list[str]:
        return tr("active learning,field work,sampling").split(",")

    def help_paragraphs(self) -> Sequence[str]:
        return (
            tr(
                "Ranks the places where a label would improve the map most: uncertain, typical of "
                "much of the image, unlike your labels and each other, and away from edges and "
                "nodata. With no labels, it plans a first field trip."
            ),
            tr(
                "Fill in the empty class field, and classify again with the points as “More "
                "training labels”. Do not use them to assess accuracy: they are not random."
            ),
        )

    def initAlgorithm(self, configuration: object = None) -> None:
        count = p.number(
            "COUNT",
            tr("Number of points"),
            DEFAULT_COUNT,
            tr("Several small rounds teach more than one large one."),
            "suggestion_count",
        )
        candidates = p.area(
            "CANDIDATES",
            tr("Where points may fall"),
            tr(
                "Polygons, or a raster that is neither 0 nor nodata there, such as land within "
                "reach. It does not change what is learned."
            ),
        )
        points = p.point_output(
            "OUTPUT",
            tr("Suggested points"),
            tr("With rank, predicted class, runner-up, confidence and an empty class field."),
        )
        after = p.imagery(
            "AFTER",
            tr("Later date, for a map of change"),
            tr("The points then serve a map of the change from the image to this one."),
            optional=True,
        )
        self.add(p.image(), after, *p.training(optional=True), count, candidates)
        self.add(p.encoder(), *p.image_limits(), p.seed(), points)

    def plan(self, request: Request) -> Work:
        image = read_image(request)
        labels = read_training(request)
        candidates = read_area(request, "CANDIDATES")
        after = read_image(request, "AFTER") if request.has("AFTER") else None

        def work(request: Request, feedback: Feedback) -> Results:
            output = TableOutput(request, "OUTPUT")
            points = suggest_labels(
                image,
                labels,
                request.integer("COUNT"),
                after=after,
                candidates=candidates,
                output=output.file,
                seed=request.integer("SEED"),
                encoder=request.choice("ENCODER"),
                feedback=feedback,
                threads=thread_count(),
            )
            source = output.finish(points)
            style_to_visit(request.context, source, points)
            return {"OUTPUT": source}

        return work
