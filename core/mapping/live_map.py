"""The engine of the labelling panel."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import Callable

import numpy as np

from ..features.encoder.fitting import is_fine
from ..features.encoder.weights import is_installed
from ..features.extraction import FeatureTile
from ..geometry.grid import Grid, Window
from ..imagery.opened_image import OpenedImage
from ..imagery.sampling.scene import Scene
from ..inputs import FilePath, Image, Labels, Raster
from ..labels.edits import Edits, place_edits
from ..labels.labelled_pixels import LabelledPixels
from ..labels.old_map import OldMap, in_codes_of
from ..labels.on_fill import values_shown_to_be_data
from ..legend import Legend, MapClass
from ..methods.class_bias import ClassBias
from ..methods.fitted import blur_for
from ..methods.label_checks import Suspect, find_suspects, gather_labels, sort_labels
from ..methods.prepared import Learned, PreparedImage, Settings, prepare
from ..methods.suggestions.suggester import Suggester, prepare_suggester
from ..model.model import Model
from ..runtime.dependencies import require
from ..runtime.errors import LabelError, SettingError
from ..runtime.feedback import Feedback, Progress
from ..runtime.running import running
from ..runtime.translation import tr
from ..settings import BaggingSettings, ChangeSettings, OneClassSettings, check_type
from .codes import class_storage, code_table
from .drafts import Draft, first_draft
from .feature_cache import FeatureCache
from .old_maps import old_map_source
from .patches import sieved, sieving_window

_LABEL_TILE_BYTES = 32 * 2**20


@dataclass
class _KeptImage:
    """All that is kept of the image while the labels change, as long as `real_values` do not."""

    real_values: list[list[float]]
    prepared: PreparedImage
    label_scene: Scene
    features: FeatureCache
    old_map: OldMap | None
    suggester: Suggester | None = None


class LiveMap:
    """Semilabeled bagging for any part of an image, retrained in a moment when the labels change.

    It gives the pixels that `classify_by_bagging` would or, with `after`, `detect_change`. It keeps
    the image's features between calls in scratch files, until it is closed. Use it from one thread
    at a time. A call that is cancelled through its `feedback`, or that fails, leaves it as it was.

    Attributes:
        grid: the image's grid.

    Example:
        with LiveMap(Image(["scene.tif"])) as live:
            live.update(read_labels("training.gpkg", "class"))
            codes = live.read(row=100, column=100, rows=200, columns=300)
    """

    def __init__(
        self,
        image: Image,
        settings: Settings | None = None,
        *,
        after: Image | None = None,
        old_map: Raster | FilePath | Labels | None = None,
        shown_legend: Sequence[MapClass] = (),
        draft: bool = False,
        feedback: Feedback | None = None,
        threads: int | None = None,
    ) -> None:
        self._settings = settings or (ChangeSettings() if after else BaggingSettings())
        kinds = [ChangeSettings] if after else [BaggingSettings, OneClassSettings]
        check_type("settings", self._settings, *kinds)
        self._old_map = old_map_source(old_map, shown_legend, self._settings)
        require("scipy")
        if self._settings.chain.learner == "svm":
            require("scikit-learn")
        self._pair = self._settings if isinstance(self._settings, ChangeSettings) else None
        self._images = [image, after] if after else [image]
        self._threads = threads
        self._start(None if draft else Draft.NONE, feedback)

    def _start(self, draft: Draft | None, feedback: Feedback | None) -> None:
        """Opens the image with no labels. Without a `draft`, it takes the one that it needs."""
        self._labels: Labels | Sequence[Labels] = ()
        self._edits: Labels | None = None
        self._class_bias: ClassBias = {}
        self._asked_draft = draft
        self._open(feedback)

    def _open(self, feedback: Feedback | None) -> None:
        with running(feedback) as progress:
            opening, preparing = progress.split(1, 3)
            may_be_coarse = self._asked_draft is None
            opened = OpenedImage(self._images, self._pair, self._threads, opening, may_be_coarse)
            draft = self._asked_draft or first_draft(opened, self._settings)
            stamps = opened.stamp_files()
            kept = self._prepare(opened, draft, [[] for _ in opened.stacks], preparing)
        self._draft = draft
        self._opened = opened
        self._stamps = stamps
        self._kept: _KeptImage | None = kept
        self._learned = Learned()
        self._placed_edits: Edits | None = None
        self.grid: Grid = self.scene.stack.grid

    @property
    def is_draft(self) -> bool:
        """Whether it has cut a corner to open a slow image quickly, which `draft` allows."""
        return self._draft is not Draft.NONE

    def refined(self, *, feedback: Feedback | None = None) -> LiveMap:
        """A new live map, with no labels, that cuts fewer corners than this draft, or none.

        Another thread may call this while the draft is in use.
        """
        other = copy(self)
        other._start(self._draft.following, feedback)
        return other

    @property
    def is_stale(self) -> bool:
        """Whether a file of the image has been replaced. The next call then reads it anew."""
        return self._kept is not None and self._stamps.have_changed()

    def _reopen_if_stale(self, feedback: Feedback | None) -> None:
        if self.is_stale:
            self._open(feedback)
            self.update(
                self._labels, edits=self._edits, class_bias=self._class_bias, feedback=feedback
            )

    def __enter__(self) -> LiveMap:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        """Closes the image's files, and frees its features."""
        self._opened.close()
        if self._kept:
            self._kept.features.close()
        self._kept = None
        self._learned = Learned()

    @property
    def scene(self) -> Scene:
        """The image as it is learned from."""
        return self._image.prepared.scene

    @property
    def model(self) -> Model | None:
        """The fitted model, or None until the labels make one."""
        return self._learned.model

    @property
    def labelled(self) -> LabelledPixels | None:
        """The pixels under the labels, if there are any."""
        return self._learned.pixels

    @property
    def suspects(self) -> list[Suspect]:
        """The labels that look like another class, worst first."""
        fit = self._learned.fit
        pixels = self._learned.pixels
        model = self._learned.model
        return find_suspects(fit, pixels, model.legend) if fit and pixels and model else []

    @property
    def encoder_note(self) -> str:
        """A sentence on whether the encoder is used."""
        return self._image.prepared.space.encoder_note

    @property
    def uses_encoder(self) -> bool:
        """Whether its features include the encoder's."""
        return self._image.prepared.space.extractor.encoder is not None

    @property
    def lacks_encoder(self) -> bool:
        """Whether it would use the encoder, if that were installed."""
        chain = self._settings.chain
        is_wanted = chain.encoder == "auto" and chain.context != "off" and is_fine(self.scene.stack)
        return is_wanted and not is_installed()

    @property
    def old_legend(self) -> Legend | None:
        """The classes that the old map has on the image, if there is one."""
        return self._image.old_map.legend if self._image.old_map else None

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
        class_bias: ClassBias | None = None,
        feedback: Feedback | None = None,
    ) -> None:
        """Trains on `labels`, and lays `edits` over the map.

        The labels, the edits and the class bias all replace those given before.
        """
        if self.is_stale:
            self._open(feedback)
        with running(feedback) as progress:
            preparing, gathering, learning = progress.split(1, 1, 5)
            known = sort_labels(labels, self._pair, progress)
            image = self._image
            earlier = self._learned
            real = [values_shown_to_be_data(each, known, preparing) for each in self._opened.stacks]
            if real != image.real_values:
                image = self._prepare(self._opened, self._draft, real, preparing)
                earlier = Learned()
            if image.old_map:
                known = in_codes_of(image.old_map, known)
            pixels = gather_labels(image.label_scene, known, gathering) if known.labels else None
            prepared = replace(image.prepared, class_bias=class_bias or {})
            learned = prepared.learn(pixels, learning, earlier)
            placed = self._placed(edits, learned.model, progress)
        self._kept = image
        self._learned = learned
        self._placed_edits = placed
        self._labels = labels
        self._edits = edits
        self._class_bias = prepared.class_bias

    def bias(self, class_bias: ClassBias) -> None:
        """Replaces the class bias, which gives less or more of a class, without training."""
        learned = self._learned
        if learned.fit and learned.model:
            prepared = replace(self._image.prepared, class_bias=class_bias)
            model = prepared.model_of(learned.fit, learned.model.legend, learned.pixels)
            self._learned = replace(learned, model=model)
        self._class_bias = class_bias

    def edit(self, edits: Labels | None, *, feedback: Feedback | None = None) -> None:
        """Replaces just the edits, which takes no training."""
        with running(feedback) as progress:
            placed = self._placed(edits, self.model, progress)
        self._placed_edits = placed
        self._edits = edits

    def read(
        self, row: int, column: int, rows: int, columns: int, *, feedback: Feedback | None = None
    ) -> np.ndarray:
        """The class codes of `rows` by `columns` pixels, from the pixel at `row` and `column`."""
        return self.codes(Window(row, column, rows, columns), 1, feedback)

    def read_confidence(
        self, row: int, column: int, rows: int, columns: int, *, feedback: Feedback | None = None
    ) -> np.ndarray:
        """Each pixel's chance of being right, or NaN, for `rows` by `columns` pixels."""
        return self.confidence(Window(row, column, rows, columns), 1, feedback)

    def codes(
        self, window: Window, step: int, feedback: Feedback | None, smallest_patch: int = 0
    ) -> np.ndarray:
        """The class codes in `window`, with small patches sieved and the edits laid over them.

        A `step` above 1 gives a quick sketch, and `window` is then in pixels that much larger.
        """
        self._reopen_if_stale(feedback)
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
        """Each pixel's chance of being right, or NaN. `window` is in pixels `step` times larger."""
        self._reopen_if_stale(feedback)
        (model, edits) = self._fitted()
        found = np.full(window.shape, np.nan, np.float32)
        self._paint(
            found, window, step, lambda cell: model.probabilities(cell).max(axis=0), feedback
        )
        found[edits.read(window, step)[0]] = 1
        return found

    def sampled_codes(self) -> np.ndarray:
        """The codes of a few thousand pixels from all over the image, the same pixels each time."""
        model = self._fitted()[0]
        classes = model.classify(self._image.prepared.space.pool_features).classes[0]
        return np.array(model.legend.codes)[classes]

    def is_quick(self, window: Window) -> bool:
        """Whether `window` can be mapped exactly in about a tenth of a second."""
        affordable = 70_000 if self._image.prepared.space.extractor.encoder else 500_000
        return self._image.features.missing_pixels(window) <= affordable

    def suggest(
        self, passed_over: Iterable[tuple[float, float]] = (), *, feedback: Feedback | None = None
    ) -> tuple[float, float]:
        """The map coordinates at which a label would help most, other than those `passed_over`."""
        self._reopen_if_stale(feedback)
        with running(feedback) as progress:
            image = self._image
            if image.suggester is None:
                scene = self.scene
                space = image.prepared.space
                seed = self._settings.seed
                image.suggester = prepare_suggester(scene, space, None, 1, seed, progress)
            best = image.suggester.choose(1, self._learned, set(passed_over), progress)
        offered = image.suggester.candidates.pixels
        ((x, y),) = self.grid.centres(offered.rows[best], offered.columns[best]).tolist()
        return x, y

    @property
    def _image(self) -> _KeptImage:
        if self._kept is None:
            raise SettingError(tr("This live map is closed. Make a new one."))
        return self._kept

    def _fitted(self) -> tuple[Model, Edits]:
        model = self._learned.model
        edits = self._placed_edits
        if not (self._image and model and edits):
            raise LabelError(tr("A map needs labels of two classes. Add some, and update it."))
        return model, edits

    def _placed(
        self, edits: Labels | None, model: Model | None, progress: Progress
    ) -> Edits | None:
        return place_edits(edits, model.legend, self.grid, progress) if model else None

    def _prepare(
        self, opened: OpenedImage, draft: Draft, real_values: list[list[float]], progress: Progress
    ) -> _KeptImage:
        sampling, laying, fitting = progress.split(len(opened.stacks), 1 if self._old_map else 0, 2)
        scene, settings = draft.inputs_for(opened.scene(real_values, sampling), self._settings)
        old_map = self._old_map.laid_on(scene.stack, laying) if self._old_map else None
        prepared = prepare(scene, settings, fitting, old_map)
        progress.info(prepared.space.encoder_note)
        stack = scene.stack.remembering(_LABEL_TILE_BYTES)
        is_soft = self._settings.chain.voting == "soft"
        features = FeatureCache(
            scene, prepared.space, blur_for(scene, prepared.space.extractor) if is_soft else 0
        )
        return _KeptImage(real_values, prepared, replace(scene, stack=stack), features, old_map)

    def _paint(
        self,
        target: np.ndarray,
        window: Window,
        step: int,
        compute: Callable[[FeatureTile], np.ndarray],
        feedback: Feedback | None,
    ) -> None:
        with running(feedback) as progress:
            for cell, values in self._image.features.map(compute, window, step, progress):
                shared = cell.intersection(window)
                target[shared.slices_in(window)] = values[shared.slices_in(cell)]
