"""Fitted members and the vote between them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ..features.views import View, ViewedPixels
from ..runtime.arrays import piece_size, softmax, winners


class Scorer(Protocol):
    """A fitted classifier, in the form that runs on whole tiles."""

    @property
    def width(self) -> int:
        """The most values that scoring holds in memory for one pixel."""

    def scores(self, pixels: np.ndarray) -> np.ndarray:
        """Log posteriors up to a constant: (features, pixels) to (classes, pixels)."""


@dataclass(frozen=True)
class Member:
    """A `scorer`, the number of the `view` that it sees, and its `weight` in a soft vote."""

    scorer: Scorer
    view: int = 0
    weight: float = 1.0


@dataclass(frozen=True)
class Vote:
    """The members' (classes, pixels) `scores` and `counts`. `counts` is None under soft voting."""

    scores: np.ndarray
    counts: np.ndarray | None

    def classes(self) -> np.ndarray:
        """Each pixel's winner. Tied counts go to the higher score, and then to the first class."""
        if self.counts is None:
            return winners(self.scores)
        return winners(np.where(self.counts == self.counts.max(axis=0), self.scores, -np.inf))

    def probabilities(self) -> np.ndarray:
        """(classes, pixels). Under majority voting, these are the shares of the vote."""
        if self.counts is None:
            return softmax(self.scores)
        return self.counts / self.counts.sum(axis=0)


@dataclass(frozen=True)
class Ensemble:
    """Soft voting adds the members' weighted log posteriors. Majority voting is equation 1."""

    views: tuple[View, ...]
    members: tuple[Member, ...]
    voting: str = "soft"

    @classmethod
    def of_equals(cls, view: View, scorers: Sequence[Scorer], voting: str = "soft") -> Ensemble:
        """An ensemble of `scorers` that all see one `view`, and have the same weight."""
        return cls((view,), tuple(Member(each, 0, 1 / len(scorers)) for each in scorers), voting)

    def vote(self, channels: np.ndarray) -> Vote:
        """The members' vote on (channels, pixels)."""
        return self.vote_on(ViewedPixels(self.views, channels))

    def vote_on(self, pixels: ViewedPixels) -> Vote:
        """The members' vote on `pixels`, which are seen through its views."""
        inputs = [pixels.in_view(member.view) for member in self.members]
        widths = [member.scorer.width for member in self.members]
        step = piece_size(max(*widths, *map(len, inputs)))
        totals = []
        counts = []
        for start in range(0, len(pixels), step):
            total = count = None
            for member, features in zip(self.members, inputs):
                scores = member.scorer.scores(features[:, start : start + step])
                if self.voting == "majority":
                    is_winner = winners(scores) == np.arange(len(scores))[:, None]
                    count = _added(count, is_winner.astype(np.float32))
                scores *= np.float32(member.weight)
                total = _added(total, scores)
            totals.append(np.asarray(total))
            if count is not None:
                counts.append(count)
        return Vote(np.hstack(totals), np.hstack(counts) if counts else None)


def _added(total: np.ndarray | None, values: np.ndarray) -> np.ndarray:
    """Adds `values` to a running `total`. Starting from zeros would cost an extra pass."""
    return values if total is None else total + values  # most models have just one member
