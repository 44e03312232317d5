"""Tells the user, in plain words, what became of the labels."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..features.views import View
from ..geometry.grid import Grid
from ..geometry.ground_area import distance_text
from ..imagery.sampling.scene import Scene
from ..inputs import Labels
from ..intervals import accuracy_range
from ..labels.classes import Label, SortedLabels, sort_into_classes
from ..labels.digests import digests_of
from ..labels.labelled_pixels import LabelledPixels, training_pixels
from ..labels.rasterised import RasterisedLabels
from ..labels.unused import explain_unused
from ..legend import Legend
from ..runtime.feedback import Progress
from ..runtime.translation import tr
from ..settings import ChangeSettings
from ..table import Table
from .bagging.fit import Fit
from .bagging.suspects import suspect_samples
from .change.classes import sort_change_labels

_MOST_SUSPECTS_NAMED = 10
# A wider range of accuracy is of no use.
_WIDEST_ESTIMATE = 0.3
# Labels that predict each other worse than this were likely put on errors.
_LEAST_PLAUSIBLE = 0.6


def sort_labels(
    labels: Labels | Sequence[Labels], pair: ChangeSettings | None, progress: Progress
) -> SortedLabels:
    """Sorts the `labels` into classes, which for a `pair` of dates are those of change."""
    known = sort_into_classes(labels, progress)
    return sort_change_labels(known, pair.unchanged_class) if pair else known


def label_counts(pixels: LabelledPixels) -> list[tuple[int, int]]:
    """For each class, how many features and pixels are used."""
    within = [pixels.classes == position for position in range(len(pixels.legend))]
    return [(len(np.unique(pixels.features[each])), int(each.sum())) for each in within]


def gather_labels(scene: Scene, labels: SortedLabels, progress: Progress) -> LabelledPixels:
    """The pixels to train on. Logs what each class gave, and which labels gave nothing."""
    stack = scene.stack
    rasterised = RasterisedLabels(labels, stack.grid, stack.title)
    pixels = training_pixels(stack, scene.gaps, rasterised, progress)
    _describe_classes(pixels, progress)
    explain_unused(stack, scene.gaps, rasterised, pixels, progress)
    legend = replace(pixels.legend, trained_on=digests_of(labels, stack.grid))
    return replace(pixels, legend=legend).without_empty_classes()


def _describe_classes(pixels: LabelledPixels, progress: Progress) -> None:
    counts = label_counts(pixels)
    rows = [(tr("code"), tr("class"), tr("features"), tr("pixels used"))]
    for each, (features, used) in zip(pixels.legend, counts):
        rows.append((str(each.code), each.name, str(features), str(used)))
    widths = [max(map(len, column)) for column in zip(*rows)]
    for row in rows:
        progress.info(" | ".join(map(str.ljust, row, widths)).rstrip())
    for each, (_, used) in zip(pixels.legend, counts):
        if not used:
            progress.warn(
                tr("Class “{name}” has no valid pixel, so the map will not have it.").format(
                    name=each.name
                )
            )


def warn_of_outvoted_classes(
    legend: Legend, classes: np.ndarray, predicted: np.ndarray, progress: Progress
) -> None:
    """Names each class whose labelled pixels are mostly `predicted` as something else."""
    for position, each in enumerate(legend):
        own = predicted[classes == position]
        if len(own) and (own == position).mean() < 0.5:
            winner = int(np.bincount(own[own != position]).argmax())
            progress.warn(
                tr(
                    "Class “{name}” is being outvoted: most of its own labelled pixels are mapped "
                    "as something else, often “{winner}”. Add labels for it, or merge the two."
                ).format(name=each.name, winner=legend[winner].name)
            )


def describe_views(views: Sequence[View], weights: np.ndarray, grid: Grid) -> list[str]:
    """A sentence on how far the classifier looks, unless it sees single pixels alone."""
    parts = []
    for view, weight in zip(views, weights):
        if view.reach:
            part = tr("{share:.0%} up to {distance} away")
        else:
            part = tr("{share:.0%} at single pixels")
        parts.append(part.format(share=weight, distance=distance_text(grid, view.reach)))
    sentence = tr("Your labels chose how far the classifier looks around each pixel: {parts}.")
    return [sentence.format(parts=", ".join(parts))] if len(views) > 1 else []


@dataclass(frozen=True)
class Suspect:
    """A `label` of the class `name` that looks more like `likelier`, and one of its pixels."""

    label: Label
    description: str
    name: str
    likelier: str
    row: int
    column: int


def find_suspects(fit: Fit, pixels: LabelledPixels, legend: Legend) -> list[Suspect]:
    """The labels that look more like another class than like their own, worst first."""
    return [
        Suspect(
            pixels.labels.labels[pixels.features[at]],
            pixels.labels.describe([pixels.features[at]]),
            pixels.legend[pixels.classes[at]].name,
            legend[likelier].name,
            int(pixels.rows[at]),
            int(pixels.columns[at]),
        )
        for at, likelier in suspect_samples(fit, pixels.features)
    ]


def suspects_table(suspects: Sequence[Suspect], pixels: LabelledPixels, grid: Grid) -> Table:
    """A point on each of the `suspects`."""
    fields = {"rank": int, "layer": str, "feature": np.int64, "labelled": str, "looks_like": str}
    rows = [
        (
            rank,
            pixels.labels.layers[each.label.layer].name,
            each.label.feature.id,
            each.name,
            each.likelier,
        )
        for rank, each in enumerate(suspects, 1)
    ]
    points = grid.centres(
        np.array([s.row for s in suspects]), np.array([s.column for s in suspects])
    )
    return Table(fields, rows, points, grid.crs)


def warn_of_suspects(found: Sequence[Suspect], progress: Progress) -> None:
    """Warns of the labels that look wrong, and names the first few."""
    pattern = tr("{feature} (“{name}”, more like “{likelier}”)")
    suspects = [
        pattern.format(feature=s.description, name=s.name, likelier=s.likelier) for s in found
    ]
    if suspects:
        progress.warn(
            tr("{count} label(s) look wrong beside the others. Check first: {labels}.").format(
                count=len(suspects), labels="; ".join(suspects[:_MOST_SUSPECTS_NAMED])
            )
        )


def describe_accuracy(accuracy: float, evidence: float) -> str:
    """A sentence on the `accuracy` of left-out labels, which are worth `evidence` labels."""
    # Labels are easier than the average pixel, and chose the views, so they count for less.
    low, high = accuracy_range(accuracy, 0, max(round(evidence / 2), 1))
    if high - low > _WIDEST_ESTIMATE:
        return tr(
            "There is no accuracy estimate, since the labels are too few to tell. Add separate "
            "labels to the large classes, or assess the map on a reference sample."
        )
    if accuracy < _LEAST_PLAUSIBLE:
        return tr(
            "There is no accuracy estimate, since many labels are unlike the others of their "
            "class, as corrections are. Assess the map on a reference sample."
        )
    return tr(
        "Rough accuracy estimate: between {low:.0%} and {high:.0%}, if your labels are typical of "
        "the ground. To publish a figure, assess the map on a reference sample."
    ).format(low=low, high=high)
