"""An old map as the prior map of the learner."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..features.at_pixels import features_at
from ..features.extraction import FeatureTile
from ..features.space import FeatureSpace
from ..features.views import View, joined_view
from ..imagery.sampling.scene import Scene
from ..labels.labelled_pixels import LabelledPixels
from ..labels.old_map import OldMap
from ..legend import Legend
from ..model.old_classes import OldClasses
from ..runtime.arrays import distances
from ..runtime.feedback import Progress
from .evidence import Prior
from .prior_map import PriorPixels

_PIXELS = 1500
_WEIGHT = 0.35
_ACCURACY = 0.85
# A class with fewer pixels in the sample gets more, so that it is not forgotten.
_FEWEST_PIXELS = 5
# The lead in log odds that another class needs, for a pixel to lose a common old one.
_LEAD = 2.0


@dataclass(frozen=True)
class OldMapPrior:
    """Pixels of the old map, by area. The `view` is that in which they are compared with labels."""

    old: OldMap
    pixels: PriorPixels
    view: View

    def pixels_beside(
        self, labelled: LabelledPixels | None, features: FeatureTile | None, progress: Progress
    ) -> PriorPixels:
        """The old map's pixels, less those that look like a class which only the labels have."""
        pixels = self.pixels
        prior = self.pixels.prior
        if not (labelled and features):
            return pixels
        is_new = ~np.isin(labelled.codes, pixels.legend.codes)
        if is_new.sum() < 2:
            return pixels
        new = self.view.of(features.channels[:, is_new]).T
        old = self.view.of(prior.channels.T).T
        usual_gap = np.median(np.sort(distances(new, new), axis=1)[:, 1])
        is_kept = distances(old, new).min(axis=1) > 1.5 * usual_gap
        if is_kept.mean() < 0.5:  # the new labels are too unlike each other to tell
            return pixels
        kept = replace(prior, channels=prior.channels[is_kept], classes=prior.classes[is_kept])
        return PriorPixels(pixels.legend, kept)

    def steps_of(self, labelled: LabelledPixels) -> np.ndarray:
        """Each label's step plus 1, as even the first batch was put where the old map is wrong."""
        return labelled.steps + 1

    def classes_for(self, legend: Legend, labelled: LabelledPixels | None) -> OldClasses:
        """The old map's classes, in the form that lets a model of that `legend` keep them."""
        positions = np.append(-1, np.searchsorted(legend.codes, self.old.codes))
        overruled = np.empty(0, int)
        if labelled:
            overruled = labelled.rows * self.old.numbers.shape[1] + labelled.columns
        return OldClasses(self.old.numbers, positions, overruled, self._leads(legend))

    def _leads(self, legend: Legend) -> np.ndarray:
        """By Bayes' rule, a class that the old map seldom names is the stronger evidence."""
        counts = np.array([np.sum(self.pixels.prior.classes == code) for code in legend.codes])
        usual_count = counts.sum() / len(self.old.codes)
        rarity = usual_count / np.maximum(counts, 1)
        return _LEAD + np.log(np.maximum(rarity, 1))


def sample_old_map(
    scene: Scene, space: FeatureSpace, old: OldMap, progress: Progress
) -> OldMapPrior:
    """The pool's pixels with their old classes, and a few more of each rare class."""
    numbers = old.numbers[space.pool.rows, space.pool.columns]
    chosen = np.random.default_rng(0).permutation(np.flatnonzero(numbers))[:_PIXELS]
    numbers = numbers[chosen]
    channels = space.pool_features.channels[:, chosen]

    counts = np.bincount(numbers, minlength=len(old.codes) + 1)
    rare = [place for place in old.examples if counts[old.numbers[tuple(place)]] < _FEWEST_PIXELS]
    valid = [place for place in rare if scene.can_map(*place)]
    if valid:
        rows, columns = np.transpose(valid)
        found = features_at(scene.stack, space.extractor, rows, columns, scene.threads, progress)
        numbers = np.append(numbers, old.numbers[rows, columns])
        channels = np.hstack([channels, found.channels])

    codes = old.codes[numbers - 1]
    channels = np.ascontiguousarray(channels.T)
    pixels = PriorPixels(old.legend, Prior(channels, codes, _WEIGHT, _ACCURACY, is_by_area=True))
    equal = np.ones(len(space.views)) / len(space.views)
    return OldMapPrior(old, pixels, joined_view(space.views, equal, space.pool_features.channels))
