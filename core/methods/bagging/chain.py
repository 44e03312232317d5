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
_WANTED_POSTERIOR = 0.85
_HEAVIEST_LABEL = 30
# The pool is scored in so many parts, which threads share.
_POOL_PARTS = 4


@dataclass(frozen=True)
class Link:
    """A member of the chain, the `rows` of the pool that it was `given`, and its pool `scores`."""

    scorer: Scorer
    rows: np.ndarray
    given: Semilabeled
    scores: np.ndarray


def train_chain(
    learn: Learner,
    labelled: Samples,
    pool: np.ndarray,
    settings: BaggingSettings,
    first_hint: np.ndarray | float = 0.0,
    threads: int | None = 1,
    prior: Semilabeled | None = None,
) -> Iterator[Link]:
    """Each member learns from the labels, and from pixels of the `pool` that the last one labelled.

    `first_hint` is added to the first member's scores when it labels them. Every member also
    learns from the pixels of the `prior`, as if a member before the first had labelled those.
    """
    rng = np.random.default_rng(settings.seed)
    given = Semilabeled.none(labelled)
    hint = first_hint
    prior = prior or given
    evidence = len(labelled.x) + np.minimum(prior.weights, 1).sum()
    wanted = min(round(settings.ratio * evidence), MOST_SEMILABELED)
    rows = np.empty(0, int)
    for _ in range(settings.members):
        scorer = learn(labelled, prior.joined_to(given))
        parts = np.array_split(pool.T, min(_POOL_PARTS, len(pool)), axis=1)
        pool_scores = np.hstack(list(map_in_order(scorer.scores, parts, threads)))
        link = Link(scorer, rows, given, pool_scores)
        yield link
        posteriors = softmax(link.scores + hint)
        hint = 0.0
        confidence = posteriors.max(axis=0)
        order = rng.permutation(len(pool))
        rows = order[confidence[order] > settings.threshold][:wanted]
        given = Semilabeled(pool[rows], posteriors[:, rows], confidence[rows])
        # The published method, with its majority vote, keeps every label at a weight of 1.
        if settings.voting == "soft" and len(labelled.x):
            labelled = _reweighted(labelled, scorer)


def _reweighted(labelled: Samples, scorer: Scorer) -> Samples:
    """As in boosting, a group of labels gains weight where the `scorer` is unsure of it."""
    own = (softmax(scorer.scores(labelled.x.T)) * labelled.targets).sum(axis=0)
    groups = labelled.groups
    group_posterior = np.bincount(groups, own)[groups] / group_sizes(groups)
    weights = labelled.weights * np.maximum(_WANTED_POSTERIOR / group_posterior, 1)
    return replace(labelled, weights=np.minimum(weights, _HEAVIEST_LABEL))
