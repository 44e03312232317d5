"""Fitted members and the vote between them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from .arrays import piece_size, softmax, winners
from .network import Network

VOTING_RULES = ("soft", "majority")


class Scorer(Protocol):
    @property
    def width(self) -> int:
        """The most values that it holds for one pixel."""

    def scores(self, pixels: np.ndarray) -> np.ndarray:
        """Log posteriors up to a constant: (features, pixels) to (classes, pixels)."""


@dataclass(frozen=True)
class Member:
    view: int
    scorer: Scorer


@dataclass(frozen=True)
class Ensemble:
    """Soft voting averages the members' log posteriors.

    Majority voting is equation 1 of Chi and Bruzzone. Its ties go to the class that soft
    voting prefers, and then to the first class.
    """

    members: tuple[Member, ...]
    voting: str = "soft"

    def scores(self, views: Sequence[np.ndarray]) -> np.ndarray:
        """(classes, pixels), highest for the winner, from (features, pixels) for each view."""
        step = piece_size(max(member.scorer.width for member in self._voters))
        pieces = [
            self._vote([view[:, start : start + step] for view in views])
            for start in range(0, views[0].shape[1], step)
        ]
        return np.concatenate(pieces, axis=1)

    def posteriors(self, scores: np.ndarray) -> np.ndarray:
        """Under majority voting, these are the shares of the vote."""
        if self.voting == "soft":
            return softmax(scores)
        return np.floor(scores) / np.float32(len(self.members))

    def classify(self, views: Sequence[np.ndarray]) -> np.ndarray:
        return winners(self.scores(views))

    def _vote(self, views: Sequence[np.ndarray]) -> np.ndarray:
        total = votes = np.zeros((1, 1), np.float32)
        for member in self._voters:
            scores = member.scorer.scores(views[member.view])
            total = total + scores
            if self.voting == "majority":
                votes = votes + (winners(scores) == np.arange(len(scores))[:, None])
        total /= len(self.members)
        return total if self.voting == "soft" else votes + softmax(total) / 2

    @cached_property
    def _voters(self) -> tuple[Member, ...]:
        """Soft voting only needs the sum of the scores, so a view's networks run as one."""
        networks: dict[int, list[Network]] = {}
        for member in self.members:
            if self.voting != "soft" or not isinstance(member.scorer, Network):
                return self.members
            networks.setdefault(member.view, []).append(member.scorer)
        return tuple(Member(view, Network.summed(group)) for view, group in networks.items())
