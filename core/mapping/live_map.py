"""The engine of the labelling panel."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain
from typing import Callable

import numpy as np

from ..features.at_pixels import features_at
from ..features.extraction import FeatureTile, joined
from ..features.reading import Pending, read_features
from ..features.space import FeatureSpace, fit_feature_space
from ..geometry.grid import Grid, Window
from ..imagery.bounded_cache import BoundedCache
from ..imagery.opening import open_image
from ..imagery.scene import Scene, sample_scene
from ..inputs import Image, Labels
from ..labels.classes import sort_into_classes
from ..labels.labelled_pixels import LabelledPixels
from ..labels.on_fill import values_shown_to_be_data
from ..labels.rasterised import under_labels
from ..legend import Legend
from ..methods.bagging.fit import BaggingFit, fit_bagging
from ..methods.label_checks import Suspect, find_suspects, gather_labels
from ..methods.suggestions.suggester import Suggester, prepare_suggester
from ..model.model import Model
from ..runtime.dependencies import require
from ..runtime.errors import LabelError
from ..runtime.feedback import Feedback, Progress
from ..runtime.running import running
from ..runtime.threads import map_in_order
from ..runtime.translation import tr
from ..settings import BaggingSettings, check_settings, check_type
from .codes import class_storage, code_table

_CELL = 256
_FEATURE_BYTES, _LABEL_TILE_BYTES = 192 * 2**20, 32 * 2**20


class _SampledImage:
    """All that is kept of the image while the labels change, as long as `real_values` do not."""

    def __init__(
        self, real_values: list[float], scene: Scene, space: FeatureSpace, seed: int
    ) -> None:
        self.real_values, self.scene, self.space, self._seed = real_values, scene, space, seed
        stack = replace(scene.stack, recent=BoundedCache(_LABEL_TILE_BYTES))
        self.label_scene = replace(scene, stack=stack)
        self.cells: BoundedCache[FeatureTile] = BoundedCache(_FEATURE_BYTES)

    @cached_property
    def suggester(self) -> Suggester:
        return prepare_suggester(self.scene, self.space, None, 1, self._seed, Progress())


class LiveMap:
    """Semilabeled bagging for any part of an image, retrained in a moment when the labels change.

    It gives the pixels that `classify_by_bagging` would, and keeps the image's features between
    calls in bounded memory. Use it from one thread at a time. A call that is cancelled through its
    `feedback`, or that fails, leaves it as it was.

    Attributes:
        grid: the image's grid.
        suspects: the labels that look like another class, worst first.
    """

    def __init__(
        self,
        image: Image,
        settings: BaggingSettings | None = None,
        *,
        feedback: Feedback | None = None,
        threads: int | None = None,
    ) -> None:
        self._settings = settings or BaggingSettings()
        check_type("settings", self._settings, BaggingSettings)
        require("scipy", *["scikit-learn"] * (self._settings.learner == "svm"))
        check_type("image", image, Image)
        check_settings(threads=threads)
        self._gaps, self._threads = image.gaps, threads
        with running(feedback) as progress:
            opening, sampling = progress.split(1, 3)
            self._stack = open_image(image, opening)
            self._image = self._sampled([], sampling)
        self._labelled: tuple[LabelledPixels, FeatureTile] | None = None
        self._fit: BaggingFit | None = None
        self.grid: Grid = self._stack.grid
        self.suspects: list[Suspect] = []

    @property
    def model(self) -> Model | None:
        """The fitted model, or None until two classes have labels."""
        return self._fit.model if self._fit else None

    @property
    def encoder_note(self) -> str:
        """A sentence on whether the encoder is used."""
        return self._image.space.encoder_note

    @property
    def legend(self) -> Legend:
        """The classes that `read` gives."""
        return self._fitted().legend

    @property
    def nodata(self) -> int:
        """What `read` gives where the image has no data."""
        return class_storage(self.legend.codes)[1]

    def update(
        self, labels: Labels | Sequence[Labels], *, feedback: Feedback | None = None
    ) -> None:
        """Trains on `labels`, which replace those before."""
        with running(feedback) as progress:
            sampling, gathering, extracting, fitting = progress.split(1, 1, 1, 4)
            known, labelled, fit, suspects = sort_into_classes(labels, progress), None, None, []
            image, real = self._image, values_shown_to_be_data(self._stack, known, sampling)
            if real != image.real_values:
                image = self._sampled(real, sampling)
            pixels = gather_labels(image.label_scene, known, gathering) if known.labels else None
            if pixels:
                labelled = pixels, self._features_of(pixels, image, extracting)
            if labelled and len(labelled[0].legend) > 1:
                fit = fit_bagging(image.scene, image.space, *labelled, self._settings, fitting)
                suspects = find_suspects(fit.left_out, labelled[0])
        self._image, self._labelled, self._fit, self.suspects = image, labelled, fit, suspects

    def read(
        self, row: int, column: int, rows: int, columns: int, *, feedback: Feedback | None = None
    ) -> np.ndarray:
        """The class codes of `rows` by `columns` pixels, from the pixel at `row` and `column`."""
        model, codes = self._fitted(), code_table(self.legend.codes)
        found = np.full((rows, columns), codes[-1])
        self._paint(
            found, row, column, lambda cell: codes.take(model.classify(cell).classes), feedback
        )
        return found

    def read_confidence(
        self, row: int, column: int, rows: int, columns: int, *, feedback: Feedback | None = None
    ) -> np.ndarray:
        """As `read`, but each pixel's chance of being right, or NaN."""
        model, found = self._fitted(), np.full((rows, columns), np.nan, np.float32)
        self._paint(
            found, row, column, lambda cell: model.probabilities(cell).max(axis=0), feedback
        )
        return found

    def suggest(
        self, passed_over: Iterable[tuple[float, float]] = (), *, feedback: Feedback | None = None
    ) -> tuple[float, float]:
        """The map coordinates at which a label would help most, other than those `passed_over`."""
        with running(feedback) as progress:
            offered = self._image.suggester.candidates.pixels
            points = self.grid.centres(offered.rows, offered.columns).tolist()
            skipped = set(passed_over)
            is_free = np.array([tuple(point) not in skipped for point in points])
            pixels, features = self._labelled or (None, None)
            if pixels:
                is_free &= ~under_labels(
                    self.grid, pixels.labels, offered.rows, offered.columns, progress
                )
            x, y = points[
                self._image.suggester.choose(1, is_free, features, self._fit, progress)[0]
            ]
        return x, y

    def _sampled(self, real_values: list[float], progress: Progress) -> _SampledImage:
        stack = self._stack.with_as_data(real_values, progress) if real_values else self._stack
        sampling, fitting = progress.split(1, 1)
        scene = sample_scene(stack, self._gaps, self._threads, sampling)
        space = fit_feature_space(scene, self._settings.context, self._settings.encoder, fitting)
        progress.info(space.encoder_note)
        return _SampledImage(real_values, scene, space, self._settings.seed)

    def _fitted(self) -> Model:
        if self.model is None:
            raise LabelError(tr("A map needs labels of two classes. Add some, and update it."))
        return self.model

    def _features_of(
        self, pixels: LabelledPixels, image: _SampledImage, progress: Progress
    ) -> FeatureTile:
        """Computes only those of the pixels that were not labelled before."""
        places, tiles = pixels.rows * self.grid.columns + pixels.columns, []
        have = np.empty(0, int)
        if self._labelled and image is self._image:
            before, features = self._labelled
            have, tiles = before.rows * self.grid.columns + before.columns, [features]
        if (is_new := ~np.isin(places, have)).any():
            scene, rows, columns = image.scene, pixels.rows[is_new], pixels.columns[is_new]
            tiles.append(
                features_at(
                    scene.stack, image.space.extractor, rows, columns, scene.threads, progress
                )
            )
            have = np.append(have, places[is_new])
        order = np.argsort(have)
        return joined(tiles).at(
            np.zeros_like(places), order[np.searchsorted(have, places, sorter=order)]
        )

    def _paint(
        self,
        target: np.ndarray,
        row: int,
        column: int,
        compute: Callable[[FeatureTile], np.ndarray],
        feedback: Feedback | None,
    ) -> None:
        window, image = Window(row, column, *target.shape), self._image
        under = self._cells_under(window)
        # What is kept goes first, before new cells can push it out.
        kept = {cell: features for cell in under if (features := image.cells.get(cell))}
        new = [cell for cell in under if cell not in kept]
        cells = [*kept, *new]

        def work(source: FeatureTile | Pending) -> tuple[FeatureTile, np.ndarray]:
            features = source if isinstance(source, FeatureTile) else source()
            return features, compute(features)

        with running(feedback) as progress:
            stack, extractor = image.scene.stack, image.space.extractor
            sources: Iterable[FeatureTile | Pending] = chain(
                kept.values(), read_features(stack, extractor, new, self._threads, progress)
            )
            for done, (features, values) in enumerate(map_in_order(work, sources, self._threads)):
                cell, shared = cells[done], cells[done].intersection(window)
                if cell not in kept:
                    image.cells.put(cell, features, features.nbytes)
                target[shared.slices_in(window)] = values[shared.slices_in(cell)]
                progress.advance((done + 1) / len(cells))

    def _cells_under(self, window: Window) -> list[Window]:
        inside = window.intersection(self.grid.window)
        tops = range(inside.row // _CELL * _CELL, inside.row + inside.rows, _CELL)
        lefts = range(inside.column // _CELL * _CELL, inside.column + inside.columns, _CELL)
        cells = [Window(top, left, _CELL, _CELL) for top in tops for left in lefts]
        return [cell.intersection(self.grid.window) for cell in cells if inside.size]
