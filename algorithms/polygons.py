"""The toolbox entry that turns a map into polygons."""

from __future__ import annotations

import csv
from collections.abc import Sequence

from qgis.core import QgsProcessingParameterRasterLayer, QgsProcessingParameterString

from ..core import Feedback, make_polygons
from ..core.runtime.translation import tr
from . import parameters as p
from .base import Entry, Results, Work
from .layers.rasters import read_class_map
from .layers.styling import style_areas
from .layers.tables import TableOutput
from .request import Request


class Polygons(Entry):
    """The entry `semilabel:polygons`, which runs `make_polygons`."""

    def name(self) -> str:
        return "polygons"

    def displayName(self) -> str:
        return tr("Turn a map into polygons")

    def tags(self) -> list[str]:
        return tr("polygonize,vectorize,outlines,footprints,shapefile,smooth").split(",")

    def help_paragraphs(self) -> Sequence[str]:
        return (
            tr(
                "Makes a styled polygon layer from any class map, with each polygon's class, area "
                "and mean confidence."
            ),
            tr(
                "The polygons are valid, and their stairs are smoothed. Neighbours share "
                "their borders, with no gap or overlap."
            ),
        )

    def initAlgorithm(self, configuration: object = None) -> None:
        confidence = p.explained(
            QgsProcessingParameterRasterLayer("CONFIDENCE", tr("Confidence"), optional=True),
            tr("The map's confidence raster. Without it, that field is empty."),
        )
        classes = p.explained(
            QgsProcessingParameterString("CLASSES", tr("Classes"), optional=True),
            tr("Names or codes, with commas between. Quote a name that has one. By default, all."),
        )
        minimum = p.number(
            "MINIMUM_AREA",
            tr("Minimum area, in square metres"),
            0.0,
            tr("A smaller patch joins its largest neighbour. Nodata stays empty."),
        )
        output = p.polygon_output(
            "OUTPUT", tr("Polygons"), tr("With the fields code, name, area_m2 and confidence.")
        )
        self.add(p.class_map(), confidence, classes, minimum, output)

    def plan(self, request: Request) -> Work:
        class_map, shown = read_class_map(request)
        confidence = read_class_map(request, "CONFIDENCE")[0] if request.has("CONFIDENCE") else None
        typed = csv.reader(
            request.text("CLASSES").replace(";", ",").splitlines(), skipinitialspace=True
        )
        classes = [cell for line in typed for cell in line if cell.strip()]

        def work(request: Request, feedback: Feedback) -> Results:
            output = TableOutput(request, "OUTPUT")
            found = make_polygons(
                class_map,
                output.file,
                confidence=confidence,
                classes=classes,
                minimum_area=request.number("MINIMUM_AREA"),
                shown_legend=shown,
                feedback=feedback,
            )
            source = output.finish(found.table)
            style_areas(request.context, source, found.table, found.legend, "code")
            return {"OUTPUT": source}

        return work
