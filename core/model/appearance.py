"""What a training image's pixels looked like, and whether another image's look the same."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..runtime.arrays import distances

LEVELS = (1, 5, 10, 20, 30, 40, 50, 60, 70, 80, 90, 95, 99)
# Distances from the nearest prototype, as multiples of the training image's own. Any part of that
# image is familiar, and another date of it is rarely strange.
FAMILIAR = 1.3
STRANGE = 2.0
# For version 1 models: a value this share of a band's range beyond it is strange.
RANGE_MARGIN = 0.1
_PROTOTYPES = 200
_LLOYD_ROUNDS = 5


@dataclass(frozen=True)
class Prototypes:
    """Typical pixels, from k-means on the bands divided by their spread.

    Attributes:
        centres: (prototypes, bands).
        radii: how far the pixels nearest each centre usually lie from it.
        shares: how many of the pixels those are.
    """

    centres: np.ndarray
    radii: np.ndarray
    shares: np.ndarray


@dataclass(frozen=True)
class Likeness:
    """How some pixels compare with the prototypes.

    Attributes:
        nearest: each pixel's prototype.
        strangeness: each pixel's distance from it, where about 1 is usual.
        imbalance: from 0 if the prototypes have their old shares of the pixels, to 1.
    """

    nearest: np.ndarray
    strangeness: np.ndarray
    imbalance: float

    @property
    def usual_strangeness(self) -> float:
        """The median strangeness, which a little cloud does not move."""
        return float(np.median(self.strangeness))


@dataclass(frozen=True)
class Appearance:
    """What a training image's pixels looked like.

    `percentiles` is (bands, levels). A version 1 model has three levels, and no `prototypes`.
    """

    levels: tuple[float, ...]
    percentiles: np.ndarray
    prototypes: Prototypes | None = None

    @property
    def spread(self) -> np.ndarray:
        """(bands,): the range of all but the extreme values."""
        spans = self.percentiles[:, -1] - self.percentiles[:, 0]
        return np.where(spans > 0, spans, 1)

    def standard(self, pixels: np.ndarray) -> np.ndarray:
        """(pixels, bands) in the units of the prototypes, from (bands, pixels)."""
        return ((pixels - self.percentiles[:, :1]) / self.spread[:, None]).T

    def strangeness(self, pixels: np.ndarray) -> np.ndarray:
        """How far each of the finite (bands, pixels) lies from the image's, where 1 is usual."""
        if self.prototypes:
            return self.compare(pixels, self.prototypes).strangeness
        beyond = (np.abs(self.standard(pixels) - 0.5) - 0.5).clip(0).max(axis=1)
        return 1 + beyond / RANGE_MARGIN

    def strange_share(self, pixels: np.ndarray) -> float:
        """The share of the finite (bands, pixels) that are unlike all of the image's."""
        return float((self.strangeness(pixels) > STRANGE).mean())

    def compare(self, pixels: np.ndarray, prototypes: Prototypes) -> Likeness:
        """How like `prototypes` the finite (bands, pixels) are."""
        gaps = distances(self.standard(pixels).astype(float), prototypes.centres.astype(float))
        nearest = gaps.argmin(axis=1)
        shares = np.bincount(nearest, minlength=len(prototypes.shares)) / len(nearest)
        imbalance = float(np.abs(shares - prototypes.shares).sum() / 2)
        return Likeness(nearest, gaps.min(axis=1) / prototypes.radii[nearest], imbalance)


def describe_appearance(pixels: np.ndarray) -> Appearance:
    """The appearance of an image, from a sample of finite (bands, pixels)."""
    percentiles = np.percentile(pixels, LEVELS, axis=1).T.astype(np.float32)
    x = Appearance(LEVELS, percentiles).standard(pixels).astype(float)
    rng = np.random.default_rng(0)
    centres = x[rng.permutation(len(x))[: min(_PROTOTYPES, len(x) // 10 + 1)]]
    for _ in range(_LLOYD_ROUNDS):
        members = np.eye(len(centres))[distances(x, centres).argmin(axis=1)]
        members = members[:, members.any(axis=0)]
        centres = members.T @ x / members.sum(axis=0)[:, None]
    gaps = distances(x, centres)
    nearest = gaps.argmin(axis=1)
    least = gaps.min(axis=1)
    counts = np.bincount(nearest, minlength=len(centres))
    usual = max(float(np.median(least)), 1e-3)
    # A centre lies among its few pixels, which therefore understate how far new ones will be.
    radii = (np.bincount(nearest, least, len(centres)) + usual) / np.maximum(counts, 1)
    parts = (centres, np.maximum(radii, usual / 2), counts / len(x))
    return Appearance(LEVELS, percentiles, Prototypes(*(part.astype(np.float32) for part in parts)))
