"""Whole-process time and peak memory on a Sentinel-2 tile, beside Orfeo ToolBox."""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from large_scenes import make_all
from osgeo import gdal
from scenes import print_table

SHARE = "Time, % of Orfeo's"


def measure(*command, env=None):
    """Seconds and megabytes. GNU time starts the command, so that none of ours are counted."""
    os.sync()  # or it would pay for what the one before has written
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


def decoding(folder):
    """GDAL reads each file once, on every core, a row of blocks at a time."""
    start = time.perf_counter()
    for path in folder.rglob("*.jp2"):
        raster = gdal.Open(str(path))
        rows = raster.GetRasterBand(1).GetBlockSize()[1]
        for top in range(0, raster.RasterYSize, rows):
            raster.ReadRaster(0, top, raster.RasterXSize, min(rows, raster.RasterYSize - top))
            raster.FlushCache()
    return time.perf_counter() - start


def orfeo(command):
    # Without QGIS's environment, whose GDAL is not the one that Orfeo ToolBox was built on.
    return measure(*f"otbcli_{command}".split(), env={"PATH": os.defpath})


def orfeo_map(classifier):
    train = "TrainImagesClassifier -io.il tile.tif -io.vd points.gpkg -sample.vfn code"
    return in_turn(
        orfeo(f"{train} -sample.vtr 0 -classifier {classifier} -io.out model.txt"),
        orfeo("ImageClassifier -in tile.tif -model model.txt -out orfeo.tif"),
    )


def orfeo_change():
    """The MAD variates, and a threshold on the sum of their squares."""
    squares = "+".join(f"im1b{number}^2" for number in range(1, 11))
    figures = in_turn(
        orfeo("MultivariateAlterationDetector -in1 tile.tif -in2 later.tif -out mad.tif"),
        orfeo(f"BandMath -il mad.tif -out orfeo.tif uint8 -exp {squares}>23.2"),
    )
    Path("mad.tif").unlink()
    return figures


def ours(entry, image, *more):
    command = ["qgis_process", "run", f"semilabel:{entry}", "--", "OUTPUT=map.tif"]
    return measure(*command, f"INPUT={image}", *more)


def bagging(image, *more, labels="points.gpkg"):
    return ours("bagging", image, f"TRAINING={labels}", "CLASS_FIELD=code", *more)


def beside_orfeo():
    forest = orfeo_map("rf")
    majority = orfeo("ClassificationMapRegularization -io.in orfeo.tif -io.out m.tif -ip.radius 2")
    clusters = "bkmsvm", "tile.tif", "CLUSTER_COUNT=4"
    svm = orfeo_map("libsvm")
    dates = "BEFORE=tile.tif", "AFTER=later.tif", "OUTPUT=map.tif"
    change = "qgis_process", "run", "semilabel:detectchange", "--", *dates
    pairs = {
        "Bagging, defaults; forest and majority": (bagging("tile.tif"), in_turn(forest, majority)),
        "Bagging, CONTEXT=off; random forest": (bagging("tile.tif", "CONTEXT=off"), forest),
        "BKM-SVM, CONTEXT=off; libsvm": (ours(*clusters, "CONTEXT=off"), svm),
        "BKM-SVM, defaults; libsvm and majority": (ours(*clusters), in_turn(svm, majority)),
        "Change without labels; MAD and a threshold": (measure(*change), orfeo_change()),
    }
    return {
        name: own
        | {f"Orfeo {figure}": value for figure, value in peer.items()}
        | {SHARE: 100 * own["Seconds"] / peer["Seconds"]}
        for name, (own, peer) in pairs.items()
    }


def print_ratios(runs):
    rows = {}
    for name, figures in runs[0].items():
        rows[name] = {key: median(run[name][key] for run in runs) for key in figures}
        shares = [run[name][SHARE] for run in runs]
        rows[name] |= {"Least %": min(shares), "Most %": max(shares)}
    print_table("Semilabel; Orfeo ToolBox", rows)


def print_product(runs):
    trials = [bagging("product") | {"Decoding": decoding(Path("product"))} for _ in range(runs)]
    row = {key: median(each[key] for each in trials) for key in trials[0]}
    row["% of decoding"] = median(100 * each["Seconds"] / each["Decoding"] for each in trials)
    print_table("Bagging with defaults", {"The tile as a JPEG 2000 product": row})


def print_others():
    more = "CONFIDENCE=confidence.tif", "PROBABILITIES=probabilities.tif"
    runs = {
        "A tenth of the tile": lambda: bagging("tenth.tif"),
        "The whole tile, with confidence and probabilities": lambda: bagging("tile.tif", *more),
        "Its map as polygons of 1,000 m² or more": lambda: measure(
            *("qgis_process", "run", "semilabel:polygons", "--", "MAP=map.tif", "OUTPUT=out.gpkg"),
            *("CONFIDENCE=confidence.tif", "MINIMUM_AREA=1000"),
        ),
        "100,000 parcels on the tile": lambda: measure(
            *("qgis_process", "run", "semilabel:classifyparcels", "--", "INPUT=tile.tif"),
            *("PARCELS=parcels.gpkg", "CLASS_FIELD=code", "FIELD_PREFIX=new_", "OUTPUT=out.gpkg"),
        ),
        "A masked area of a 60,000² mosaic": lambda: bagging("large_mosaic.vrt", "MASK=area.gpkg"),
        "That mosaic, no mask: a tenth of the tile": lambda: bagging("large_mosaic.vrt"),
        "24 clear dates × 10 bands, 2,000²": lambda: bagging("clear_year.tif"),
        "The same, each date 30% cloud": lambda: bagging("cloudy_year.tif"),
        "The same as 240 compressed files": lambda: bagging("dates"),
        "200 bands, 1,000², 16 classes": lambda: bagging("cube.tif", labels="cube_points.gpkg"),
        "1,000 bands by pixel, 400², 16 classes": lambda: bagging(
            "cube1000.tif", labels="cube_points.gpkg"
        ),
        "The tile in compressed strips": lambda: bagging("strips.tif"),
    }
    print_table("Bagging with defaults", {name: run() for name, run in runs.items()})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", type=Path, help="the folder of the ten satellite scenes")
    parser.add_argument("work", type=Path, help="a folder for 16 GB of inputs, kept for next time")
    parser.add_argument("--runs", type=int, default=3, help="how often to run beside Orfeo")
    parser.add_argument("--ratios-only", action="store_true")
    options = parser.parse_args()
    make_all(options.scenes, options.work)
    os.chdir(options.work)

    if options.runs:
        measure("cksum", "tile.tif", "later.tif")  # so that no one pays for a cold disk cache
        print_ratios([beside_orfeo() for _ in range(options.runs)])
        print_product(options.runs)
    if not options.ratios_only:
        print_others()


if __name__ == "__main__":
    main()
