"""Tells the user what a fit of change found."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...features.space import FeatureSpace
from ...imagery.scene import Scene
from ...runtime.feedback import Progress
from ...runtime.translation import tr
from ...table import Table
from ..bagging.description import describe_bagging
from ..fitted import Fitted
from .fit import ChangeFit
from .guide import Labelled


def describe_change(
    scene: Scene,
    space: FeatureSpace,
    labelled: Labelled | None,
    found: ChangeFit,
    progress: Progress,
) -> Fitted:
    """Gathers what the outputs tell of it. `labelled` are the user's own pixels."""
    if found.guide is None and labelled and found.fit:
        return replace(
            describe_bagging(scene, space, *labelled, found.fit, progress), model=found.model
        )
    pixels, grid = found.pixels, scene.stack.grid
    own = pixels.take(np.arange(len(labelled[0]) if labelled and found.fit else 0, len(pixels)))
    note = tr(
        "The classifier learned from {changed} surely changed and {unchanged} surely unchanged "
        "pixels. Any difference counts, a season's too. Add labels to say which you mean."
    )
    if found.fit is None:
        note = tr(
            "In a sample from all over the image, the dates differ only as haze, gain and noise "
            "do. So only a far greater magnitude is mapped as change. To find a fainter change, "
            "label some of it."
        )
    note = note.format(changed=np.count_nonzero(own.classes), unchanged=np.sum(own.classes == 0))
    rows = [(own.legend[at].code, own.legend[at].name) for at in own.classes]
    samples = Table(
        {"code": int, "class": str}, rows, grid.centres(own.rows, own.columns), grid.crs
    )
    return Fitted(found.model, samples, (pixels.values, pixels.classes), [space.encoder_note, note])
