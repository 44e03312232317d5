"""An image that is ready for any labels. A job learns from it once, and a live map keeps it."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field, replace
from typing import Union

import numpy as np

from ..features.at_pixels import features_at
from ..features.extraction import FeatureTile, joined
from ..features.space import FeatureSpace, fit_feature_space
from ..imagery.sampling.scene import Scene
from ..labels.grouping import touching_groups
from ..labels.labelled_pixels import LabelledPixels
from ..labels.old_map import OldMap
from ..legend import Legend, MapClass
from ..model.model import Model
from ..runtime.feedback import Progress
from ..settings import BaggingSettings, ChangeSettings, OneClassSettings
from .background import Background
from .bagging.fit import Fit, fit
from .change.prior import find_change
from .class_bias import ClassBias, with_class_bias
from .evidence import Labelled, Pool, Prior
from .fitted import model_of
from .old_map_prior import OldMapPrior, sample_old_map
from .prior_map import PriorMap, PriorPixels

Settings = Union[BaggingSettings, ChangeSettings, OneClassSettings]


@dataclass(frozen=True)
class Learned:
    """What became of the labelled `pixels`. Too few classes give no `fit`, and no `model`."""

    pixels: LabelledPixels | None = None
    features: FeatureTile | None = None
    fit: Fit | None = None
    model: Model | None = None


def prepare(
    scene: Scene, settings: Settings, progress: Progress, old_map: OldMap | None = None
) -> PreparedImage:
    """Fits the features, and finds the prior map that the job has."""
    is_pair = isinstance(settings, ChangeSettings)
    fitting, finding = progress.split(2, 1 if is_pair else 0.1)
    space = fit_feature_space(scene, settings.chain.context, settings.encoder, fitting)
    prior: PriorMap | None = None
    if isinstance(settings, ChangeSettings):
        prior = find_change(scene, space, settings, finding)
    elif isinstance(settings, OneClassSettings):
        prior = Background(space)
    elif old_map:
        prior = sample_old_map(scene, space, old_map, finding)
    return PreparedImage(scene, space, settings, prior)


@dataclass(frozen=True)
class PreparedImage:
    """A `scene`, the feature `space` that was fitted to it, and any `prior` map of it.

    Its models give less or more of a class by the `class_bias`.
    """

    scene: Scene
    space: FeatureSpace
    settings: Settings
    prior: PriorMap | None = None
    class_bias: ClassBias = field(default_factory=dict)

    @property
    def pool(self) -> Pool:
        """The image's unlabelled pixels, as the learner takes them."""
        places = np.column_stack([self.space.pool.rows, self.space.pool.columns])
        return Pool(
            self.space.pool_features.channels.T, places, self.space.views, self.space.side_views
        )

    def learn(
        self, pixels: LabelledPixels | None, progress: Progress, earlier: Learned | None = None
    ) -> Learned:
        """The one route from labelled pixels to a model. What it learned `earlier` saves time."""
        earlier = earlier or Learned()
        pixels = pixels or None
        extracting, fitting = progress.split(1, 6)
        features = self._features_at(pixels, earlier, extracting) if pixels else None
        opinion = self.prior.pixels_beside(pixels, features, progress) if self.prior else None
        legend = _joined_legend(pixels, opinion)
        if len(legend) < 2:
            return Learned(pixels, features)
        labelled = Labelled.none(self.space.extractor.channel_count, len(legend))
        if pixels and features:
            steps = self.prior.steps_of(pixels) if self.prior else pixels.steps
            labelled = _as_labelled(replace(pixels, steps=steps), features, legend)
        found = fit(
            labelled,
            self.pool,
            self.settings.chain,
            _as_prior(opinion, legend) if opinion else None,
            earlier=earlier.fit,
            threads=self.scene.threads,
            advance=fitting.advance,
        )
        return Learned(pixels, features, found, self.model_of(found, legend, pixels))

    def model_of(self, found: Fit, legend: Legend, pixels: LabelledPixels | None) -> Model:
        """The model that maps its image by a fit to those `pixels`."""
        settings = asdict(self.settings)
        extractor = self.space.extractor
        model = model_of(self.scene, "bagging", settings, extractor, found.ensemble, legend)
        model = replace(model, calibration=found.calibration, anchors=found.anchors)
        if isinstance(self.prior, OldMapPrior):
            model = replace(model, old_classes=self.prior.classes_for(legend, pixels))
        return with_class_bias(model, self.class_bias, pixels.labels.legend if pixels else ())

    def _features_at(
        self, pixels: LabelledPixels, earlier: Learned, progress: Progress
    ) -> FeatureTile:
        """The features of the `pixels`. Those that were labelled `earlier` are reused."""
        stack = self.scene.stack
        wanted = pixels.rows * stack.grid.columns + pixels.columns
        at_hand = np.empty(0, int)
        tiles = []
        if earlier.pixels and earlier.features:
            at_hand = earlier.pixels.rows * stack.grid.columns + earlier.pixels.columns
            tiles.append(earlier.features)
        is_new = ~np.isin(wanted, at_hand)
        if is_new.any():
            places = pixels.rows[is_new], pixels.columns[is_new]
            tiles.append(
                features_at(stack, self.space.extractor, *places, self.scene.threads, progress)
            )
            at_hand = np.append(at_hand, wanted[is_new])
        order = np.argsort(at_hand)
        chosen = order[np.searchsorted(at_hand, wanted, sorter=order)]
        return joined(tiles).at(np.zeros_like(wanted), chosen)


def _joined_legend(pixels: LabelledPixels | None, opinion: PriorPixels | None) -> Legend:
    """The labels' and the prior map's classes. A shared code has the prior's name and colour."""
    classes: dict[int, MapClass] = {}
    for source in (pixels, opinion):
        if source:
            classes.update({each.code: each for each in source.legend})
    ordered = tuple(classes[code] for code in sorted(classes))
    return replace(pixels.legend, classes=ordered) if pixels else Legend(ordered)


def _as_labelled(pixels: LabelledPixels, features: FeatureTile, legend: Legend) -> Labelled:
    classes = np.searchsorted(legend.codes, pixels.codes)
    # A click beside a label of an earlier step must not change that label's group.
    steps = np.unique(pixels.steps, return_inverse=True)[1]
    kinds = steps * len(legend) + classes
    groups = touching_groups(pixels.rows, pixels.columns, kinds, pixels.shapes)
    places = np.column_stack([pixels.rows, pixels.columns])
    channels = np.ascontiguousarray(features.channels.T)
    return Labelled(channels, classes, groups, pixels.steps, places, len(legend))


def _as_prior(opinion: PriorPixels, legend: Legend) -> Prior:
    return replace(opinion.prior, classes=np.searchsorted(legend.codes, opinion.prior.classes))
