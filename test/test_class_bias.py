"""Less or more of a class moves its border, in a job, a saved model and a live map alike."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scenery import PLACES, TRUTH, VALUES, labels, point, read, write_raster

from semilabel.core import (
    BaggingSettings,
    Image,
    LiveMap,
    MapFiles,
    SemilabelError,
    apply_model,
    classify_by_bagging,
)

NAMES = {1: "forest", 2: "urban", 3: "water"}
POINTS = labels([(point(*at), NAMES[TRUTH[at]]) for at in PLACES])


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    noise = np.random.default_rng(0).normal(0, VALUES.std(), VALUES.shape)
    return Image(
        [write_raster(tmp_path_factory.mktemp("bias") / "a.tif", np.float32(VALUES + noise))]
    )


@pytest.fixture(scope="module")
def live(image):
    with LiveMap(image) as opened:
        opened.update(POINTS)
        yield opened


@settings(max_examples=10)
@given(st.sampled_from([1, 2, 3]), st.floats(-6, 0), st.floats(1, 6))
def test_a_class_only_grows_with_its_bias(live, code, less, more):
    live.bias({code: less})
    smaller = live.read(0, 0, *TRUTH.shape)
    live.bias({code: more})
    larger = live.read(0, 0, *TRUTH.shape)
    assert (larger == code).sum() > (smaller == code).sum()
    assert (larger[larger != smaller] == code).all()


def test_every_route_gives_the_same_map(image, live, tmp_path):
    files = MapFiles(tmp_path / "map.tif", model=tmp_path / "model.json")
    classify_by_bagging(image, POINTS, files, class_bias={" Forest": 3})
    apply_model(image, files.model, tmp_path / "applied.tif")
    live.bias({1: 3})
    assert np.array_equal(read(files.map), live.read(0, 0, *TRUTH.shape))
    assert np.array_equal(read(files.map), read(tmp_path / "applied.tif"))
    assert all(read(files.map)[at] == TRUTH[at] for at in PLACES)


def test_mistakes_are_named(image):
    for bias, options, words in (
        ({"frost": 1}, {}, "no class of the map. Choose from: forest"),
        ({1: 60}, {}, "cannot be 60"),
        ({1: 1}, {"voting": "majority"}, "VOTING=soft"),
    ):
        with pytest.raises(SemilabelError, match=words):
            classify_by_bagging(
                image, POINTS, MapFiles(), BaggingSettings(**options), class_bias=bias
            )


def test_the_toolbox_takes_pairs(toolbox, clean):
    run = toolbox.bagging(CLASS_BIAS=[1, "6,0", "", "", 2, -6])
    assert (read(run["OUTPUT"]) == 1).sum() > (read(clean["OUTPUT"]) == 1).sum()
    with pytest.raises(Exception, match="a number after each class"):
        toolbox.bagging(CLASS_BIAS="forest,more")
