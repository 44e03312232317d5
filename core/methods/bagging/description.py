"""Tells the user what a fit of semilabeled bagging found."""

from __future__ import annotations

import numpy as np

from ...features.extraction import FeatureTile
from ...features.space import FeatureSpace
from ...geometry.grid import Grid
from ...imagery.scene import Scene
from ...labels.labelled_pixels import LabelledPixels
from ...runtime.feedback import Progress
from ...runtime.translation import tr
from ...table import Table
from ..fitted import Fitted
from ..label_checks import (
    describe_accuracy,
    describe_views,
    find_suspects,
    suspects_table,
    warn_of_outvoted_classes,
    warn_of_suspects,
)
from .fit import BaggingFit
from .kernel_ridge import telling_rows


def describe_bagging(
    scene: Scene,
    space: FeatureSpace,
    pixels: LabelledPixels,
    features: FeatureTile,
    fit: BaggingFit,
    progress: Progress,
) -> Fitted:
    """Warns of labels that need a look, and gathers what the outputs tell of the `fit`."""
    grid, suspects = scene.stack.grid, find_suspects(fit.left_out, pixels)
    warn_of_suspects(suspects, progress)
    mapped = fit.model.classify(features).classes[0]
    warn_of_outvoted_classes(pixels.legend, pixels.classes, mapped, progress)
    notes = [space.encoder_note, *describe_views(space.views, fit.view_weights, grid)]
    learned = len(telling_rows(fit.labelled))
    if fit.model.settings["learner"] == "kernel" and learned < len(pixels):
        notes.append(
            tr(
                "The classifier learned from {learned} of the {count} labelled pixels, taken "
                "evenly from the classes and their features."
            ).format(learned=learned, count=len(pixels))
        )
    return Fitted(
        fit.model,
        _semilabeled_table(fit, space, grid),
        (pixels.values, pixels.classes),
        [*notes, describe_accuracy(*fit.accuracy)],
        suspects=suspects_table(suspects, pixels, grid),
        members=len(fit.chain),
        smaller_model=fit.smaller_model,
    )


def _semilabeled_table(fit: BaggingFit, space: FeatureSpace, grid: Grid) -> Table:
    legend = fit.model.legend
    rows = [
        (legend[position].code, legend[position].name, weight, member)
        for member, link in enumerate(fit.chain)
        for position, weight in zip(link.given.classes.tolist(), link.given.weights.tolist())
    ]
    chosen = np.concatenate([link.given.pixels for link in fit.chain])
    points = grid.centres(space.pool.rows[chosen], space.pool.columns[chosen])
    return Table(
        {"code": int, "class": str, "weight": float, "member": int}, rows, points, grid.crs
    )
