"""Finds, in one date of another pair, the bands that a model of change has for that date."""

from __future__ import annotations

from collections.abc import Sequence

from ..imagery.band import Band
from ..imagery.pairs.pair import names_in_role
from ..imagery.products.layer import SPECTRUM
from ..legend import name_key
from ..runtime.errors import ModelError
from ..runtime.translation import tr
from .brightness import listed
from .model import Model


def bands_in_role(model: Model, role: str, bands: Sequence[Band], title: str) -> list[Band]:
    """A date's `bands` in the model's order, for the `role` "before" or "after".

    Names decide. Where they tell nothing, as those of files and dates do not, the order does.
    """
    wanted = [band.common_name for band in model.bands if band.common_name.startswith(f"{role} ")]
    offered = dict(zip(map(name_key, names_in_role(role, bands)), bands))
    if len(offered) == len(bands) and all(name_key(name) in offered for name in wanted):
        return [offered[name_key(name)] for name in wanted]
    kinds = [name.removeprefix(f"{role} ") for name in wanted]
    is_other_colour = [
        kind != band.common_name and {kind, band.common_name} <= set(SPECTRUM)
        for kind, band in zip(kinds, bands)
    ]
    if len(wanted) == len(bands) and not any(is_other_colour):
        return list(bands)
    raise ModelError(
        tr(
            "The model has {expected} band(s) of this date, but “{layer}” has {found}: {names}. "
            "Give it the same bands, or train on this pair. The model expects: {kinds}."
        ).format(
            expected=len(wanted),
            layer=title,
            found=len(bands),
            names=listed([band.common_name for band in bands]),
            kinds=listed(kinds),
        )
    )
