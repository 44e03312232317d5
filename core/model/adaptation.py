"""Fits another image to a saved model, or says why it does not fit."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Optional

import numpy as np

from ..geometry.crs import are_comparable
from ..geometry.ground_area import pixel_metres
from ..imagery.band import Band
from ..imagery.description import describe_gaps, describe_stack
from ..imagery.mappable import Learnable
from ..imagery.opening import open_image
from ..imagery.pairs.pairing import pair_scenes, without_limits
from ..imagery.pairs.transform import PairTransform
from ..imagery.sampling.sampled_windows import pixels_of
from ..imagery.sampling.scene import Scene, sample_scene
from ..imagery.sampling.survey import Tiles, survey
from ..imagery.table.band_table import CATEGORY
from ..inputs import Image
from ..runtime.dependencies import require
from ..runtime.errors import ModelError
from ..runtime.feedback import Progress
from ..runtime.translation import tr
from .adapted import AdaptedStack
from .anchors import Anchors
from .brightness import choose_correction, listed
from .correction import Correction
from .joining import open_for_model
from .model import Model
from .pair_roles import bands_in_role

# Context holds for pixels up to this many times larger or smaller than those it was learned on.
_SIZE_TOLERANCE = 1.45
_SAMPLED_PIXELS = 5000

# The stack, its band for each of the model's, whether names decided that, and a sample of it.
Opened = tuple[Learnable, Sequence[Optional[Band]], bool, Tiles]


def adapt_image(
    image: Image, model: Model, adapt: str | Correction, progress: Progress
) -> AdaptedStack:
    """The image as `model` needs it. `adapt` is a choice of ADAPT, or a correction to use as it is.

    The whole image is sampled, whatever its extent, so that every part gets the same correction.
    """
    if model.pair:
        stack, found, by_name, tiles = _open_pair(image, model, model.pair, progress)
    else:
        stack, found, by_name, tiles = _open_image(image, model, progress)
    coarsening = 1 if adapt == "off" else _coarsening(model, stack, progress)
    adapted = AdaptedStack(stack, [bool(band) for band in found], coarsening)
    pixels = pixels_of({w: adapted.adapt(tile) for w, tile in tiles.items()}, _SAMPLED_PIXELS)
    if not isinstance(adapt, Correction):
        adapt = choose_correction(model, adapted, found, by_name, pixels, adapt, progress)
    adapt = adapt.only(np.array([band.kind != CATEGORY for band in model.bands]))
    gaps = model.extractor.gaps if image.gaps == "fill" else None
    describe_gaps(model.bands, pixels, gaps, progress)
    return replace(adapted, correction=adapt if adapt.changes_anything else None)


def anchors_on(image: AdaptedStack, model: Model) -> Anchors | None:
    """The model's anchors, where the image has their ground. Those elsewhere reach no pixel."""
    anchors = model.anchors
    ground = model.ground
    grid = image.grid
    if not (anchors and ground and are_comparable(ground.grid.crs, grid.crs)):
        return None
    if not grid.crs:  # all photographs have the same coordinates, so only their pixels can tell
        values = ground.values_in(image, grid)
        is_known = ~np.isnan(values)
        if not (is_known.any() and np.isclose(values, ground.values)[is_known].mean() > 0.5):
            return None
    return replace(anchors, places=ground.places_on(grid, anchors.places))


def _open_image(image: Image, model: Model, progress: Progress) -> Opened:
    opening, sampling = progress.split(1, 1)
    stack, found, by_name = open_for_model(image, model, opening)
    _check_bands(model, stack, found, image.gaps, progress)
    stack = stack.using([band for band in found if band])
    tiles = survey(stack, sampling)
    describe_stack(stack, progress)
    return stack, found, by_name, tiles


def _open_pair(image: Image, model: Model, transform: PairTransform, progress: Progress) -> Opened:
    """Opens two dates, and aligns and compares them anew: each pair has its own shift and haze."""
    if len(image.rasters) != 2:
        raise ModelError(
            tr("This model maps change. Give it two inputs: the earlier date, and then the later.")
        )
    require("scipy")
    *opening, pairing, sampling = progress.split(1, 1, 2, 1)
    scenes = []
    for role, raster, step in zip(("before", "after"), image.rasters, opening):
        date = open_image(replace(without_limits(image), rasters=[raster]), step, model.has_kinds)
        if real := set(model.real_values) & set(date.table.guessed_fill):
            date = date.with_as_data([*real], step)
        scene = sample_scene(date, image.gaps, None, step)
        scenes.append(_in_role(scene, role, model, image.gaps, step))
    pair = pair_scenes(scenes[0], scenes[1], [image], transform, pairing).stack
    return pair, [pair.bands[band.index] for band in model.bands], True, survey(pair, sampling)


def _in_role(date: Scene, role: str, model: Model, gaps: str, progress: Progress) -> Scene:
    bands = bands_in_role(model, role, date.stack.bands, date.stack.title)
    if bands == list(date.stack.bands):
        return date
    return sample_scene(date.stack.frame.using(bands), gaps, None, progress)


def _check_bands(
    model: Model, stack: Learnable, found: Sequence[Band | None], gaps: str, progress: Progress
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
    gap_model = model.extractor.gaps if gaps == "fill" else None
    if gap_model is None or not gap_model.impute(pattern)[1].all():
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


def _coarsening(model: Model, stack: Learnable, progress: Progress) -> int:
    """How many of the image's pixels a side make one of the size that the model learned on."""
    trained = model.pixel_metres
    found = pixel_metres(stack.grid)
    sees_surroundings = model.halo or model.extractor.encoder
    if not (sees_surroundings and trained and found):
        return 1
    if max(trained / found, found / trained) < _SIZE_TOLERANCE:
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
