"""Trains the bagged ensemble, for mapping and for suggesting labels."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Callable

import numpy as np

from ..labels.labelled_pixels import LabelledPixels
from ..learning.bagging import UNLABELLED, Learner, Semilabeled, SemilabeledBagging
from ..learning.context import Context, fit_context
from ..learning.ensemble import Ensemble
from ..learning.network import NetworkLearner
from ..learning.scaling import standard_scores
from ..learning.svm import SvmLearner
from ..learning.view_weighting import ViewWeighting, touching_groups
from ..model.at_pixels import features_at
from ..model.model import Features
from ..runtime.feedback import Progress
from ..settings import BaggingSettings
from .scene import Scene

_POLYGON_PIXELS = 5
_RELIABLE_ACCURACY = 2 / 3
_LEAST_POOL, _LARGEST_POOL = 10_000, 60_000
_STATISTICS_PIXELS, _STATISTICS_VALUES = 20_000, 2**21


@dataclass(frozen=True)
class Samples:
    """The labelled pixels, and after them a pool of unlabelled ones from all over the image."""

    features: Features
    rows: np.ndarray
    columns: np.ndarray
    views: list[np.ndarray]  # (samples, features) for each


def draw_samples(
    scene: Scene,
    rows: np.ndarray,
    columns: np.ndarray,
    settings: BaggingSettings,
    progress: Progress,
) -> Samples:
    stack, rng = scene.stack, np.random.default_rng(settings.seed)
    typical = scene.sample.draw(min(_STATISTICS_PIXELS, _STATISTICS_VALUES // len(stack.used)), rng)
    size = min(max(_LEAST_POOL, round(3 * settings.ratio * len(rows))), _LARGEST_POOL)
    pool, width = scene.sample.draw(size, rng), stack.grid.columns
    unlabelled = ~np.isin(pool.rows * width + pool.columns, rows * width + columns)
    all_rows = np.append(rows, pool.rows[unlabelled])
    all_columns = np.append(columns, pool.columns[unlabelled])
    if settings.context == "off":
        scaling = standard_scores(typical.values)
        (labelled,) = features_at(stack, scaling, rows, columns, scene.threads, progress)
        view = np.vstack([labelled, scaling.apply(pool.values[:, unlabelled]).T])
        return Samples(scaling, all_rows, all_columns, [view])
    context = fit_context(typical.values, *typical.neighbourhoods())
    views = features_at(stack, context, all_rows, all_columns, scene.threads, progress)
    context, views = context.standardised(views)
    return Samples(context, all_rows, all_columns, views)


@dataclass(frozen=True)
class Trained:
    ensemble: Ensemble
    semilabeled: list[Semilabeled]
    weighting: ViewWeighting
    groups: np.ndarray


def train(
    scene: Scene,
    pixels: LabelledPixels,
    samples: Samples,
    settings: BaggingSettings,
    progress: Progress,
) -> Trained:
    weighing, reading, weighing_again, bagging = progress.split(1, 0.2, 0.2, 3)
    unknown = np.full(len(samples.rows) - len(pixels), UNLABELLED)
    y = np.append(pixels.classes, unknown)
    groups = touching_groups(pixels.rows, pixels.columns, pixels.classes, pixels.shapes)
    in_polygon = np.flatnonzero(np.bincount(groups)[groups] >= _POLYGON_PIXELS)
    groups, lessons = np.append(groups, unknown), samples.views
    weighting = ViewWeighting(settings.seed).fit(
        samples.views, y, groups, lessons, weighing.advance
    )
    # Smoothing shrinks a polygon to one example. Where such examples say little of each other,
    # the polygons' unsmoothed pixels, which show each class's whole range, teach more.
    unreliable = (weighting.rough_accuracy(y, groups) or 0) < _RELIABLE_ACCURACY
    if unreliable and len(in_polygon) and isinstance(samples.features, Context):
        places = samples.rows[in_polygon], samples.columns[in_polygon]
        alone = features_at(
            scene.stack, samples.features.unsmoothed(), *places, scene.threads, reading
        )
        lessons = [view.copy() for view in samples.views]
        for lesson, features in zip(lessons, alone):
            lesson[in_polygon] = features
        weighting.fit(samples.views, y, groups, lessons, weighing_again.advance)
    pixels_per_group = len(pixels) / (groups.max() + 1)
    fitted = SemilabeledBagging(
        _learner_factory(settings, pixels_per_group, progress),
        settings.members,
        settings.ratio,
        settings.threshold,
        settings.voting,
        settings.seed,
    ).fit(
        lessons,
        y,
        weighting.member_views(settings.members),
        weighting.consensus_ if settings.context == "auto" else None,
        bagging.advance,
    )
    return Trained(fitted.ensemble_, fitted.semilabeled_, weighting, groups)


def _learner_factory(
    settings: BaggingSettings, pixels_per_group: float, progress: Progress
) -> Callable[[int], Learner]:
    if settings.learner == "svm":
        return lambda _: SvmLearner()
    return lambda seed: NetworkLearner(
        settings.hidden_units, pixels_per_group, seed=seed, on_iteration=progress.check
    )
