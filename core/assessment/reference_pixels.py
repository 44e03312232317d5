"""What a map says at the reference labels, and which stratum each was drawn in."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..geometry.ground_area import SQUARE_METRES_PER_HECTARE
from ..labels.classes import SortedLabels
from ..labels.rasterised import RasterisedLabels
from ..mapping.class_map import Census, ClassMap
from ..runtime.errors import LabelError
from ..runtime.feedback import Progress
from ..runtime.translation import tr
from .area_estimates import OFF_THE_MAP

_TILE = 1024


@dataclass(frozen=True)
class ReferencePixels:
    """The pixels under the reference, with those of one feature and map class counted together."""

    features: np.ndarray  # positions among the sorted labels
    mapped: np.ndarray  # positions in the census's legend, or OFF_THE_MAP
    counts: np.ndarray


def reference_pixels(
    source: ClassMap, census: Census, rasterised: RasterisedLabels, progress: Progress
) -> ReferencePixels:
    """Counts the map's classes under each feature. One that is off the map gets an entry too."""
    found = [np.empty((0, 3), np.int64)]
    # Dropping points that disagree within a pixel would hide just the map's mixed pixels.
    label_tiles = rasterised.points if rasterised.all_points else rasterised.tiles
    for tile in label_tiles(_TILE, progress):
        mapped = census.positions(tile.pick(source.read(tile.window)))
        keys = rasterised.features[tile.shapes] * (len(census.legend) + 1) + mapped + 1
        keys, counts = np.unique(keys, return_counts=True)
        features, mapped = np.divmod(keys, len(census.legend) + 1)
        found.append(np.column_stack([features, mapped - 1, counts]))
    entries = np.vstack(found)
    outside = np.setdiff1d(np.arange(len(rasterised.labels.labels)), entries[:, 0])
    rest = np.column_stack([outside, np.full(len(outside), OFF_THE_MAP), np.ones_like(outside)])
    return ReferencePixels(*np.vstack([entries, rest]).T)


def stored_strata(labels: SortedLabels, progress: Progress) -> tuple[np.ndarray, np.ndarray] | None:
    """Each feature's stratum, or -1, and the strata's square metres. None if none is stored."""
    stored = [label.feature.stratum for label in labels.labels]
    strata = sorted({stratum for stratum in stored if stratum})
    if not strata:
        return None
    if added := [position for position, stratum in enumerate(stored) if not stratum]:
        progress.warn(
            tr("Left out {count} point(s) that were not drawn with the sample: {features}.").format(
                count=len(added), features=labels.describe(added)
            )
        )
    positions = {stratum: position for position, stratum in enumerate(strata)}
    hectares = np.array([stratum.hectares for stratum in strata])
    numbers = np.array([positions[stratum] if stratum else -1 for stratum in stored])
    return numbers, hectares * SQUARE_METRES_PER_HECTARE


def strata_of_map(
    sampled: ClassMap, labels: SortedLabels, progress: Progress
) -> tuple[np.ndarray, np.ndarray]:
    """Each point's stratum, or -1, and the strata's areas, from the classes of `sampled`."""
    counting, reading = progress.split(3, 1)
    census = sampled.census(counting).merged()
    rasterised = RasterisedLabels(labels, sampled.grid, sampled.title)
    if not rasterised.all_points:
        raise LabelError(
            tr("Only points are drawn on a map, and “{layer}” has other shapes.").format(
                layer=labels.name
            )
        )
    pixels = reference_pixels(sampled, census, rasterised, reading)
    strata = np.empty(len(labels.labels), int)
    strata[pixels.features] = pixels.mapped
    return strata, census.areas
