"""What users stored with 0.3.0. The files in `released` and `models` were written by it."""

import shutil

import numpy as np
import pytest
from scenery import ROOT, Listener, read

from semilabel.core import Image, MapFiles, apply_model, load_model, save_model

MODELS = ROOT / "test/models"


def released(name, tmp_path):
    return shutil.copytree(ROOT / "test/released" / name, tmp_path / name)


def assert_gives_its_answers(name, image, folder):
    """Every third row and column was kept."""
    save_model(load_model(MODELS / f"{name}.json"), folder / "again.json")
    files = MapFiles(folder / "map.tif", probabilities=folder / "p.tif")
    for model in (MODELS / f"{name}.json", folder / "again.json"):
        apply_model(image, model, files)
        found = read(files.probabilities)[:, ::3, ::3]
        assert np.allclose(found, read(MODELS / f"{name}.tif"), atol=0.01)


def test_a_model_with_the_encoder(with_encoder, tmp_path):
    assert_gives_its_answers("v3-encoder", Image([MODELS / "photo.tif"]), tmp_path)


@pytest.mark.parametrize(
    ("name", "pair"),
    [("v3-change", "optical"), ("v3-change-labels", "optical"), ("v3-change-radar", "radar")],
)
def test_a_model_of_change(tmp_path, name, pair):
    dates = Image([MODELS / pair / "before.tif", MODELS / pair / "after.tif"])
    assert_gives_its_answers(name, dates, tmp_path)


@pytest.mark.parametrize(
    ("raster", "table"), [("site.vrt", None), ("site-files", None), ("site-files", "bands.csv")]
)
def test_a_fetched_layer_its_folder_and_its_band_table(tmp_path, raster, table):
    folder, listener = released("fetched", tmp_path), Listener()
    image = Image([folder / raster], bands_from=table and folder / table)
    apply_model(image, folder / "model.json", tmp_path / "map.tif", feedback=listener)
    assert np.array_equal(read(tmp_path / "map.tif"), read(folder / "map.tif"))
    assert "2024-07-01" in listener.log


@pytest.mark.parametrize(("name", "stem"), [("cover", "image"), ("change", "image-change")])
def test_a_recipe(toolbox, tmp_path, name, stem):
    folder = released(name, tmp_path)
    recipe = str(folder / f"{stem}-recipe.json")
    run = toolbox.run("runrecipe", RECIPE=recipe, OUTPUT=toolbox.path("map.tif"))
    # The labels are learned anew, by today's learner.
    assert (run.map == read(folder / f"{stem}-map.tif")).mean() > 0.98


@pytest.mark.parametrize(
    ("name", "stem", "counts"), [("cover", "image", [13, 1]), ("change", "image-change", [2])]
)
def test_a_project(user, project, tmp_path, name, stem, counts):
    folder = released(name, tmp_path)
    assert project.read(str(folder / "work.qgz"))
    user.look_at(project.mapLayersByName("image")[0])
    user.settle()
    assert user.dock.error.text() == ""
    assert [len(each.features) for each in user.session.document.read().training] == counts
    assert project.mapLayer(user.session.state.map).isValid()
    assert (user.session.answer.codes == read(folder / f"{stem}-map.tif")).mean() > 0.98
