"""Fits BKM-SVM to an image, and to labelled pixels if there are any."""

from __future__ import annotations

from dataclasses import asdict, replace

import numpy as np

from ...features.at_pixels import features_at
from ...features.context_fitting import ViewPlan
from ...features.scaling import unit_range
from ...features.space import (
    FeatureSpace,
    band_space,
    context_space,
    pool_of,
    window_features,
    with_encoder,
    with_side_layers,
)
from ...features.views import View, mixed_view
from ...imagery.sampling.sampled_windows import PixelSample
from ...imagery.sampling.scene import Scene
from ...labels.labelled_pixels import LabelledPixels
from ...legend import Legend, cluster_legend
from ...model.ensemble import Ensemble
from ...model.svm import SupportVectorMachine
from ...runtime.errors import SettingError
from ...runtime.feedback import Progress
from ...runtime.translation import tr
from ...settings import DEFAULT_CLUSTER_COUNT, BkmSvmSettings
from ...table import Table
from ..fitted import Fitted, model_of
from ..label_checks import warn_of_outvoted_classes
from ..samples import Samples
from .cluster_names import UNNAMED, automatic_cluster_count
from .cluster_svm import ClusterSvm

# Without labels to choose by, a middling amount of smoothing serves most images.
CLUSTERING_VIEWS = (ViewPlan(3, "principal"), ViewPlan(3, "noise fraction"))
# Brings the features near the unit range, for which the paper's values of gamma are meant.
CLUSTERING_SCALE = 0.2
# Left to colour, k-means splits a cover into its sunlit and shaded parts.
_ENCODER_EMPHASIS = 3
_POOL_PIXELS = 5000
_CLUSTERED_PIXELS = 40_000
_CLUSTERED_VALUES = 2**21


