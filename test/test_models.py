import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from harness import shown_classes
from osgeo import gdal
from qgis.core import QgsRasterLayer
from scenery import ROOT, SAMPLES, TRUTH, UTM, VALUES, paint, read, write_raster

from semilabel.core import Image, MapFiles, classify_by_bagging, read_labels

STORED = Path(__file__).parent / "models"
CONTEXT = str(STORED / "v1-bagging-context.json")


@pytest.mark.parametrize(
    ("entry", "settings"),
    [
        ("bagging", {}),
        ("bagging", {"CONTEXT": "off", "VOTING": "majority"}),
        ("bagging", {"LEARNER": "svm"}),
        ("bkmsvm", {}),
    ],
)
def test_a_saved_model_gives_exactly_the_training_runs_map(toolbox, entry, settings):
    values = np.pad(np.insert(VALUES, 1, 7, axis=0), ((0, 0), (0, 9), (0, 9)))
    toolbox.image = write_raster(toolbox.path("awkward.tif"), values)
    trained = getattr(toolbox, entry)(MODEL=toolbox.path("model.json"), **settings)
    applied = toolbox.classify("applymodel", MODEL=trained["MODEL"])
    assert applied.same_as(trained)
    assert applied.legend == trained.legend
    assert "corrected" not in applied.log


def test_another_tile(toolbox):
    truth = TRUTH.T[::-1]
    other = write_raster(toolbox.path("other.tif"), paint(truth, seed=5), crs="EPSG:32634")
    assert (toolbox.classify("applymodel", INPUT=[other], MODEL=CONTEXT).map == truth).mean() > 0.97


def test_neighbouring_extents_join_with_no_seam(toolbox):
    def confidence(extent):
        return read(toolbox.classify("applymodel", MODEL=CONTEXT, EXTENT=extent)["CONFIDENCE"])

    halves = [f"{x},4999000,5001000 [{UTM}]" for x in ("499000,500335", "500335,501000")]
    assert np.allclose(np.hstack([confidence(half) for half in halves]), confidence(None))


def test_the_wrong_number_of_bands(toolbox):
    image = write_raster(toolbox.path("three.tif"), VALUES[:3])
    message = toolbox.refusal(toolbox.classify, entry="applymodel", INPUT=[image], MODEL=CONTEXT)
    assert "trained on 4 band(s)" in message


def test_adapt_off_applies_the_model_as_it_is(toolbox):
    image = write_raster(toolbox.path("units.tif"), VALUES * 100.0)
    corrected, as_it_is = (
        toolbox.classify("applymodel", INPUT=[image], MODEL=CONTEXT, ADAPT=adapt)
        for adapt in ("auto", "off")
    )
    assert (corrected.map == TRUTH).mean() > 0.97 > 0.6 > (as_it_is.map == TRUTH).mean()
    assert "They were corrected: band 1 × 0.01" in corrected.log


@pytest.mark.parametrize(
    ("spoil", "expected"),
    [
        (lambda text: text[:-40], "damaged"),
        (lambda text: "[" * 100_000, "damaged"),
        (lambda text: text.replace('"distances": [', '"distances": [' + "64, " * 9999), "damaged"),
        (lambda text: "[1, 2]", "not a Semilabel model"),
        (lambda text: text.replace('"version": 1', '"version": 9'), "newer format version 9"),
        (lambda text: text.replace('"hidden": [[', '"hidden": [[NaN, '), "damaged"),
    ],
)
def test_files_that_are_refused_by_name(toolbox, spoil, expected):
    path = Path(toolbox.path("bad.json"))
    path.write_text(spoil(Path(CONTEXT).read_text()))
    message = toolbox.refusal(toolbox.classify, entry="applymodel", MODEL=str(path))
    assert expected in message
    assert "bad.json" in message


def test_the_dask_example_equals_a_single_run(toolbox):
    (toolbox.folder / "tiles").mkdir()
    for row, column in ((0, 0), (0, 36), (30, 0), (30, 36)):
        write_raster(
            toolbox.path(f"tiles/{row}-{column}.tif"),
            paint()[:, row : row + 30, column : column + 36] + 1000,
            geotransform=(500000 + 10 * column, 10, 0, 5000000 - 10 * row, 0, -10),
        )
    command = [sys.executable, ROOT / "scripts/dask_mosaic.py", CONTEXT, "tiles", "maps"]
    subprocess.run(command, cwd=toolbox.folder, check=True, timeout=200)
    whole = write_raster(toolbox.path("whole.tif"), paint() + 1000)
    single = toolbox.classify("applymodel", INPUT=[whole], MODEL=CONTEXT)
    assert np.array_equal(read(toolbox.path("maps/map.vrt")), single.map)
    assert (single.map == TRUTH).mean() > 0.97
    assert shown_classes(QgsRasterLayer(toolbox.path("maps/map.vrt"))) == single.legend


def test_the_dask_example_maps_with_the_encoder_as_a_single_run_does(
    toolbox, encoder_folder, weights
):
    shutil.copy(weights, encoder_folder)
    (toolbox.folder / "tiles").mkdir()
    aerial, known = SAMPLES / "aerial.tif", SAMPLES / "aerial-training.gpkg"
    files = MapFiles(toolbox.path("single.tif"), model=toolbox.path("model.json"))
    result = classify_by_bagging(Image([aerial]), read_labels(known, "class"), files)
    assert result.model.extractor.encoder
    shutil.rmtree(encoder_folder / "tokens")  # so that the workers encode, side by side
    rows, columns = read(files.map).shape
    for at, box in enumerate([(0, 0, 333, rows), (333, 0, columns - 333, rows)]):
        gdal.Translate(toolbox.path(f"tiles/{at}.tif"), str(aerial), srcWin=box).FlushCache()
    command = [sys.executable, ROOT / "scripts/dask_mosaic.py", "model.json", "tiles", "maps"]
    subprocess.run(command, cwd=toolbox.folder, check=True, timeout=200)
    assert np.array_equal(read(toolbox.path("maps/map.vrt")), read(files.map))
