"""The engine of the labelling panel."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Callable

import numpy as np

from ..features.at_pixels import features_at
from ..features.extraction import FeatureTile, joined
from ..features.space import FeatureSpace, fit_feature_space
from ..geometry.grid import Grid, Window
from ..imagery.bounded_cache import BoundedCache
from ..imagery.opening import open_image
from ..imagery.pairs.pairing import pair_scenes, without_limits
from ..imagery.scene import Scene, sample_scene
from ..inputs import Image, Labels, sources_of
from ..labels.classes import SortedLabels, sort_into_classes
from ..labels.edits import Edits, place_edits
from ..labels.labelled_pixels import LabelledPixels
from ..labels.on_fill import values_shown_to_be_data
from ..labels.rasterised import under_labels
from ..legend import Legend
from ..methods.bagging.fit import BaggingFit, fit_bagging
from ..methods.change.classes import sort_change_labels
from ..methods.change.fit import ChangeLearner
from ..methods.label_checks import Suspect, find_suspects, gather_labels
from ..methods.suggestions.suggester import Suggester, prepare_suggester
from ..model.model import Model
from ..runtime.dependencies import require
from ..runtime.errors import LabelError, SettingError
from ..runtime.feedback import Feedback, Progress
from ..runtime.running import running
from ..runtime.sources import FileStamps
from ..runtime.translation import tr
from ..settings import BaggingSettings, ChangeSettings, check_settings, check_type
from .cells import Cells
from .codes import class_storage, code_table
from .patches import sieved, sieving_window

_LABEL_TILE_BYTES = 32 * 2**20


@dataclass
class _SampledImage:
    """All that is kept of the image while the labels change, as long as `real_values` do not."""

    real_values: list[list[float]]
    scene: Scene
    label_scene: Scene
    space: FeatureSpace
    cells: Cells
    change: ChangeLearner | None
    suggester: Suggester | None = None


@dataclass(frozen=True)
class _Learned:
    labelled: tuple[LabelledPixels, FeatureTile] | None = None
    fit: BaggingFit | None = None
    model: Model | None = None
    edits: Edits | None = None
    suspects: Sequence[Suspect] = ()


class LiveMap:
    """Semilabeled bagging for any part of an image, retrained in a moment when the labels change.

    It gives the pixels that `classify_by_bagging` would or, with `after`, `detect_change`. It keeps
    the image's features between calls in bounded memory, until it is closed. Use it from one thread
    at a time. A call that is cancelled through its `feedback`, or that fails, leaves it as it was.

    Attributes:
        grid: the image's grid.
    """

    def __init__(
        self,
        image: Image,
        settings: BaggingSettings | ChangeSettings | None = None,
        *,
        after: Image | None = None,
        feedback: Feedback | None = None,
        threads: int | None = None,
    ) -> None:
        self._settings = settings or (ChangeSettings() if after else BaggingSettings())
        check_type("settings", self._settings, ChangeSettings if after else BaggingSettings)
        require("scipy", *["scikit-learn"] * (getattr(self._settings, "learner", "") == "svm"))
        self._images, self._threads = [image, after] if after else [image], threads
        for each in self._images:
            check_type("image", each, Image)
        check_settings(threads=threads)
        self._labels: Labels | Sequence[Labels] = ()
        self._edits: Labels | None = None
        self._open(feedback)

    def _open(self, feedback: Feedback | None) -> None:
        with running(feedback) as progress:
            opening, sampling = progress.split(1, 3)
            self._stacks = [
                open_image(without_limits(each) if self._images[1:] else each, opening)
                for each in self._images
            ]
            paths = [row.path for stack in self._stacks for row in stack.table.rows]
            stamps = FileStamps({*paths, *(os.fspath(s) for s in sources_of(*self._images))})
            self._sampled: _SampledImage | None = self._sample([[] for _ in self._stacks], sampling)
        self._learned, self._stamps = _Learned(), stamps
        self.grid: Grid = self.scene.stack.grid

    @property
    def is_stale(self) -> bool:
        """Whether a file of the image has been replaced. The next call then reads it anew."""
        return self._sampled is not None and self._stamps.have_changed()

    def _follow_the_files(self, feedback: Feedback | None) -> None:
        if self.is_stale:
            self._open(feedback)
            self.update(self._labels, edits=self._edits, feedback=feedback)

    def __enter__(self) -> LiveMap:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        """Closes the image's files, and frees its features."""
        for stack in self._stacks:
            stack.close()
        self._stacks, self._sampled, self._learned = [], None, _Learned()

    @property
    def scene(self) -> Scene:
        """The image as it is learned from."""
        return self._image.scene

    @property
    def model(self) -> Model | None:
        """The fitted model, or None until the labels make one."""
        return self._learned.model

    @property
    def labelled(self) -> LabelledPixels | None:
        """The pixels under the labels, if there are any."""
        return self._learned.labelled[0] if self._learned.labelled else None

    @property
    def suspects(self) -> list[Suspect]:
        """The labels that look like another class, worst first."""
        return list(self._learned.suspects)

    @property
    def encoder_note(self) -> str:
        """A sentence on whether the encoder is used."""
        return self._image.space.encoder_note

    @property
    def legend(self) -> Legend:
        """The classes that `read` gives."""
        return self._fitted()[1].legend

    @property
    def nodata(self) -> int:
        """What `read` gives where the image has no data."""
        return class_storage(self.legend.codes)[1]

    def update(
        self,
        labels: Labels | Sequence[Labels],
        *,
        edits: Labels | None = None,
        feedback: Feedback | None = None,
    ) -> None:
        """Trains on `labels`, and lays `edits` over the map. Both replace those before."""
        if self.is_stale:
            self._open(feedback)
        with running(feedback) as progress:
            sampling, gathering, extracting, fitting = progress.split(1, 1, 1, 4)
            known, image, unchanged = sort_into_classes(labels, progress), self._image, 1
            if isinstance(self._settings, ChangeSettings):
                known, unchanged = sort_change_labels(known, self._settings, progress)
            real = [values_shown_to_be_data(stack, known, sampling) for stack in self._stacks]
            if real != image.real_values:
                image = self._sample(real, sampling)
            labelled = self._labelled(known, image, gathering, extracting)
            learned = self._learn(image, labelled, unchanged, fitting)
            placed = self._placed(edits, learned.model, progress)
        self._sampled, self._learned = image, replace(learned, edits=placed)
        self._labels, self._edits = labels, edits

    def edit(self, edits: Labels | None, *, feedback: Feedback | None = None) -> None:
        """Replaces just the edits, which takes no training."""
        with running(feedback) as progress:
            placed = self._placed(edits, self.model, progress)
        self._learned, self._edits = replace(self._learned, edits=placed), edits

    def read(
        self, row: int, column: int, rows: int, columns: int, *, feedback: Feedback | None = None
    ) -> np.ndarray:
        """The class codes of `rows` by `columns` pixels, from the pixel at `row` and `column`."""
        return self.codes(Window(row, column, rows, columns), 1, feedback)

    def read_confidence(
        self, row: int, column: int, rows: int, columns: int, *, feedback: Feedback | None = None
    ) -> np.ndarray:
        """As `read`, but each pixel's chance of being right, or NaN."""
        return self.confidence(Window(row, column, rows, columns), 1, feedback)

    def codes(
        self, window: Window, step: int, feedback: Feedback | None, smallest_patch: int = 0
    ) -> np.ndarray:
        """A `step` above 1 gives a quick sketch. `window` is then in pixels that much larger."""
        self._follow_the_files(feedback)
        model, edits = self._fitted()
        table = code_table(model.legend.codes, edits.legend.codes)
        smallest_patch //= step**2
        around = sieving_window(window, self.grid.coarsened(step)) if smallest_patch > 1 else window
        found = np.full(around.shape, table[-1])
        self._paint(
            found, around, step, lambda cell: table.take(model.classify(cell).classes), feedback
        )
        if smallest_patch > 1:
            found = sieved(found, table[-1], smallest_patch)[window.slices_in(around)]
        is_edited, codes = edits.read(window, step)
        found[is_edited] = codes[is_edited]
        return found

    def confidence(self, window: Window, step: int, feedback: Feedback | None) -> np.ndarray:
        """As `codes`, but each pixel's chance of being right, or NaN."""
        self._follow_the_files(feedback)
        (model, edits), found = self._fitted(), np.full(window.shape, np.nan, np.float32)
        self._paint(
            found, window, step, lambda cell: model.probabilities(cell).max(axis=0), feedback
        )
        found[edits.read(window, step)[0]] = 1
        return found

    def is_quick(self, window: Window) -> bool:
        """Whether `window` can be mapped exactly in about a tenth of a second."""
        affordable = 70_000 if self._image.space.extractor.encoder else 500_000
        return self._image.cells.missing_pixels(window) <= affordable

    def suggest(
        self, passed_over: Iterable[tuple[float, float]] = (), *, feedback: Feedback | None = None
    ) -> tuple[float, float]:
        """The map coordinates at which a label would help most, other than those `passed_over`."""
        self._follow_the_files(feedback)
        with running(feedback) as progress:
            image = self._image
            suggester = image.suggester = image.suggester or prepare_suggester(
                image.scene, image.space, None, 1, self._settings.seed, progress
            )
            offered, skipped = suggester.candidates.pixels, set(passed_over)
            points = self.grid.centres(offered.rows, offered.columns).tolist()
            is_free = np.array([tuple(point) not in skipped for point in points])
            pixels, features = self._learned.labelled or (None, None)
            if pixels:
                is_free &= ~under_labels(
                    self.grid, pixels.labels, offered.rows, offered.columns, progress
                )
            x, y = points[suggester.choose(1, is_free, features, self._learned.fit, progress)[0]]
        return x, y

    @property
    def _image(self) -> _SampledImage:
        if self._sampled is None:
            raise SettingError(tr("This live map is closed. Make a new one."))
        return self._sampled

    def _fitted(self) -> tuple[Model, Edits]:
        model, edits = self._learned.model, self._learned.edits
        if not (self._image and model and edits):
            raise LabelError(tr("A map needs labels of two classes. Add some, and update it."))
        return model, edits

    def _placed(
        self, edits: Labels | None, model: Model | None, progress: Progress
    ) -> Edits | None:
        return place_edits(edits, model.legend, self.grid, progress) if model else None

    def _sample(self, real_values: list[list[float]], progress: Progress) -> _SampledImage:
        sampling, pairing, fitting = progress.split(1, len(self._stacks) - 1, 2)
        scene, *later = (
            sample_scene(
                stack.with_as_data(real, sampling) if real else stack,
                image.gaps,
                self._threads,
                sampling,
            )
            for stack, real, image in zip(self._stacks, real_values, self._images)
        )
        settings, change = self._settings, None
        if isinstance(settings, ChangeSettings):
            scene, pair = pair_scenes(scene, later[0], self._images, settings, pairing)
            change = ChangeLearner(scene, pair, settings, fitting)
            space = change.space
        else:
            space = fit_feature_space(scene, settings.context, settings.encoder, fitting)
        progress.info(space.encoder_note)
        stack = replace(scene.stack, recent=BoundedCache(_LABEL_TILE_BYTES))
        return _SampledImage(
            real_values, scene, replace(scene, stack=stack), space, Cells(scene, space), change
        )

    def _learn(
        self,
        image: _SampledImage,
        labelled: tuple[LabelledPixels, FeatureTile] | None,
        unchanged: int,
        progress: Progress,
    ) -> _Learned:
        if image.change:
            found = image.change.fit(labelled, unchanged, progress)
            model, fit, is_own = found.model, found.fit, not found.guide
        elif (
            labelled and len(labelled[0].legend) > 1 and isinstance(self._settings, BaggingSettings)
        ):
            fit = fit_bagging(image.scene, image.space, *labelled, self._settings, progress)
            model, is_own = fit.model, True
        else:
            return _Learned(labelled)
        suspects = find_suspects(fit.left_out, labelled[0]) if fit and labelled and is_own else []
        return _Learned(labelled, fit, model, None, suspects)

    def _labelled(
        self, known: SortedLabels, image: _SampledImage, gathering: Progress, extracting: Progress
    ) -> tuple[LabelledPixels, FeatureTile] | None:
        """Computes the features of only those pixels that were not labelled before."""
        pixels = gather_labels(image.label_scene, known, gathering) if known.labels else None
        if not pixels:
            return None
        places, tiles = pixels.rows * self.grid.columns + pixels.columns, []
        have = np.empty(0, int)
        if self._learned.labelled and image is self._image:
            before, features = self._learned.labelled
            have, tiles = before.rows * self.grid.columns + before.columns, [features]
        if (is_new := ~np.isin(places, have)).any():
            scene, rows, columns = image.scene, pixels.rows[is_new], pixels.columns[is_new]
            extractor = image.space.extractor
            tiles.append(
                features_at(scene.stack, extractor, rows, columns, scene.threads, extracting)
            )
            have = np.append(have, places[is_new])
        order = np.argsort(have)
        chosen = order[np.searchsorted(have, places, sorter=order)]
        return pixels, joined(tiles).at(np.zeros_like(places), chosen)

    def _paint(
        self,
        target: np.ndarray,
        window: Window,
        step: int,
        compute: Callable[[FeatureTile], np.ndarray],
        feedback: Feedback | None,
    ) -> None:
        with running(feedback) as progress:
            for cell, values in self._image.cells.map(compute, window, step, progress):
                shared = cell.intersection(window)
                target[shared.slices_in(window)] = values[shared.slices_in(cell)]
