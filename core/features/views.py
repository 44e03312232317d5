"""What all features have in common, and the simplest kind: the bands alone.

Features turn a tile into channels. A view is one way to see a pixel: a projection of those.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from ..runtime.arrays import affine
from .scaling import BandScaling

_NEGLIGIBLE_VARIANCE = 0.001


@dataclass(frozen=True)
class View:
    """One way to see a pixel: a projection of its channels.

    `projection` is (features, channels + 1) with a bias last, or None to pass the channels on.
    `reach` is how many pixels away those channels look, where that is known.
    """

    projection: np.ndarray | None = None
    reach: int = 0

    def of(self, channels: np.ndarray) -> np.ndarray:
        """Projects (channels, pixels) to (features, pixels)."""
        return channels if self.projection is None else affine(self.projection, channels)

    def matrix(self, channels: int) -> np.ndarray:
        """The projection, or the identity on so many `channels` if the view has none."""
        return np.eye(channels, channels + 1) if self.projection is None else self.projection


class ViewedPixels:
    """(channels, pixels) as each of the `views` sees them. Each is projected once, if asked for."""

    def __init__(self, views: Sequence[View], channels: np.ndarray) -> None:
        self._views = views
        self._channels = channels
        self._features: dict[int, np.ndarray] = {}

    def __len__(self) -> int:
        return self._channels.shape[1]

    def in_view(self, number: int) -> np.ndarray:
        """The (features, pixels) in the view of that `number`."""
        if number not in self._features:
            self._features[number] = self._views[number].of(self._channels)
        return self._features[number]


def joined_view(views: Sequence[View], weights: np.ndarray, *samples: np.ndarray) -> View:
    """All `views` side by side, each with its share of the variance.

    Several repeat each other, so the directions in which none of the (channels, pixels) `samples`
    vary are left out. That makes classifying much faster.
    """
    if len(views) == 1:  # among raw bands, a faint direction may be all that tells
        return views[0]
    parts = [view.matrix(len(samples[0])) * np.sqrt(w) for view, w in zip(views, weights)]
    joined = np.vstack(parts)
    seen = [View(joined).of(each) for each in samples if each.size]
    variances, axes = np.linalg.eigh(sum(x.astype(float) @ x.T / x.shape[1] for x in seen))
    is_kept = np.cumsum(variances) >= _NEGLIGIBLE_VARIANCE * variances.sum()
    return View((axes.T[is_kept] @ joined).astype(np.float32))


def mixed_view(view: View, other: View, share: float, sample: np.ndarray) -> View:
    """Two views side by side, where the `other` takes that `share` of the `sample`'s variance."""
    if not share:
        return view
    own, others = (float(each.of(sample).var(axis=1).sum()) for each in (view, other))
    first = view.matrix(len(sample)) * np.sqrt(1 - share)
    second = other.matrix(len(sample)) * np.sqrt(share * own / max(others, 1e-9))
    return replace(view, projection=np.vstack([first, second]).astype(np.float32))


class Features(Protocol):
    """Turns band values into channels. It depends on the image alone, and never on the labels."""

    @property
    def scaling(self) -> BandScaling:
        """Brings the bands to a common scale."""

    @property
    def halo(self) -> int:
        """How many pixels a tile needs on each side."""

    @property
    def channel_count(self) -> int:
        """How many channels a pixel gets."""

    def of_pixels(self, pixels: np.ndarray) -> np.ndarray:
        """The (layers, pixels) that finite (bands, pixels) give, each pixel by itself."""

    def channels(self, layers: np.ndarray, valid: np.ndarray) -> np.ndarray:
        """(channels, pixels) inside the halo of (rows, columns) `valid`. It uses up `layers`."""


@dataclass(frozen=True)
class BandFeatures:
    """Each pixel's own bands, scaled."""

    scaling: BandScaling
    halo: int = 0

    @property
    def channel_count(self) -> int:
        """How many channels a pixel gets: one for each band."""
        return len(self.scaling.offset)

    def of_pixels(self, pixels: np.ndarray) -> np.ndarray:
        """The scaled bands."""
        return self.scaling.apply(pixels)

    def channels(self, layers: np.ndarray, valid: np.ndarray) -> np.ndarray:
        """Returns the `layers` unchanged, since a pixel's neighbours play no part."""
        return layers
