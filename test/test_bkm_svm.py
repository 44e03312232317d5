import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scenery import TRUTH, VALUES, pixel, points, read, write_raster, write_vector
from sklearn.svm import SVC

from semilabel.core.features.views import View
from semilabel.core.methods.bkm_svm.bkm import bipartition, initial_centres
from semilabel.core.methods.bkm_svm.confident_regions import confident_samples, describe_patch
from semilabel.core.methods.bkm_svm.fit import narrowed
from semilabel.core.methods.svm_learner import SvmLearner, search_parameters
from semilabel.core.runtime.arrays import ignore_progress

BY_SIZE = np.array([0, 1, 3, 2])[TRUTH]  # forest, water, urban


def test_bipartition_splits_at_the_mean_of_the_most_variable_band():
    x = np.array([[0, 0], [0.1, 1], [0, 2], [0.1, 9]])
    assert [region[:, 1].tolist() for region in bipartition(x, 2)] == [[0, 1, 2], [9]]


def test_centres_start_at_the_densest_region_and_follow_expression_1():
    regions = [np.full((size, 1), at) for at, size in ((0, 20), (3, 50), (4, 40), (10, 10))]
    assert initial_centres(regions, 3).ravel().tolist() == [3, 10, 0]


@given(st.integers(0, 2**31), st.integers(2, 6))
def test_matrix_products_give_scikit_learns_classes(seed, classes):
    rng = np.random.default_rng(seed)
    y, pixels = np.arange(90) % classes, rng.random((500, 3), np.float32)
    x = rng.random((classes, 3))[y] + rng.normal(0, 0.15, (90, 3))
    scores = SvmLearner(4, 2).fit(x, y, np.ones(90)).scorer_.scores(pixels.T)
    wins_every_duel = scores.max(axis=0) > 1e-3
    assert wins_every_duel.mean() > 0.8
    expected = SVC(C=4, gamma=2).fit(x, y).predict(pixels)
    assert np.array_equal(scores.argmax(axis=0)[wins_every_duel], expected[wins_every_duel])


@given(st.integers(0, 2**31), st.integers(1, 6), st.integers(1, 12))
def test_a_narrowed_machine_gives_the_same_scores(seed, channel_count, feature_count):
    rng = np.random.default_rng(seed)
    view = View(rng.normal(0, 0.5, (feature_count, channel_count + 1)).astype(np.float32))
    trained, pixels = rng.random((2, channel_count, 60), np.float32)
    machine = SvmLearner(4, 2).fit(view.of(trained).T, np.arange(60) % 3, np.ones(60)).scorer_
    narrow_view, narrow_machine = narrowed(view, machine)
    features = narrow_view.of(pixels)
    assert len(features) == min(channel_count, feature_count)
    expected = machine.scores(view.of(pixels))
    assert narrow_machine.scores(features) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    ("sizes", "folds"), [((12, 30), 10), ((3, 30), 3), ((1, 4), 4), ((1, 1), 0)]
)
def test_folds_follow_the_smallest_class(sizes, folds):
    y = np.repeat([0, 1], sizes)
    x = y[:, None] + np.random.default_rng(0).normal(0, 0.05, (len(y), 2))
    search = search_parameters(x, y, 0, ignore_progress)
    assert search.folds == folds
    assert 2**-5 <= min(search.c, search.gamma) <= max(search.c, search.gamma) <= 2**5


def test_a_patch_gives_pixels_in_its_reduced_ellipse_and_none_in_a_hole():
    patch = np.hypot(*(np.mgrid[-20:21, -20:21])) <= 20
    patch[18:23, 18:23] = False
    region = describe_patch(patch, (100, 200), 0, 0, 0.5, np.random.default_rng(0))
    radii = np.hypot(*(region.pixels - [120, 220]).T)
    assert region.centroid == pytest.approx([120, 220])
    assert region.area == patch.sum()
    assert 0.85 < region.solidity < 1
    assert radii.max() == pytest.approx(10, abs=0.5)
    assert patch[tuple((region.pixels - [100, 200]).T)].all()
    assert radii[0] < 4.5 < 7 < radii[1]


def test_thin_shapes_and_separate_patches_all_give_samples():
    clusters = np.zeros((60, 60), int)
    clusters[np.arange(60), np.arange(60)] = 1
    clusters[2:8, 30:36] = clusters[12:18, 50:56] = clusters[40:46, 5:11] = 2
    taken = confident_samples([clusters], [0, 1, 2], 60, 0.7)
    assert sum(len(pixels) for _, pixels in taken) == 60
    assert sorted(region.cluster for region, _ in taken) == [0, 1, 2, 2, 2]
    assert all((clusters[tuple(pixels.T)] == region.cluster).all() for region, pixels in taken)


@pytest.mark.parametrize("method", ["bkm", "kmeans"])
def test_without_labels_the_classes_are_the_clusters(toolbox, method):
    extras = {"CLUSTERS": toolbox.path("clusters.tif"), "SAMPLES": "TEMPORARY_OUTPUT"}
    run = toolbox.bkmsvm(CLUSTER_COUNT=3, METHOD=method, SAMPLE_COUNT=60, **extras)
    clusters = read(run["CLUSTERS"])
    assert (run.map == BY_SIZE).mean() > 0.99
    assert [name for _, name, _ in run.legend] == ["Cluster 1", "Cluster 2", "Cluster 3"]
    assert "agreement with the clusters in 10-fold" in run.log
    assert run["SAMPLES"].featureCount() == 60
    for sample in run["SAMPLES"].getFeatures():
        assert sample["cluster"] == clusters[pixel(*sample.geometry().asPoint())]


def test_a_few_outliers_take_no_cluster_and_flatten_nothing(toolbox):
    values = VALUES.copy()
    values[:, 3, 3:9] = 60000
    run = toolbox.bkmsvm(INPUT=[write_raster(toolbox.path("hot.tif"), values)], CLUSTER_COUNT=3)
    assert (run.map == BY_SIZE).mean() > 0.99


def test_labels_name_the_clusters(toolbox, clean):
    run = toolbox.bkmsvm(TRAINING=toolbox.labels, CLASS_FIELD="class", SAMPLE_COUNT=60)
    assert (run.map == TRUTH).mean() > 0.99
    assert run.legend == clean.legend
    assert "Found 9 clusters" in run.log
    assert "“forest” names cluster(s)" in run.log


def test_a_cluster_that_no_label_reached_is_explained(toolbox):
    training = write_vector(toolbox.path("two.gpkg"), points()[:10])
    run = toolbox.bkmsvm(TRAINING=training, CLASS_FIELD="class", CLUSTER_COUNT=3)
    assert "No label reached cluster(s) 2." in run.log
    assert set(run.map.ravel()) == {1, 2}
