"""What a user waits for in the real panel, and memory while panning."""

import argparse
import os
import re
import resource
import shutil
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from osgeo import gdal
from qgis.core import QgsApplication, QgsProject, QgsRasterLayer, QgsRectangle, QgsVectorLayer
from scenes import print_table

from semilabel import classFactory
from semilabel.core import download_encoder

ROOT = Path(__file__).resolve().parents[1]
sys.path.append(str(ROOT / "test"))
from panel_user import User, new_window, wait  # noqa: E402

CLICKS = 15
PANNED_ROWS = 2400
WITH_ENCODER = "The same, with the encoder"
DRONE = "The drone mosaic, with the encoder"
COLUMNS, ROWS = 1000, 800


def repainted(user):
    user.settle()
    drawn = []
    user.canvas.mapCanvasRefreshed.connect(lambda: drawn.append(True))
    wait(lambda: drawn and not user.canvas.isDrawing())


def has_a_map(user):
    return user.session.answer and user.session.answer.codes is not None


def wait_for_the_encoder(user):
    """Returns once a map has been made with the encoder."""
    wait(lambda: user.session.opened.uses_encoder)
    # A draft's answers all come before the news of the map that replaces it.
    earlier = user.session.answer
    wait(lambda: user.session.answer is not earlier)


def look(user, image, column, row):
    box, size = image.extent(), image.rasterUnitsPerPixelX()
    west, north = box.xMinimum() + column * size, box.yMaximum() - row * size
    user.canvas.setExtent(QgsRectangle(west, north - ROWS * size, west + COLUMNS * size, north))


def seconds(action, then):
    start = time.perf_counter()
    action()
    then()
    return time.perf_counter() - start


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6


def trial(image_path, labels_path, field, folder, with_encoder):
    project, rng = QgsProject.instance(), np.random.default_rng(0)
    window, canvas, dock = new_window(project)
    canvas.setCachingEnabled(True)  # both as QGIS's own window has them
    canvas.setParallelRenderingEnabled(True)
    canvas.setFixedSize(COLUMNS, ROWS)
    window.adjustSize()
    shown = next(image_path.rglob("*B04*.jp2")) if image_path.is_dir() else image_path
    image = QgsRasterLayer(str(shown), "image")
    labels = project.addMapLayer(QgsVectorLayer(shutil.copy(labels_path, folder), "labels"))
    user, form = User(canvas, dock), dock.start_page
    user.look_at(image)
    form.labels.setLayer(labels)
    form.field.setField(field)
    if image_path.is_dir():
        form.image.more.setChecked(True)
        form.image.folder.setFilePath(str(image_path))
    else:
        form.image.layer.setLayer(project.addMapLayer(image))
    form.file.setFilePath(str(Path(folder, "own.gpkg")))
    look(user, image, 0, 0)
    first_peak = peak_megabytes()
    opening = seconds(lambda: user.press(form.start), lambda: wait(lambda: has_a_map(user)))
    encoded = opening
    if with_encoder and not user.session.opened.uses_encoder:
        encoded += seconds(partial(wait_for_the_encoder, user), lambda: None)
    exact = encoded + seconds(lambda: wait(lambda: user.session.is_idle, 300), user.settle)
    clicks = []
    for column, row in rng.integers(50, 400, (CLICKS, 2)):
        size, box = image.rasterUnitsPerPixelX(), image.extent()
        place = box.xMinimum() + column * size, box.yMaximum() - row * size
        clicks.append(seconds(partial(user.click, place), lambda: repainted(user)))
    suggesting = seconds(lambda: user.key("N"), user.settle)
    user.session.end_walk()
    for row in range(ROWS, min(image.height() - ROWS, PANNED_ROWS), ROWS):
        for column in range(0, image.width() - COLUMNS, COLUMNS):
            look(user, image, column, row)
            repainted(user)
    labelling_peak = peak_megabytes()
    mapping = seconds(user.make_map, lambda: wait(lambda: user.session.is_idle, 300))
    if dock.error.text():
        sys.exit(dock.error.text())
    dock.shut_down()
    project.clear()
    return {
        "First map": opening,
        "With the encoder": encoded if with_encoder else np.nan,
        "Exact map": exact,
        "Click, median": np.median(clicks),
        "Click, slowest": max(clicks),
        "Suggest": suggesting,
        "Make the map": mapping,
        "MB at the start": first_peak,
        "MB while labelling": labelling_peak,
        "MB with the map": peak_megabytes(),
    }


def in_new_qgis(files, with_encoder):
    gdal.SetCacheMax(2**26)  # or QGIS's own drawing would fill a twentieth of the machine's memory
    application = QgsApplication([], True)
    application.initQgis()
    plugin, weights = classFactory(None), download_encoder()
    plugin.initProcessing()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["SEMILABEL_ENCODER"] = folder
        if with_encoder:
            download_encoder(weights)
        figures = trial(*files, folder, with_encoder)
    plugin.unload()
    return figures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "work", type=Path, help="the folder that speed.py and drone_mosaic.py have filled"
    )
    parser.add_argument("--only", default="", help="a pattern of the rows' names")
    options = parser.parse_args()
    work, samples = options.work, ROOT / "samples"
    aerial = samples / "aerial.tif", samples / "aerial-training.gpkg", "class"
    inputs = {
        "The sample": (samples / "landsat.tif", samples / "training.gpkg", "class"),
        "The aerial sample": aerial,
        WITH_ENCODER: aerial,
        "The large site": (work / "large/image.tif", work / "large/points.gpkg", "code"),
        "The tile": (work / "tile.tif", work / "points.gpkg", "code"),
        "The tile as a JPEG 2000 product": (work / "product", work / "points.gpkg", "code"),
        DRONE: (work / "drone/drone.tif", work / "drone/points.gpkg", "code"),
    }
    inputs = {name: files for name, files in inputs.items() if re.search(options.only, name)}
    # A process for each, so that its peak of memory is its own.
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        runs = pool.map(
            in_new_qgis, inputs.values(), [name in (WITH_ENCODER, DRONE) for name in inputs]
        )
        print_table("Seconds", dict(zip(inputs, runs)), digits=2)


if __name__ == "__main__":
    main()
