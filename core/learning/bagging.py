"""Semilabeled-sample-driven bagging (Chi and Bruzzone 2005)."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Callable, Protocol

import numpy as np

from .arrays import Advance, ignore_progress
from .ensemble import Ensemble, Member, Scorer

UNLABELLED = -1


class Learner(Protocol):
    """Anything that takes sample weights and gives posteriors, as scikit-learn's learners do."""

    def fit(self, x: np.ndarray, y: np.ndarray, /, *, sample_weight: np.ndarray) -> Any: ...

    def predict_proba(self, x: np.ndarray, /) -> np.ndarray: ...


@dataclass(frozen=True)
class Semilabeled:
    """The samples that one member added to the labels."""

    samples: np.ndarray
    classes: np.ndarray
    weights: np.ndarray


@dataclass(frozen=True)
class _PosteriorScorer:
    """Lets a learner that has no `scorer_` of its own vote."""

    learner: Learner
    width: int = 64

    def scores(self, pixels: np.ndarray) -> np.ndarray:
        posteriors = self.learner.predict_proba(pixels.T).T
        # A floor keeps one member's zero from being a veto.
        return np.log(np.maximum(posteriors, 1e-3)).astype(np.float32)


class SemilabeledBagging:
    """Each member learns from the labels, and from samples that the member before it labelled.

    `make_learner` turns a seed into a new learner. After `fit`, `ensemble_` votes between
    the positions in `classes_`, and `semilabeled_` lists what each member was given.
    """

    def __init__(
        self,
        make_learner: Callable[[int], Learner],
        members: int = 17,
        ratio: float = 2.0,
        threshold: float = 0.85,
        voting: str = "soft",
        seed: int = 0,
    ) -> None:
        self.make_learner = make_learner
        self.members = members
        self.ratio = ratio
        self.threshold = threshold
        self.voting = voting
        self.seed = seed

    def fit(
        self,
        views: Sequence[np.ndarray],
        y: np.ndarray,
        member_views: Sequence[int] | None = None,
        consensus: np.ndarray | None = None,
        advance: Advance = ignore_progress,
    ) -> SemilabeledBagging:
        """Each view is (samples, features); `y` is (samples,), with -1 for unlabelled.

        `member_views` says which view each member sees; by default all see the first.
        With `consensus`, a class for each sample, a semilabel must agree with it.
        """
        rng = np.random.default_rng(self.seed)
        labelled, unlabelled = np.flatnonzero(y != UNLABELLED), np.flatnonzero(y == UNLABELLED)
        self.classes_ = np.unique(y[labelled])
        self.semilabeled_: list[Semilabeled] = []
        wanted = round(self.ratio * len(labelled))
        semilabeled = Semilabeled(unlabelled[:0], y[:0], np.empty(0))
        members: list[Member] = []
        for view in member_views or [0] * self.members:
            # Equation 2, weighted as in equation 4.
            hybrid_set = np.concatenate([labelled, semilabeled.samples])
            learner = self.make_learner(int(rng.integers(2**31)))
            learner.fit(
                views[view][hybrid_set],
                np.concatenate([y[labelled], semilabeled.classes]),
                sample_weight=np.concatenate([np.ones(len(labelled)), semilabeled.weights]),
            )
            scorer: Scorer = getattr(learner, "scorer_", None) or _PosteriorScorer(learner)
            members.append(Member(view, scorer))
            self.semilabeled_.append(semilabeled)
            advance(len(members) / self.members)
            if wanted and len(unlabelled) and len(members) < self.members:
                candidates = rng.permutation(unlabelled)
                semilabeled = self._draw(scorer, views[view], candidates, consensus, wanted)
        self.ensemble_ = Ensemble(tuple(members), self.voting)
        return self

    def _draw(
        self,
        scorer: Scorer,
        x: np.ndarray,
        candidates: np.ndarray,
        consensus: np.ndarray | None,
        wanted: int,
    ) -> Semilabeled:
        voter = Ensemble((Member(0, scorer),))
        posteriors = voter.posteriors(voter.scores([x[candidates].T]))
        classes, weights = self.classes_[posteriors.argmax(axis=0)], posteriors.max(axis=0)
        passes = weights > self.threshold
        if consensus is not None:
            passes &= classes == consensus[candidates]
        chosen = np.flatnonzero(passes)[:wanted]
        return Semilabeled(candidates[chosen], classes[chosen], weights[chosen].astype(float))
