"""The scikit-learn estimators keep to its rules, and learn from rows without labels."""

import subprocess
import sys

import numpy as np
import pytest
from scenery import TRUTH, VALUES
from sklearn.datasets import load_wine
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from semilabel.core.estimators import BkmSvm, SemilabeledBaggingClassifier

X, Y = load_wine(return_X_y=True)


def few_labels(count, seed=0):
    rng, y = np.random.default_rng(seed), np.full(len(Y), -1)
    for each in range(3):
        y[rng.choice(np.flatnonzero(each == Y), count, replace=False)] = each
    return y


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "estimator", [SemilabeledBaggingClassifier(n_estimators=3), BkmSvm(3, n_samples=12)]
)
def test_scikit_learns_own_checks(estimator):
    check_estimator(estimator)


def test_rows_without_a_label_help():
    def accuracy(**options):
        runs = (
            SemilabeledBaggingClassifier(random_state=0, **options).fit(X, few_labels(2, seed))
            for seed in range(8)
        )
        return np.mean([each.score(X, Y) for each in runs])

    assert accuracy() > max(accuracy(ratio=0.0) + 0.01, 0.88)


def test_names_for_classes():
    names = np.array(["a", "b", "c", -1], object)
    found = SemilabeledBaggingClassifier().fit(X, names[few_labels(5)])
    assert found.classes_.tolist() == ["a", "b", "c"]
    assert found.score(X, names[Y]) > 0.85
    with pytest.raises(ValueError, match="dtype=object"):
        found.fit(X, names[few_labels(5)].astype(str))
    with pytest.raises(ValueError, match="voting cannot be"):
        found.set_params(voting="hard").fit(X, Y)


def test_a_grid_search_over_a_pipeline_scores_only_labels():
    pipeline = make_pipeline(StandardScaler(), PCA(), SemilabeledBaggingClassifier(random_state=0))
    folds = StratifiedKFold(3, shuffle=True, random_state=0)
    search = GridSearchCV(pipeline, {"pca__n_components": [1, 3]}, cv=folds).fit(X, few_labels(9))
    assert search.best_params_ == {"pca__n_components": 3}
    assert search.best_score_ > 0.85


@pytest.mark.parametrize("shape", [None, TRUTH.shape])
def test_bkm_svm_finds_the_classes_in_a_table_or_an_image(shape):
    pixels = VALUES.reshape(len(VALUES), -1).T
    found = BkmSvm(3, n_samples=30, image_shape=shape, random_state=0).fit_predict(pixels)
    assert adjusted_rand_score(TRUTH.ravel(), found) > 0.99


def test_they_need_no_gdal():
    script = (
        "import sys; sys.modules['osgeo'] = None\n"
        "from semilabel.core.estimators import BkmSvm, SemilabeledBaggingClassifier\n"
        "X = [[0], [1], [8], [9]]\n"
        "classes = SemilabeledBaggingClassifier().fit(X, [5, -1, -1, 7]).predict(X)\n"
        "print(classes, BkmSvm(2).fit_predict(X))"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.startswith("[5 5 7 7] [0 0 1 1]"), done.stderr


def test_three_rows_are_enough():
    model = SemilabeledBaggingClassifier().fit([[0], [1], [9]], [0, 0, 1])
    assert model.predict([[0.5], [8]]).tolist() == [0, 1]


def test_a_constant_feature_does_not_decide():
    rng = np.random.default_rng(0)
    y = np.arange(90) % 3
    x = y[:, None] + rng.normal(0, 0.1, (90, 4))
    model = SemilabeledBaggingClassifier(random_state=0).fit(np.c_[x, np.full(90, 0.1)], y)
    assert model.score(np.c_[x, np.full(90, 0.2)], y) > 0.95


def test_a_bad_setting_is_named_as_the_estimator_names_it():
    with pytest.raises(ValueError, match="n_estimators cannot be 0"):
        SemilabeledBaggingClassifier(n_estimators=0).fit([[0], [9]], [0, 1])
    with pytest.raises(ValueError, match="image_shape"):
        BkmSvm(2, image_shape=(3, 3)).fit([[0], [1], [8], [9]])
