"""Semilabeled-sample-driven bagging (Chi and Bruzzone 2005)."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Callable

import numpy as np

from ...labels.grouping import group_sizes
from ...model.ensemble import Scorer
from ...runtime.arrays import softmax
from ...runtime.threads import map_in_order
from ...settings import MOST_SEMILABELED, BaggingSettings
from ..samples import Samples, Semilabeled

# Fits the hybrid set of equation 2, weighted as in equation 4.
Learner = Callable[[Samples, Semilabeled], Scorer]


# A group of labels gains weight while a member gives its class less than this posterior.
_DOUBTED, _HEAVIEST_LABEL = 0.85, 30
_POOL_PARTS = 4


@dataclass(frozen=True)
class Link:
    """A member of the chain, the pixels that it was `given`, and its (classes, pool) `scores`."""

    scorer: Scorer
    given: Semilabeled
    scores: np.ndarray


def train_chain(
    learn: Learner,
    labelled: Samples,
    pool: np.ndarray,
    settings: BaggingSettings,
    first_hint: np.ndarray | float = 0.0,
    threads: int | None = 1,
) -> Iterator[Link]:
    """Each member learns from the labels, and from pixels of the `pool` that the last one labelled.

    `first_hint` is added to the first member's scores when it labels them.
    """
    rng = np.random.default_rng(settings.seed)
    wanted = min(round(settings.ratio * len(labelled.classes)), MOST_SEMILABELED)
    given, hint = Semilabeled.none(labelled), first_hint
    for _ in range(settings.members):
        scorer = learn(labelled, given)
        parts = np.array_split(pool.T, _POOL_PARTS, axis=1)
        link = Link(scorer, given, np.hstack([*map_in_order(scorer.scores, parts, threads)]))
        yield link
        posteriors, hint = softmax(link.scores + hint), 0.0
        order = rng.permutation(len(pool))
        chosen = order[posteriors.max(axis=0)[order] > settings.threshold][:wanted]
        given = Semilabeled(chosen, pool[chosen], posteriors[:, chosen])
        # The published method, with its majority vote, keeps every label at a weight of 1.
        if settings.voting == "soft":
            labelled = _reweighted(labelled, scorer)


def _reweighted(labelled: Samples, scorer: Scorer) -> Samples:
    """As in boosting, a group of labels gains weight as far as the `scorer` doubts it."""
    own = (softmax(scorer.scores(labelled.x.T)) * labelled.targets).sum(axis=0)
    belief = np.bincount(labelled.groups, own)[labelled.groups] / group_sizes(labelled.groups)
    weights = labelled.weights * np.maximum(_DOUBTED / belief, 1)
    return replace(labelled, weights=np.minimum(weights, _HEAVIEST_LABEL))
