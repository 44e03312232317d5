"""Keeps an image's features in square cells, exactly or as a quick, coarse sketch."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Callable

import numpy as np

from ..features.extraction import FeatureTile
from ..features.reading import Pending, read_features
from ..features.space import FeatureSpace
from ..geometry.grid import Window
from ..imagery.mappable import Learnable
from ..imagery.reading.tile import Tile
from ..imagery.sampling.scene import Scene
from ..runtime.arrays import affine
from ..runtime.feedback import Progress
from ..runtime.scratch_ring import ScratchRing
from ..runtime.threads import map_in_order

_CELL = 256
# There is room for so many of the largest view yet, so that the user can pan away and back.
_KEPT_VIEWS = 4
# However far the user zooms in, there is room for this much.
_LEAST_BYTES = 200 * 10**6


class FeatureCache:
    """An image's features, kept by cell in scratch files, since a view's take 150 MB or more.

    A `step` above 1 gives a sketch: the features of an image of every `step`th pixel.
    """

    def __init__(self, scene: Scene, space: FeatureSpace, rim: int) -> None:
        """Exact features have a `rim` of so many pixels."""
        self._scene = scene
        self._space = space
        self._rim = rim
        # Apart, so that panning does not push out the sketch of the whole image.
        self._exact = ScratchRing()
        self._sketched = ScratchRing()

    def close(self) -> None:
        """Frees the scratch files."""
        self._exact.clear()
        self._sketched.clear()

    def missing_pixels(self, window: Window) -> int:
        """How many pixels of the cells under `window` have no exact features yet."""
        return sum(cell.size for cell in self._under(window, 1) if (cell, 1) not in self._exact)

    def map(
        self,
        compute: Callable[[FeatureTile], np.ndarray],
        window: Window,
        step: int,
        progress: Progress,
    ) -> Iterator[tuple[Window, np.ndarray]]:
        """Each cell under `window`, in pixels of `step`, and what `compute` makes of it."""
        cache = self._exact if step == 1 else self._sketched
        under = self._under(window, step)
        pixels = sum(cell.grown(self._rim).size for cell in under)
        layers = self._space.extractor.channel_count + 1
        view_bytes = pixels * layers * np.float32().itemsize
        cache.size = max(cache.size, _KEPT_VIEWS * view_bytes, _LEAST_BYTES)
        # What is kept goes first, and is done with before a new cell can overwrite it.
        kept = [cell for cell in under if (cell, step) in cache]
        new = [cell for cell in under if (cell, step) not in cache]
        sources: Iterable[FeatureTile | Pending] = chain(
            (_from_arrays(*cache.get((cell, step))) for cell in kept),
            self._read(new, step, progress),
        )

        def work(source: FeatureTile | Pending) -> tuple[FeatureTile, np.ndarray]:
            features = source if isinstance(source, FeatureTile) else source()
            return features, compute(features)

        results = map_in_order(work, sources, self._scene.threads)
        for done, (cell, (features, values)) in enumerate(zip([*kept, *new], results), 1):
            if done > len(kept):
                cache.put((cell, step), *_as_arrays(features))
            yield cell, values
            progress.advance(done / len(under))

    def _read(self, cells: list[Window], step: int, progress: Progress) -> Iterator[Pending]:
        scene = self._scene
        extractor = self._space.extractor
        if step == 1 or not cells:
            return read_features(
                scene.stack, extractor, cells, scene.threads, progress, rim=self._rim
            )
        # The encoder knows only the image's own scale, so its channels are guessed from the others.
        thinned = _Thinned(scene.stack, step, progress)
        plain = replace(extractor, encoder=None)
        coarse = read_features(thinned, plain, cells, scene.threads, progress)
        pending = (partial(_with_image_places, step, each) for each in coarse)
        if extractor.encoder is None:
            return pending
        pool = self._space.pool_features.channels
        raw = extractor.side_count
        encoded = np.arange(len(pool) - raw - len(extractor.encoder.projection), len(pool) - raw)
        known = np.vstack([np.delete(pool, encoded, axis=0), np.ones(pool.shape[1])])
        regression = np.linalg.lstsq(known.T, pool.T, rcond=1e-6)[0].T.astype(np.float32)
        return (partial(_with_predicted_channels, regression, each) for each in pending)

    def _under(self, window: Window, step: int) -> list[Window]:
        whole = self._scene.stack.grid.window.coarsened(step)
        inside = window.intersection(whole)
        cells = inside.coarsened(_CELL).scaled(_CELL).tiles(_CELL) if inside.size else []
        return [cell.intersection(whole) for cell in cells]


@dataclass(frozen=True)
class _Thinned:
    """Reads every `step`th pixel of a stack, as if those were an image."""

    stack: Learnable
    step: int
    progress: Progress

    def read(self, window: Window) -> Tile:
        values = np.full((len(self.stack.bands), *window.shape), np.nan, np.float32)
        inside = window.intersection(self.stack.grid.window.coarsened(self.step))
        for part in inside.tiles(max(self.stack.tile_size() // self.step, 1)):
            self.progress.check()
            pixels = self.stack.read(part.scaled(self.step)).values
            values[(..., *part.slices_in(window))] = pixels[:, :: self.step, :: self.step]
        return Tile(values)


def _as_arrays(tile: FeatureTile) -> list[np.ndarray]:
    return [tile.channels, tile.completeness, np.array([tile.rim]), *(tile.places or ())]


def _from_arrays(
    channels: np.ndarray,
    completeness: np.ndarray,
    rim: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
) -> FeatureTile:
    return FeatureTile(channels, completeness, (rows, columns), int(rim[0]))


def _with_image_places(step: int, pending: Pending) -> FeatureTile:
    """Gives a sketch's pixels the places that they have in the image."""
    features = pending()
    places = features.places and (features.places[0] * step, features.places[1] * step)
    return replace(features, places=places)


def _with_predicted_channels(regression: np.ndarray, pending: Pending) -> FeatureTile:
    """The pending features, with all channels predicted from them by the linear `regression`."""
    features = pending()
    if not len(features.channels):
        return features
    return replace(features, channels=affine(regression, features.channels))
