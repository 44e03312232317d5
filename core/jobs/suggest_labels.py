"""Says where the next labels should go."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..features.at_pixels import features_at
from ..features.space import fit_feature_space
from ..imagery.scene import Scene
from ..inputs import Area, FilePath, Image, Labels, sources_of
from ..labels.classes import SortedLabels, sort_into_classes
from ..labels.rasterised import under_labels
from ..methods.bagging.fit import fit_bagging
from ..methods.label_checks import gather_labels
from ..methods.suggestions.suggester import Places, prepare_suggester
from ..model.model import Model
from ..output.publishing import Outputs
from ..output.table_file import TableFile
from ..runtime.dependencies import require
from ..runtime.feedback import Feedback
from ..runtime.running import running
from ..runtime.translation import tr
from ..settings import DEFAULT_SEED, BaggingSettings, check_settings
from ..table import Table
from .reading import open_scene

DEFAULT_COUNT = 10
_FIELDS = {"rank": int, "predicted": str, "runner_up": str, "confidence": float}


def suggest_labels(
    image: Image,
    labels: Labels | Sequence[Labels] | None = None,
    count: int = DEFAULT_COUNT,
    *,
    candidates: Area | None = None,
    output: FilePath | None = None,
    seed: int = DEFAULT_SEED,
    encoder: str = "auto",
    feedback: Feedback | None = None,
    threads: int | None = None,
) -> Table:
    """Up to `count` ranked points, within `candidates` and the image's extent.

    `labels` are those made so far, if any. `output` is a file to write the points to.
    """
    check_settings(suggestion_count=count)
    settings = BaggingSettings(seed=seed, encoder=encoder)
    require("scipy")
    sources = sources_of(image, labels, candidates)
    with running(feedback) as progress, Outputs(sources, progress) as outputs:
        points_file = TableFile(outputs, output)
        opening, sampling, offering, reading, fitting, choosing = progress.split(1, 1, 2, 1, 4, 2)
        known = sort_into_classes(labels, progress) if labels else None
        scene = open_scene(image, known, threads, opening)
        space = fit_feature_space(scene, settings.context, settings.encoder, sampling)
        progress.info(space.encoder_note)
        suggester = prepare_suggester(scene, space, candidates, count, seed, offering)
        offered = suggester.candidates.pixels
        is_free, features, fit = np.ones(len(offered.rows), bool), None, None
        if known and known.labels:
            gathering, comparing, extracting = reading.split(1, 1, 1)
            pixels = gather_labels(scene, known, gathering)
            is_free = ~under_labels(
                scene.stack.grid, known, offered.rows, offered.columns, comparing
            )
            if len(pixels):
                features = features_at(
                    scene.stack, space.extractor, pixels.rows, pixels.columns, threads, extracting
                )
            if features and len(pixels.legend) > 1:
                fit = fit_bagging(scene, space, pixels, features, settings, fitting)
        if fit is None:
            progress.info(
                tr("With fewer than two classes, the points just cover the image's variety.")
            )
        chosen = suggester.choose(count, is_free, features, fit, choosing)
        if len(chosen) < count:
            progress.warn(tr("There was only room for {count} point(s).").format(count=len(chosen)))
        table = _table(scene, suggester.candidates, chosen, fit.model if fit else None, known)
        points_file.write(table)
    return table


def _table(
    scene: Scene,
    places: Places,
    chosen: np.ndarray,
    model: Model | None,
    known: SortedLabels | None,
) -> Table:
    guesses: list[tuple[object, ...]] = [(None, None, None)] * len(chosen)
    if model:
        probabilities = model.probabilities(places.features)[:, 0, chosen]
        winner, runner_up = np.argsort(-probabilities, axis=0, kind="stable")[:2]
        guesses = [
            (model.legend[first].name, model.legend[second].name, confidence)
            for first, second, confidence in zip(
                winner, runner_up, probabilities.max(axis=0).tolist()
            )
        ]
    # The empty field matches the labels' own, so that the two layers can be merged.
    name, kind = (known.field, known.layers[0].field_type) if known else ("class", str)
    fields = {f"{each}_" if each == name.lower() else each: k for each, k in _FIELDS.items()}
    rows = [(rank, *guess, None) for rank, guess in enumerate(guesses, 1)]
    grid = scene.stack.grid
    points = grid.centres(places.pixels.rows[chosen], places.pixels.columns[chosen])
    choices = {each.name: each.label or each.code for each in known.legend} if known else {}
    return Table(fields | {name: kind}, rows, points, grid.crs, name, choices)
