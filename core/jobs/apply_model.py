"""Maps an image with a model that was fitted before."""

from __future__ import annotations

import numpy as np

from ..imagery.description import describe_stack
from ..imagery.sampling import pixels_of
from ..imagery.stack import Stack, open_stack
from ..imagery.survey import survey
from ..inputs import FilePath, Image, sources_of
from ..legend import name_key
from ..model.model import Model
from ..model.model_file import load_model
from ..output.map_files import MapFiles, StagedFiles, as_map_files
from ..output.publishing import Outputs
from ..results.classification import write_map_files
from ..runtime.errors import ModelError, SettingError
from ..runtime.feedback import Feedback, Progress
from ..runtime.running import running
from ..runtime.translation import tr
from ..settings import check_settings, check_type


def apply_model(
    image: Image,
    model: Model | FilePath,
    files: MapFiles | FilePath,
    *,
    feedback: Feedback | None = None,
    threads: int | None = None,
) -> Model:
    """Writes the map, and the confidence and probabilities if `files` names them."""
    files = as_map_files(files)
    check_type("image", image, Image)
    check_settings(threads=threads)
    if files.clusters or files.samples:
        raise SettingError(tr("A saved model has no clusters or samples. Leave those files out."))
    if not files.map:
        raise SettingError(tr("Name a file for the map."))
    with running(feedback) as progress:
        fitted = model if isinstance(model, Model) else load_model(model)
        stack = open_stack(image)
        if len(stack.all_bands) != fitted.band_count:
            raise ModelError(
                tr(
                    "The model was trained on {expected} band(s), but “{layer}” has {found}. "
                    "Give it the same bands, in the same order."
                ).format(expected=fitted.band_count, layer=stack.title, found=len(stack.all_bands))
            )
        stack = stack.using([stack.all_bands[band.index] for band in fitted.bands])
        describe_stack(stack, progress)
        stack, tiles = survey(stack, image.keep_zeros, progress)
        with Outputs(
            sources_of(image, None if isinstance(model, Model) else model), progress
        ) as outputs:
            staged = StagedFiles(files, outputs)
            _warn_of_other_order(fitted, stack, progress)
            _warn_of_other_values(fitted, pixels_of(tiles, 5000), progress)
            write_map_files(fitted, stack, None, (), staged, threads, progress)
    return fitted


def _warn_of_other_order(model: Model, stack: Stack, progress: Progress) -> None:
    expected = [name_key(band.name) for band in model.bands]
    found = [name_key(stack.all_bands[band.index].name) for band in model.bands]
    if found != expected and sorted(found) == sorted(expected):
        progress.warn(
            tr("The bands seem to be in another order. The model expects: {bands}.").format(
                bands=", ".join(band.name for band in model.bands)
            )
        )


def _warn_of_other_values(model: Model, pixels: np.ndarray, progress: Progress) -> None:
    lows, medians, highs = np.nanpercentile(pixels, [1, 50, 99], axis=1)
    strange = []
    for band, low, median, high in zip(model.bands, lows, medians, highs):
        span = band.high - band.low
        shifted = not band.low - span / 4 <= median <= band.high + span / 4
        # Reflectance can lie within the range of digital numbers, but only fills a sliver of it.
        if shifted or not span / 200 <= high - low <= span * 20:
            strange.append((band, low, high))
    if len(strange) >= len(model.bands) / 4:
        band, low, high = strange[0]
        progress.warn(
            tr(
                "The values of {count} band(s) are far from those that the model learned on: "
                "“{band}” runs from {low:.4g} to {high:.4g} here, and ran from {old_low:.4g} to "
                "{old_high:.4g} in training. The map is probably wrong. Check that both images "
                "have the same units, such as reflectance or digital numbers."
            ).format(
                count=len(strange),
                band=band.name,
                low=low,
                high=high,
                old_low=band.low,
                old_high=band.high,
            )
        )
