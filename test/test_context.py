import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scenery import (
    ROOT,
    TRUTH,
    VALUES,
    Listener,
    box,
    labels,
    paint,
    point,
    points,
    read,
    write_raster,
)
from scipy import ndimage

from semilabel.core import BaggingSettings, Image, MapFiles, classify_by_bagging, load_model
from semilabel.core.features.context_fitting import standardised
from semilabel.core.features.views import View, joined_view
from semilabel.core.labels.grouping import touching_groups
from semilabel.core.methods.bagging.cross_validation import weigh_views
from semilabel.core.methods.samples import Samples


@pytest.fixture
def classify(tmp_path):
    def run(values, rows, nodata=None, **settings):
        image, log = Image([write_raster(tmp_path / "image.tif", values, nodata)]), Listener()
        files = MapFiles(tmp_path / "map.tif", tmp_path / "confidence.tif")
        classify_by_bagging(image, labels(rows), files, BaggingSettings(**settings), feedback=log)
        return read(files.map), read(files.confidence), log.log

    return run


def test_context_wins_on_noisy_fields(classify):
    noisy = paint(noise=40)
    alone, confidence, _ = classify(noisy, points(), context="off")
    together, _, log = classify(noisy, points())
    assert (together == TRUTH).mean() > (alone == TRUTH).mean() + 0.1
    assert "% up to 70 m away" in log
    assert confidence[alone != TRUTH].mean() < confidence[alone == TRUTH].mean() - 0.05


@pytest.mark.parametrize("second_polygons", [False, True])
def test_context_also_wins_with_polygons(classify, second_polygons):
    rows = [(box(2, 2, 12, 12), "a"), (box(2, 50, 12, 60), "b"), (box(45, 5, 55, 15), "c")]
    if second_polygons:
        rows += [(box(20, 2, 30, 12), "a"), (box(16, 50, 26, 60), "b"), (box(45, 45, 55, 55), "c")]
    alone, together = (classify(paint(noise=40), rows, context=c)[0] for c in ("off", "auto"))
    assert (together == TRUTH).mean() > (alone == TRUTH).mean() + 0.1


def test_a_road_and_a_river_one_pixel_wide_survive(classify):
    truth = TRUTH.copy()
    truth[16, :36] = 2
    truth[np.arange(20, 40), np.arange(10, 30)] = 3
    classes, _, _ = classify(paint(truth), points())
    assert (classes == truth)[truth != TRUTH].mean() > 0.9
    assert (classes == truth).mean() > 0.98


@given(st.integers(0, 2**31))
def test_what_nodata_holds_does_not_bleed(seed):
    rng = np.random.default_rng(seed)
    values = np.pad(VALUES, ((0, 0), (35, 35), (35, 35)), "reflect").astype(np.float32)
    valid = rng.random(values.shape[1:]) > 0.2
    # Values like their neighbours' would mix in, where a wild one would be taken for an edge.
    other = np.where(valid, values, values + rng.normal(0, 3, values.shape).astype(np.float32))
    features = load_model(ROOT / "test/models/v1-bagging-context.json").extractor.features
    inner = valid[features.halo : -features.halo, features.halo : -features.halo].ravel()
    first, second = (
        features.channels(features.of_pixels(each.reshape(4, -1)), valid)
        for each in (values, other)
    )
    assert np.array_equal(first[:, inner], second[:, inner])


@pytest.mark.parametrize("context", ["off", "auto"])
def test_a_faint_difference_among_bands_of_one_brightness_tells_classes_apart(classify, context):
    rng = np.random.default_rng(0)
    values = rng.normal(2000, 500, TRUTH.shape) + rng.normal(0, 1, (12, *TRUTH.shape))
    values[:3] += 40 * (np.reshape([1, 2, 3], (3, 1, 1)) == TRUTH)
    places = rng.integers(0, TRUTH.shape, (600, 2))
    rows = [(point(*at), int(TRUTH[tuple(at)])) for at in places]
    assert (classify(values.astype(np.float32), rows, context=context)[0] == TRUTH).mean() > 0.9


def test_a_wrong_label_is_named(classify):
    _, _, log = classify(VALUES, [*points(), (point(54, 12), "urban")], members=1)
    assert "1 label(s) look wrong" in log
    assert "feature 15 (“urban”, more like “water”)" in log


