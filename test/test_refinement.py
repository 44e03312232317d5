"""What a user expects of the map, beyond its accuracy."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scenery import (
    NAMES,
    PLACES,
    ROOT,
    SAMPLES,
    SPECTRA,
    TRUTH,
    Listener,
    box,
    labels,
    paint,
    point,
    points,
    read,
    write_raster,
)

from semilabel.core import (
    BaggingSettings,
    BkmSvmSettings,
    Image,
    LiveMap,
    MapFiles,
    apply_model,
    classify_by_bagging,
    classify_by_bkm_svm,
    load_model,
    read_labels,
)
from semilabel.core.features.extraction import FeatureTile
from semilabel.core.features.views import View
from semilabel.core.model.network import Network
from semilabel.core.model.plain_objects import PlainObjects
from semilabel.core.runtime.errors import ModelError


def mapped(folder, values, rows, chosen=None, feedback=None):
    image = Image([write_raster(folder / "image.tif", values)])
    files = MapFiles(folder / "map.tif", confidence=folder / "confidence.tif")
    classify_by_bagging(image, labels(rows), files, chosen, feedback=feedback)
    return read(files.map), read(files.confidence)


@pytest.mark.parametrize(
    "place", [np.s_[14:19, 26:31], np.s_[26:29, 14:28]], ids=["block", "strip"]
)
def test_a_plain_object_survives(tmp_path, place):
    truth = TRUTH.copy()
    truth[place] = 2
    found, _ = mapped(tmp_path, paint(truth, noise=14), points())
    assert (found[place] == 2).mean() > 0.8  # its corners may go


@pytest.mark.parametrize(("texture", "bonus"), [(-5, 2), (1, 2), (1.5, 6), (2, 10), (9, 10)])
def test_in_a_version_2_model_single_pixels_have_more_say_on_rough_ground(texture, bonus):
    always_first = Network(np.zeros((1, 2), np.float32), np.float32([[0, 9], [0, -9]]))
    views = View(np.float32([[1, 0, 0]])), View(np.float32([[0, 1, 0]]))
    objects = PlainObjects(*views, always_first, 1, np.float32([2, 10]), np.float32([1, 2]))
    found = objects.scores(FeatureTile(np.full((2, 25), texture, np.float32), np.ones((5, 5))))
    assert found[:, 0] == pytest.approx([bonus, 0], abs=1e-4)


@pytest.mark.parametrize(
    ("key", "numbers"),
    [("bonuses", [-5, 9]), ("bonuses", [2, 0]), ("textures", [2, 1]), ("textures", [1, 1])],
)
def test_a_model_with_damaged_objects_is_refused(tmp_path, key, numbers):
    path = tmp_path / "model.json"
    document = json.loads((ROOT / "test/models/v2-bagging-context.json").read_text("utf-8"))
    document["refinement"]["objects"][key] = numbers
    path.write_text(json.dumps(document), encoding="utf-8")
    with pytest.raises(ModelError, match=f"bad {key}"):
        load_model(path)


def test_the_samples_highway_survives(tmp_path):
    image, path = Image([SAMPLES / "landsat.tif"]), tmp_path / "map.tif"
    result = classify_by_bagging(image, read_labels(SAMPLES / "training.gpkg", "class"), path)
    paved = [each.code for each in result.model.legend if each.name in ("developed", "sediment")]
    stretch = np.isin(read(path)[180:215, 115:205], paved)
    assert stretch.any(axis=0).sum() >= 85  # of 90 columns; in a few, it is faint in the image too
    assert stretch.mean() < 0.2


@settings(max_examples=8)
@given(st.integers(0, 59), st.integers(0, 71), st.integers(1, 2))
def test_a_label_is_honoured_and_disturbs_little_else(tmp_path_factory, row, column, shift):
    if (row, column) in PLACES:
        row = (row + 1) % 60
    code = (TRUTH[row, column] + shift - 1) % 3 + 1
    rows = [*points(), (point(row, column), NAMES[code])]
    found, _ = mapped(tmp_path_factory.mktemp("honoured"), paint(), rows)
    assert found[row, column] == code
    assert (found == TRUTH).mean() > 0.85


def test_two_hundred_plain_classes_are_told_apart(tmp_path):
    truth = np.kron(np.arange(200).reshape(10, 20), np.ones((8, 8), int))
    spectra = np.stack(np.unravel_index(np.random.default_rng(0).permutation(216), (6, 6, 6))) * 100
    values = spectra[:, truth] + np.random.default_rng(0).normal(200, 3, (3, *truth.shape))
    rows = [
        (box(top + 2, left + 2, top + 5, left + 5), int(truth[top, left]) + 1)
        for top in range(0, 80, 8)
        for left in range(0, 160, 8)
    ]
    found, _ = mapped(tmp_path, values.astype(np.float32), rows)
    is_right = (found == truth + 1).reshape(10, 8, 20, 8)
    assert is_right[:, 2:6, :, 2:6].all()
    assert is_right.mean() > 0.8


def test_unlabelled_pixels_do_no_harm_where_the_labels_suffice(tmp_path):
    rng = np.random.default_rng(4)
    truth = np.kron(np.arange(1, 31).reshape(5, 6), np.ones((14, 14), int))
    values = rng.uniform(200, 1200, (31, 4))[truth] + rng.normal(0, 10, (*truth.shape, 4))
    rows = [
        (point(*place), code)
        for code in range(1, 31)
        for place in rng.permutation(np.argwhere(truth == code))[:3].tolist()
    ]
    found, _ = mapped(tmp_path, values.astype(np.uint16).transpose(2, 0, 1).copy(), rows)
    assert (found == truth).mean() > 0.995


def test_a_rare_class_holds_its_own_beside_a_common_one_like_it(tmp_path):
    truth = np.kron(TRUTH, np.ones((2, 2), int))
    for top, left in [(10, 10), (100, 30), (20, 100), (60, 60)]:
        truth[top : top + 4, left : left + 4] = 4
    spectra = np.vstack([SPECTRA, [50, 66, 52, 100]]) + 100
    values = spectra.T[:, truth] + np.random.default_rng(0).normal(0, 6, (4, *truth.shape))
    areas = [(30, 2, 58, 60), (30, 80, 58, 140), (82, 60, 118, 140), (10, 10, 14, 14)]
    rows = [(box(*area), code) for code, area in enumerate(areas, 1)]
    found, _ = mapped(tmp_path, values.astype(np.float32), rows)
    assert (found[truth == 4] == 4).sum() > 28  # of 64, and 16 are labelled
    assert (found[truth != 4] == 4).sum() < 25


def test_confidence_is_low_on_ground_unlike_every_label(tmp_path):
    values = paint()
    values[:, 12:22, 24:34] = 900
    _, confidence = mapped(tmp_path, values, points())
    assert confidence[14:20, 26:32].max() < 0.5
    assert np.median(confidence) > 0.85


def test_one_label_per_class_gives_no_accuracy(tmp_path):
    heard = Listener()
    mapped(tmp_path, paint(), points()[::5], feedback=heard)
    assert "too few" in heard.log
    assert not re.search(r"\d+% ", heard.log.rpartition("too few")[2])


@pytest.mark.parametrize("context", ["auto", "off"])
def test_seeds_agree_on_the_sample(tmp_path, context):
    image, training = (
        Image([SAMPLES / "landsat.tif"]),
        read_labels(SAMPLES / "training.gpkg", "class"),
    )
    maps = []
    for seed in range(3):
        result = classify_by_bagging(
            image, training, tmp_path / "map.tif", BaggingSettings(context=context, seed=seed)
        )
        maps.append(read(tmp_path / "map.tif"))
    water = next(each.code for each in result.model.legend if each.name == "water")
    assert min((maps[0] == other)[maps[0] > 0].mean() for other in maps[1:]) >= 0.95
    areas = [(each == water).sum() for each in maps]
    assert min(areas) > 0.7 * max(areas)


def test_context_takes_the_speckle_out_of_clusters(tmp_path):
    image, purity = Image([write_raster(tmp_path / "image.tif", paint(noise=28))]), {}
    for context in ("off", "auto"):
        classify_by_bkm_svm(image, None, tmp_path / "map.tif", BkmSvmSettings(3, context=context))
        found = read(tmp_path / "map.tif")
        purity[context] = sum(np.bincount(TRUTH[found == k]).max() for k in (1, 2, 3)) / TRUTH.size
    assert purity["auto"] > 0.97 > purity["off"]


def test_identical_pixels_may_have_labels_that_contradict(tmp_path):
    rng = np.random.default_rng(0)
    places = np.divmod(rng.choice(TRUTH.size, 300, replace=False), TRUTH.shape[1])
    codes = np.where(rng.random(300) < 0.2, rng.integers(1, 4, 300), TRUTH[places])
    rows = [(point(row, column), int(code)) for row, column, code in zip(*places, codes)]
    found, _ = mapped(tmp_path, paint(noise=0), rows)
    assert (found == TRUTH).mean() > 0.9


def test_fine_imagery_gets_clean_borders_and_keeps_a_road_and_a_click(tmp_path):
    truth = np.kron(TRUTH, np.ones((5, 5), int))
    truth[60:64, :180] = 2
    fine = (500000, 0.2, 0, 5000000, 0, -0.2)
    values = paint(truth, noise=8).astype("f4")
    values[:, np.random.default_rng(0).random(truth.shape) < 0.03] = SPECTRA[2, :, None]
    image = Image([write_raster(tmp_path / "image.tif", values, geotransform=fine)])
    rows = [(point(5 * r, 5 * c, fine), int(truth[5 * r, 5 * c])) for r, c in PLACES]
    known = labels([*rows, (point(61, 50, fine), 2), (point(130, 130, fine), 3)])
    model = classify_by_bagging(image, known, tmp_path / "map.tif").model
    apply_model(image, replace(model, blur=0), tmp_path / "sharp.tif")
    found, sharp = read(tmp_path / "map.tif"), read(tmp_path / "sharp.tif")
    assert np.count_nonzero(np.diff(found)) < np.count_nonzero(np.diff(sharp)) / 3
    assert (found[61:63, :175] == 2).mean() > 0.9
    assert found[130, 130] == 3
    with LiveMap(image) as live:
        live.update(known)
        assert np.array_equal(live.read(0, 0, *truth.shape), found)
