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
from .layers.sources import layer_file
from .layers.styling import style_raster, when_loaded
from .request import Request

SAMPLES = Path(__file__).resolve().parents[1] / "samples"
_FILES = {
    "satellite": {
        "IMAGE": "landsat.tif",
        "TRAINING": "training.gpkg",
        "REFERENCE": "reference.gpkg",
    },
    "aerial": {"IMAGE": "aerial.tif", "TRAINING": "aerial-training.gpkg"},
}

_MARK = "semilabel/sample"

Layers = dict[str, QgsMapLayer]
# Each is called with a sample's layers, by their outputs' names, once all are in the project.
sample_listeners: list[Callable[[Layers], None]] = []


def _on_loaded(name: str, files: dict[str, str], loaded: Layers, layer: QgsMapLayer) -> None:
    layer.loadNamedStyle(str((SAMPLES / files[name]).with_suffix(".qml")))
    loaded[name] = layer
    layer.setCustomProperty(_MARK, files[name])
    if len(loaded) == len(files):
        _announce(loaded)


def _announce(loaded: Layers) -> None:
    for listener in sample_listeners:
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
                "copies, so edit them freely. The reference points come from a map of 1996, four "
                "years before the image, so some are out of date."
            ),
            tr(
                "The satellite sample is from the GRASS GIS North Carolina data set (CC BY-SA "
                "3.0). The aerial image is from NEON (CC0), and its labels are model-labelled."
            ),
        )

    def initAlgorithm(self, configuration: object = None) -> None:
        first_map = p.raster_output(
            "OUTPUT", tr("First map"), tr("Skip this output to load only the sample's layers.")
        )
        first_map.setCreateByDefault(True)
        sample = p.choice(
            "SAMPLE",
            tr("Sample"),
            tr("aerial is a 10 cm photograph of a forest road, with no reference points."),
        )
        self.add(sample, first_map)
        self.addOutput(QgsProcessingOutputRasterLayer("IMAGE", tr("Sample image")))
        self.addOutput(QgsProcessingOutputVectorLayer("TRAINING", tr("Training labels")))
        self.addOutput(QgsProcessingOutputVectorLayer("REFERENCE", tr("Reference points")))

    def plan(self, request: Request) -> Work:
        project = request.context.project()
        sample = request.choice("SAMPLE")
        marked = project.mapLayers().values() if project else ()
        loaded = {
            name: layer
            for layer in marked
            for name, file in _FILES[sample].items()
            if layer.customProperty(_MARK) == file and layer.isValid()
        }
        if len(loaded) == len(_FILES[sample]):
            _announce(loaded)
        sources = {name: layer_file(layer) for name, layer in loaded.items()}
        return partial(self._load, loaded, sources)

    def _load(
        self, loaded: Layers, sources: Results, request: Request, feedback: Feedback
    ) -> Results:
        context = request.context
        # Results load in the order of their paths, so this prefix puts the image under the map.
        folder = tempfile.mkdtemp(prefix="+sample-", dir=QgsProcessingUtils.tempFolder())
        files = _FILES[request.choice("SAMPLE")]
        results = dict(sources)
        titles = {"landsat.tif": tr("Landsat 7 image"), "training.gpkg": tr("Training polygons")}
        for name, file in files.items():
            if name in sources:
                continue
            results[name] = str(shutil.copyfile(SAMPLES / file, Path(folder, file)))
            title = titles.get(file) or self.outputDefinition(name).description()
            details = QgsProcessingContext.LayerDetails(title, context.project(), name)
            details.forceName = True
            context.addLayerToLoadOnCompletion(results[name], details)
            when_loaded(context, results[name], partial(_on_loaded, name, files, loaded))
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