def fit_bkm_svm(
    scene: Scene, pixels: LabelledPixels | None, settings: BkmSvmSettings, progress: Progress
) -> tuple[Fitted, ClusterSvm]:
    """The models of the map and of its clusters, and the estimator behind them."""
    smoothing, extracting, labelling, fitting = progress.split(0.5, 0.5, 0.1, 5)
    size = min(_CLUSTERED_PIXELS, _CLUSTERED_VALUES // len(scene.stack.bands))
    drawn = scene.sample.draw(size, settings.seed).with_rare_values()
    space = _clustering_space(scene, drawn, settings, smoothing)
    extractor = space.extractor
    (view,) = space.views
    tiles = window_features(scene, scene.sample, extractor, extracting)
    windows = [(view.of(t.channels).reshape(-1, *t.valid.shape), t.valid) for t in tiles]
    x = np.hstack(
        [each[:, rows, columns] for (each, _), (rows, columns) in zip(windows, drawn.picks)]
    ).T
    labels = None
    if pixels:
        found = features_at(
            scene.stack, extractor, pixels.rows, pixels.columns, scene.threads, labelling
        )
        labels = Samples(view.of(found.channels).T, pixels.classes, pixels.shapes)

    count = _cluster_count(scene, drawn.values.T, pixels, settings)
    method = ClusterSvm(
        count, settings.sample_count, settings.ellipse_scale, settings.method, settings.seed
    )
    method.fit(x, windows, labels, fitting.advance)

    clusters = cluster_legend(len(method.cluster_classes_))
    legend = pixels.legend if pixels else clusters
    narrow_view, machine = narrowed(view, method.scorer_)
    ensemble = Ensemble.of_equals(narrow_view, [machine])
    model = model_of(scene, "bkmsvm", asdict(settings), extractor, ensemble, legend)
    notes = [space.encoder_note, tr("Found {count} clusters.").format(count=len(clusters))]
    if pixels:
        notes += _describe_names(legend, method.cluster_classes_)
        warn_of_outvoted_classes(legend, pixels.classes, model.classify(found).classes[0], progress)
    fitted = Fitted(
        model,
        _samples_table(scene, method, legend),
        (pixels.values, pixels.classes) if pixels else _sample_signatures(scene, method),
        [*notes, _describe_search(method)],
        model_of(
            scene, "bkmsvm", {}, extractor, Ensemble.of_equals(view, [method.clusterer_]), clusters
        ),
    )
    return fitted, method


def narrowed(view: View, machine: SupportVectorMachine) -> tuple[View, SupportVectorMachine]:
    """A view and a machine that give the same scores, from no more features than channels.

    Both kinds of component are mixtures of the same few channels. Rotating them into that span
    keeps every distance between pixels, which is all that the kernel sees.
    """
    if view.projection is None:
        return view, machine
    axes, _ = np.linalg.qr(view.projection[:, :-1])
    rotated = replace(view, projection=axes.T @ view.projection)
    return rotated, replace(machine, vectors=machine.vectors @ axes)


def _clustering_space(
    scene: Scene, drawn: PixelSample, settings: BkmSvmSettings, progress: Progress
) -> FeatureSpace:
    """A feature space with a single view, since there may be no labels to weigh several by."""
    pool = pool_of(scene, _POOL_PIXELS).with_rare_values()
    sampling, encoding = progress.split(1, 3)
    if settings.context == "off":
        space = band_space(scene, unit_range(drawn.values), pool, sampling)
    else:
        space = context_space(scene, CLUSTERING_VIEWS, pool, sampling)
        channels = len(space.pool_features.channels)
        projection = np.vstack([each.matrix(channels) for each in space.views])
        space = replace(space, views=[View(projection * np.float32(CLUSTERING_SCALE))])
    space = with_encoder(scene, space, settings.encoder, encoding, _ENCODER_EMPHASIS)
    space = with_side_layers(scene, space)
    (view,) = space.views
    for side in space.side_views.values():  # each counts as much as any band
        view = mixed_view(view, side, 1 / len(scene.stack.bands), space.pool_features.channels)
    return replace(space, views=[view])


def _cluster_count(
    scene: Scene, values: np.ndarray, pixels: LabelledPixels | None, settings: BkmSvmSettings
) -> int:
    distinct = len(np.unique(values, axis=0))
    automatic = automatic_cluster_count(len(pixels.legend)) if pixels else DEFAULT_CLUSTER_COUNT
    count = settings.cluster_count or max(min(automatic, distinct), 2)
    if count > distinct:
        raise SettingError(
            tr(
                "“{layer}” has only {distinct} distinct pixel value(s), too few for {count} "
                "clusters. Ask for fewer clusters."
            ).format(layer=scene.stack.title, distinct=distinct, count=count)
        )
    return count


def _samples_table(scene: Scene, method: ClusterSvm, legend: Legend) -> Table:
    samples = method.samples_
    grid = scene.stack.grid
    corners = np.array([(each.row, each.column) for each in scene.sample.windows])[samples.windows]
    points = grid.centres(corners[:, 0] + samples.rows, corners[:, 1] + samples.columns)
    rows = [
        (legend[at].code, legend[at].name, method.sample_weight_, int(cluster) + 1, int(patch) + 1)
        for at, cluster, patch in zip(samples.classes, samples.clusters, samples.regions)
    ]
    fields = {"code": int, "class": str, "weight": float, "cluster": int, "patch": int}
    return Table(fields, rows, points, grid.crs)


def _sample_signatures(scene: Scene, method: ClusterSvm) -> tuple[np.ndarray, np.ndarray]:
    samples = method.samples_
    places = zip(samples.windows, samples.rows, samples.columns)
    return np.array([scene.sample.values[w][:, r, c] for w, r, c in places]), samples.classes


def _describe_names(legend: Legend, cluster_classes: np.ndarray) -> list[str]:
    def numbers(position: int) -> str:
        return ", ".join(str(each + 1) for each in np.flatnonzero(cluster_classes == position))

    notes = []
    for position, each in enumerate(legend):
        if numbers(position):
            note = tr("“{name}” names cluster(s) {numbers}.")
            notes.append(note.format(name=each.name, numbers=numbers(position)))
        else:
            note = tr("“{name}” leads in no cluster, and is learned from its labels.")
            notes.append(note.format(name=each.name))
    if numbers(UNNAMED):
        notes.append(
            tr(
                "No label reached cluster(s) {numbers}. They gave no samples, and their pixels go "
                "to the most similar class. Add a label there if they are something else."
            ).format(numbers=numbers(UNNAMED))
        )
    return notes


def _describe_search(method: ClusterSvm) -> str:
    search = method.search_
    regions = method.samples_.regions
    chosen = tr(
        "The SVM learned from {samples} confident pixels in {patches} patches, "
        "with C = {c:g} and gamma = {gamma:g}."
    ).format(samples=len(regions), patches=len(np.unique(regions)), c=search.c, gamma=search.gamma)
    if not search.folds:
        return chosen
    score = tr(
        "Its agreement with the clusters in {folds}-fold cross-validation is {agreement:.1%}. "
        "That is not the accuracy of the map."
    ).format(folds=search.folds, agreement=np.nanmax(search.agreement))
    return f"{chosen} {score}"
