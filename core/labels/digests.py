"""One-way digests of features, by which a map knows its training labels again."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator

import numpy as np

from ..geometry.crs import reproject, transformation
from ..geometry.grid import Grid
from ..geometry.placing import parts_of, rings_of
from ..legend import LabelDigests
from .classes import SortedLabels

# Coarse enough to survive another file format, and too fine for two separate labels to agree.
_STEPS_PER_PIXEL = 1024
# Makes it slow to find a site by trying every position.
_HASH_ROUNDS = 200
_DIGEST_BYTES = 6


def digests_of(labels: SortedLabels, grid: Grid) -> LabelDigests:
    """A digest of each point, line and polygon of `labels`."""
    step = float(np.hypot(*grid.axes[0])) / _STEPS_PER_PIXEL
    found = {digest for parts in _digests(labels, grid.crs, step) for digest in parts}
    return LabelDigests(grid.crs, step, tuple(sorted(found)))


def were_trained_on(labels: SortedLabels, training: LabelDigests) -> np.ndarray:
    """For each of `labels`, whether a part of it is among the `training` features."""
    if not training.digests:
        return np.zeros(len(labels.labels), bool)
    known = set(training.digests)
    found = _digests(labels, training.crs, training.step)
    return np.array([not known.isdisjoint(parts) for parts in found])


def _digests(labels: SortedLabels, crs: str, step: float) -> Iterator[list[str]]:
    to_crs = [transformation(layer.crs, crs) for layer in labels.layers]
    for label in labels.labels:
        outlines = (rings_of(part)[0] for part in parts_of(label.feature.geometry))
        yield [_digest(reproject(outline, to_crs[label.layer]) / step) for outline in outlines]


def _digest(vertices: np.ndarray) -> str:
    # Sorted, because formats differ in where a ring starts and which way it turns. The odd shift
    # keeps round coordinates away from the boundary between two steps.
    rounded = np.unique(np.floor(np.nan_to_num(vertices) + 0.371).astype("<i8"), axis=0)
    return hashlib.pbkdf2_hmac(
        "sha256", rounded.tobytes(), b"semilabel", _HASH_ROUNDS, _DIGEST_BYTES
    ).hex()
