"""Whole-process time and peak memory on a Sentinel-2 tile, beside Orfeo ToolBox."""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path

from large_scenes import make_all
from scenes import print_table

SAMPLES = Path(__file__).resolve().parents[1] / "samples"
READ_AND_WRITE = """
from osgeo import gdal
gdal.UseExceptions()
gdal.SetCacheMax(2**26)
tile = gdal.Open("tile.tif")
side = tile.RasterXSize
options = ["TILED=YES", "COMPRESS=DEFLATE", "ZLEVEL=1"]
copy = gdal.GetDriverByName("GTiff").Create("map.tif", side, side, options=options)
for top in range(0, side, 512):
    for left in range(0, side, 512):
        values = tile.ReadAsArray(left, top, min(512, side - left), min(512, side - top))
        copy.WriteArray((values[6] >> 10).astype("uint8"), left, top)
"""


def measure(*command, env=None):
    """Seconds and megabytes. GNU time starts the command, so that none of ours are counted."""
    start = time.perf_counter()
    timed = ["/usr/bin/time", "-f", "%M", "-o", "peak.txt", *map(str, command)]
    done = subprocess.run(timed, env=env, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stdout[-2000:] + done.stderr[-2000:])
    seconds = time.perf_counter() - start
    return {"Seconds": seconds, "Peak MB": int(Path("peak.txt").read_text()) * 1024 / 1e6}


def in_turn(*steps):
    return {
        "Seconds": sum(step["Seconds"] for step in steps),
        "Peak MB": max(step["Peak MB"] for step in steps),
    }


def orfeo(command):
    # Without QGIS's environment, whose GDAL is not the one that Orfeo ToolBox was built on.
    return measure(*f"otbcli_{command}".split(), env={"PATH": os.defpath})


def orfeo_map(classifier):
    train = "TrainImagesClassifier -io.il tile.tif -io.vd points.gpkg -sample.vfn code"
    return in_turn(
        orfeo(f"{train} -sample.vtr 0 -classifier {classifier} -io.out model.txt"),
        orfeo("ImageClassifier -in tile.tif -model model.txt -out orfeo.tif"),
    )


def ours(entry, image, *more, env=None):
    command = ["qgis_process", "run", f"semilabel:{entry}", "--", "OUTPUT=map.tif"]
    return measure(*command, f"INPUT={image}", *more, env=env)


def bagging(image, *more, labels="points.gpkg", env=None):
    return ours("bagging", image, f"TRAINING={labels}", "CLASS_FIELD=code", *more, env=env)


def without_optional_packages():
    Path("hidden").mkdir(exist_ok=True)
    for name in ("sklearn", "threadpoolctl"):
        Path("hidden", f"{name}.py").write_text("raise ImportError('hidden')\n")
    return os.environ | {"PYTHONPATH": f"{Path('hidden').resolve()}:{os.environ['PYTHONPATH']}"}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", type=Path, help="holds rstoolbox_sen2 and indian_pines")
    parser.add_argument("work", type=Path, help="a folder for 8 GB of inputs, kept for next time")
    options = parser.parse_args()
    options.work.mkdir(exist_ok=True)
    make_all(options.scenes, options.work)
    os.chdir(options.work)
    os.sync()

    measure(sys.executable, "-c", READ_AND_WRITE)  # so that no one pays for a cold disk cache
    forest = orfeo_map("rf")
    majority = orfeo("ClassificationMapRegularization -io.in orfeo.tif -io.out m.tif -ip.radius 2")
    pairs = {
        "Bagging, CONTEXT=off; random forest": (bagging("tile.tif", "CONTEXT=off"), forest),
        "BKM-SVM, no labels; libsvm": (
            ours("bkmsvm", "tile.tif", "CLUSTER_COUNT=4"),
            orfeo_map("libsvm"),
        ),
        "Bagging, defaults; forest and majority": (bagging("tile.tif"), in_turn(forest, majority)),
    }
    rows = {
        name: own
        | {f"Orfeo {figure}": value for figure, value in peer.items()}
        | {"Time, % of Orfeo's": 100 * own["Seconds"] / peer["Seconds"]}
        for name, (own, peer) in pairs.items()
    }
    print_table("Semilabel; Orfeo ToolBox", rows)

    others = {
        "Reading and writing alone": measure(sys.executable, "-c", READ_AND_WRITE),
        "Starting qgis_process alone": measure("qgis_process", "help", "semilabel:bagging"),
        "The sample": bagging(SAMPLES / "landsat.tif", labels=SAMPLES / "training.gpkg"),
        "The sample, BKM-SVM": ours("bkmsvm", SAMPLES / "landsat.tif"),
        "A tenth of the tile": bagging("tenth.tif"),
        "The tile, no threadpoolctl": bagging("tile.tif", env=without_optional_packages()),
        "The tile in compressed strips": bagging("strips.tif"),
        "The tile as a VRT of ten files": bagging("bands.vrt"),
        "The tile, a million labelled pixels": bagging("tile.tif", labels="polygons.gpkg"),
        "200 bands, 1000 × 1000, 16 classes": bagging("cube.tif", labels="cube_points.gpkg"),
    }
    print_table("Bagging with defaults, unless named", others)


if __name__ == "__main__":
    main()
