"""Corrects a map by labels that were put where it is wrong.

Those are hard cases. A chain would take them for typical of their class, and spread them far. So
one last member learns only what the map before them lacks, and that map holds the rest in place.
"""

from __future__ import annotations

import numpy as np

from ...labels.grouping import places_in_group
from ...model.kernel import mutual_kernel
from ...model.radial_basis import RadialBasis
from ...runtime.arrays import softmax
from ..evidence import Labelled, Prior
from .anchoring import shared_errors
from .distillation import distil
from .first_map import FirstMap
from .kernel_ridge import SHARPNESS, KernelRidge, fair_choice, solve
from .prior_weight import WORTH_IN_LABELS

# Two labels can test each other, so a class's first two are taken as typical, whatever their step.
_TYPICAL_PER_CLASS = 2
# The first map has learned each polygon already, so a few of its pixels are enough to hold it.
_TYPICAL_PER_GROUP = 6
# However many corrections there are, the first map keeps this share of its say.
_LEAST_TRUST = 0.3
# The variance of a label's own error, for a typical label and for a correction.
_TYPICAL_NOISE = 0.1
_CORRECTION_NOISE = 0.05
# The variance of the error that a label shares with those nearby.
_SHARED_NOISE = 0.3
# The variance of a held pixel's error, for one of the pool and for one of a sure prior map.
_POOL_NOISE = 10.0
_PRIOR_NOISE = 1.0
# About how many pixels hold the map in place, from the prior map and from the pool.
_HELD_PRIOR = 250
_HELD_PIXELS = 200

_MOST_CORRECTIONS = 1000


def are_corrections(labelled: Labelled, prior: Prior | None) -> np.ndarray:
    """Which samples came after the first batch, when their class was already on the map."""
    is_correction = labelled.steps > 0
    for each in np.setdiff1d(labelled.classes, prior.classes if prior else []):
        own = np.flatnonzero(labelled.classes == each)
        _, firsts = np.unique(labelled.groups[own], return_index=True)
        last_typical = np.sort(labelled.steps[own[firsts]])[:_TYPICAL_PER_CLASS][-1]
        is_correction[own] = labelled.steps[own] > last_typical
    return is_correction


def trust_in(first: FirstMap, labelled: Labelled, is_correction: np.ndarray) -> float:
    """The weight that the `first` map keeps: 1 without corrections, and less with each one."""
    evidence = len(np.unique(first.typical.groups)) + WORTH_IN_LABELS * first.prior_share
    corrections = len(np.unique(labelled.groups[is_correction]))
    return 1 - (1 - _LEAST_TRUST) * corrections / (evidence + corrections)


def corrected(
    first: FirstMap, labelled: Labelled, is_correction: np.ndarray, is_placed: bool
) -> RadialBasis:
    """The `first` map's one voter, once it has learned the corrections among the `labelled`."""
    (earlier,) = first.voters
    if not isinstance(earlier, RadialBasis):
        raise TypeError("only a distilled vote can be corrected")
    typical = np.flatnonzero(~is_correction)
    later = np.flatnonzero(is_correction)
    trust = trust_in(first, labelled, is_correction)
    typical = typical[places_in_group(labelled.groups[typical]) < _TYPICAL_PER_GROUP]
    typical = typical[fair_choice(labelled.classes[typical], labelled.groups[typical])]
    later = later[fair_choice(labelled.classes[later], labelled.groups[later], _MOST_CORRECTIONS)]
    chosen = labelled.take(np.append(typical, later))
    samples = chosen.seen_in(first.view)
    is_later = np.arange(len(chosen)) >= len(typical)

    # The first map has learned the typical labels, which only make up for its smaller say.
    truth = samples.targets - 1 / samples.class_count
    mapped = np.where(is_later, earlier.scores(samples.x.T) / SHARPNESS, truth)
    held, held_noise = _held_pixels(first, earlier)
    targets = np.hstack([truth - trust * mapped, np.zeros((samples.class_count, len(held)))])
    own_noise = np.where(is_later, _CORRECTION_NOISE, _TYPICAL_NOISE)
    noise = np.diag(np.append(own_noise, held_noise))
    if is_placed and chosen.places is not None:
        shared = shared_errors(samples, chosen.places)
    else:
        shared = chosen.groups[:, None] == chosen.groups
    noise[: len(chosen), : len(chosen)] += _SHARED_NOISE * shared
    x = np.vstack([samples.x, held])
    member = KernelRidge(x, solve(mutual_kernel(x), noise, targets))

    known = samples.joined_to(first.prior_samples)
    pixels = np.vstack([first.pool, known.x]).T
    scores = trust * earlier.scores(pixels) + member.scores(pixels)
    return distil(first.pool, known, scores, earlier)


def _held_pixels(first: FirstMap, earlier: RadialBasis) -> tuple[np.ndarray, np.ndarray]:
    """The features of the pixels at which the map should stay as it is, and their noise."""
    pool = first.pool[:: max(len(first.pool) // _HELD_PIXELS, 1)]
    noise = _POOL_NOISE / softmax(earlier.scores(pool.T)).max(axis=0)
    if not first.prior:
        return pool, noise
    # The pool hardly holds a rare class, which a prior map has many pixels of.
    sure = first.prior_samples.x[:: len(first.prior_samples.x) // _HELD_PRIOR + 1]
    sure_noise = np.full(
        len(sure), _PRIOR_NOISE / max(first.prior_share * first.prior_certainty, 1e-3)
    )
    return np.vstack([pool, sure]), np.append(noise, sure_noise)
