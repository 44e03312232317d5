"""Maps an image with a model that was fitted before."""

from __future__ import annotations

from dataclasses import replace

from ..features.encoder.weights import require_weights
from ..inputs import FilePath, Image, Labels, sources_of
from ..model.adaptation import adapt_image, anchors_on
from ..model.correction import Correction
from ..model.model import Model
from ..model.model_file import load_model, save_model
from ..output.map_files import MapFiles, StagedFiles, as_map_files
from ..output.postprocessing import Postprocessing
from ..output.publishing import Outputs
from ..output.reports.provenance import provenance_of
from ..runtime.errors import SettingError
from ..runtime.feedback import Feedback
from ..runtime.running import running
from ..runtime.translation import tr
from ..settings import check_settings, check_type
from .classification import write_map_files


def apply_model(
    image: Image,
    model: Model | FilePath,
    files: MapFiles | FilePath,
    *,
    adapt: str | Correction = "auto",
    edits: Labels | None = None,
    feedback: Feedback | None = None,
    threads: int | None = None,
) -> Model:
    """Maps `image` with `model` or the model in that file, writes `files`, and returns the model.

    `adapt` is "auto" to correct a shift in brightness where the image shows one, "on" to match the
    brightness in any case, "off" to do neither, or the result of `fit_correction`. The ground
    under `edits` gets their class.

    Example:
        apply_model(Image(["scene.tif"]), "model.json", "map.tif")
    """
    files = as_map_files(files)
    check_type("image", image, Image)
    check_settings(threads=threads, adapt="off" if isinstance(adapt, Correction) else adapt)
    if files.clusters or files.samples or files.suspects:
        raise SettingError(tr("Only training writes clusters, samples or suspects."))
    if not files.map:
        raise SettingError(tr("Name a file for the map."))
    sources = sources_of(image, None if isinstance(model, Model) else model, edits)
    with running(feedback) as progress, Outputs(sources, progress) as outputs:
        staged = StagedFiles(replace(files, model=None), outputs)
        model_file = outputs.stage_if(files.model, (".json",))
        adapting, mapping = progress.split(1, 9)
        fitted = model if isinstance(model, Model) else load_model(model)
        if fitted.extractor.encoder:
            require_weights()
        stack = adapt_image(image, fitted, adapt, adapting)
        gaps = fitted.extractor.gaps if image.gaps == "fill" else None
        extractor = replace(fitted.extractor, gaps=gaps)
        anchors = anchors_on(stack, fitted)
        as_asked = replace(fitted, extractor=extractor, anchors=anchors, old_classes=None)
        postprocessing = Postprocessing(edits)
        made = provenance_of(as_asked, stack, None, postprocessing, staged.place, job="")
        write_map_files(as_asked, stack, made, (), staged, postprocessing, threads, mapping)
        if model_file:
            save_model(fitted, model_file)
    return fitted


def fit_correction(
    image: Image, model: Model, *, adapt: str = "auto", feedback: Feedback | None = None
) -> Correction:
    """The `gain` and `offset` that `apply_model` would give each of the model's bands.

    Fit it once on a whole mosaic, and pass it as `adapt` for every tile.

    Example:
        model = load_model("model.json")
        correction = fit_correction(Image(["mosaic.vrt"]), model)
        apply_model(Image(["west.tif"]), model, "west-map.tif", adapt=correction)
    """
    check_type("image", image, Image)
    check_settings(adapt=adapt)
    with running(feedback) as progress:
        found = adapt_image(image, model, adapt, progress).correction
    return found or Correction.none(len(model.bands))
