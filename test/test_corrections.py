"""Clicks on what is wrong: they mend their own place, spoil little, and can be taken back."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from osgeo import gdal
from scenery import (
    NAMES,
    SAMPLES,
    TRUTH,
    Listener,
    labels,
    paint,
    point,
    point_labels,
    points,
    read,
    write_raster,
    write_vector,
    xy,
)
from scipy import ndimage

from semilabel.core import (
    BaggingSettings,
    Image,
    LiveMap,
    MapFiles,
    apply_model,
    classify_by_bagging,
    read_labels,
)
from semilabel.core.methods.bagging.fit import fit
from semilabel.core.methods.evidence import Labelled, Pool, Prior

WIDE = np.tile(TRUTH, (3, 4))
# Right, but for the last, which is forest that is called urban.
CLICKS = [((2, 70), 2), ((41, 3), 3), ((36, 70), 1), ((100, 100), 3), ((20, 20), 2)]


def clicked(clicks, batch=None):
    batch = batch or labels(points())
    later = labels([(point(*place), NAMES[code]) for place, code in clicks]).features
    steps = [replace(each, id=100 + at, step=at) for at, each in enumerate(later, 1)]
    return replace(batch, features=[*batch.features, *steps])


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    path = tmp_path_factory.mktemp("clicks") / "image.tif"
    return Image([write_raster(path, paint(WIDE, noise=30))])


@pytest.fixture(scope="module")
def live(image):
    with LiveMap(image) as live:
        yield live


def mapped(live, known):
    live.update(known)
    return live.read(0, 0, live.grid.rows, live.grid.columns)


def test_clicking_on_the_worst_errors_of_the_sample_never_wrecks_it():
    image = Image([SAMPLES / "landsat.tif"])
    grid = gdal.Open(str(SAMPLES / "landsat.tif")).GetGeoTransform()
    rng = np.random.default_rng(0)
    with LiveMap(image) as live:
        # The map of a thousand labels stands in for the truth.
        truth = mapped(live, read_labels(SAMPLES / "reference.gpkg", "class"))
        codes = np.unique(truth[truth > 0])
        places = [at for code in codes for at in rng.permutation(np.argwhere(truth == code))[:2]]
        steps, scores = [0] * len(places), []
        for step in range(1, 17):
            known = point_labels([xy(*at, grid) for at in places], [truth[r, c] for r, c in places])
            features = [replace(each, step=own) for each, own in zip(known.features, steps)]
            found = mapped(live, replace(known, features=features))
            assert found[tuple(places[-1])] == truth[tuple(places[-1])]
            scores.append(100 * np.mean((found == truth)[truth > 0]))
            wrong = np.where(found != truth, truth, 0)
            depths = sum(ndimage.distance_transform_edt(wrong == code) for code in codes)
            places.append(np.unravel_index(depths.argmax(), depths.shape))
            steps.append(step)
    assert np.diff(scores).min() > -2.5
    assert scores[-1] > scores[0] + 8


@settings(max_examples=8)
@given(st.lists(st.integers(0, len(CLICKS)), min_size=1, max_size=3))
def test_the_map_depends_on_the_labels_and_on_no_history(live, counts):
    before = mapped(live, clicked(CLICKS[:3]))
    for count in counts:
        live.update(clicked(CLICKS[:count]))
    assert np.array_equal(mapped(live, clicked(CLICKS[:3])), before)


def test_an_erased_click_leaves_no_trace_and_the_order_of_features_does_not_matter(live):
    every = clicked(CLICKS)
    erased = replace(every, features=[each for each in every.features[::-1] if each.step != 2])
    assert np.array_equal(mapped(live, erased), mapped(live, clicked(CLICKS[:1] + CLICKS[2:])))


def test_the_job_reads_the_field_step_and_gives_the_live_maps_pixels(image, live, tmp_path):
    rows = [(*row, 0) for row in points()]
    rows += [(point(*at), NAMES[code], step) for step, (at, code) in enumerate(CLICKS, 1)]
    known = read_labels(write_vector(tmp_path / "labels.gpkg", rows, ("class", "Step")), "class")
    listener = Listener()
    classify_by_bagging(image, known, tmp_path / "map.tif", feedback=listener)
    assert np.array_equal(read(tmp_path / "map.tif"), mapped(live, clicked(CLICKS)))
    assert "5 label(s) are corrections" in listener.log
    assert "accuracy estimate: between" not in listener.log


def test_a_saved_model_holds_a_click_on_its_own_ground_alone(image, tmp_path):
    files = MapFiles(tmp_path / "map.tif", model=tmp_path / "model.json")
    classify_by_bagging(image, clicked(CLICKS), files)
    assert read(files.map)[20, 20] == 2
    apply_model(image, files.model, tmp_path / "again.tif")
    assert np.array_equal(read(tmp_path / "again.tif"), read(files.map))

    values = read(image.rasters[0])
    cropped = (500100, 10, 0, 4999900, 0, -10)
    elsewhere = (600000, 10, 0, 5000000, 0, -10)
    for origin, expected in ((cropped, 2), (elsewhere, 1)):
        other = write_raster(tmp_path / "other.tif", values[:, 10:, 10:], geotransform=origin)
        apply_model(Image([other]), files.model, tmp_path / "other-map.tif")
        assert read(tmp_path / "other-map.tif")[10, 10] == expected


@pytest.mark.parametrize("step", [0, 1])
def test_among_thousands_of_labels_a_click_mends_its_pixel_and_little_else(live, step):
    places = np.random.default_rng(0).permutation(np.argwhere(WIDE > 0))[:4000]
    batch = point_labels([xy(*at) for at in places], [NAMES[WIDE[r, c]] for r, c in places])
    before = mapped(live, batch)
    (click,) = point_labels([xy(75, 90)], ["water"]).features
    click = replace(click, id=5000, step=step)
    after = mapped(live, replace(batch, features=[*batch.features, click]))
    assert (before[75, 90], after[75, 90]) == (1, 3)
    assert np.mean(after != before) < 0.01


def blobs(count, seed):
    classes = np.arange(count) % 2
    x = np.random.default_rng(seed).normal(np.eye(2)[classes] * 3 - 1.5, 0.6)
    return x.astype(np.float32), classes


@pytest.mark.parametrize("is_right", [True, False])
def test_a_prior_map_counts_as_far_as_the_labels_bear_it_out(is_right):
    (pool, truth), (x, classes), (sure, opinion) = blobs(600, 0), blobs(20, 1), blobs(100, 2)
    prior = Prior(sure, opinion if is_right else 1 - opinion, 5)
    alone = fit(Labelled.none(2, 2), Pool(pool), BaggingSettings(), prior)
    assert np.mean(alone.ensemble.vote(pool.T).classes() == truth) == pytest.approx(
        int(is_right), abs=0.02
    )
    labelled = Labelled(x, classes, np.arange(20), 0 * classes, None, 2)
    both = fit(labelled, Pool(pool), BaggingSettings(), prior)
    assert np.mean(both.ensemble.vote(pool.T).classes() == truth) > 0.98
    assert (both.first.prior_share > 0.005) == is_right
