"""BKM-SVM, from an image and labels, or none, to files."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict

import numpy as np

from ..inputs import FilePath, Image, Labels
from ..labels.labelled_pixels import LabelledPixels
from ..learning.arrays import spread_evenly
from ..learning.bagging import UNLABELLED
from ..learning.bkm import cluster
from ..learning.cluster_names import automatic_cluster_count, name_clusters, supported_by_labels
from ..learning.confident_regions import ConfidentRegion, confident_samples
from ..learning.ensemble import Ensemble, Member
from ..learning.scaling import BandScaling, unit_range
from ..learning.svm import ParameterSearch, SvmLearner, search_parameters
from ..legend import Legend, cluster_legend
from ..output.mapping import MapFiles, as_map_files
from ..output.table import Table
from ..reports.clusters import clusters_section, parameters_section
from ..runtime.dependencies import require
from ..runtime.errors import SettingError
from ..runtime.feedback import Feedback, Progress
from ..runtime.running import running
from ..runtime.translation import tr
from ..settings import BkmSvmSettings, check_type
from ..training.label_checks import warn_of_outvoted_classes
from ..training.scene import Fitted, Scene
from .classification import Classification, classify

DEFAULT_CLUSTER_COUNT = 6
_CLUSTERED_PIXELS, _CLUSTERED_VALUES = 40_000, 2**21
_MAX_SEARCHED_SAMPLES = 400
_MAX_LABELLED_PIXELS = 3000


def classify_by_bkm_svm(
    image: Image,
    labels: Labels | Sequence[Labels] | None,
    files: MapFiles | FilePath,
    settings: BkmSvmSettings | None = None,
    *,
    validation: Labels | None = None,
    feedback: Feedback | None = None,
    threads: int | None = None,
) -> Classification:
    chosen = settings or BkmSvmSettings()
    check_type("settings", chosen, BkmSvmSettings)
    require("scikit-learn", "scipy")

    def fit(scene: Scene, pixels: LabelledPixels | None, progress: Progress) -> Fitted:
        return _fit(scene, pixels, chosen, progress)

    with running(feedback) as progress:
        files = as_map_files(files)
        return classify(fit, image, labels, validation, files, chosen.seed, threads, progress)


def _fit(
    scene: Scene, pixels: LabelledPixels | None, settings: BkmSvmSettings, progress: Progress
) -> Fitted:
    clustering, sampling, searching = progress.split(1, 1, 3)
    scaling, clusterer, count = _cluster(scene, pixels, settings, clustering)
    clusters = cluster_legend([tr("Cluster {number}").format(number=n + 1) for n in range(count)])
    legend, cluster_classes, notes = clusters, np.arange(count), []
    if pixels:
        labelled = scaling.apply(pixels.values.T).T
        reached = clusterer.classify([labelled.T])
        legend = pixels.legend
        cluster_classes = name_clusters(reached, pixels.classes, pixels.shapes, count)
        notes += _describe_names(legend, cluster_classes)

    cluster_maps = [
        np.where(valid, clusterer.classify(scaling.views(values, valid)).reshape(valid.shape), 255)
        for values, valid in zip(scene.sample.values, scene.sample.valid)
    ]
    named = np.flatnonzero(cluster_classes != UNLABELLED).tolist()
    regions = confident_samples(
        cluster_maps,
        named,
        settings.sample_count,
        settings.ellipse_scale,
        settings.seed,
        sampling.advance,
    )
    values, patches, rows, columns = _gather(scene, regions)
    sample_clusters = np.array([regions[patch][0].cluster for patch in patches], int)
    x, y = scaling.apply(values.T).T, cluster_classes[sample_clusters]
    kept, weight = np.ones(len(y), bool), 1.0
    if pixels:
        kept = supported_by_labels(x, y, labelled, pixels.classes, pixels.shapes, settings.seed)
        # Together, the clusters' samples count for no more than the user's labels.
        weight = min(1.0, len(pixels) / max(int(kept.sum()), 1))
        rng = np.random.default_rng(settings.seed)
        own = spread_evenly(pixels.classes, pixels.shapes, _MAX_LABELLED_PIXELS, rng)
        x, y = np.vstack([x[kept], labelled[own]]), np.append(y[kept], pixels.classes[own])
    weights = np.where(np.arange(len(y)) < kept.sum(), weight, 1.0)

    search = _search(x, y, weights, settings.seed, searching)
    machine = SvmLearner(search.c, search.gamma).fit(x, y, weights).scorer_
    ensemble = Ensemble((Member(0, machine),))
    notes.append(_describe_search(search, int(kept.sum()), len(np.unique(patches[kept]))))
    for note in notes:
        progress.info(note)
    if pixels:
        warn_of_outvoted_classes(legend, pixels.classes, ensemble.classify([labelled.T]), progress)

    grid = scene.stack.grid
    records = [
        (legend[position].code, legend[position].name, weight, each + 1, patch + 1)
        for position, each, patch in zip(y, sample_clusters[kept].tolist(), patches[kept].tolist())
    ]
    fields = {"code": int, "class": str, "weight": float, "cluster": int, "patch": int}
    return Fitted(
        scene.model("bkmsvm", asdict(settings), scaling, ensemble, legend),
        Table(fields, records, grid.centres(rows[kept], columns[kept]), grid.crs),
        (pixels.values, pixels.classes) if pixels else (values, y),
        lambda: [
            clusters_section(clusters, cluster_maps, regions, notes[:-1]),
            parameters_section(search, notes[-1]),
        ],
        scene.model("clusters", {}, scaling, clusterer, clusters),
    )


def _cluster(
    scene: Scene, pixels: LabelledPixels | None, settings: BkmSvmSettings, progress: Progress
) -> tuple[BandScaling, Ensemble, int]:
    size = min(_CLUSTERED_PIXELS, _CLUSTERED_VALUES // len(scene.stack.used))
    values = scene.sample.draw(size, np.random.default_rng(settings.seed)).values
    scaling = unit_range(values)
    x = scaling.apply(values).T
    distinct = len(np.unique(x, axis=0))
    automatic = automatic_cluster_count(len(pixels.legend)) if pixels else DEFAULT_CLUSTER_COUNT
    count = settings.cluster_count or max(min(automatic, distinct), 2)
    if count > distinct:
        raise SettingError(
            tr(
                "“{layer}” has only {distinct} distinct pixel value(s), too few for {count} "
                "clusters. Ask for fewer clusters."
            ).format(layer=scene.stack.title, distinct=distinct, count=count)
        )
    centres = cluster(x, count, settings.method, settings.seed, progress.advance)
    progress.info(tr("Found {count} clusters.").format(count=len(centres.centres)))
    return scaling, Ensemble((Member(0, centres),)), len(centres.centres)


def _gather(
    scene: Scene, regions: Sequence[tuple[ConfidentRegion, np.ndarray]]
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The samples' (samples, bands) values, and each one's patch, row and column."""
    values, places = [np.empty((0, len(scene.stack.used)), np.float32)], [np.empty((0, 3), int)]
    for patch, (region, taken) in enumerate(regions):
        window = scene.sample.windows[region.map_index]
        values.append(scene.sample.values[region.map_index][:, taken[:, 0], taken[:, 1]].T)
        places.append(np.insert(taken + np.array([window.row, window.column]), 0, patch, axis=1))
    patches, rows, columns = np.vstack(places).T
    return np.vstack(values), patches, rows, columns


