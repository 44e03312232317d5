"""The toolbox entry that loads the shipped sample, and makes a first map of it."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Callable

from qgis.core import (
    QgsMapLayer,
    QgsProcessingContext,
    QgsProcessingOutputRasterLayer,
    QgsProcessingOutputVectorLayer,
    QgsProcessingUtils,
)

from ..core import Feedback, Image, classify_by_bagging, read_labels
from ..core.output.styles import class_style
from ..core.runtime.translation import tr
from . import parameters as p
from .base import Entry, Results, Work, thread_count
from .layers.styling import style_raster, when_loaded
from .request import Request

SAMPLES = Path(__file__).resolve().parents[1] / "samples"
_FILES = {"IMAGE": "landsat.tif", "TRAINING": "training.gpkg", "REFERENCE": "reference.gpkg"}

# Each is called with the layers IMAGE, TRAINING and REFERENCE once all are in the project.
sample_listeners: list[Callable[[dict[str, QgsMapLayer]], None]] = []


def _on_loaded(name: str, style: str, loaded: dict[str, QgsMapLayer], layer: QgsMapLayer) -> None:
    layer.loadNamedStyle(style)
    loaded[name] = layer
    for listener in sample_listeners if len(loaded) == len(_FILES) else ():
        listener(loaded)


class LoadSample(Entry):
    """`semilabel:loadsample`: copies the sample, and makes a first map of it."""

    def name(self) -> str:
        return "loadsample"

    def displayName(self) -> str:
        return tr("Try it: load the sample")

    def help_paragraphs(self) -> Sequence[str]:
        return (
            tr(
                "Press Run. It adds a Landsat 7 image of Raleigh, North Carolina, with training "
                "polygons and reference points, and makes a first map from them."
            ),
            tr(
                "The labelling panel opens on them: pick a class and click where the map is wrong. "
                "In the other entries, “class” is the class field. The layers are temporary "
                "copies, so edit them freely."
            ),
            tr("The data is from the GRASS GIS North Carolina data set (CC BY-SA 3.0)."),
        )

    def initAlgorithm(self, configuration: object = None) -> None:
        first_map = p.raster_output(
            "OUTPUT", tr("First map"), tr("Skip this output to load only the sample's layers.")
        )
        first_map.setCreateByDefault(True)
        self.add(first_map)
        self.addOutput(QgsProcessingOutputRasterLayer("IMAGE", tr("Landsat 7 image")))
        self.addOutput(QgsProcessingOutputVectorLayer("TRAINING", tr("Training polygons")))
        self.addOutput(QgsProcessingOutputVectorLayer("REFERENCE", tr("Reference points")))

    def plan(self, request: Request) -> Work:
        return self._load

    def _load(self, request: Request, feedback: Feedback) -> Results:
        context = request.context
        # Results load in the order of their paths, so this prefix puts the image under the map.
        folder = tempfile.mkdtemp(prefix="+sample-", dir=QgsProcessingUtils.tempFolder())
        results, loaded = {}, dict[str, QgsMapLayer]()
        for name, file in _FILES.items():
            results[name] = str(shutil.copyfile(SAMPLES / file, Path(folder, file)))
            style = str((SAMPLES / file).with_suffix(".qml"))
            title = self.outputDefinition(name).description()
            details = QgsProcessingContext.LayerDetails(title, context.project(), name)
            details.forceName = True
            context.addLayerToLoadOnCompletion(results[name], details)
            when_loaded(context, results[name], partial(_on_loaded, name, style, loaded))
        if path := request.raster_output("OUTPUT"):
            labels = read_labels(results["TRAINING"], "class", color_field="color")
            image = Image([results["IMAGE"]])
            found = classify_by_bagging(
                image, labels, path, feedback=feedback, threads=thread_count()
            )
            # The panel's preview shows the same, and would be hidden by it.
            style_raster(context, path, class_style(found.model.legend), not sample_listeners)
            results["OUTPUT"] = path
        return results
