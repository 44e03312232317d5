"""Maps with the encoder, on a part of the aerial sample."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scenery import SAMPLES, UTM, Listener, labels, point, points, read, write_raster

from semilabel.core import (
    BaggingSettings,
    BkmSvmSettings,
    Extent,
    Image,
    LiveMap,
    MapFiles,
    SemilabelError,
    apply_model,
    classify_by_bagging,
    classify_by_bkm_svm,
    suggest_labels,
)
from semilabel.core.features.encoder.dinov2 import Dinov2
from semilabel.core.features.encoder.features import Cells, EncoderFeatures
from semilabel.core.features.encoder.picture import fit_picture, paint
from semilabel.core.geometry.grid import Window
from semilabel.core.imagery.band import Band
from semilabel.core.imagery.sampling import sampled_windows
from semilabel.core.mapping import drafts

FINE = (500000, 0.1, 0, 5000000, 0, -0.1)
PHOTO = read(SAMPLES / "aerial.tif")[:, :300, 150:480].clip(1)
PLACES = {
    "road": [(60, 130), (200, 190), (280, 230)],
    "grass": [(140, 270), (120, 100), (240, 280)],
    "conifer": [(170, 40), (270, 140), (70, 320)],
    "shadow": [(230, 320), (170, 70), (50, 255)],
}
LABELS = labels([(point(*at, FINE), name) for name, each in PLACES.items() for at in each])


def photo(path, values=PHOTO, **options):
    return Image([write_raster(path, values, geotransform=FINE, **options)])


def classify(image, folder, settings=None, **options):
    files = MapFiles(folder / "map.tif", folder / "confidence.tif", model=folder / "model.json")
    classify_by_bagging(image, LABELS, files, settings, **options)
    return np.stack([read(files.map), read(files.confidence)])


@pytest.fixture(scope="module")
def first(shared_encoder_folder, tmp_path_factory):
    """The image, its map and confidence, and the model's file."""
    folder = tmp_path_factory.mktemp("aerial")
    image = photo(folder / "photo.tif")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SEMILABEL_ENCODER", str(shared_encoder_folder))
        return image, classify(image, folder), folder / "model.json"


@pytest.fixture
def encoded_windows(with_encoder, monkeypatch):
    calls, encode = [], Dinov2.encode
    monkeypatch.setattr(Dinov2, "encode", lambda *each: calls.append(1) or encode(*each))
    return calls


def test_a_second_run_encodes_nothing_and_gives_the_same(first, encoded_windows, tmp_path):
    listener = Listener()
    moved = photo(tmp_path / "moved.tif")
    assert np.array_equal(classify(moved, tmp_path, feedback=listener, threads=1), first[1])
    assert not encoded_windows
    assert "dinov2-small is used" in listener.log
    assert "patches of 1.4 m" in listener.log


def test_changed_pixels_are_encoded_anew(first, encoded_windows, tmp_path):
    values = PHOTO.copy()
    values[:, 290:, 320:] = values[:, :10, :10]
    apply_model(photo(tmp_path / "edited.tif", values), first[2], tmp_path / "map.tif", adapt="off")
    assert len(encoded_windows) == 2


def test_an_extent_the_live_map_and_a_saved_model_give_the_same(first, with_encoder, tmp_path):
    image, expected, model = first
    part = replace(image, extent=Extent(500003.7, 4999971.1, 500031.2, 4999998.5, UTM))
    # BLAS rounds the confidence's last digit by a pixel's place in its tile.
    assert np.allclose(classify(part, tmp_path), expected[:, 15:289, 37:312], rtol=0, atol=2**-16)
    apply_model(part, model, tmp_path / "applied.tif")
    assert np.array_equal(read(tmp_path / "applied.tif"), expected[0, 15:289, 37:312])
    live = LiveMap(image)
    live.update(LABELS)
    assert np.array_equal(live.read(0, 0, 300, 330), expected[0])


def test_the_value_of_nodata_does_not_reach_the_map(with_encoder, tmp_path):
    collar, maps = np.tri(300, 330, -180, dtype=bool), []
    for nodata in (0, 9999):
        values = np.where(collar, nodata, PHOTO.astype(np.uint16)).astype(np.uint16)
        maps.append(classify(photo(tmp_path / f"{nodata}.tif", values, nodata=nodata), tmp_path))
    assert np.array_equal(*maps)
    assert np.array_equal(maps[0][0] == 0, collar)


