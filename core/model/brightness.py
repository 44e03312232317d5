"""Decides how another image's values are corrected for a saved model, and tells the user."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..geometry.crs import are_comparable
from ..imagery.band import Band
from ..imagery.sampling.gaps import fit_gap_model
from ..imagery.sampling.survey import no_valid_pixel
from ..runtime.errors import ModelError
from ..runtime.feedback import Progress
from ..runtime.translation import tr
from .adapted import AdaptedStack
from .appearance import Appearance
from .correction import (
    Correction,
    is_out_of_range,
    is_reordered,
    match_brightness,
    match_same_ground,
)
from .ground import match_unchanged_pixels
from .joining import undoing_scales
from .model import Model
from .units import find_units, has_other_units

_MOSTLY_STRANGE = 0.3
_MOST_BANDS_NAMED = 12


def choose_correction(
    model: Model,
    image: AdaptedStack,
    bands: Sequence[Band | None],
    by_name: bool,
    sample: np.ndarray,
    adapt: str,
    progress: Progress,
) -> Correction:
    """Corrects the units, and then the brightness. Raises if the image stays unlike the model's.

    Args:
        bands: the image's band for each of the model's.
        by_name: whether names paired them, and not their order.
        sample: (bands, pixels) of the image, with NaN for gaps.
        adapt: the choice of ADAPT.
    """
    seen = ~np.isnan(sample).all(axis=1)
    known = _of_bands(model.appearance, seen)
    # Gaps are imputed from this image's own bands, since the model's units may not be these.
    gaps = fit_gap_model(sample[seen])
    imputed, completeness = gaps.impute(sample[seen])
    if not completeness.any():
        raise no_valid_pixel(image.title)
    pixels = imputed[:, completeness > 0]
    has_its_unit = [
        bool(its and its.unit == own.unit != "") for own, its in zip(model.bands, bands)
    ]
    may_correct = ~np.array(has_its_unit)[seen]

    stored = undoing_scales(image.stack.frame, model, bands)
    stored = Correction(stored.gain[seen], stored.offset[seen])
    found = find_units(known, pixels, stored, adapt != "off").only(may_correct)
    may_correct |= adapt == "on"
    if adapt != "off" and may_correct.any():
        converted = found.apply(pixels)
        if not by_name and is_reordered(known, converted):
            cause = tr("Its bands may be in another order. The model expects: {bands}.")
            expected = listed([band.name for band in model.bands])
            raise _unlike_error(image, cause.format(bands=expected))
        matched = None
        if model.ground and are_comparable(model.ground.grid.crs, image.grid.crs):
            again, is_clear = gaps.impute(model.ground.values_in(image, image.grid)[seen])
            again = np.where(is_clear > 0, found.apply(again), np.nan)
            matched = match_unchanged_pixels(model.ground.values[seen], again)
        by_statistics = match_brightness if adapt == "on" else match_same_ground
        matched = matched or by_statistics(known, converted)
        if matched:
            found = found.then(matched.only(may_correct))
        elif is_out_of_range(known, converted) or has_other_units(known, converted):
            raise _unlike_error(image, tr("It may be in other units, or of another sensor."))

    if adapt != "off":
        _warn_of_strange_ground(known.strange_share(found.apply(pixels)), image, progress)
    if found.changes_anything:
        seen_bands = [band for band, is_seen in zip(model.bands, seen) if is_seen]
        _warn_of_correction(found, seen_bands, progress)
    whole = Correction.none(len(seen))
    whole.gain[seen] = found.gain
    whole.offset[seen] = found.offset
    return whole


def listed(texts: Sequence[str]) -> str:
    """The first few `texts`, joined by commas for a message."""
    shown = ", ".join(texts[:_MOST_BANDS_NAMED])
    return f"{shown}, …" if len(texts) > _MOST_BANDS_NAMED else shown


def _warn_of_strange_ground(share: float, image: AdaptedStack, progress: Progress) -> None:
    if share > _MOSTLY_STRANGE:
        progress.warn(
            tr(
                "About {share:.0%} of “{layer}” is unlike any ground that the model learned on. It "
                "may have other cover, another season or haze. Check the confidence, and train on "
                "this image or, if it has the same mix of cover, set ADAPT to on."
            ).format(share=share, layer=image.title)
        )


def _warn_of_correction(found: Correction, bands: Sequence[Band], progress: Progress) -> None:
    changes = [
        f"{band.name} × {gain:.4g} {offset:+.4g}"
        for band, gain, offset in zip(bands, found.gain, found.offset)
    ]
    progress.warn(
        tr(
            "The values are shifted from those that the model learned on, as by other units, an "
            "offset or haze. They were corrected: {changes}."
        ).format(changes=listed(changes))
    )


def _unlike_error(image: AdaptedStack, cause: str) -> ModelError:
    return ModelError(
        tr(
            "“{layer}” does not look like the image that the model learned on. {cause} Train on "
            "this image instead, or correct its band table. To match its brightness regardless, "
            "set ADAPT to on, or to off to apply the model as it is."
        ).format(layer=image.title, cause=cause)
    )


def _of_bands(known: Appearance, kept: np.ndarray) -> Appearance:
    prototypes = known.prototypes
    if prototypes:
        prototypes = replace(prototypes, centres=prototypes.centres[:, kept])
    return Appearance(known.levels, known.percentiles[kept], prototypes)
