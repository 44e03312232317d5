"""The map of change that needs no labels, as the prior map of the learner."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ...features.at_pixels import features_at
from ...features.extraction import FeatureTile
from ...features.space import FeatureSpace
from ...features.views import View, joined_view
from ...imagery.pairs.pair import Pair
from ...imagery.sampling.scene import Scene
from ...labels.labelled_pixels import LabelledPixels
from ...legend import Legend
from ...runtime.arrays import distances
from ...runtime.feedback import Progress
from ...runtime.translation import tr
from ...settings import ChangeSettings
from ..evidence import Prior
from ..prior_map import PriorPixels
from .classes import change_legend, in_colours_of_change, unchanged_code
from .confident_pixels import confident_pixels
from .stark_change import stark_change

_DRAWN_PIXELS = 200_000
_DRAWN_VALUES = 2**23
_WEIGHT = 7.5


@dataclass(frozen=True)
class ChangePrior:
    """Pixels that surely changed, and pixels that surely did not.

    Attributes:
        kinds: (samples,), 0 for no change, and then the kinds of change.
        channels: (samples, channels). Those past the `places` are of made-up, stark change.
        places: (pixels, 2), the rows and columns of the real ones.
        threshold: the magnitude that parts change from no change.
        certainty: from 0 to 1, that the dates were matched on unchanged ground.
        view: the view in which a pixel is compared with labels.
    """

    kinds: np.ndarray
    channels: np.ndarray
    places: np.ndarray
    threshold: float
    certainty: float
    view: View
    settings: ChangeSettings

    def pixels_beside(
        self, labelled: LabelledPixels | None, features: FeatureTile | None, progress: Progress
    ) -> PriorPixels | None:
        """The sure pixels. A changed one takes the kind of the most similar first-batch label."""
        if not self.certainty:
            return None
        weight = _WEIGHT * self.certainty**2
        accuracy = (1 + self.certainty) / 2
        if not (labelled and features):
            return PriorPixels(
                self._legend(), Prior(self.channels, self.kinds + 1, weight, accuracy)
            )
        unchanged = unchanged_code(
            labelled, self.threshold, self.settings.unchanged_class, progress
        )
        examples = np.flatnonzero((labelled.codes != unchanged) & (labelled.steps == 0))
        if len(examples):
            own = self.view.of(self.channels.T)
            theirs = self.view.of(features.channels[:, examples])
            changed = labelled.codes[examples[distances(own.T, theirs.T).argmin(axis=1)]]
        else:
            others = np.setdiff1d(labelled.codes, unchanged)
            first_kind = others[0] if len(others) and unchanged != 1 else unchanged + 1
            changed = np.full(len(self.kinds), first_kind)
        codes = np.where(self.kinds == 0, unchanged, changed)
        no_change, change = change_legend([tr("change")])
        classes = {code: replace(change, code=code) for code in codes.tolist()}
        classes[unchanged] = replace(no_change, code=unchanged)
        for each in in_colours_of_change(labelled.labels, unchanged):
            if each.code in classes or each.code in labelled.legend.codes:
                classes[each.code] = each
        legend = Legend(tuple(classes.values()))
        return PriorPixels(legend, Prior(self.channels, codes, weight, accuracy))

    def steps_of(self, labelled: LabelledPixels) -> np.ndarray:
        """The labels' steps, unchanged."""
        return labelled.steps

    def _legend(self) -> Legend:
        numbers = range(1, self.kinds.max() + 1)
        if len(numbers) == 1:
            return change_legend([tr("change")])
        return change_legend([tr("change {number}").format(number=each) for each in numbers])


def find_change(
    scene: Scene, space: FeatureSpace, settings: ChangeSettings, progress: Progress
) -> ChangePrior:
    """Finds the prior map of change for the `scene` of a pair of dates."""
    pair = scene.stack
    if not isinstance(pair, Pair):
        raise TypeError("change needs the scene of a pair")
    extracting, making_up = progress.split(3, 1)
    count = min(_DRAWN_PIXELS, _DRAWN_VALUES // len(scene.stack.bands))
    drawn = scene.sample.draw(count, settings.seed)
    found = confident_pixels(pair, drawn, settings.cluster_count or 1, settings.seed)
    rows, columns = drawn.rows[found.places], drawn.columns[found.places]
    real = features_at(scene.stack, space.extractor, rows, columns, scene.threads, extracting)
    made_up = stark_change(pair, scene, space, found.threshold, making_up)

    view = joined_view(space.views, np.ones(len(space.views)), space.pool_features.channels)
    changed = np.flatnonzero(found.classes)
    made_up_kinds = np.ones(made_up.shape[1], int)
    if len(changed) and len(made_up_kinds):
        gaps = distances(view.of(made_up).T, view.of(real.channels[:, changed]).T)
        made_up_kinds = found.classes[changed[gaps.argmin(axis=1)]]
    finding = pair.comparison.finding
    is_contradicted = finding.pixels is not None and not len(changed)
    certainty = 0 if is_contradicted and not finding.is_wide else finding.certainty
    return ChangePrior(
        np.append(found.classes, made_up_kinds),
        np.ascontiguousarray(np.hstack([real.channels, made_up]).T),
        np.column_stack([rows, columns]),
        found.threshold,
        certainty,
        view,
        settings,
    )
