"""Saved models, those of earlier releases, and files that only look like one."""

import json
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pytest
from downloads import CLEAR, cloud, ground, landsat, save
from hypothesis import given, settings
from hypothesis import strategies as st
from scenery import labels, points, read, write_raster

from semilabel.core import (
    BaggingSettings,
    BkmSvmSettings,
    Image,
    MapFiles,
    apply_model,
    classify_by_bagging,
    draw_reference_sample,
    load_model,
    save_model,
)
from semilabel.core.model.version_2_names import read_band_name
from semilabel.core.runtime.errors import ModelError, SettingError

STORED = Path(__file__).parent / "models"
KINDS = [
    f"v{version}-{kind}"
    for version in (1, 2, 3)
    for kind in ("bagging-context", "bagging-pixels-svm", "bkmsvm")
]
IMAGE = Image([STORED / "image.tif"])
ABSURD = [
    None,
    "",
    "x",
    "\ud800",
    -1,
    0,
    10**30,
    1e308,
    float("nan"),
    True,
    [],
    [[]],
    {},
    [1e9] * 3,
]


@pytest.mark.parametrize("saved_again", [False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_models_of_earlier_releases_still_give_their_answers(tmp_path, kind, saved_again):
    path = STORED / f"{kind}.json"
    if saved_again:
        save_model(load_model(path), path := tmp_path / "again.json")
    files = MapFiles(tmp_path / "map.tif", probabilities=tmp_path / "p.tif")
    apply_model(IMAGE, path, files)
    assert np.allclose(read(files.probabilities), read(STORED / f"{kind}.tif"), atol=1e-3)


def assert_gives_its_answers(kind, rasters, folder, **options):
    files = MapFiles(folder / "map.tif", probabilities=folder / "p.tif")
    apply_model(Image(rasters), STORED / f"{kind}.json", files, **options)
    assert np.allclose(read(files.probabilities), read(STORED / f"{kind}.tif"), atol=1e-3)


def test_a_version_2_model_on_its_products_and_on_their_layer(tmp_path):
    for day, clouds in ((5, cloud(12, 18)), (25, cloud(48, 66))):
        landsat(tmp_path / "in", day, clouds)
    layer = (STORED / "v2-products.vrt").read_text().replace("DOWNLOADS", str(tmp_path / "in"))
    (tmp_path / "layer.vrt").write_text(layer)
    for name in ("in", "layer.vrt"):
        assert_gives_its_answers("v2-products", [tmp_path / name], tmp_path)


@pytest.mark.parametrize("adapt", ["auto", "off"])
def test_a_version_2_model_that_learned_stored_numbers_and_an_angle(tmp_path, adapt):
    layers = {name: ground(n, 5) for n, name in enumerate(["B08", "B03", "B02", "B04"])}
    layers["SZA"] = np.add(*np.indices(CLEAR.shape)) + 2500
    files = [tmp_path / "S2A_33TWK_20230605_0_L2A" / f"{name}.tif" for name in layers]
    for path, values in zip(files, layers.values()):
        save(path, np.uint16(values))
    assert_gives_its_answers("v2-loose-files", files, tmp_path, adapt=adapt)


def some_part(document, data):
    """A container somewhere in the document, and one of its keys."""
    parent = document
    while True:
        key = data.draw(st.sampled_from(list(parent) if isinstance(parent, dict) else [0, -1]))
        is_container = isinstance(parent[key], (dict, list)) and parent[key]
        if key == "settings" or not is_container or not data.draw(st.integers(0, 3)):
            return parent, key
        parent = parent[key]


@settings(max_examples=60)
@given(kind=st.sampled_from(KINDS), data=st.data())
def test_a_model_that_lacks_any_key_is_refused(tmp_path, kind, data):
    save_model(load_model(STORED / f"{kind}.json"), path := tmp_path / "model.json")
    document = json.loads(path.read_text())
    parent, key = some_part(document, data)
    if isinstance(parent, dict):
        del parent[key]
        path.write_text(json.dumps(document))
        with pytest.raises(ModelError):
            load_model(path)


@settings(max_examples=300)
@given(kind=st.sampled_from(KINDS), value=st.sampled_from(ABSURD), data=st.data())
def test_an_absurd_value_gives_a_map_or_our_own_error(tmp_path, kind, value, data):
    document = json.loads((STORED / f"{kind}.json").read_text())
    parent, key = some_part(document, data)
    parent[key] = value
    (tmp_path / "model.json").write_text(json.dumps(document))
    try:
        model = apply_model(IMAGE, tmp_path / "model.json", tmp_path / "map.tif")
    except ModelError:
        return
    assert set(np.unique(read(tmp_path / "map.tif"))) & set(model.legend.codes)


def test_a_model_with_fewer_widths_than_bumps_is_refused(tmp_path):
    image, path = Image([write_raster(tmp_path / "image.tif")]), tmp_path / "model.json"
    classify_by_bagging(image, labels(points()), MapFiles(model=path))
    document = json.loads(path.read_text())
    del document["ensemble"]["members"][0]["scorer"]["widths"][1:]
    path.write_text(json.dumps(document))
    with pytest.raises(ModelError, match="bad widths"):
        load_model(path)


def test_a_model_can_be_sent_to_another_process(tmp_path):
    model = load_model(STORED / "v1-bagging-context.json")
    files = MapFiles(tmp_path / "map.tif", probabilities=tmp_path / "p.tif")
    with ProcessPoolExecutor(1, get_context("spawn")) as other_process:
        returned = other_process.submit(apply_model, IMAGE, model, files).result()
    assert returned.legend == model.legend
    assert np.allclose(
        read(files.probabilities), read(STORED / "v1-bagging-context.tif"), atol=1e-3
    )


@pytest.mark.parametrize(
    "call",
    [
        lambda: BaggingSettings(members=2.5),
        lambda: BaggingSettings(members=None),
        lambda: BaggingSettings(ratio="2"),
        lambda: BaggingSettings(seed=True),
        lambda: BaggingSettings(context=["off"]),
        lambda: BkmSvmSettings(sample_count=[20]),
        lambda: draw_reference_sample("map.tif", 30.5),
        lambda: Image("image.tif"),
        lambda: Image(["image.tif"], mask="mask.tif"),
        lambda: classify_by_bagging("image.tif", labels(points()), "map.tif"),
        lambda: classify_by_bagging(IMAGE, "labels.gpkg", "map.tif"),
        lambda: classify_by_bagging(IMAGE, labels(points()), "map.tif", BkmSvmSettings()),
        lambda: classify_by_bagging(IMAGE, labels(points()), "map.tif", threads=0.5),
        lambda: apply_model(IMAGE, "model.json", MapFiles("map.tif", clusters="c.tif")),
    ],
)
def test_arguments_of_the_wrong_type(call):
    with pytest.raises(SettingError):
        call()


def test_numpy_numbers_are_settings_too(tmp_path):
    image, chosen = Image([write_raster(tmp_path / "i.tif")]), BaggingSettings(members=np.int64(2))
    classify_by_bagging(image, labels(points()), MapFiles(model=tmp_path / "m.json"), chosen)
    assert load_model(tmp_path / "m.json").settings["members"] == 2


@pytest.mark.parametrize(
    ("text", "name", "day", "code"),
    [
        ("2023-06-05 B8A nir08", "nir08", "2023-06-05", "B8A"),
        ("LE07_L2SP_190028_20230605_20230701_02_T1_SR_B4.TIF", "nir08", "2023-06-05", "SR_B4"),
        ("T33TWK_20230605T100031_B04_10m", "red", "2023-06-05", "B04"),
        ("NDVI doy2019123", "ndvi", "2019-05-03", ""),
        ("height.tif", "height", "None", ""),
    ],
)
def test_the_band_names_of_version_2(text, name, day, code):
    found = read_band_name(text)
    assert (found.name, str(found.date), found.code) == (name, day, code)
