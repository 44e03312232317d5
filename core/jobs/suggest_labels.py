"""Says where the next labels should go."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..imagery.masks import open_mask
from ..imagery.sampling import ImageSample, PixelSample, sample_within
from ..imagery.stack import Stack
from ..imagery.survey import survey
from ..inputs import Area, FilePath, Image, Labels, sources_of
from ..labels.classes import sort_into_classes
from ..labels.rasterised import under_labels
from ..learning.scaling import BandScaling, standard_scores
from ..learning.suggestions import choose, clarity, contrast, doubt
from ..legend import Legend
from ..model.at_pixels import features_at
from ..output.publishing import Outputs
from ..output.table import Table
from ..output.table_file import TableFile
from ..runtime.dependencies import require
from ..runtime.errors import ImageError
from ..runtime.feedback import Feedback, Progress
from ..runtime.running import running
from ..runtime.translation import tr
from ..settings import DEFAULT_SEED, BaggingSettings, check_settings, check_type
from ..training.bagging import draw_samples, train
from ..training.label_checks import gather_labels
from ..training.scene import Scene

DEFAULT_COUNT = 10
_FIELDS = {"rank": int, "predicted": str, "runner_up": str, "confidence": float}
_CANDIDATES = 2000
_IMAGE_PIXELS = 3000


def suggest_labels(
    image: Image,
    labels: Labels | Sequence[Labels] | None = None,
    count: int = DEFAULT_COUNT,
    *,
    candidates: Area | None = None,
    output: FilePath | None = None,
    seed: int = DEFAULT_SEED,
    feedback: Feedback | None = None,
    threads: int | None = None,
) -> Table:
    """Ranked points within `candidates` and the image's extent."""
    check_type("image", image, Image)
    check_settings(suggestion_count=count, threads=threads)
    settings, rng = BaggingSettings(seed=seed), np.random.default_rng(seed)
    require("scipy")
    inputs = sources_of(image, labels, candidates)
    with running(feedback) as progress, Outputs(inputs, progress) as outputs:
        points_file = TableFile(outputs, output)
        surveying, labelling, reading, fitting, looking, choosing = progress.split(1, 1, 2, 4, 2, 2)
        known = sort_into_classes(labels, progress) if labels else None
        stack = Stack(image, progress)
        scene = Scene(stack, survey(stack, rng, surveying), threads)
        offered = _where_allowed(scene, candidates, rng, progress).draw(_CANDIDATES + count, rng)
        pixels, rows, columns = None, np.empty(0, int), np.empty(0, int)
        if known and known.labels:
            pixels = gather_labels(stack, known, labelling)
            rows, columns = pixels.rows, pixels.columns

        samples = draw_samples(scene, rows, columns, settings, reading)
        typical = scene.sample.draw(_IMAGE_PIXELS, rng)
        both = np.append(offered.rows, typical.rows), np.append(offered.columns, typical.columns)
        views = features_at(stack, samples.features, *both, threads, looking)
        weights, posteriors = np.full(len(views), 1 / len(views)), None
        if pixels and len(pixels.legend) > 1:
            trained = train(scene, pixels, samples, settings, fitting)
            weights, ensemble = trained.weighting.weights_, trained.ensemble
            posteriors = ensemble.posteriors(ensemble.scores([view.T for view in views]))
        else:
            progress.info(
                tr("With fewer than two classes, the points just cover the image's variety.")
            )

        gains = np.sqrt(weights).astype(np.float32)
        x = np.hstack([view * gain for view, gain in zip(views, gains)])
        labelled = np.hstack([view[: len(rows)] * gain for view, gain in zip(samples.views, gains)])
        offers = len(offered.rows)
        merit, demand = _clarities(offered, typical)
        if posteriors is not None:
            demand = demand * doubt(posteriors[:, offers:])
        free = np.arange(offers)
        if known and known.labels:
            free = free[~under_labels(stack.grid, known, offered.rows, offered.columns, looking)]
        if not len(free):
            raise _nowhere()
        chosen = free[
            choose(x[free], merit[free], x[offers:], demand, labelled, count, choosing.advance)
        ]
        if len(chosen) < count:
            progress.warn(tr("There was only room for {count} point(s).").format(count=len(chosen)))
        guesses: list[tuple[object, object, object]] = [(None, None, None)] * len(chosen)
        if pixels and posteriors is not None:
            guesses = _guesses(pixels.legend, posteriors[:, chosen])
        # The empty field matches the labels' own, so that the two layers can be merged.
        name, kind = (known.field, known.layers[0].field_type) if known else ("class", str)
        fields = {f"{n}_" if n == name.lower() else n: k for n, k in _FIELDS.items()}
        table = Table(
            fields | {name: kind},
            [(rank, *guess, None) for rank, guess in enumerate(guesses, 1)],
            stack.grid.centres(offered.rows[chosen], offered.columns[chosen]),
            stack.grid.crs,
        )
        points_file.write(table)
    return table


def _where_allowed(
    scene: Scene, candidates: Area | None, rng: np.random.Generator, progress: Progress
) -> ImageSample:
    stack = scene.stack
    if candidates is None and stack.extent == stack.grid.window:
        return scene.sample
    mask = open_mask(candidates, stack.grid) if candidates else None
    bounds = stack.extent.intersection(stack.bounds).intersection(
        mask.bounds if mask else stack.extent
    )
    sample = sample_within(stack, bounds, mask, rng, progress)
    if sample is None:
        raise _nowhere()
    return sample


def _nowhere() -> ImageError:
    return ImageError(
        tr("No valid, unlabelled pixel lies in the candidate area and the extent. Widen them.")
    )


def _clarities(offered: PixelSample, typical: PixelSample) -> tuple[np.ndarray, np.ndarray]:
    scaling = standard_scores(typical.values)
    contrasts = _contrast(offered, scaling), _contrast(typical, scaling)
    measured = contrasts[1][np.isfinite(contrasts[1])]
    usual = max(float(np.median(measured)), 1e-3) if len(measured) else 1.0
    return clarity(contrasts[0], usual), clarity(contrasts[1], usual)


def _contrast(pixels: PixelSample, scaling: BandScaling) -> np.ndarray:
    blocks, valid = pixels.neighbourhoods()
    return contrast(scaling.apply(blocks.reshape(len(blocks), -1)).reshape(blocks.shape), valid)


def _guesses(legend: Legend, posteriors: np.ndarray) -> list[tuple[object, object, object]]:
    winner, runner_up = np.argsort(-posteriors, axis=0, kind="stable")[:2]
    return [
        (legend[first].name, legend[second].name, confidence)
        for first, second, confidence in zip(winner, runner_up, posteriors.max(axis=0).tolist())
    ]
