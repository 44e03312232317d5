"""The map of the typical labels, before any correction: weighed views, the chain, and its vote."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...features.views import View, joined_view
from ...model.ensemble import Scorer
from ...runtime.arrays import Advance, softmax
from ...settings import BaggingSettings
from ..evidence import Labelled, Pool, Prior
from ..samples import Samples, Semilabeled
from .anchoring import shared_errors
from .chain import Link, train_chain
from .class_shares import shift_to_true_shares
from .confidence import expected_accuracy
from .cross_validation import LeftOut, leave_out, weigh_views
from .distillation import distil
from .hidden_classes import shift_to_midpoint
from .kernel_ridge import MOST_LABELS, fair_choice
from .learners import learner_for
from .nearness import nearness_scores
from .prior_weight import borne_out
from .side_layers import with_side_layers

# The variance of the error that a typical label shares with those near it.
_SHARED_NOISE = 0.1
_MOST_LABELS = {"kernel": MOST_LABELS, "mlp": 10_000, "svm": 10_000}


@dataclass(frozen=True)
class FirstMap:
    """What the chain made of the `typical` labels, and of the `prior` if there is one.

    Attributes:
        view_weights: the share of each of the pool's views.
        side_shares: the share of each side layer.
        view: those views joined, as the members saw them.
        learned: the labels that the members learned from, in that view.
        learned_rows: their places among the typical.
        prior_samples: the prior's pixels in that view, if any.
        prior_share: how much of its weight the labels left the prior.
        pool: (samples, features), in that view.
        chain: the members.
        voters: those that make the map. Under soft voting, one stands for the whole chain.
        left_out: how well the labels predict each other.
        accuracy: that of the left-out labels, with each class counted by its area, and how many
            labels that is worth.
        expected_accuracy: the accuracy expected of the whole map.
    """

    typical: Labelled
    prior: Prior | None
    view_weights: np.ndarray
    side_shares: dict[str, float]
    view: View
    learned: Samples
    learned_rows: np.ndarray
    prior_samples: Samples
    prior_share: float
    pool: np.ndarray
    chain: Sequence[Link]
    voters: Sequence[Scorer]
    left_out: LeftOut
    accuracy: tuple[float, float]
    expected_accuracy: float

    @property
    def prior_certainty(self) -> float:
        """How sure the prior map is: from 0, for none or a mere guess, to 1."""
        return max(2 * self.prior.accuracy - 1, 0) ** 2 if self.prior else 0.0

    def is_made_of(self, typical: Labelled, prior: Prior | None) -> bool:
        """Whether this map was fitted to exactly these `typical` labels and this `prior`."""
        has_same_prior = prior.equals(self.prior) if prior else self.prior is None
        return has_same_prior and self.typical.equals(typical)

    def with_members(self, count: int, settings: BaggingSettings) -> FirstMap:
        """The map as it would be with only the first `count` members of the chain."""
        voters = _voters(
            self.chain[:count], self.learned, self.prior, self.prior_samples, self.pool, settings
        )
        return replace(self, chain=self.chain[:count], voters=voters)


def fit_first_map(
    typical: Labelled,
    pool: Pool,
    prior: Prior | None,
    settings: BaggingSettings,
    threads: int | None,
    advance: Advance,
) -> FirstMap:
    """Weighs the views, trains the chain, and distils its vote."""
    rows = fair_choice(typical.classes, typical.groups, _MOST_LABELS[settings.learner])
    chosen = typical.take(rows)
    has_dense_prior = prior is not None and prior.is_by_area
    view_weights = weigh_views(
        [chosen.seen_in(view) for view in pool.views], threads, has_dense_prior
    )
    view = joined_view(pool.views, view_weights, pool.channels.T, chosen.channels.T)
    view, side_shares = with_side_layers(view, chosen, pool)
    learned = chosen.seen_in(view)
    x = pool.seen_in(view)
    left_out = leave_out(learned)

    prior_samples = learned.take(np.empty(0, int))
    prior_share = 0.0
    opinion = None
    if prior:
        prior_samples = prior.seen_in(view, typical.class_count)
        prior_share = borne_out(learned, prior_samples, prior.weight)
        prior_samples = replace(prior_samples, weights=np.array([prior_share]))
        opinion = Semilabeled.of(prior_samples, prior.weight * prior_share)

    if has_dense_prior:  # it has labelled the pool, and further members only blur that
        settings = replace(settings, members=1)

    hint: np.ndarray | float = 0.0
    placed = learned
    if settings.context != "off" and chosen.places is not None and pool.places is not None:
        if prior is None:  # a prior map has made the first guess already
            few = fair_choice(chosen.classes, chosen.groups)
            hint = nearness_scores(learned.take(few), chosen.places[few], x, pool.places)
        if settings.learner == "kernel":
            shared = _SHARED_NOISE * shared_errors(learned, chosen.places)
            placed = replace(learned, shared_errors=shared)

    chain: list[Link] = []
    learner = learner_for(settings, lambda: advance(len(chain) / (settings.members + 1)))
    for link in train_chain(learner, placed, x, settings, hint, threads, opinion):
        chain.append(link)
        advance(len(chain) / (settings.members + 1))

    voters = _voters(chain, learned, prior, prior_samples, x, settings)
    shares = softmax(np.mean([link.scores for link in chain], axis=0)).mean(axis=1)
    accuracy = left_out.accuracy(shares)
    expected = expected_accuracy(voters[0].scores(x.T), *accuracy)
    if prior:
        expected -= prior_share * max(expected - prior.accuracy, 0)
    return FirstMap(
        typical,
        prior,
        view_weights,
        side_shares,
        view,
        learned,
        rows,
        prior_samples,
        prior_share,
        x,
        chain,
        voters,
        left_out,
        accuracy,
        expected,
    )


def _voters(
    chain: Sequence[Link],
    learned: Samples,
    prior: Prior | None,
    prior_samples: Samples,
    pool: np.ndarray,
    settings: BaggingSettings,
) -> list[Scorer]:
    """The scorers that make the map: one for a soft vote, and one a member for a majority vote."""
    if settings.voting == "majority" and settings.learner != "kernel":
        return [link.scorer for link in chain]
    known = learned.take(fair_choice(learned.classes, learned.groups)).joined_to(prior_samples)
    scores = [np.hstack([link.scores, link.scorer.scores(known.x.T)]) for link in chain]
    if prior and not prior.is_by_area:
        shift = shift_to_true_shares(chain, learned, prior_samples)
        scores = [each + shift for each in scores]
    if prior and prior.hides_classes:
        weight = prior.weight * float(prior_samples.weights[0])
        shift = shift_to_midpoint(learned, prior_samples, weight, chain[-1].scores)
        scores = [each + shift for each in scores]
    votes = [np.mean(scores, axis=0)] if settings.voting == "soft" else scores
    return [distil(pool, known, each) for each in votes]