def _search(
    x: np.ndarray, y: np.ndarray, weights: np.ndarray, seed: int, progress: Progress
) -> ParameterSearch:
    searched = spread_evenly(y, y, _MAX_SEARCHED_SAMPLES, np.random.default_rng(seed))
    return search_parameters(x[searched], y[searched], weights[searched], seed, progress.advance)


def _describe_names(legend: Legend, cluster_classes: np.ndarray) -> list[str]:
    def numbers(position: int) -> str:
        return ", ".join(str(each + 1) for each in np.flatnonzero(cluster_classes == position))

    notes = [
        tr("“{name}” names cluster(s) {numbers}.").format(name=each.name, numbers=numbers(position))
        if numbers(position)
        else tr("“{name}” leads in no cluster, and is learned from its labels.").format(
            name=each.name
        )
        for position, each in enumerate(legend)
    ]
    if numbers(UNLABELLED):
        notes.append(
            tr(
                "No label reached cluster(s) {numbers}. They gave no samples, and their pixels go "
                "to the most similar class. Add a label there if they are something else."
            ).format(numbers=numbers(UNLABELLED))
        )
    return notes


def _describe_search(search: ParameterSearch, samples: int, patches: int) -> str:
    chosen = tr(
        "The SVM learned from {samples} confident pixels in {patches} patches, "
        "with C = {c:g} and gamma = {gamma:g}."
    ).format(samples=samples, patches=patches, c=search.c, gamma=search.gamma)
    if not search.folds:
        return chosen
    score = tr(
        "Its agreement with the clusters in {folds}-fold cross-validation is {agreement:.1%}. "
        "That is not the accuracy of the map."
    ).format(folds=search.folds, agreement=np.nanmax(search.agreement))
    return f"{chosen} {score}"
