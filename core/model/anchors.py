"""Labels that hold their ground: each corrects the scores of like pixels near it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ..features.views import ViewedPixels
from ..runtime.arrays import clip_below
from .kernel import kernel

if TYPE_CHECKING:  # the estimators reach this file, and must not need GDAL
    from ..features.extraction import FeatureTile

_LEAST_BLOCK = 24


@dataclass(frozen=True)
class Anchors:
    """A pixel gains each anchor's `scores`, times their kernel, times their `nearness`.

    Attributes:
        view: the number of the view that the kernel sees.
        features: (anchors, features), in that view.
        places: (anchors, 2), their rows and columns.
        reach: how many pixels away an anchor's say ends.
        scores: (classes, anchors).
        own_shares: (anchors,), what each adds to the nearness of its own pixel.
    """

    view: int
    features: np.ndarray
    places: np.ndarray
    reach: int
    scores: np.ndarray
    own_shares: np.ndarray

    def pixels_in(self, tile: FeatureTile) -> tuple[np.ndarray, np.ndarray]:
        """The rows and columns, within a whole `tile`, of the anchors that hold their own pixel."""
        corner = [each[0, 0] for each in tile.places or ()]
        places = self.places[self.own_shares > 0] - corner
        rows, columns = places[((places >= 0) & (places < tile.valid.shape)).all(axis=1)].T
        return rows.astype(int), columns.astype(int)

    def add_to(self, scores: np.ndarray, viewed: ViewedPixels, tile: FeatureTile) -> None:
        """Corrects the (classes, pixels) `scores` of a `tile`, in place."""
        if tile.places is None:
            return
        rows, columns = (each.ravel() for each in np.broadcast_arrays(*tile.places))
        for pixels, near in blocks(*tile.places, self.places, self.reach):
            squared = squared_gaps(self.places[near], rows[pixels], columns[pixels])
            # In two dimensions, nonzero is ten times slower.
            anchor, pixel = np.divmod(np.flatnonzero(squared == 0), len(pixels))
            weights = nearness(squared, self.reach)
            weights[anchor, pixel] += self.own_shares[near[anchor]]
            features = viewed.in_view(self.view).take(pixels, axis=1)
            weights *= kernel(self.features[near], features.T)
            # Class by class, since numpy is slow to index two dimensions.
            for own_scores, gains in zip(scores, self.scores[:, near] @ weights):
                own_scores[pixels] += gains


def squared_gaps(places: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """(places, pixels): the squared distances on the map, in pixels."""
    down, across = places.astype(np.float32).T[..., None]
    squared = np.square(down - rows.astype(np.float32))
    squared += np.square(across - columns.astype(np.float32))
    return squared


def nearness(squared: np.ndarray, reach: int) -> np.ndarray:
    """Turns `squared` gaps, in place, into weights that fall from 1 to 0 at `reach`.

    This is Askey's function, which is a covariance.
    """
    np.sqrt(squared, out=squared)
    squared *= np.float32(-1 / reach)
    squared += 1
    return np.square(clip_below(squared, 0), out=squared)


def blocks(
    rows: np.ndarray, columns: np.ndarray, places: np.ndarray, reach: int
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The flat indices of pixels that lie together, each time with those of the `places` near them.

    `rows` and `columns` broadcast to each other. The blocks are fixed to the image, so that a
    pixel's sum does not depend on its tile.
    """
    side = max(reach // 2, _LEAST_BLOCK)
    top, left = rows // side, columns // side
    first_block = np.array([top.min(), left.min()])
    end_block = np.array([top.max(), left.max()]) + 1
    around = _within(places, np.arange(len(places)), first_block * side, end_block * side, reach)
    if not len(around):
        return
    blocks_across = np.ptp(left) + 1
    numbers = ((top - top.min()) * blocks_across + (left - left.min())).ravel()
    # numpy sorts small integers in linear time.
    order = np.argsort(numbers.astype(np.min_scalar_type(numbers.max())), kind="stable")
    for pixels in np.split(order, np.flatnonzero(np.diff(numbers[order])) + 1):
        corner = side * (first_block + divmod(numbers[pixels[0]], blocks_across))
        near = _within(places, around, corner, corner + side, reach)
        if len(near):
            yield pixels, near


def _within(
    places: np.ndarray, among: np.ndarray, start: np.ndarray, end: np.ndarray, reach: int
) -> np.ndarray:
    """Which places `among` those given lie within `reach` of the box from `start` to `end`."""
    gaps = np.maximum(np.maximum(start - places[among], places[among] - end + 1), 0)
    return among[np.square(gaps, dtype=float).sum(axis=1) < reach**2]
