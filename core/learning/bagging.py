"""Semilabeled-sample-driven bagging (Chi and Bruzzone 2005)."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Callable, Protocol

import numpy as np

from . import tuning
from .arrays import Advance, ignore_progress, softmax
from .ensemble import Ensemble, Member, Scorer
from .grouping import group_sizes
from .training_set import TrainingSet
from .view_weighting import ViewWeighting


class Learner(Protocol):
    """A base learner that takes sample weights."""

    @property
    def scorer_(self) -> Scorer:
        """The result of `fit`."""

    def fit(self, x: np.ndarray, y: np.ndarray, sample_weight: np.ndarray) -> Learner:
        """`x` is (samples, features); `y` and `sample_weight` are (samples,)."""


@dataclass(frozen=True)
class Semilabeled:
    """The unlabelled `pixels` that a member was given, with their `classes` and `weights`."""

    pixels: np.ndarray
    classes: np.ndarray
    weights: np.ndarray


class SemilabeledBagging:
    """Each member learns from the labels, and from pixels that the member before it labelled.

    With several views, the labels choose how many members see each, and a semilabel must also
    agree with the views' consensus. With one view, this is the published method.

    Args:
        make_learner: turns a seed into a new base learner.
        members: how many learners vote.
        ratio: semilabeled pixels for each labelled one.
        threshold: the posterior that a pixel needs to be semilabeled.
        voting: "soft" or "majority".
        seed: fixes the learners' seeds and the draws.

    Attributes:
        ensemble_: the fitted members.
        semilabeled_: what each member was given.
        weighting_: the fitted `ViewWeighting`.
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

    def fit(self, training: TrainingSet, advance: Advance = ignore_progress) -> SemilabeledBagging:
        """Trains the members in turn. `advance` hears the share that is done."""
        rng = np.random.default_rng(self.seed)
        examples = self._weigh_views(training, lambda share: advance(share / 4))
        wanted = round(self.ratio * len(training.classes))
        semilabeled = Semilabeled(np.empty(0, int), np.empty(0, int), np.empty(0))
        members, self.semilabeled_ = [], []
        for view in self.weighting_.member_views(self.members):
            # The hybrid set of equation 2, weighted as in equation 4.
            learner = self.make_learner(int(rng.integers(2**31))).fit(
                np.vstack([examples[view], training.unlabelled[view][semilabeled.pixels]]),
                np.append(training.classes, semilabeled.classes),
                np.append(np.ones(len(training.classes)), semilabeled.weights),
            )
            members.append(Member(view, learner.scorer_))
            self.semilabeled_.append(semilabeled)
            advance((1 + 3 * len(members) / self.members) / 4)
            if wanted and len(training.unlabelled[view]):
                semilabeled = self._semilabel(members[-1], training, wanted, rng)
        self.ensemble_ = Ensemble(tuple(members), self.voting)
        return self

    def predict(self, views: Sequence[np.ndarray]) -> np.ndarray:
        """The class of each sample, from (samples, features) for each view."""
        return self.ensemble_.vote([view.T for view in views]).classes()

    def _weigh_views(self, training: TrainingSet, advance: Advance) -> Sequence[np.ndarray]:
        """Fits `weighting_`, and returns the labels' features that the members should learn."""
        self.weighting_ = ViewWeighting().fit(training, advance=advance)
        in_polygon = group_sizes(training.groups) >= tuning.POLYGON_PIXELS
        is_reliable = (self.weighting_.accuracy_ or 0) >= tuning.RELIABLE_ACCURACY
        if is_reliable or not in_polygon.any() or not training.unsmoothed:
            return training.labelled
        # Smoothing shrinks a polygon to one example. Where such examples say little of each other,
        # the polygons' unsmoothed pixels, which show each class's whole range, teach more.
        examples = [
            np.where(in_polygon[:, None], alone, smoothed)
            for alone, smoothed in zip(training.unsmoothed, training.labelled)
        ]
        self.weighting_ = ViewWeighting().fit(training, examples)
        return examples

    def _semilabel(
        self, member: Member, training: TrainingSet, wanted: int, rng: np.random.Generator
    ) -> Semilabeled:
        posteriors = softmax(member.scorer.scores(training.unlabelled[member.view].T))
        classes, weights = posteriors.argmax(axis=0), posteriors.max(axis=0)
        passes = weights > self.threshold
        if len(training.labelled) > 1:
            passes &= classes == self.weighting_.consensus_
        chosen = rng.permutation(np.flatnonzero(passes))[:wanted]
        return Semilabeled(chosen, classes[chosen], weights[chosen].astype(float))
