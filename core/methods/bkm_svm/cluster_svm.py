"""BKM-SVM (Bian et al. 2011): clusters an image, and trains an SVM on its surest pixels."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...labels.grouping import apportion, spread_evenly
from ...runtime.arrays import Advance, ignore_progress, winners
from ..samples import Samples
from ..svm_learner import SvmLearner, search_parameters
from .bkm import cluster
from .cluster_names import UNNAMED, name_clusters, supported_by_labels
from .confident_regions import confident_samples

NO_CLUSTER = -1
_MOST_SEARCHED_SAMPLES = 400
_MOST_LABELS = 3000


@dataclass(frozen=True)
class ConfidentSamples:
    """The pixels that the SVM learned from. Each array has an entry for each of them."""

    windows: np.ndarray
    rows: np.ndarray  # within the window
    columns: np.ndarray
    regions: np.ndarray
    clusters: np.ndarray
    classes: np.ndarray
    features: np.ndarray  # (samples, features)

    def take(self, chosen: np.ndarray) -> ConfidentSamples:
        """The samples that `chosen` indexes."""
        return ConfidentSamples(*(values[chosen] for values in vars(self).values()))


class ClusterSvm:
    """The BKM-SVM estimator. Its classes are the clusters, unless labels name those.

    Args:
        cluster_count: how many clusters to look for.
        sample_count: how many confident pixels to train on.
        ellipse_scale: the size of a patch's reduced ellipse, where 1 spans the patch.
        method: "bkm" starts k-means from bipartitions, and "kmeans" at random.
        seed: fixes the draws.

    Attributes:
        clusterer_: the `NearestCentre` that gives each pixel's cluster.
        cluster_maps_: each window's clusters, with NO_CLUSTER where it is not valid.
        cluster_classes_: each cluster's class, or UNNAMED where no label reached it.
        regions_: the confident regions, each with the pixels taken from it.
        samples_, sample_weight_: the `ConfidentSamples`, and what each weighs beside a label.
        search_: the `ParameterSearch` for C and gamma.
        scorer_: the fitted `SupportVectorMachine`.
    """

    def __init__(
        self,
        cluster_count: int,
        sample_count: int = 200,
        ellipse_scale: float = 0.7,
        method: str = "bkm",
        seed: int = 0,
    ) -> None:
        self.cluster_count = cluster_count
        self.sample_count = sample_count
        self.ellipse_scale = ellipse_scale
        self.method = method
        self.seed = seed

    def fit(
        self,
        pixels: np.ndarray,
        windows: Sequence[tuple[np.ndarray, np.ndarray]],
        labels: Samples | None = None,
        advance: Advance = ignore_progress,
    ) -> ClusterSvm:
        """Fits the clusters and then the SVM.

        Args:
            pixels: (samples, features) to cluster.
            windows: parts of the image, each as (features, rows, columns) and where it is valid.
                Without any, the confident samples are those near their cluster's centre.
            labels: labelled pixels with the same features, if there are any.
            advance: hears the share that is done.
        """
        self.clusterer_ = cluster(
            pixels, self.cluster_count, self.method, self.seed, lambda share: advance(share / 5)
        )
        self.cluster_maps_ = [self._cluster_map(*window) for window in windows]
        count = len(self.clusterer_.centres)
        self.cluster_classes_ = np.arange(count)
        if labels:
            reached = winners(self.clusterer_.scores(labels.x.T))
            self.cluster_classes_ = name_clusters(reached, labels.classes, labels.groups, count)
        self.regions_ = confident_samples(
            self.cluster_maps_,
            np.flatnonzero(self.cluster_classes_ != UNNAMED).tolist(),
            self.sample_count,
            self.ellipse_scale,
            self.seed,
            lambda share: advance((1 + share) / 5),
        )
        self.samples_ = self._gather(windows) if windows else self._central(pixels)
        self.sample_weight_ = 1.0
        x, y, weights = self._with_labels(labels)
        searched = spread_evenly(y, y, _MOST_SEARCHED_SAMPLES, np.random.default_rng(self.seed))
        self.search_ = search_parameters(
            x[searched], y[searched], self.seed, lambda share: advance((2 + 3 * share) / 5)
        )
        self.scorer_ = SvmLearner(self.search_.c, self.search_.gamma).fit(x, y, weights).scorer_
        return self

    def predict(self, x: np.ndarray) -> np.ndarray:
        """The class of each of (samples, features)."""
        return winners(self.scorer_.scores(x.T))

    def _cluster_map(self, features: np.ndarray, valid: np.ndarray) -> np.ndarray:
        nearest = winners(self.clusterer_.scores(features.reshape(len(features), -1)))
        return np.where(valid, nearest.reshape(valid.shape).astype(np.int16), NO_CLUSTER)

    def _gather(self, windows: Sequence[tuple[np.ndarray, np.ndarray]]) -> ConfidentSamples:
        entries = [
            (region.map_index, row, column, number, region.cluster)
            for number, (region, taken) in enumerate(self.regions_)
            for row, column in taken
        ]
        window, row, column, number, clusters = np.array(entries, int).reshape(-1, 5).T
        features = np.array([windows[w][0][:, r, c] for w, r, c in zip(window, row, column)])
        features = features.reshape(len(entries), len(windows[0][0]))
        classes = self.cluster_classes_[clusters]
        return ConfidentSamples(window, row, column, number, clusters, classes, features)

    def _central(self, x: np.ndarray) -> ConfidentSamples:
        """The confident samples among rows that lie on no map: those near their cluster's centre.

        The `ellipse_scale` is the share of a cluster that counts as near.
        """
        scores = self.clusterer_.scores(x.T)
        rng = np.random.default_rng(self.seed)
        clusters = winners(scores)
        gaps = np.linalg.norm(x - self.clusterer_.centres[clusters], axis=1)
        sizes = np.bincount(clusters, minlength=len(scores))
        chosen: list[int] = []
        for each, quota in enumerate(apportion(sizes, self.sample_count, 1)):
            own = np.flatnonzero(clusters == each)
            nearest = own[np.argsort(gaps[own])][: math.ceil(self.ellipse_scale * len(own))]
            chosen.extend(rng.permutation(nearest)[:quota])
        rows = np.array(chosen)
        zeros = np.zeros(len(chosen), int)
        classes = self.cluster_classes_[clusters[rows]]
        return ConfidentSamples(zeros, rows, zeros, zeros, clusters[rows], classes, x[rows])

    def _with_labels(self, labels: Samples | None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The SVM's features, classes and weights. Drops the samples that the labels contradict."""
        samples = self.samples_
        if labels is None:
            return samples.features, samples.classes, np.ones(len(samples.classes))
        samples = samples.take(supported_by_labels(samples.features, samples.classes, labels))
        # Together, the clusters' samples count for no more than the user's labels.
        self.samples_ = samples
        self.sample_weight_ = min(1.0, len(labels.classes) / max(len(samples.classes), 1))
        rng = np.random.default_rng(self.seed)
        own = spread_evenly(labels.classes, labels.groups, _MOST_LABELS, rng)
        return (
            np.vstack([samples.features, labels.x[own]]),
            np.append(samples.classes, labels.classes[own]),
            np.append(np.full(len(samples.classes), self.sample_weight_), np.ones(len(own))),
        )
