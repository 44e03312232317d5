"""The parcels' given classes, from their own field and from labels that lie in them."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ...features.at_pixels import features_at
from ...geometry.grid import Window
from ...labels.classes import SortedLabels
from ...labels.labelled_pixels import LabelledPixels, training_pixels
from ...labels.parcels import Parcels
from ...labels.placed_parcels import NO_PARCEL, PlacedParcels
from ...labels.rasterised import RasterisedLabels
from ...labels.unused import explain_unused
from ...runtime.feedback import Progress
from ...runtime.translation import tr
from ..prepared import PreparedImage

UNKNOWN = -1
# A parcel takes a label's class if it holds this share of the label's pixels.
_HELD_SHARE = 0.25
_TILE = 256


@dataclass(frozen=True)
class Examples:
    """The parcels, and the labels outside them, as samples to learn from.

    Each array has an entry for every parcel, and then for every label that lies in none.

    Attributes:
        means: (entries, channels), NaN where the image shows nothing.
        places: (entries, 2), the row and column of the middle of each.
        classes: places in the labels' legend, or `UNKNOWN`.
        steps: as those of labels.
    """

    means: np.ndarray
    places: np.ndarray
    classes: np.ndarray
    steps: np.ndarray


def gather_examples(
    image: PreparedImage,
    parcels: Parcels,
    placed: PlacedParcels,
    means: np.ndarray,
    known: SortedLabels,
    progress: Progress,
) -> Examples:
    """Gives the parcels their known classes. The first layer of `known` is the parcels' own."""
    number_of = {each: number for number, each in enumerate(parcels.ids)}
    classes = np.full(len(means), UNKNOWN)
    steps = np.zeros(len(means), int)
    others = []
    for label, place in zip(known.labels, known.classes):
        if label.layer:
            others.append((label, place))
        else:
            classes[number_of[label.feature.id]] = place
            steps[number_of[label.feature.id]] = label.feature.step
    examples = Examples(means, placed.middles, classes, steps)
    if not others:
        return examples
    labels, places = zip(*others)
    stack = image.scene.stack
    gaps = image.scene.gaps
    beside = replace(known, labels=labels, classes=places)
    rasterised = RasterisedLabels(beside, stack.grid, stack.title, may_cover=False)
    reading, extracting = progress.split(1, 2)
    pixels = training_pixels(stack, gaps, rasterised, reading)
    explain_unused(stack, gaps, rasterised, pixels, progress)
    in_no_parcel = _give_to_parcels(examples, pixels, _owners(placed, pixels), progress)
    if not in_no_parcel.any():
        return examples
    return _with_labels(examples, image, pixels.take(in_no_parcel), extracting)


def _owners(placed: PlacedParcels, pixels: LabelledPixels) -> np.ndarray:
    """The parcel that each labelled pixel lies in, or NO_PARCEL."""
    owners = np.full(len(pixels), NO_PARCEL)
    tiles = np.column_stack([pixels.rows, pixels.columns]) // _TILE
    for tile in np.unique(tiles, axis=0):
        own = np.flatnonzero((tiles == tile).all(axis=1))
        window = Window.around(pixels.rows[own], pixels.columns[own])
        for near, places, _ in placed.burn(window):
            found = places[pixels.rows[own] - window.row, pixels.columns[own] - window.column]
            owners[own[found != NO_PARCEL]] = near[found[found != NO_PARCEL]]
    return owners


def _give_to_parcels(
    examples: Examples, pixels: LabelledPixels, owners: np.ndarray, progress: Progress
) -> np.ndarray:
    """Gives each label's class to the parcels that hold it, by changing the `examples`.

    Returns which pixels are of labels that no parcel took.
    """
    is_left = np.zeros(len(pixels), bool)
    disputed = set()
    for own in _by_shape(pixels):  # which come in the order of their steps
        first = own[0]
        holders, counts = np.unique(owners[own], return_counts=True)
        holders = holders[(holders != NO_PARCEL) & (counts >= _HELD_SHARE * counts.sum())]
        is_left[own] = not len(holders)
        for parcel in holders.tolist():
            if examples.classes[parcel] == pixels.classes[first]:
                continue
            is_later = pixels.steps[first] > examples.steps[parcel]
            if examples.classes[parcel] == UNKNOWN or is_later:
                examples.classes[parcel] = pixels.classes[first]
                examples.steps[parcel] = pixels.steps[first]
            else:
                disputed.add(int(pixels.features[first]))
    if disputed:
        warning = tr(
            "{count} label(s) were left out, since their parcel has another class: {labels}."
        )
        progress.warn(warning.format(count=len(disputed), labels=pixels.labels.describe(disputed)))
    return is_left


def _with_labels(
    examples: Examples, image: PreparedImage, pixels: LabelledPixels, progress: Progress
) -> Examples:
    """The `examples`, with each labelled shape added as one more parcel."""
    scene = image.scene
    extractor = image.space.extractor
    features = features_at(
        scene.stack, extractor, pixels.rows, pixels.columns, scene.threads, progress
    )
    shapes = _by_shape(pixels)
    firsts = [own[0] for own in shapes]
    means = [features.channels[:, own].mean(axis=1) for own in shapes]
    return Examples(
        np.vstack([examples.means, means]),
        np.vstack([examples.places, np.column_stack([pixels.rows, pixels.columns])[firsts]]),
        np.append(examples.classes, pixels.classes[firsts]),
        np.append(examples.steps, pixels.steps[firsts]),
    )


def _by_shape(pixels: LabelledPixels) -> list[np.ndarray]:
    """The indices of each shape's pixels."""
    order = np.argsort(pixels.shapes, kind="stable")
    if not len(order):
        return []
    return np.split(order, np.flatnonzero(np.diff(pixels.shapes[order])) + 1)
