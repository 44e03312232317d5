"""What the learner is given, as plain arrays. No file, scene or job shows through."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields

import numpy as np

from ..features.views import View
from .samples import Samples


@dataclass(frozen=True)
class Labelled:
    """The labelled pixels. Where only some can be used, the earlier go first.

    Attributes:
        channels: (samples, channels).
        classes: (samples,), from 0 to below `class_count`.
        groups: (samples,), equal for pixels that vouch for each other, as those of a polygon do.
        steps: (samples,), 0 for the first batch, and then rising with each click.
        places: (samples, 2) rows and columns, or None if the samples lie on no map.
    """

    channels: np.ndarray
    classes: np.ndarray
    groups: np.ndarray
    steps: np.ndarray
    places: np.ndarray | None
    class_count: int

    @classmethod
    def none(cls, channel_count: int, class_count: int) -> Labelled:
        """An empty set of labels."""
        nothing = np.empty(0, int)
        channels = np.empty((0, channel_count), np.float32)
        return cls(channels, nothing, nothing, nothing, None, class_count)

    def __len__(self) -> int:
        return len(self.classes)

    def take(self, rows: np.ndarray) -> Labelled:
        """The labels at `rows`, with their groups numbered anew."""
        groups = np.unique(self.groups[rows], return_inverse=True)[1]
        places = None if self.places is None or not len(rows) else self.places[rows]
        return Labelled(
            self.channels[rows],
            self.classes[rows],
            groups,
            self.steps[rows],
            places,
            self.class_count,
        )

    def seen_in(self, view: View) -> Samples:
        """The labels as samples with the features of one `view`."""
        x = view.of(self.channels.T).T
        return Samples(x, self.classes, self.groups, class_count=self.class_count)

    def equals(self, other: Labelled) -> bool:
        """Whether the `other` holds the same samples, in the same order."""
        return _have_equal_fields(self, other)


@dataclass(frozen=True)
class Pool:
    """Unlabelled pixels from all over the image.

    Attributes:
        channels: (samples, channels).
        places: (samples, 2) rows and columns, or None.
        views: the ways to see a pixel through its channels, from the narrowest.
        side_views: by name, those of layers that may or may not help.
    """

    channels: np.ndarray
    places: np.ndarray | None = None
    views: Sequence[View] = (View(),)
    side_views: Mapping[str, View] = field(default_factory=dict)

    def seen_in(self, view: View) -> np.ndarray:
        """The pool's (samples, features) in one `view`."""
        return view.of(self.channels.T).T


@dataclass(frozen=True)
class Prior:
    """A prior map: a weak opinion, which gives way to labels. These are semilabeled pixels of it.

    Attributes:
        channels: (samples, channels).
        classes: (samples,), numbered as those of the labels.
        weight: how much one counts, against 1 for a pixel that a member of the chain is sure of.
        accuracy: the most of it that can be expected to be right.
        is_by_area: whether its pixels are a fair sample of the whole image.
        hides_classes: whether its pixels also hold the classes that only the labels name.
    """

    channels: np.ndarray
    classes: np.ndarray
    weight: float
    accuracy: float = 1.0
    is_by_area: bool = False
    hides_classes: bool = False

    def seen_in(self, view: View, class_count: int) -> Samples:
        """The prior's pixels as samples with the features of one `view`."""
        x = view.of(self.channels.T).T
        return Samples(x, self.classes, np.arange(len(x)), class_count=class_count)

    def equals(self, other: Prior | None) -> bool:
        """Whether the `other` has the same pixels, classes, weight and other fields."""
        return other is not None and _have_equal_fields(self, other)


def _have_equal_fields(first: Labelled | Prior, second: Labelled | Prior) -> bool:
    names = (each.name for each in fields(first))
    return all(np.array_equal(getattr(first, name), getattr(second, name)) for name in names)
