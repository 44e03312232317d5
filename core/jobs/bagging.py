"""Semilabeled bagging, from an image and labels to files."""

from __future__ import annotations

from dataclasses import asdict, dataclass, replace
from typing import Callable

import numpy as np

from ..dependencies import require
from ..errors import LabelError, SettingError
from ..feedback import Feedback, Progress
from ..inputs import FilePath, Image, Labels
from ..learning.arrays import Array
from ..learning.bagging import UNLABELLED, Learner, SemilabeledBagging
from ..learning.context import Context, fit_context
from ..learning.ensemble import Ensemble, Member
from ..learning.network import NetworkLearner
from ..learning.scales import ScaleWeighting, touching_groups
from ..learning.scaling import standard_scores
from ..learning.svm import SvmLearner
from ..model import Features
from ..raster.labelled_pixels import LabelledPixels
from ..raster.pixel_features import features_at
from ..reports.page import paragraphs, section
from ..settings import BaggingSettings
from ..table import Table
from ..translation import tr
from .classification import Classification, classify
from .label_checks import describe_left_out_labels, describe_scales, warn_of_outvoted_classes
from .mapping import MapFiles, as_map_files
from .running import running
from .training import Fitted, Scene

_LEAST_POOL, _LARGEST_POOL = 10_000, 60_000
_STATISTICS_PIXELS, _STATISTICS_VALUES = 20_000, 2**21


def classify_by_bagging(
    image: Image,
    labels: Labels,
    files: MapFiles | FilePath,
    settings: BaggingSettings | None = None,
    *,
    validation: Labels | None = None,
    feedback: Feedback | None = None,
    threads: int | None = None,
) -> Classification:
    chosen, files = settings or BaggingSettings(), as_map_files(files)
    if files.clusters:
        raise SettingError(tr("Bagging makes no clusters. Use BKM-SVM, or leave that file out."))
    require("scipy", *["scikit-learn"] * (chosen.learner == "svm"))

    def fit(scene: Scene, pixels: LabelledPixels | None, progress: Progress) -> Fitted:
        if pixels is None:
            raise LabelError(tr("Bagging needs training labels. Without any, use BKM-SVM."))
        reading, fitting = progress.split(1, 4)
        samples = draw_samples(scene, pixels.rows, pixels.columns, chosen, reading)
        return _fit(scene, pixels, samples, chosen, fitting)

    with running(feedback) as progress:
        return classify(fit, image, labels, validation, files, chosen.seed, threads, progress)


@dataclass(frozen=True)
class Samples:
    """The labelled pixels, and after them a pool of unlabelled ones from all over the image."""

    features: Features
    rows: Array
    columns: Array
    views: list[Array]  # (samples, features) for each


def draw_samples(
    scene: Scene, rows: Array, columns: Array, settings: BaggingSettings, progress: Progress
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
    bagging: SemilabeledBagging
    weighting: ScaleWeighting
    y: Array
    groups: Array


def train(
    pixels: LabelledPixels, samples: Samples, settings: BaggingSettings, progress: Progress
) -> Trained:
    weighing, bagging = progress.split(1, 3)
    unknown = np.full(len(samples.rows) - len(pixels), UNLABELLED)
    y = np.append(pixels.classes, unknown)
    groups = touching_groups(pixels.rows, pixels.columns, pixels.classes, pixels.shapes)
    groups = np.append(groups, unknown)
    weighting = ScaleWeighting(settings.seed).fit(samples.views, y, groups, weighing.advance)
    pixels_per_group = len(pixels) / (groups.max() + 1)
    ensemble = SemilabeledBagging(
        _learner_factory(settings, pixels_per_group, progress),
        settings.members,
        settings.ratio,
        settings.threshold,
        settings.voting,
        settings.seed,
    ).fit(
        samples.views,
        y,
        weighting.member_views(settings.members),
        weighting.consensus_ if settings.context == "auto" else None,
        bagging.advance,
    )
    return Trained(ensemble, weighting, y, groups)


def _learner_factory(
    settings: BaggingSettings, pixels_per_group: float, progress: Progress
) -> Callable[[int], Learner]:
    if settings.learner == "svm":
        return lambda _: SvmLearner()
    return lambda seed: NetworkLearner(
        settings.hidden_units, pixels_per_group, seed=seed, on_iteration=progress.check
    )


def _fit(
    scene: Scene,
    pixels: LabelledPixels,
    samples: Samples,
    settings: BaggingSettings,
    progress: Progress,
) -> Fitted:
    trained = train(pixels, samples, settings, progress)
    ensemble = trained.bagging.ensemble_
    notes = describe_scales(samples.features, ensemble)
    notes += describe_left_out_labels(trained.weighting, pixels, trained.groups, progress)
    notes.append(_describe_semilabeled(trained.bagging, settings, len(pixels)))
    for note in notes:
        progress.info(note)
    predicted = ensemble.classify([view[: len(pixels)].T for view in samples.views])
    warn_of_outvoted_classes(pixels.legend, pixels.classes, predicted, progress)
    features, ensemble = _without_unused_views(samples.features, ensemble)
    return Fitted(
        scene.model("bagging", asdict(settings), features, ensemble, pixels.legend),
        _semilabeled_table(scene, pixels, samples, trained.bagging),
        (pixels.values, pixels.classes),
        lambda: [section(tr("How the ensemble learned"), paragraphs(notes))],
    )


def _describe_semilabeled(
    bagging: SemilabeledBagging, settings: BaggingSettings, labelled: int
) -> str:
    return tr(
        "{members} member(s) learned from {labelled} labelled pixels, and from {drawn} "
        "semilabeled ones of the {wanted} that they could have taken between them."
    ).format(
        members=settings.members,
        labelled=labelled,
        drawn=sum(len(each.samples) for each in bagging.semilabeled_),
        wanted=round(settings.ratio * labelled) * (settings.members - 1),
    )


def _without_unused_views(features: Features, ensemble: Ensemble) -> tuple[Features, Ensemble]:
    if not isinstance(features, Context):
        return features, ensemble
    used = sorted({member.view for member in ensemble.members})
    members = tuple(Member(used.index(member.view), member.scorer) for member in ensemble.members)
    scales = tuple(features.scales[view] for view in used)
    return replace(features, scales=scales), replace(ensemble, members=members)


def _semilabeled_table(
    scene: Scene, pixels: LabelledPixels, samples: Samples, bagging: SemilabeledBagging
) -> Table:
    rows = [
        (pixels.legend[position].code, pixels.legend[position].name, weight, member)
        for member, drawn in enumerate(bagging.semilabeled_)
        for position, weight in zip(drawn.classes.tolist(), drawn.weights.tolist())
    ]
    chosen = np.concatenate([drawn.samples for drawn in bagging.semilabeled_])
    grid = scene.stack.grid
    points = grid.centres(samples.rows[chosen], samples.columns[chosen])
    return Table(
        {"code": int, "class": str, "weight": float, "member": int}, rows, points, grid.crs
    )
