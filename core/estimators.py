"""Both methods as scikit-learn estimators, for arrays and tables. They need no GDAL."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, ClusterMixin
from sklearn.metrics import accuracy_score
from sklearn.utils import check_random_state, validation
from sklearn.utils.multiclass import check_classification_targets

from .features.scaling import standard_scores, unit_range
from .features.views import View, ViewedPixels
from .legend import MAX_CLASSES
from .methods.bagging.fit import fit
from .methods.bkm_svm.bkm import NearestCentre
from .methods.bkm_svm.cluster_svm import ClusterSvm
from .methods.evidence import Labelled, Pool
from .model.calibration import calibrated
from .model.ensemble import Ensemble, Scorer
from .runtime.errors import SettingError
from .settings import DEFAULT_CLUSTER_COUNT, LIMITS, BaggingSettings, BkmSvmSettings, check_settings

UNLABELLED = -1
_POOL_ROWS = 3000
_CLUSTERED_ROWS = 40_000
# The settings that scikit-learn's users know by another name.
_PARAMETER_NAMES = {
    "members": "n_estimators",
    "cluster_count": "n_clusters",
    "sample_count": "n_samples",
    "method": "init",
}


class SemilabeledBaggingClassifier(ClassifierMixin, BaseEstimator):
    """Semilabeled bagging (Chi and Bruzzone 2005). A row whose `y` is -1 has no label.

    It standardises the features itself.

    Args:
        n_estimators: how many members the chain has.
        ratio: how many pseudo-labels a member takes for each label, up to 500 in all.
        threshold: the least probability of a pseudo-label.
        learner: "kernel", "mlp" or "svm".
        hidden_units: of each mlp, or 0 to suit them to the data.
        voting: "soft" or "majority".
        random_state: fixes the draws.

    Example:
        SemilabeledBaggingClassifier().fit([[0], [1], [8], [9]], [0, -1, -1, 1]).predict([[2]])
    """

    def __init__(
        self,
        *,
        n_estimators: int = BaggingSettings.members,
        ratio: float = BaggingSettings.ratio,
        threshold: float = BaggingSettings.threshold,
        learner: str = BaggingSettings.learner,
        hidden_units: int = BaggingSettings.hidden_units,
        voting: str = BaggingSettings.voting,
        random_state: Any = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.ratio = ratio
        self.threshold = threshold
        self.learner = learner
        self.hidden_units = hidden_units
        self.voting = voting
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> SemilabeledBaggingClassifier:
        """Learns from (samples, features) `X`. With names for classes, `y` needs dtype object."""
        X, y = _validated(self, X, y=y)
        is_labelled = _are_labelled(y)
        check_classification_targets(y[is_labelled])
        self.classes_, classes = np.unique(y[is_labelled], return_inverse=True)
        if not 2 <= len(self.classes_) <= MAX_CLASSES:
            raise ValueError(f"y has {len(self.classes_)} class(es), and needs 2 to {MAX_CLASSES}.")
        seed = _seed(self.random_state)
        with _learning():
            settings = BaggingSettings(
                context="off",
                members=self.n_estimators,
                ratio=self.ratio,
                threshold=self.threshold,
                learner=self.learner,
                hidden_units=self.hidden_units,
                voting=self.voting,
                seed=seed,
            )
            self.scaling_ = standard_scores(X.T)
            scaled = self.scaling_.apply(X.T).T.astype(np.float32)
            groups = np.arange(len(classes))
            steps = np.zeros(len(classes), int)
            labelled = Labelled(
                scaled[is_labelled], classes, groups, steps, None, len(self.classes_)
            )
            found = fit(labelled, Pool(_at_most(scaled, _POOL_ROWS, seed)), settings)
        self.ensemble_ = found.ensemble
        self.calibration_ = found.calibration
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The class of each row."""
        channels = _channels(self, X)
        return self.classes_[self.ensemble_.vote(channels).classes()]

    def predict_proba(self, X: Any) -> np.ndarray:
        """(samples, classes) probabilities. A row unlike every label gets nearly even odds."""
        channels = _channels(self, X)
        with _learning():
            rows = ViewedPixels(self.ensemble_.views, channels)
            shares = calibrated(self.ensemble_.vote_on(rows), rows, self.calibration_)
        return (shares / shares.sum(axis=0)).T

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy on the rows that have a label, so that a grid search can take all rows."""
        y = validation.column_or_1d(y)
        predicted = self.predict(X)
        rows = np.flatnonzero((y != UNLABELLED) | (UNLABELLED in self.classes_.tolist()))
        weights = None if sample_weight is None else np.asarray(sample_weight)[rows]
        return float(accuracy_score(y[rows], predicted[rows], sample_weight=weights))


class BkmSvm(ClusterMixin, BaseEstimator):
    """BKM-SVM (Bian et al. 2011): an SVM that learns from the surest rows of k-means clusters.

    It scales the features to 0..1 itself. `labels_` has each row's cluster, by the SVM.

    Args:
        n_clusters: how many to look for.
        n_samples: how many rows the SVM learns from.
        ellipse_scale: the share of each cluster, from its centre, that they are drawn from.
        init: "bkm" starts k-means from bipartitions, and "kmeans" at random.
        image_shape: (rows, columns), if `X` holds an image's pixels row after row. The samples
            then come from the middles of its patches, as in the paper.
        random_state: fixes the draws.

    Example:
        BkmSvm(n_clusters=2).fit_predict([[0], [1], [8], [9]])
    """

    def __init__(
        self,
        n_clusters: int = DEFAULT_CLUSTER_COUNT,
        *,
        n_samples: int = BkmSvmSettings.sample_count,
        ellipse_scale: float = BkmSvmSettings.ellipse_scale,
        init: str = BkmSvmSettings.method,
        image_shape: tuple[int, int] | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.n_samples = n_samples
        self.ellipse_scale = ellipse_scale
        self.init = init
        self.image_shape = image_shape
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> BkmSvm:
        """Clusters `X`, which is (samples, features). `y` is not used."""
        X = _validated(self, X)
        seed = _seed(self.random_state)
        with _learning():
            check_settings(
                sample_count=self.n_samples, ellipse_scale=self.ellipse_scale, method=self.init
            )
            if self.n_clusters != 1:
                check_settings(cluster_count=self.n_clusters)
            self.scaling_ = unit_range(X.T)
            scaled = self.scaling_.apply(X.T).astype(np.float32)
            rows = _at_most(scaled.T, _CLUSTERED_ROWS, seed)
            distinct = len(np.unique(rows, axis=0))
            if distinct < self.n_clusters:
                raise ValueError(f"X has {distinct} distinct sample(s), too few for n_clusters.")
            windows = []
            if self.image_shape:
                if np.shape(self.image_shape) != (2,) or np.prod(self.image_shape) != len(X):
                    raise ValueError(f"image_shape must be (rows, columns) of {len(X)} pixels.")
                windows.append(
                    (scaled.reshape(-1, *self.image_shape), np.ones(self.image_shape, bool))
                )
            self.scorer_: Scorer = NearestCentre(rows[:1])
            if self.n_clusters > 1:
                method = ClusterSvm(
                    self.n_clusters, self.n_samples, self.ellipse_scale, self.init, seed
                )
                self.scorer_ = method.fit(rows, windows).scorer_
        self.labels_ = self._clusters(self.scaling_.apply(X.T))
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The cluster of each row, numbered from the largest."""
        return self._clusters(_channels(self, X))

    def _clusters(self, channels: np.ndarray) -> np.ndarray:
        return Ensemble.of_equals(View(), [self.scorer_]).vote(channels).classes().astype(int)


