"""Tells the user what the map of change without labels rests on."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...runtime.errors import ImageError
from ...runtime.feedback import Progress
from ...runtime.translation import tr
from ...table import Table
from ..bagging.description import describe_bagging
from ..fitted import Fitted
from ..prepared import Learned, PreparedImage
from .prior import ChangePrior

_LOW_CERTAINTY = 0.5


def cannot_tell() -> str:
    """Why a pair has no map without labels."""
    return tr(
        "The images cannot tell which part of this site is unchanged: the dates agree nowhere, in "
        "their values or their detail. Give a wider area around it, and crop the result with "
        "EXTENT. Or label a few places “no change”, and a few that changed."
    )


def describe_change(image: PreparedImage, learned: Learned, progress: Progress) -> Fitted:
    """Describes a fit of change. Without labels, its samples are the prior map's sure pixels."""
    if learned.model is None:
        raise ImageError(cannot_tell())
    fitted = describe_bagging(image, learned, progress)
    prior = image.prior
    if learned.pixels or not isinstance(prior, ChangePrior):
        return fitted
    grid = image.scene.stack.grid
    if prior.certainty < _LOW_CERTAINTY:
        progress.warn(
            tr(
                "The dates have little in common, even where they differ least, so this map of "
                "change is doubtful. Label about ten places “no change”, and ten that changed."
            )
        )
    kinds = prior.kinds[: len(prior.places)]
    legend = fitted.model.legend
    if kinds.any():
        note = tr(
            "The classifier learned from {changed} surely changed and {unchanged} surely unchanged "
            "pixels. Any difference counts, a season's too. Add labels to say which you mean."
        ).format(changed=np.count_nonzero(kinds), unchanged=np.sum(kinds == 0))
    else:
        note = tr(
            "In a sample from all over the image, the dates differ only as haze, gain and noise "
            "do. So only a far greater magnitude is mapped as change. To find a fainter change, "
            "label some of it."
        )
    rows = [(legend[kind].code, legend[kind].name) for kind in kinds]
    samples = Table({"code": int, "class": str}, rows, grid.centres(*prior.places.T), grid.crs)
    return replace(fitted, samples=samples, notes=[*fitted.notes, note])
