"""From a click to the repainted canvas in the real panel, and memory while panning."""

import argparse
import resource
import shutil
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from osgeo import gdal
from qgis.core import QgsApplication, QgsProject, QgsRasterLayer, QgsRectangle, QgsVectorLayer
from scenes import print_table

ROOT = Path(__file__).resolve().parents[1]
sys.path.append(str(ROOT / "test"))
from panel_user import User, new_window, wait  # noqa: E402

CLICKS = 15
COLUMNS, ROWS = 1000, 800


def repainted(user):
    user.settle()
    drawn = []
    user.canvas.mapCanvasRefreshed.connect(lambda: drawn.append(True))
    wait(lambda: drawn and not user.canvas.isDrawing())


def look(user, image, column, row):
    box, size = image.extent(), image.rasterUnitsPerPixelX()
    west, north = box.xMinimum() + column * size, box.yMaximum() - row * size
    user.canvas.setExtent(QgsRectangle(west, north - ROWS * size, west + COLUMNS * size, north))
    repainted(user)


def trial(image_path, labels_path, field, folder):
    project, rng = QgsProject.instance(), np.random.default_rng(0)
    window, canvas, dock = new_window(project)
    canvas.setFixedSize(COLUMNS, ROWS)
    window.adjustSize()
    image = project.addMapLayer(QgsRasterLayer(str(image_path), "image"))
    labels = project.addMapLayer(QgsVectorLayer(shutil.copy(labels_path, folder), "labels"))
    user, form = User(canvas, dock), dock.start_page
    user.look_at(image)
    form.labels.setLayer(labels)
    form.field.setField(field)
    form.image.layer.setLayer(image)
    form.file.setFilePath(str(Path(folder, f"{image_path.stem}-labels.gpkg")))
    user.start(image, "")
    look(user, image, 0, 0)
    seconds = []
    for column, row in rng.integers(50, 400, (CLICKS, 2)):
        size, box = image.rasterUnitsPerPixelX(), image.extent()
        start = time.perf_counter()
        user.click((box.xMinimum() + column * size, box.yMaximum() - row * size))
        repainted(user)
        seconds.append(time.perf_counter() - start)
    for row in range(ROWS, image.height() - ROWS, ROWS):
        for column in range(0, image.width() - COLUMNS, COLUMNS):
            look(user, image, column, row)
    dock.shut_down()
    project.clear()
    return {
        "Median ms": 1000 * np.median(seconds),
        "Slowest ms": 1000 * max(seconds),
        "Peak MB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="the folder that speed.py has filled")
    work, samples = parser.parse_args().work, ROOT / "samples"
    gdal.SetCacheMax(2**26)  # or QGIS's own drawing would fill a twentieth of the machine's memory
    application = QgsApplication([], True)
    application.initQgis()
    with tempfile.TemporaryDirectory() as folder:
        rows = {
            "The sample": trial(
                samples / "landsat.tif", samples / "training.gpkg", "class", folder
            ),
            "The tile": trial(work / "tile.tif", work / "points.gpkg", "code", folder),
        }
    print_table("Click to repainted map", rows)


if __name__ == "__main__":
    main()
