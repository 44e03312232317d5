"""A recipe in the toolbox, while the project that made it is open."""

import json
import shutil
from pathlib import Path

import numpy as np
from harness import Toolbox
from scenery import TRUTH, paint, points, write_raster, write_vector

from semilabel.core import Raster
from semilabel.core.mapping.recipe import Imagery, Recipe, Source, load_recipe, save_recipe


def run(recipe, tmp_path_factory):
    toolbox = Toolbox(tmp_path_factory.mktemp("run"))
    return toolbox.run("runrecipe", RECIPE=str(recipe), OUTPUT=toolbox.path("map.tif"))


def test_an_edited_path_maps_the_image_that_it_names(labelled, tmp_path, tmp_path_factory):
    later = TRUTH.copy()
    later[14:22, 26:34] = 3
    write_raster(tmp_path / "at10:30.tif", paint(later))
    recipe = json.loads(Path(labelled.session.document.path).read_text())
    recipe["image"]["sources"][0]["raster"]["path"] = "at10:30.tif"
    (tmp_path / "edited.json").write_text(json.dumps(recipe))
    done = run(tmp_path / "edited.json", tmp_path_factory)
    assert np.mean(done.map[14:22, 26:34] == 3) > 0.9
    assert str(tmp_path / "at10:30.tif") in done.log


def test_a_copied_folder_maps_its_own_labels(labelled, tmp_path, tmp_path_factory):
    copy = tmp_path_factory.mktemp("copy")
    for name in ("image.tif", "image-recipe.json"):
        shutil.copy(tmp_path / name, copy)
    swapped = points({1: "water", 2: "urban", 3: "forest"})
    write_vector(copy / "image-labels.gpkg", swapped, layer="points")
    done = run(copy / "image-recipe.json", tmp_path_factory)
    assert np.mean(done.map == 4 - TRUTH) > 0.98
    assert str(copy / "image-labels.gpkg") in done.log


def test_paths_with_a_colon_come_back_as_they_were(tmp_path):
    image = Imagery((Source(Raster("GPKG:/data/site.gpkg:ortho")),))
    labels, result = str(tmp_path / "site:a-labels.gpkg"), str(tmp_path / "12:30/map.tif")
    save_recipe(Recipe(image, None, labels, "class", map_path=result), tmp_path / "recipe.json")
    found = load_recipe(tmp_path / "recipe.json")
    assert (found.labels_path, found.map_path) == (labels, result)
    assert found.image.sources[0].raster.path == "GPKG:/data/site.gpkg:ortho"