def test_the_log_says_how_far_the_members_look(classify):
    _, _, log = classify(VALUES, points(), members=1)
    shares = re.search(r"pixel: (\d+)% at single pixels, (\d+)% up to 70 m away, (\d+)% up", log)
    assert sum(map(int, shares.groups())) == pytest.approx(100, abs=1)


def test_an_accuracy_estimate_is_given_only_where_it_is_of_use(classify):
    places = np.random.default_rng(0).permutation(np.argwhere(TRUTH > 0))[:90].tolist()
    rows = [(point(*at), int(TRUTH[at[0], at[1]])) for at in places]
    found, _, log = classify(paint(noise=40), rows)
    low, high = map(int, re.search(r"between (\d+)% and (\d+)%", log).groups())
    assert high - 30 <= low <= 100 * (found == TRUTH).mean() <= high
    assert "too few to tell" in classify(VALUES, points())[2]


def test_the_log_says_when_only_some_labelled_pixels_are_learned_from(classify):
    places = np.argwhere(TRUTH > 0)[::2].tolist()
    rows = [(point(*at), int(TRUTH[at[0], at[1]])) for at in places if at[0] % 2 == 0 or at[1] % 4]
    assert f"of the {len(rows)} labelled pixels" in classify(VALUES, rows)[2]
    assert "learned from" not in classify(VALUES, points())[2]


def test_one_label_a_class_gives_a_map_and_no_estimate(classify):
    classes, _, log = classify(VALUES, points()[::5])
    assert (classes == TRUTH).mean() > 0.95
    assert "no accuracy estimate" in log


def test_pixels_of_one_polygon_do_not_vouch_for_each_other():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(20), 10)
    y = groups % 2
    fine = (2 * y + rng.normal(0, 0.7, 200))[:, None]
    wide = rng.normal(0, 2, (20, 4))[groups]  # tells polygons apart, but not classes
    assert weigh_views([Samples(x, y, np.arange(200)) for x in (fine, wide)])[1] > 0.9
    assert weigh_views([Samples(x, y, groups) for x in (fine, wide)])[0] > 0.9


def test_touching_points_of_one_class_are_one_group():
    rows, columns = np.array([0, 1, 1, 9, 20]), np.array([0, 1, 2, 9, 20])
    groups = touching_groups(rows, columns, np.array([0, 0, 1, 0, 0]), np.array([0, 1, 2, 3, 3]))
    assert groups.tolist() == [0, 0, 1, 2, 2]


@given(st.integers(0, 2**31))
def test_the_joined_view_has_the_weighted_distances_of_its_parts(seed):
    rng = np.random.default_rng(seed)
    channels, weights = rng.normal(3, 1, (6, 40)).astype(np.float32), rng.dirichlet(np.ones(3))
    views = [standardised(View(rng.normal(size=(4, 7))), channels) for _ in weights]
    joined = joined_view(views, weights, channels).of(channels)
    parts = np.vstack([view.of(channels) * weight**0.5 for view, weight in zip(views, weights)])
    assert len(joined) <= 6
    assert np.linalg.norm(joined.T @ joined - parts.T @ parts) < 0.002 * np.square(parts).sum()


def test_the_joined_view_keeps_a_direction_in_which_only_a_label_differs():
    pool = np.random.default_rng(0).normal(size=(3, 500)).astype(np.float32) * [[1], [1], [1e-3]]
    views, weights, rare = [View()] * 2, np.full(2, 0.5), np.array([[0], [0], [2.0]])
    assert len(joined_view(views, weights, pool).of(pool)) == 2
    assert np.linalg.norm(joined_view(views, weights, pool, rare).of(rare)) == pytest.approx(2)


@given(st.sets(st.tuples(st.integers(0, 5), st.integers(0, 5), st.integers(0, 1)), min_size=1))
def test_single_pixels_group_as_the_patches_of_their_class_do(pixels):
    rows, columns, classes = np.array(sorted(pixels)).T
    painted = np.zeros((3, 6, 6), bool)  # an empty layer keeps the two classes apart
    painted[2 * classes, rows, columns] = True
    patches = ndimage.label(painted, np.ones((3, 3, 3)))[0][2 * classes, rows, columns]
    groups = touching_groups(rows, columns, classes, np.arange(len(rows)))
    assert np.array_equal(groups[:, None] == groups, patches[:, None] == patches)
