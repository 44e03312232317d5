"""Says where the next labels should go."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..imagery.sampling.scene import Scene
from ..inputs import Area, FilePath, Image, Labels, sources_of
from ..labels.classes import SortedLabels
from ..methods.prepared import prepare
from ..methods.suggestions.suggester import Places, prepare_suggester
from ..model.model import Model
from ..output.publishing import Outputs
from ..output.table_file import TableFile
from ..runtime.dependencies import require
from ..runtime.feedback import Feedback
from ..runtime.running import running
from ..runtime.translation import tr
from ..settings import DEFAULT_SEED, BaggingSettings, ChangeSettings, check_settings
from ..table import Table
from .reading import read_inputs

DEFAULT_COUNT = 10
_FIELDS = {"rank": int, "predicted": str, "runner_up": str, "confidence": float}


def suggest_labels(
    image: Image,
    labels: Labels | Sequence[Labels] | None = None,
    count: int = DEFAULT_COUNT,
    *,
    after: Image | None = None,
    candidates: Area | None = None,
    output: FilePath | None = None,
    seed: int = DEFAULT_SEED,
    encoder: str = "auto",
    feedback: Feedback | None = None,
    threads: int | None = None,
) -> Table:
    """Up to `count` ranked points, within `candidates` and the image's extent.

    `labels` are those made so far, if any. `output` is a file to write the points to. With
    `after`, the points serve a map of the change from `image` to that later date.

    Example:
        labels = read_labels("training.gpkg", "class")
        suggest_labels(Image(["scene.tif"]), labels, count=5, output="next.gpkg")
    """
    check_settings(suggestion_count=count)
    pair = ChangeSettings(seed=seed, encoder=encoder) if after else None
    settings = pair or BaggingSettings(seed=seed, encoder=encoder)
    require("scipy")
    sources = sources_of(image, after, labels, candidates)
    with running(feedback) as progress, Outputs(sources, progress) as outputs:
        points_file = TableFile(outputs, output)
        reading, preparing, offering, learning, choosing = progress.split(2, 1, 2, 4, 2)
        images = [image, after] if after else [image]
        inputs = read_inputs(images, labels, None, threads, reading, pair)
        scene = inputs.scene
        known = inputs.labels
        prepared = prepare(scene, settings, preparing)
        progress.info(prepared.space.encoder_note)
        suggester = prepare_suggester(scene, prepared.space, candidates, count, seed, offering)
        learned = prepared.learn(inputs.pixels, learning)
        if learned.model is None:
            progress.info(
                tr("With fewer than two classes, the points just cover the image's variety.")
            )
        chosen = suggester.choose(count, learned, (), choosing)
        if len(chosen) < count:
            progress.warn(tr("There was only room for {count} point(s).").format(count=len(chosen)))
        table = _table(scene, suggester.candidates, chosen, learned.model, known)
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
    fields = {}
    for field, field_type in _FIELDS.items():
        is_taken = field == name.lower()
        fields[f"{field}_" if is_taken else field] = field_type
    rows = [(rank, *guess, None) for rank, guess in enumerate(guesses, 1)]
    grid = scene.stack.grid
    points = grid.centres(places.pixels.rows[chosen], places.pixels.columns[chosen])
    choices = {each.name: each.label or each.code for each in known.legend} if known else {}
    return Table(fields | {name: kind}, rows, points, grid.crs, name, choices)
