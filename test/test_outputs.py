"""Outputs appear whole or not at all, and the host process is left as it was."""

import csv
import os
import resource
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from osgeo import gdal
from scenery import NAMES, Listener, labels, point, points, records, write_raster, write_vector

from semilabel.core import (
    BaggingSettings,
    CanceledError,
    Image,
    MapFiles,
    classify_by_bagging,
    classify_by_bkm_svm,
)
from semilabel.core.runtime.errors import OutputError


@pytest.fixture
def earlier(tmp_path):
    """An image, and a map of it that a failed run must leave alone."""
    image = Image([write_raster(tmp_path / "image.tif")])
    files = MapFiles(tmp_path / "map.tif", probabilities=tmp_path / "p.tif")
    classify_by_bagging(image, labels(points()[:10]), files, BaggingSettings(members=1))
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    yield image, files
    assert {path: path.read_bytes() for path in before} == before


@pytest.mark.parametrize("method", [classify_by_bagging, classify_by_bkm_svm])
@pytest.mark.parametrize("at", [0.01, 0.5, 0.95])
def test_a_cancel_leaves_nothing(earlier, tmp_path, method, at):
    image, files = earlier
    listener = Listener(cancel_at=at)
    with pytest.raises(CanceledError):
        method(image, labels(points()), files, feedback=listener)
    assert sum(fraction >= at for fraction in listener.fractions) == 1
    assert not list(tmp_path.glob(".*"))


@pytest.mark.parametrize("mode", [gdal.UseExceptions, gdal.DontUseExceptions])
def test_a_full_disk_is_an_error(earlier, tmp_path, mode):
    image, files = earlier
    limits, exceptions = resource.getrlimit(resource.RLIMIT_FSIZE), gdal.GetUseExceptions()
    mode()
    resource.setrlimit(resource.RLIMIT_FSIZE, (files.probabilities.stat().st_size // 2, limits[1]))
    try:
        with pytest.raises(OutputError, match="room"):
            classify_by_bagging(image, labels(points()), files, BaggingSettings(members=1))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        gdal.UseExceptions() if exceptions else gdal.DontUseExceptions()
    assert not list(tmp_path.glob(".*"))


def test_a_kill_while_writing_leaves_the_earlier_map(earlier, tmp_path):
    script = """
import glob, os
from semilabel.core import *
class Killer(Feedback):
    def progress(self, fraction):
        if glob.glob(".*/map.tif"):
            os.kill(os.getpid(), 9)
labels = read_labels("labels.gpkg", "class")
classify_by_bagging(Image(["image.tif"]), labels, "map.tif", feedback=Killer())
"""
    write_vector(tmp_path / "labels.gpkg", points())
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == -9


@pytest.mark.parametrize("method", [classify_by_bagging, classify_by_bkm_svm])
def test_progress_only_goes_forward_in_small_steps(tmp_path, method):
    listener, image = Listener(), Image([write_raster(tmp_path / "image.tif")])
    method(image, labels(points()), tmp_path / "map.tif", feedback=listener)
    steps = np.diff(listener.fractions)
    assert listener.fractions[-1] == 1
    assert steps.min() >= -1e-9
    assert steps.max() < 0.25


def test_an_overwrite_leaves_no_stale_legend_or_overview(toolbox):
    path = toolbox.path("the mäp.tif")
    toolbox.bagging(OUTPUT=path)
    gdal.Open(path).BuildOverviews("NEAREST", [2])
    Path(f"{path}.vat.dbf").touch()
    training = write_vector(toolbox.path("two.gpkg"), points({1: "a", 2: "b", 3: "b"}))
    assert [name for _, name, _ in toolbox.bagging(OUTPUT=path, TRAINING=training).legend] == [
        "a",
        "b",
    ]
    band = gdal.Info(path, format="json")["bands"][0]
    assert band["categories"] == ["", "a", "b"]
    assert "overviews" not in band
    assert not os.path.exists(f"{path}.vat.dbf")


def test_class_names_stay_text(toolbox):
    names = ['<script>alert("&")</script>', "=1+1", "a $\\frac$ {b} 'c'"]
    rows = points(dict(zip(NAMES, names)))
    training = write_vector(toolbox.path("odd.gpkg"), rows)
    checks = write_vector(toolbox.path("checks.gpkg"), [(point(1, 1), names[0]), *rows[5:]])
    pages = [toolbox.path("map.html"), toolbox.path("accuracy.html")]
    run = toolbox.bagging(
        TRAINING=training, VALIDATION=checks, REPORT=pages[0], SAMPLES=toolbox.path("samples.gpkg")
    )
    toolbox.run(
        "accuracy",
        MAP=run["OUTPUT"],
        REFERENCE=checks,
        CLASS_FIELD="class",
        CLASS_TABLE=toolbox.path("table.csv"),
        REPORT=pages[1],
    )
    assert [name for _, name, _ in run.legend] == names
    assert gdal.Info(run["OUTPUT"], format="json")["bands"][0]["categories"][1:] == names
    assert {each["class"] for each in records(run["SAMPLES"])} == set(names)
    with open(toolbox.path("table.csv"), encoding="utf-8") as table:
        assert [row["name"] for row in csv.DictReader(table)] == [names[0], "'=1+1", names[2]]
    for page in pages:
        html = Path(page).read_text(encoding="utf-8")
        assert "<script" not in html
        assert "&lt;script&gt;" in html


@pytest.mark.parametrize("exceptions", ["UseExceptions", "DontUseExceptions"])
def test_the_host_is_left_as_it_was_and_no_process_starts(tmp_path, exceptions):
    script = f"""
import multiprocessing, sys
import numpy as np
import sklearn.svm, sklearn.model_selection, scipy.cluster, scipy.optimize
from osgeo import gdal
gdal.{exceptions}()
np.seterr(all="raise")
multiprocessing.set_start_method("spawn")
started = []
starts = ("subprocess.Popen", "os.fork", "os.posix_spawn", "os.system", "os.exec")
sys.addaudithook(lambda event, details: event in starts and started.append(details))
def state():
    return gdal.GetUseExceptions(), gdal.GetCacheMax(), np.geterr(), np.random.get_state()[2]
before = state()
from semilabel.core import *
image, labels = Image(["image.tif"]), read_labels("labels.gpkg", "class")
files = MapFiles("a.tif", "c.tif", model="m.json", report="a.html")
classify_by_bagging(image, labels, files, threads=2)
classify_by_bkm_svm(image, None, MapFiles("b.tif", report="b.html"))
apply_model(image, "m.json", MapFiles("d.tif", report="d.html"))
suggest_labels(image, labels)
draw_reference_sample("a.tif")
assess_accuracy("b.tif", labels, "e.html")
assert "Class areas" in open("d.html", encoding="utf-8").read()
assert state() == before
assert not started, started
assert "qgis" not in sys.modules and "dask" not in sys.modules
"""
    write_raster(tmp_path / "image.tif")
    write_vector(tmp_path / "labels.gpkg", points())
    cold = os.environ | {"MPLCONFIGDIR": str(tmp_path / "fonts")}
    command = [sys.executable, "-c", script]
    done = subprocess.run(command, cwd=tmp_path, env=cold, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
