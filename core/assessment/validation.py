"""Scores a freshly fitted model on labels that it has not seen."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..features.at_pixels import computed_at, features_at
from ..features.extraction import FeatureTile
from ..imagery.sampling.scene import Scene
from ..labels.classes import SortedLabels
from ..labels.labelled_pixels import LabelledPixels, validation_pixels
from ..labels.rasterised import RasterisedLabels, under_labels
from ..methods.fitted import Fitted
from ..model.model import Model
from ..runtime.errors import LabelError
from ..runtime.feedback import Progress
from ..runtime.translation import tr
from .confusion import Confusion, cross_tabulate
from .matching import confusion_matrix, match_classes

# How many ensemble sizes are validated, at most. The vote is distilled anew for each.
_MOST_SIZES = 9


@dataclass(frozen=True)
class HeldOut:
    """The validation labels' `pixels` that training has not seen."""

    pixels: LabelledPixels
    trained_on: int  # left out, because they lie under the training labels


def held_out_pixels(
    scene: Scene, validation: SortedLabels, training: SortedLabels | None, progress: Progress
) -> HeldOut:
    """A sample of the pixels under `validation` that are not under `training`."""
    gathering, comparing = progress.split(2, 1)
    pixels = validation_pixels(
        scene.stack,
        scene.gaps,
        RasterisedLabels(validation, scene.stack.grid, scene.stack.title),
        gathering,
    )
    seen = np.zeros(len(pixels), bool)
    if training and len(pixels):
        seen = under_labels(scene.stack.grid, training, pixels.rows, pixels.columns, comparing)
    if seen.all():
        raise LabelError(
            tr(
                "“{layer}” has no valid pixel that is not also a training label. "
                "Choose separate labels for validation."
            ).format(layer=validation.name)
        )
    if seen.any():
        progress.warn(
            tr("Left out {count} validation pixel(s) that are also training labels.").format(
                count=seen.sum()
            )
        )
    return HeldOut(pixels.take(~seen), int(seen.sum()))


def validate(
    fitted: Fitted, scene: Scene, pixels: LabelledPixels, every_size: bool, progress: Progress
) -> dict[int, Confusion]:
    """Confusion matrices by number of members: of the full model and, with `every_size`, fewer."""
    model = fitted.model
    members = fitted.members
    reading, voting = progress.split(1, 1)
    features = features_at(
        scene.stack, model.extractor, pixels.rows, pixels.columns, scene.threads, reading
    )
    sizes = [members]
    shape = (len(model.legend), len(pixels.legend))
    if every_size:
        sizes = np.unique(np.linspace(1, members, _MOST_SIZES).round().astype(int)).tolist()
    counts: list[np.ndarray] = []
    for size in sizes:
        voting.advance(size / members)
        tried = fitted.smaller_model(size) if fitted.smaller_model and size < members else model
        if tried is model and model.rim:
            classes = _mapped_at(model, scene, pixels, voting.split(0, 1)[0])
        else:
            classes = tried.classify(features).classes[0]
        counts.append(cross_tabulate(classes, pixels.classes, shape))
    matches = match_classes(model.legend, pixels.legend, counts[-1], "auto", progress)
    unmatched = [
        f"“{each.name}”" for each, match in zip(pixels.legend, matches.positions) if match is None
    ]
    if unmatched:
        progress.warn(
            tr("Only the validation labels have {names}. Those pixels count as errors.").format(
                names=", ".join(unmatched)
            )
        )
    confusions = {
        size: confusion_matrix(model.legend, pixels.legend, each, matches)[0]
        for size, each in zip(sizes, counts)
    }
    progress.info(
        tr("Validation: {accuracy:.1%} of {count} pixels are right.").format(
            accuracy=confusions[members].overall, count=len(pixels)
        )
    )
    return confusions


def _mapped_at(
    model: Model, scene: Scene, pixels: LabelledPixels, progress: Progress
) -> np.ndarray:
    """The map's classes at `pixels`, for a model whose classes depend on neighbours' scores."""

    def classes(tile: FeatureTile, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return model.classify(tile).classes[rows, columns]

    found, order = computed_at(
        scene.stack,
        model.extractor,
        model.rim,
        pixels.rows,
        pixels.columns,
        classes,
        scene.threads,
        progress,
    )
    return np.concatenate(found)[order]
