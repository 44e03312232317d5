"""Fits a map of change: the bagging chain learns from labels, confident pixels, or both."""

from __future__ import annotations

from dataclasses import asdict, dataclass, replace

import numpy as np

from ...features.extraction import FeatureTile
from ...features.space import FeatureSpace, fit_feature_space
from ...features.views import View
from ...imagery.pairs.stack import PairStack
from ...imagery.scene import Scene
from ...labels.labelled_pixels import LabelledPixels
from ...model.ensemble import Ensemble, Member
from ...model.model import Model
from ...model.network import Network
from ...runtime.errors import LabelError
from ...runtime.feedback import Progress
from ...runtime.translation import tr
from ...settings import BaggingSettings, ChangeSettings
from ..bagging.fit import BaggingFit, fit_bagging
from ..fitted import model_of
from ..label_checks import require_two_classes
from .classes import change_legend
from .guide import Guide, Labelled, find_guide

# With so many labels of no change, and as many of change, corrections need no guide.
ENOUGH_LABELS = 5
# Past so many times the threshold a pixel has changed, even if no sample is of its kind.
_CEILING = 2.0
_STEEPNESS = 50


@dataclass(frozen=True)
class ChangeFit:
    """A `model`, the chain's `fit` unless it is a bare threshold, and the `guide` if it had one.

    `pixels` are all that the chain learned from.
    """

    model: Model
    fit: BaggingFit | None
    guide: Guide | None
    pixels: LabelledPixels


class ChangeLearner:
    """Holds the feature `space` of a pair, whose last channel is the magnitude."""

    def __init__(
        self, scene: Scene, pair: PairStack, settings: ChangeSettings, progress: Progress
    ) -> None:
        self._scene, self._pair, self._settings = scene, pair, settings
        self.space = _with_magnitude(fit_feature_space(scene, "auto", settings.encoder, progress))
        self._guide: Guide | None = None

    def fit(self, labelled: Labelled | None, unchanged: int, progress: Progress) -> ChangeFit:
        """`unchanged` is the code of the labels of no change."""
        guiding, fitting = progress.split(1, 2)
        if labelled and not self._needs_guide(labelled[0], unchanged):
            return self._learn(labelled, unchanged, None, fitting)
        guide = self._guide = self._guide or find_guide(
            self._scene, self._pair, self.space, self._settings, guiding
        )
        examples = guide.corrected_by(labelled, self.space) if labelled else guide.examples
        if len(examples[0].legend) < 2 or examples[0].legend[0].code != 1:
            return ChangeFit(
                self._threshold_model(_CEILING * guide.threshold), None, guide, guide.examples[0]
            )
        found = self._learn(examples, 1, guide, fitting)
        if labelled:  # a label may well say that a strong change is not the one that is meant
            return found
        return replace(found, model=_with_ceiling(found.model, _CEILING * guide.threshold))

    def _needs_guide(self, pixels: LabelledPixels, unchanged: int) -> bool:
        is_unchanged = np.array(pixels.legend.codes)[pixels.classes] == unchanged
        counts = (len(np.unique(pixels.features[each])) for each in (is_unchanged, ~is_unchanged))
        return self._settings.corrects and min(counts) < ENOUGH_LABELS

    def _learn(
        self, labelled: Labelled, unchanged: int, guide: Guide | None, progress: Progress
    ) -> ChangeFit:
        pixels, features = labelled
        require_two_classes(pixels.labels, pixels.legend)
        if unchanged not in pixels.legend.codes:
            raise LabelError(
                tr("No label of no change lies where both dates have data. Label some there.")
            )
        chain = BaggingSettings(seed=self._settings.seed)
        at = pixels.legend.codes.index(unchanged)
        fit = fit_bagging(self._scene, self.space, pixels, features, chain, progress, unchanged=at)
        return ChangeFit(replace(fit.model, settings=asdict(self._settings)), fit, guide, pixels)

    def _threshold_model(self, threshold: float) -> Model:
        """It still finds a small, strong change between the sampled windows."""
        view = _magnitude_view(len(self.space.pool_features.channels))
        ensemble = Ensemble.of_equals(view, [_change_above(0, threshold, 2, -_STEEPNESS)])
        legend, settings = change_legend([tr("change")]), asdict(self._settings)
        return model_of(self._scene, "bagging", settings, self.space.extractor, ensemble, legend)


def _with_magnitude(space: FeatureSpace) -> FeatureSpace:
    """No view sees that channel. It is there for a threshold."""
    pool, values = space.pool_features, space.pool.values
    views = [
        replace(view, projection=np.insert(view.matrix(len(pool.channels)), -1, 0, axis=1))
        for view in space.views
    ]
    return replace(
        space,
        extractor=replace(space.extractor, raw_bands=(len(values) - 1,)),
        views=views,
        pool_features=FeatureTile(np.vstack([pool.channels, values[-1:]]), pool.completeness),
    )


def _with_ceiling(model: Model, ceiling: float) -> Model:
    """With one more member, which votes for change wherever the magnitude exceeds `ceiling`."""
    (view,), members = model.ensemble.views, model.ensemble.members
    magnitude = _magnitude_view(np.asarray(view.projection).shape[1] - 1)
    member = Member(_change_above(ceiling, ceiling, len(model.legend), 0), view=1)
    return replace(model, ensemble=Ensemble((view, magnitude), (*members, member)))


def _magnitude_view(channels: int) -> View:
    return View(np.eye(1, channels + 1, channels - 1, np.float32))


def _change_above(start: float, unit: float, classes: int, bias: float) -> Network:
    """Every class but the first gets `bias`, and more for each `unit` of magnitude past `start`."""
    output = [[0, 0], *[[_STEEPNESS / unit, bias]] * (classes - 1)]
    return Network(np.array([[1, -start]], np.float32), np.array(output, np.float32))
