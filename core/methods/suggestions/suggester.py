"""Chooses the places where a label would help most."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...features.extraction import FeatureTile
from ...features.scaling import BandScaling, standard_scores
from ...features.space import FeatureSpace, sampled_features
from ...imagery.opening import open_mask
from ...imagery.sampling import ImageSample, PixelSample, filled_sample, sample_tiles
from ...imagery.scene import Scene
from ...inputs import Area
from ...runtime.errors import ImageError
from ...runtime.feedback import Progress
from ...runtime.translation import tr
from ..bagging.fit import BaggingFit
from .choosing import clarity, contrast, doubt, facility_location

_CANDIDATES = 2000
_DEMAND_PIXELS = 3000


@dataclass(frozen=True)
class Places:
    """Sampled `pixels`, their `features`, and how clearly a person could tell each one's class."""

    pixels: PixelSample
    features: FeatureTile
    clarity: np.ndarray


@dataclass(frozen=True)
class Suggester:
    """`candidates` are where a label may go, and `demand` stands for the whole image.

    Neither depends on the labels.
    """

    space: FeatureSpace
    candidates: Places
    demand: Places

    def choose(
        self,
        count: int,
        is_free: np.ndarray,
        labelled: FeatureTile | None,
        fit: BaggingFit | None,
        progress: Progress,
    ) -> np.ndarray:
        """Up to `count` of the candidates that are free, best first.

        `labelled` are the features of the labels so far, and `fit` what was fitted to them.
        """
        free = np.flatnonzero(is_free)
        if not len(free):
            raise _nowhere()
        count_of_views, demand = len(self.space.views), self.demand.clarity
        view = fit.view if fit else self.space.joined_view(np.ones(count_of_views) / count_of_views)
        if fit:
            demand = demand * doubt(fit.model.probabilities(self.demand.features)[:, 0])

        def weighted(features: FeatureTile) -> np.ndarray:
            return view.of(features.channels).T

        image = weighted(self.demand.features)
        known = weighted(labelled) if labelled else image[:0]
        offers, merit = weighted(self.candidates.features)[free], self.candidates.clarity[free]
        return free[facility_location(offers, merit, image, demand, known, count, progress.advance)]


def prepare_suggester(
    scene: Scene, space: FeatureSpace, area: Area | None, count: int, seed: int, progress: Progress
) -> Suggester:
    """Draws enough candidates for `count` suggestions, within `area` and the image's extent."""
    sampling, *extracting = progress.split(1, 1, 1)
    offered = _where_allowed(scene, area, sampling).draw(_CANDIDATES + count, seed + 2)
    typical = scene.sample.draw(_DEMAND_PIXELS, seed + 3)
    scaling = standard_scores(typical.values)
    contrasts = _contrast(offered, scaling), _contrast(typical, scaling)
    measured = contrasts[1][np.isfinite(contrasts[1])]
    usual = max(float(np.median(measured)), 1e-3) if len(measured) else 1.0
    places = [
        Places(each, sampled_features(scene, each, space.extractor, step), clarity(own, usual))
        for each, own, step in zip((offered, typical), contrasts, extracting)
    ]
    return Suggester(space, *places)


def _where_allowed(scene: Scene, area: Area | None, progress: Progress) -> ImageSample:
    stack = scene.stack
    if area is None and stack.extent == stack.grid.window:
        return scene.sample
    mask = open_mask(area, stack, progress) if area else None
    bounds = stack.extent.intersection(stack.bounds).intersection(
        mask.bounds if mask else stack.extent
    )
    tiles = sample_tiles(stack, bounds, mask, progress)
    sample = filled_sample(tiles, scene.gaps)
    if sample is None:
        raise _nowhere()
    return sample


def _nowhere() -> ImageError:
    return ImageError(
        tr("No valid, unlabelled pixel lies in the candidate area and the extent. Widen them.")
    )


def _contrast(pixels: PixelSample, scaling: BandScaling) -> np.ndarray:
    blocks, valid = pixels.neighbourhoods()
    return contrast(scaling.apply(blocks.reshape(len(blocks), -1)).reshape(blocks.shape), valid)
