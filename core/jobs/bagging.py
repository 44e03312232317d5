"""Semilabeled bagging, from an image and labels to files."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, replace

import numpy as np

from ..inputs import FilePath, Image, Labels
from ..labels.labelled_pixels import LabelledPixels
from ..learning.bagging import Semilabeled
from ..learning.context import Context
from ..learning.ensemble import Ensemble, Member
from ..model.model import Features
from ..output.mapping import MapFiles, as_map_files
from ..output.table import Table
from ..reports.page import paragraphs, section
from ..runtime.dependencies import require
from ..runtime.errors import LabelError, SettingError
from ..runtime.feedback import Feedback, Progress
from ..runtime.running import running
from ..runtime.translation import tr
from ..settings import BaggingSettings, check_type
from ..training.bagging import Samples, draw_samples, train
from ..training.label_checks import (
    describe_left_out_labels,
    describe_scales,
    warn_of_outvoted_classes,
)
from ..training.scene import Fitted, Scene
from .classification import Classification, classify


def classify_by_bagging(
    image: Image,
    labels: Labels | Sequence[Labels],
    files: MapFiles | FilePath,
    settings: BaggingSettings | None = None,
    *,
    validation: Labels | None = None,
    feedback: Feedback | None = None,
    threads: int | None = None,
) -> Classification:
    chosen, files = settings or BaggingSettings(), as_map_files(files)
    check_type("settings", chosen, BaggingSettings)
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


def _fit(
    scene: Scene,
    pixels: LabelledPixels,
    samples: Samples,
    settings: BaggingSettings,
    progress: Progress,
) -> Fitted:
    trained = train(scene, pixels, samples, settings, progress)
    ensemble = trained.ensemble
    notes = describe_scales(samples.features, ensemble)
    notes += describe_left_out_labels(trained.weighting, pixels, trained.groups, progress)
    notes.append(_describe_semilabeled(trained.semilabeled, settings, len(pixels)))
    for note in notes:
        progress.info(note)
    predicted = ensemble.classify([view[: len(pixels)].T for view in samples.views])
    warn_of_outvoted_classes(pixels.legend, pixels.classes, predicted, progress)
    features, ensemble = _without_unused_views(samples.features, ensemble)
    return Fitted(
        scene.model("bagging", asdict(settings), features, ensemble, pixels.legend),
        _semilabeled_table(scene, pixels, samples, trained.semilabeled),
        (pixels.values, pixels.classes),
        lambda: [section(tr("How the ensemble learned"), paragraphs(notes))],
    )


def _describe_semilabeled(
    semilabeled: list[Semilabeled], settings: BaggingSettings, labelled: int
) -> str:
    return tr(
        "{members} member(s) learned from {labelled} labelled pixels, and from {drawn} "
        "semilabeled ones of the {wanted} that they could have taken between them."
    ).format(
        members=settings.members,
        labelled=labelled,
        drawn=sum(len(each.samples) for each in semilabeled),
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
    scene: Scene, pixels: LabelledPixels, samples: Samples, semilabeled: list[Semilabeled]
) -> Table:
    rows = [
        (pixels.legend[position].code, pixels.legend[position].name, weight, member)
        for member, drawn in enumerate(semilabeled)
        for position, weight in zip(drawn.classes.tolist(), drawn.weights.tolist())
    ]
    chosen = np.concatenate([drawn.samples for drawn in semilabeled])
    grid = scene.stack.grid
    points = grid.centres(samples.rows[chosen], samples.columns[chosen])
    return Table(
        {"code": int, "class": str, "weight": float, "member": int}, rows, points, grid.crs
    )
