"""What the toolbox entries that train share."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Callable

from qgis.core import QgsProcessingOutputNumber

from ..core import Feedback, MapFiles
from ..core.jobs.classification import Classification
from ..core.labels.fields import typed_number
from ..core.methods.class_bias import ClassBias
from ..core.output.styles import class_style
from ..core.runtime.errors import SettingError
from ..core.runtime.translation import tr
from .base import Results, Work, thread_count
from .layers.labels import read_edits, read_training, read_validation
from .layers.rasters import read_image
from .layers.styling import style_by_code, style_map_files, style_raster, style_to_visit
from .layers.tables import TableOutput
from .request import Request


def nodata_help() -> str:
    """The help's paragraph on pixels without data."""
    return tr(
        "A pixel that is cloudy or nodata in some bands is mapped from the others. Empty and "
        "constant bands are dropped."
    )


def validation_accuracy_output() -> QgsProcessingOutputNumber:
    """The number that a model's later steps can use."""
    return QgsProcessingOutputNumber("VALIDATION_ACCURACY", tr("Accuracy on the validation labels"))


def map_results(files: MapFiles) -> Results:
    """The paths of `files`, under the names of their parameters."""
    results = {}
    for name, path in vars(files).items():
        if path and name != "place":
            parameter = "OUTPUT" if name == "map" else name.upper()
            results[parameter] = path
    return results


def read_class_bias(request: Request) -> ClassBias:
    """The amount for each class that `CLASS_BIAS` names."""
    try:
        return {name: typed_number(amount) for name, amount in request.pairs("CLASS_BIAS")}
    except ValueError:
        problem = tr("CLASS_BIAS needs a number after each class, as in: forest,1.5,water,-1.")
        raise SettingError(problem) from None


def plan_classification(
    request: Request, classify: Callable[..., Classification], settings: object
) -> Work:
    """Reads the inputs that both methods share, and returns the work of running one."""
    inputs = read_image(request), read_training(request)
    options = {"validation": read_validation(request), "edits": read_edits(request)}
    return lambda request, feedback: run_classification(
        request, feedback, classify, inputs, settings, options
    )


def run_classification(
    request: Request,
    feedback: Feedback,
    classify: Callable[..., Classification],
    inputs: Sequence[object],
    settings: object,
    options: Mapping[str, object],
    place: str = "",
) -> Results:
    """Calls `classify` with the files that are asked for, and styles those as they load."""
    samples_output = TableOutput(request, "SAMPLES")
    suspects_output = TableOutput(request, "SUSPECTS")
    files = MapFiles(
        map=request.raster_output("OUTPUT"),
        confidence=request.raster_output("CONFIDENCE"),
        probabilities=request.raster_output("PROBABILITIES"),
        clusters=request.raster_output("CLUSTERS"),
        model=request.file_output("MODEL"),
        report=request.file_output("REPORT"),
        samples=samples_output.file,
        suspects=suspects_output.file,
        difference=request.raster_output("DIFFERENCE"),
        place=request.text("PLACE") or place,
    )
    result = classify(
        *inputs, files, settings, **options, feedback=feedback, threads=thread_count()
    )
    samples = samples_output.finish(result.samples)
    style_map_files(request.context, files)
    style_by_code(request.context, samples, result.model.legend)
    if result.clusters:
        style_raster(request.context, files.clusters, class_style(result.clusters), visible=False)
    suspects = None
    if result.suspects:
        suspects = suspects_output.finish(result.suspects)
        style_to_visit(request.context, suspects, result.suspects)
    extras = {
        "SAMPLES": samples,
        "SUSPECTS": suspects,
        "VALIDATION_ACCURACY": result.validation_accuracy,
    }
    return map_results(files) | {k: v for k, v in extras.items() if v is not None}