def _validated(estimator: BaseEstimator, X: Any, **options: Any) -> Any:
    """The checked input. scikit-learn's check is a function from 1.6, and needs `y` before 0.24."""
    if hasattr(validation, "validate_data"):
        return validation.validate_data(estimator, X, dtype=np.float64, **options)
    if options.get("reset", True):
        return estimator._validate_data(X, dtype=np.float64, **options)
    rows = validation.check_array(X, dtype=np.float64)
    estimator._check_n_features(rows, reset=False)
    return rows


def _channels(estimator: Any, X: Any) -> np.ndarray:
    """`X` as scaled (features, samples). In float32, a row's result would depend on other rows."""
    validation.check_is_fitted(estimator)
    rows = _validated(estimator, X, reset=False)
    return estimator.scaling_.apply(rows.T)


def _are_labelled(y: np.ndarray) -> np.ndarray:
    is_labelled = np.array([each != UNLABELLED for each in y.tolist()])
    if y.dtype.kind in "US" and str(UNLABELLED) in y.astype(str):
        raise ValueError('y holds the text "-1". To mark rows without a label, use dtype=object.')
    if not is_labelled.all() and len(set(y[is_labelled].tolist())) == 1:
        warnings.warn("y has only one class besides -1, so -1 is taken for a class.", stacklevel=3)
        return np.ones(len(y), bool)
    return is_labelled


def _seed(random_state: Any) -> int:
    return int(check_random_state(random_state).randint(LIMITS["seed"][1]))


def _at_most(rows: np.ndarray, count: int, seed: int) -> np.ndarray:
    return rows[np.random.default_rng(seed).permutation(len(rows))[:count]]


@contextmanager
def _learning() -> Iterator[None]:
    """Ignores underflow, and turns a bad setting into the `ValueError` scikit-learn expects."""
    try:
        with np.errstate(all="ignore"):
            yield
    except SettingError as error:
        name, _, problem = str(error).partition(" ")
        raise ValueError(f"{_PARAMETER_NAMES.get(name, name)} {problem}") from None
