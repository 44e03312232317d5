"""Chooses the places where a label would help most."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from ...features.extraction import FeatureTile
from ...features.scaling import BandScaling, standard_scores
from ...features.space import FeatureSpace, sampled_features
from ...features.views import joined_view
from ...geometry.grid import Grid
from ...imagery.opening import open_mask
from ...imagery.sampling.sampled_windows import (
    ImageSample,
    PixelSample,
    imputed_sample,
    sample_tiles,
)
from ...imagery.sampling.scene import Scene
from ...inputs import Area
from ...labels.rasterised import under_labels
from ...runtime.errors import ImageError
from ...runtime.feedback import Progress
from ...runtime.translation import tr
from ..prepared import Learned
from .choosing import clarity, contrast, facility_location, uncertainty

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
    """Suggests places to label, among the `candidates`.

    `demand` stands for the whole image. Neither it nor the candidates depend on the labels.
    """

    grid: Grid
    space: FeatureSpace
    candidates: Places
    demand: Places

    def choose(
        self,
        count: int,
        learned: Learned,
        passed_over: Collection[tuple[float, float]],
        progress: Progress,
    ) -> np.ndarray:
        """Up to `count` of the candidates, best first. None is under a label, or `passed_over`."""
        offered = self.candidates.pixels
        labelled = learned.features
        points = self.grid.centres(offered.rows, offered.columns).tolist()
        is_free = np.array([tuple(point) not in passed_over for point in points])
        if learned.pixels:
            labels = learned.pixels.labels
            quiet = progress.split(0, 1)[0]
            is_free &= ~under_labels(self.grid, labels, offered.rows, offered.columns, quiet)
        free = np.flatnonzero(is_free)
        if not len(free):
            raise _no_candidate_error()
        views = self.space.views
        demand = self.demand.clarity
        if learned.fit and learned.model:
            view = learned.fit.first.view
            demand = demand * uncertainty(learned.model.probabilities(self.demand.features)[:, 0])
        else:
            equal = np.ones(len(views)) / len(views)
            view = joined_view(views, equal, self.space.pool_features.channels)

        def weighted(features: FeatureTile) -> np.ndarray:
            return view.of(features.channels).T

        image = weighted(self.demand.features)
        known = weighted(labelled) if labelled else image[:0]
        candidates = weighted(self.candidates.features)[free]
        merit = self.candidates.clarity[free]
        chosen = facility_location(candidates, merit, image, demand, known, count, progress.advance)
        return free[chosen]


def prepare_suggester(
    scene: Scene, space: FeatureSpace, area: Area | None, count: int, seed: int, progress: Progress
) -> Suggester:
    """Draws enough candidates for `count` suggestions, within `area` and the image's extent."""
    sampling, extracting_offered, extracting_typical = progress.split(1, 1, 1)
    offered = _where_allowed(scene, area, sampling).draw(_CANDIDATES + count, seed + 2)
    typical = scene.sample.draw(_DEMAND_PIXELS, seed + 3)
    scaling = standard_scores(typical.values)
    offered_contrast = _contrast(offered, scaling)
    typical_contrast = _contrast(typical, scaling)
    measured = typical_contrast[np.isfinite(typical_contrast)]
    usual = max(float(np.median(measured)), 1e-3) if len(measured) else 1.0
    offered_features = sampled_features(scene, offered, space.extractor, extracting_offered)
    candidates = Places(offered, offered_features, clarity(offered_contrast, usual))
    typical_features = sampled_features(scene, typical, space.extractor, extracting_typical)
    demand = Places(typical, typical_features, clarity(typical_contrast, usual))
    return Suggester(scene.stack.grid, space, candidates, demand)


def _where_allowed(scene: Scene, area: Area | None, progress: Progress) -> ImageSample:
    stack = scene.stack.frame
    if area is None and stack.extent == stack.grid.window:
        return scene.sample
    mask = open_mask(area, stack, progress) if area else None
    bounds = stack.extent.intersection(stack.bounds).intersection(
        mask.bounds if mask else stack.extent
    )
    tiles = sample_tiles(scene.stack, bounds, mask, progress)
    sample = imputed_sample(tiles, scene.gaps)
    if sample is None:
        raise _no_candidate_error()
    return sample


def _no_candidate_error() -> ImageError:
    return ImageError(
        tr("No valid, unlabelled pixel lies in the candidate area and the extent. Widen them.")
    )


def _contrast(pixels: PixelSample, scaling: BandScaling) -> np.ndarray:
    blocks, valid = pixels.neighbourhoods()
    return contrast(scaling.apply(blocks.reshape(len(blocks), -1)).reshape(blocks.shape), valid)