def test_it_tells_apart_shapes_of_one_colour(with_encoder, tmp_path):
    rows, columns = np.mgrid[:280, :280]
    is_striped = (rows < 140) ^ (columns < 140)
    is_light = np.where(is_striped, (rows + columns) // 9, rows // 9 + columns // 9) % 2
    values = 70 + 90 * is_light + np.random.default_rng(0).normal(0, 8, (3, 280, 280))
    places = [(60, 60), (60, 69), (69, 60), (60, 200), (60, 209), (69, 200)]
    known = labels([(point(*at, FINE), int(is_striped[at]) + 1) for at in places])
    image, right = photo(tmp_path / "shapes.tif", values.astype(np.uint8)), {}
    for encoder in ("off", "auto"):
        classify_by_bagging(image, known, tmp_path / "map.tif", BaggingSettings(encoder=encoder))
        right[encoder] = np.mean((read(tmp_path / "map.tif") == is_striped + 1)[140:])
    assert right["auto"] > right["off"] + 0.2


def test_borders_follow_the_edges_of_the_image():
    is_light = np.broadcast_to(np.arange(70) >= 31, (70, 70))
    values = np.stack([is_light] * 3).astype(np.float32)
    encoder = EncoderFeatures(7, np.eye(3, 4, dtype=np.float32), np.ones((1, 384)))
    window, out = Window(14, 14, 42, 42), np.empty((1, 42, 42), np.float32)
    shares = values.reshape(3, 10, 7, 10, 7).mean(axis=(2, 4)).transpose(1, 2, 0)
    cells = Cells(encoder.cells_for(window), shares[..., :1], shares, np.ones((10, 10), bool))
    encoder.upsample(values[:, 14:56, 14:56], window, cells, out)
    assert np.abs(out[0] - is_light[14:56, 14:56]).max() < 0.01


@pytest.mark.parametrize(
    ("names", "phrase"),
    [
        ("blue green red nir height", "red, green, blue"),
        ("green red rededge nir", "nir, red, green"),
        ("a b c", "a, b, c"),
        ("vv vh", "principal components"),
    ],
)
def test_which_colours_it_is_shown(names, phrase):
    bands = [Band(at, name) for at, name in enumerate(names.split())]
    assert phrase in fit_picture(bands, np.random.default_rng(0).random((len(bands), 99)))[1]


@given(st.integers(1, 12), st.floats(1e-3, 1e4), st.integers(0, 99))
def test_any_bands_fill_the_range_of_each_colour(count, unit, seed):
    values = np.random.default_rng(seed).normal(5 * unit, unit, (count, 30, 30)).astype(np.float32)
    mixing, _ = fit_picture([Band(at, f"b{at}") for at in range(count)], values.reshape(count, -1))
    colours = paint(mixing, values).reshape(3, -1)
    assert (colours.min(axis=1).tolist(), colours.max(axis=1).tolist()) == ([0] * 3, [1] * 3)
    assert np.abs(np.median(colours, axis=1) - 0.5).max() < 0.15


def test_auto_offers_it_and_fetches_nothing(first, hub, encoder_folder, tmp_path):
    listener = Listener()
    without = classify(first[0], tmp_path, feedback=listener)
    assert "Download the encoder" in listener.log
    assert np.array_equal(without, classify(first[0], tmp_path, BaggingSettings(encoder="off")))
    assert not np.array_equal(without, first[1])
    assert not hub.requests


def test_a_model_names_its_encoder_and_says_how_to_get_it(first, hub, encoder_folder, tmp_path):
    stored = json.loads(first[2].read_text())
    assert stored["encoder"]["name"] == "facebook/dinov2-small"
    with pytest.raises(SemilabelError, match=r"dinov2-small.*downloadencoder"):
        apply_model(first[0], first[2], tmp_path / "map.tif")
    stored["encoder"]["sha256"] = "0" * 64
    (tmp_path / "other.json").write_text(json.dumps(stored))
    with pytest.raises(SemilabelError, match="bad encoder"):
        apply_model(first[0], tmp_path / "other.json", tmp_path / "map.tif")
    assert not hub.requests


def test_on_fetches_it_and_auto_leaves_it_out_of_coarse_images(hub, encoder_folder, tmp_path):
    image, known = Image([write_raster(tmp_path / "image.tif")]), labels(points())
    for setting, is_used in (("on", True), ("auto", False)):
        fitted = classify_by_bagging(image, known, MapFiles(), BaggingSettings(encoder=setting))
        assert bool(fitted.model.extractor.encoder) == is_used
    assert len(hub.requests) == 1


def test_clusters_and_suggestions_use_it_too(first, encoded_windows, tmp_path):
    listener, files = Listener(), MapFiles(tmp_path / "map.tif", report=tmp_path / "report.html")
    classify_by_bkm_svm(first[0], None, files, BkmSvmSettings(4, sample_count=40))
    assert "dinov2-small is used" in (tmp_path / "report.html").read_text(encoding="utf-8")
    clusters = read(files.map)
    assert len({clusters[at] for at in PLACES["road"]}) == 1
    assert clusters[PLACES["road"][0]] not in {clusters[at] for at in PLACES["conifer"]}
    assert len(suggest_labels(first[0], LABELS, 3, feedback=listener).points) == 3
    assert "dinov2-small is used" in listener.log
    assert not encoded_windows


def test_drafts_come_ever_closer_and_end_in_the_exact_map(with_encoder, tmp_path, monkeypatch):
    monkeypatch.setattr(drafts, "_QUICKLY_ENCODED_PIXELS", 0)
    monkeypatch.setattr(drafts, "_DRAFT_WINDOWS", 3)
    monkeypatch.setattr(sampled_windows, "_SAMPLE_PIXELS", 40_000)
    image = photo(tmp_path / "photo.tif")
    rough = LiveMap(image, draft=True)
    rough.update(LABELS)
    close = rough.refined()
    exact = close.refined()
    assert [each.is_draft for each in (rough, close, exact)] == [True, True, False]
    assert [each.uses_encoder for each in (rough, close, exact)] == [False, True, True]
    assert len(close.scene.sample.windows) == 3 < len(exact.scene.sample.windows)
    assert close.model is None

    close.update(LABELS)
    exact.update(LABELS)
    expected = classify(image, tmp_path)[0]
    assert np.array_equal(exact.read(0, 0, 300, 330), expected)
    agreements = [np.mean(each.read(0, 0, 300, 330) == expected) for each in (rough, close)]
    assert agreements[0] < agreements[1]
    # The same colours give the same tokens, so that no window is encoded twice.
    pictures = [each.model.extractor.encoder.pictures for each in (close, exact)]
    assert np.array_equal(*pictures)
