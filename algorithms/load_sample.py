"""The toolbox entry that loads the shipped sample, and makes a first map of it."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Sequence
from operator import methodcaller
from pathlib import Path

from qgis.core import (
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


class LoadSample(Entry):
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
                "Then try the other entries on these layers, with “class” as the class field. The "
                "layers are temporary copies, so edit them freely."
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
        results = {}
        for name, file in _FILES.items():
            results[name] = str(shutil.copyfile(SAMPLES / file, Path(folder, file)))
            style = str((SAMPLES / file).with_suffix(".qml"))
            title = self.outputDefinition(name).description()
            details = QgsProcessingContext.LayerDetails(title, context.project(), name)
            details.forceName = True
            context.addLayerToLoadOnCompletion(results[name], details)
            when_loaded(context, results[name], methodcaller("loadNamedStyle", style))
        if path := request.raster_output("OUTPUT"):
            labels = read_labels(results["TRAINING"], "code", "class", "color")
            image = Image([results["IMAGE"]])
            found = classify_by_bagging(
                image, labels, path, feedback=feedback, threads=thread_count()
            )
            style_raster(context, path, class_style(found.model.legend))
            results["OUTPUT"] = path
        return results
