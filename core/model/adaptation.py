"""Fits another image to a saved model, or says why it does not fit."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Optional

import numpy as np

from ..geometry.ground_area import pixel_metres
from ..imagery.band import Band
from ..imagery.description import describe_gaps, describe_stack
from ..imagery.opening import open_image
from ..imagery.pairs.pairing import pair_scenes, without_limits
from ..imagery.sampling import pixels_of
from ..imagery.scene import sample_scene
from ..imagery.stack import Stack
from ..imagery.survey import Tiles, survey
from ..inputs import Image
from ..runtime.dependencies import require
from ..runtime.errors import ModelError
from ..runtime.feedback import Progress
from ..runtime.translation import tr
from ..settings import ChangeSettings
from .adapted import AdaptedStack
from .band_matching import match_bands
from .brightness import choose_correction, listed
from .correction import Correction
from .joining import open_for_model
from .model import Model

# Context holds for pixels up to this many times larger or smaller than those it was learned on.
_SIZE_TOLERANCE = 1.45
_SAMPLED_PIXELS = 5000

# The stack, its band for each of the model's, whether names decided that, and a sample of it.
Opened = tuple[Stack, Sequence[Optional[Band]], bool, Tiles]


def adapt_image(
    image: Image, model: Model, adapt: str | Correction, progress: Progress
) -> AdaptedStack:
    """The image as `model` needs it. `adapt` is a choice of ADAPT, or a correction to use as it is.

    The whole image is sampled, whatever its extent, so that every part gets the same correction.
    """
    opener = _open_pair if model.is_of_change else _open_image
    stack, found, by_name, tiles = opener(image, model, progress)
    coarsening = 1 if adapt == "off" else _coarsening(model, stack, progress)
    adapted = AdaptedStack(stack, [bool(band) for band in found], coarsening)
    pixels = pixels_of({w: adapted.adapt(tile) for w, tile in tiles.items()}, _SAMPLED_PIXELS)
    if not isinstance(adapt, Correction):
        adapt = choose_correction(model, adapted, found, by_name, pixels, adapt, progress)
    gaps = model.extractor.gaps if image.gaps == "fill" else None
    describe_gaps(model.bands, pixels, gaps, progress)
    return replace(adapted, correction=adapt if adapt.changes_anything else None)


def _open_image(image: Image, model: Model, progress: Progress) -> Opened:
    opening, sampling = progress.split(1, 1)
    stack, found, by_name = open_for_model(image, model, opening)
    _check_bands(model, stack, found, image.gaps, progress)
    stack = stack.using([band for band in found if band])
    tiles = survey(stack, sampling)
    describe_stack(stack, progress)
    return stack, found, by_name, tiles


def _open_pair(image: Image, model: Model, progress: Progress) -> Opened:
    """The dates are aligned and compared anew, since each pair has its own shift and haze."""
    if len(image.rasters) != 2:
        raise ModelError(
            tr("This model maps change. Give it two inputs: the earlier date, and then the later.")
        )
    require("scipy")
    *opening, pairing, sampling = progress.split(1, 1, 2, 1)
    scenes = []
    for raster, step in zip(image.rasters, opening):
        date = open_image(replace(without_limits(image), rasters=[raster]), step)
        if real := set(model.real_values) & set(date.table.guessed_fill):
            date = date.with_as_data([*real], step)
        scenes.append(sample_scene(date, image.gaps, None, step))
    align, logarithm = (str(model.settings.get(name, "auto")) for name in ("align", "logarithm"))
    settings = ChangeSettings(align=align, logarithm=logarithm)
    pair = pair_scenes(scenes[0], scenes[1], [image], settings, pairing)[1]
    found, by_name = match_bands(model, pair.bands)
    _check_bands(model, pair, found, image.gaps, progress)
    stack = pair.using([band for band in found if band])
    return stack, found, by_name, survey(stack, sampling)


def _check_bands(
    model: Model, stack: Stack, found: Sequence[Band | None], gaps: str, progress: Progress
) -> None:
    absent = [band.name for band, own in zip(model.bands, found) if own is None]
    if not absent:
        return
    if len(absent) == len(found):
        raise ModelError(
            tr(
                "The model was trained on {expected} band(s), but “{layer}” has {found}, and none "
                "of the same name. Give it the same bands, name them so in the band table, or "
                "train on this image. The model expects: {names}."
            ).format(
                expected=model.band_count,
                layer=stack.title,
                found=len(stack.all_bands),
                names=listed(absent),
            )
        )
    pattern = np.array([[0 if band else np.nan] for band in found], np.float32)
    filler = model.extractor.gaps if gaps == "fill" else None
    if filler is None or not filler.fill(pattern)[1].all():
        raise ModelError(
            tr(
                "“{layer}” lacks bands that the model cannot do without: {names}. "
                "Add them, or train on this image."
            ).format(layer=stack.title, names=listed(absent))
        )
    progress.warn(
        tr("“{layer}” lacks {names}. They are filled from its other bands.").format(
            layer=stack.title, names=listed(absent)
        )
    )


def _coarsening(model: Model, stack: Stack, progress: Progress) -> int:
    trained, found = model.pixel_metres, pixel_metres(stack.grid)
    if (
        not ((model.halo or model.extractor.encoder) and trained and found)
        or max(trained / found, found / trained) < _SIZE_TOLERANCE
    ):
        return 1
    if found > trained:
        raise ModelError(
            tr(
                "The model learned each pixel's surroundings at {trained:.3g} m, and “{layer}” has "
                "pixels of {found:.3g} m. Train on this image, or with CONTEXT set to off."
            ).format(trained=trained, found=found, layer=stack.title)
        )
    step = max(round(trained / found), 2)
    if step > max(stack.grid.window.shape):
        raise ModelError(
            tr(
                "The model learned at {trained:.3g} m, and all of “{layer}” is smaller than one "
                "such pixel. Train on this image."
            ).format(trained=trained, layer=stack.title)
        )
    progress.warn(
        tr("The model learned at {trained:.3g} m, so the map has pixels of {size:.3g} m.").format(
            trained=trained, size=found * step
        )
    )
    return step
