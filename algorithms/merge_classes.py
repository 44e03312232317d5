"""The toolbox entry that joins and renames classes."""

from __future__ import annotations

import json
from collections.abc import Sequence

from qgis.core import QgsProcessingOutputString, QgsProcessingParameterMatrix

from ..core import Feedback, merge_classes
from ..core.output.styles import class_style
from ..core.runtime.translation import tr
from . import parameters as p
from .base import Entry, Results, Work
from .layers.rasters import read_class_map
from .layers.styling import style_raster
from .request import Request


class MergeClasses(Entry):
    """The entry `semilabel:mergeclasses`, which runs `merge_classes`."""

    def name(self) -> str:
        return "mergeclasses"

    def displayName(self) -> str:
        return tr("Merge and rename classes")

    def tags(self) -> list[str]:
        return tr("reclassify,recode,name clusters,join").split(",")

    def help_paragraphs(self) -> Sequence[str]:
        return (
            tr(
                "Classes or clusters that have the same name become one class, with the lowest of "
                "their codes. Name them in the layer's legend first, or in the table here."
            ),
        )

    def initAlgorithm(self, configuration: object = None) -> None:
        headers = [tr("Class or code"), tr("New name")]
        table = p.explained(
            QgsProcessingParameterMatrix("TABLE", tr("New names"), 1, False, headers, None, True),
            tr("Pairs of a class and its new name, such as: 1,forest,3,forest,2,water."),
        )
        output = p.raster_output(
            "OUTPUT", tr("Merged map"), tr("A GeoTIFF with the new legend."), optional=False
        )
        self.add(p.class_map(), table, output)
        self.addOutput(QgsProcessingOutputString("CLASS_NAMES", tr("Names by code, as JSON")))

    def plan(self, request: Request) -> Work:
        class_map, shown = read_class_map(request)
        names: dict[str | int, str] = dict(request.pairs("TABLE"))

        def work(request: Request, feedback: Feedback) -> Results:
            path = request.layer_output("OUTPUT")
            legend = merge_classes(class_map, path, names, shown_legend=shown, feedback=feedback)
            style_raster(request.context, path, class_style(legend))
            by_code = {each.code: each.name for each in legend}
            return {"OUTPUT": path, "CLASS_NAMES": json.dumps(by_code)}

        return work
