"""The toolbox entry that applies a saved model."""

from __future__ import annotations

from collections.abc import Sequence

from qgis.core import QgsProcessingParameterFile

from ..core import Feedback, MapFiles, apply_model
from ..core.runtime.translation import tr
from . import parameters as p
from .base import Entry, Results, Work, thread_count
from .classifier import map_results
from .layers.labels import read_edits
from .layers.rasters import read_image
from .layers.styling import style_map_files
from .request import Request


class ApplyModel(Entry):
    """The entry `semilabel:applymodel`, which runs `apply_model`."""

    def name(self) -> str:
        return "applymodel"

    def displayName(self) -> str:
        return tr("Apply a saved model")

    def help_paragraphs(self) -> Sequence[str]:
        return (
            tr(
                "Maps another date or tile with a model that either method has saved. "
                "A model of change takes two inputs: the earlier date, and then the later."
            ),
            tr(
                "Bands are found by their names, in any order. Other units, an offset or haze are "
                "corrected. If the image is too unlike the one trained on, the run stops."
            ),
        )

    def initAlgorithm(self, configuration: object = None) -> None:
        model = p.explained(
            QgsProcessingParameterFile(
                "MODEL", tr("Model"), fileFilter=tr("JSON files") + " (*.json)"
            ),
            tr("The .json file from a training run's Model output."),
        )
        adapt = p.choice(
            "ADAPT",
            tr("Correct a shift in brightness"),
            tr(
                "auto corrects each band's gain and offset if need be, and checks the pixel size. "
                "on matches the training image's brightness in any case, for ground with the same "
                "mix of cover. off applies the model as it is."
            ),
        )
        report = p.report_output(tr("One HTML page with the map, its areas and the settings."))
        self.add(p.image(), model, *p.image_limits(), p.advanced(adapt), *p.edits())
        self.add(p.place(), *p.map_outputs(), report)

    def plan(self, request: Request) -> Work:
        image = read_image(request)
        model_file = request.file("MODEL")
        edits = read_edits(request)

        def work(request: Request, feedback: Feedback) -> Results:
            files = MapFiles(
                map=request.raster_output("OUTPUT"),
                confidence=request.raster_output("CONFIDENCE"),
                probabilities=request.raster_output("PROBABILITIES"),
                report=request.file_output("REPORT"),
                place=request.text("PLACE"),
            )
            apply_model(
                image,
                model_file,
                files,
                adapt=request.choice("ADAPT"),
                edits=edits,
                feedback=feedback,
                threads=thread_count(),
            )
            style_map_files(request.context, files)
            return map_results(files)

        return work
