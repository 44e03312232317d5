"""Times each toolbox entry through qgis_process and through Python, and shows how time grows."""

import argparse
import os
import sys
from pathlib import Path

from large_scenes import clustered_points, make_all
from scenes import print_table
from speed import bagging, measure

IMAGE = 'Image(["image.tif"])'
LABELS = 'read_labels("points.gpkg", "code")'
TRAINING = "TRAINING=points.gpkg CLASS_FIELD=code"
MAPPING = "INPUT=image.tif OUTPUT=out.tif"
PAIR = "BEFORE=image.tif AFTER=later.tif OUTPUT=out.tif"
DATES = f'{IMAGE}, Image(["later.tif"])'
# Each row has the entry's parameters, and the same as a call. Later rows read the first's files.
RUNS = {
    "`bagging`": (
        f"bagging INPUT=image.tif {TRAINING} OUTPUT=map.tif MODEL=model.json",
        f'classify_by_bagging({IMAGE}, {LABELS}, MapFiles("map.tif", model="model.json"))',
    ),
    "The same, with confidence and a report": (
        f"bagging {MAPPING} {TRAINING} CONFIDENCE=c.tif REPORT=r.html",
        f'classify_by_bagging({IMAGE}, {LABELS}, MapFiles("out.tif", "c.tif", report="r.html"))',
    ),
    "`bkmsvm`": (
        "bkmsvm INPUT=image.tif OUTPUT=clusters.tif",
        f'classify_by_bkm_svm({IMAGE}, None, "clusters.tif")',
    ),
    "`bagging` with an old map": (
        "bagging INPUT=later.tif OLD_MAP=map.tif OUTPUT=out.tif",
        'classify_by_bagging(Image(["later.tif"]), None, "out.tif", old_map="map.tif")',
    ),
    "`findclass`": (
        f"findclass {MAPPING} PRESENCE=points.gpkg",
        f'find_class({IMAGE}, {LABELS}, "out.tif")',
    ),
    "`classifyparcels`": (
        "classifyparcels INPUT=image.tif PARCELS=parcels.gpkg CLASS_FIELD=code FIELD_PREFIX=new_ "
        "OUTPUT=out.gpkg",
        f'classify_parcels({IMAGE}, read_parcels("parcels.gpkg", "code"), "out.gpkg", '
        'field_prefix="new_")',
    ),
    "`applymodel`": (
        "applymodel INPUT=later.tif MODEL=model.json OUTPUT=later_map.tif",
        'apply_model(Image(["later.tif"]), "model.json", "later_map.tif")',
    ),
    "`detectchange`": (f"detectchange {PAIR}", f'detect_change({DATES}, None, "out.tif")'),
    "`openimagery`": (
        "openimagery INPUT=image.tif OUTPUT=out.vrt",
        f'open_imagery({IMAGE}, "out.vrt")',
    ),
    "`suggestlabels`": (
        f"suggestlabels INPUT=image.tif {TRAINING} OUTPUT=out.gpkg",
        f'suggest_labels({IMAGE}, {LABELS}, output="out.gpkg")',
    ),
    "`transitions`": (
        "transitions BEFORE=map.tif AFTER=later_map.tif OUTPUT=out.tif REPORT=r.html",
        'find_transitions("map.tif", "later_map.tif", "out.tif", report="r.html")',
    ),
    "`sieve`": ("sieve MAP=map.tif OUTPUT=out.tif", 'sieve("map.tif", "out.tif")'),
    "`polygons`": (
        "polygons MAP=map.tif CONFIDENCE=c.tif MINIMUM_AREA=1000 OUTPUT=out.gpkg",
        'make_polygons("map.tif", "out.gpkg", confidence="c.tif", minimum_area=1000)',
    ),
    "`mergeclasses`": (
        "mergeclasses MAP=clusters.tif TABLE=1,one,2,one OUTPUT=out.tif",
        'merge_classes("clusters.tif", "out.tif", {1: "one", 2: "one"})',
    ),
    "`referencesample`": (
        "referencesample MAP=map.tif OUTPUT=out.gpkg",
        'draw_reference_sample("map.tif", output="out.gpkg")',
    ),
    "`accuracy`": (
        "accuracy MAP=map.tif REFERENCE=reference.gpkg CLASS_FIELD=code REPORT=r.html",
        'assess_accuracy("map.tif", read_labels("reference.gpkg", "code"), "r.html")',
    ),
}


def print_entries(work):
    rows = {name: {} for name in RUNS}
    for size in ("small", "large"):
        os.chdir(work / size)
        for name, (command, call) in RUNS.items():
            entry, *parameters = command.split()
            whole = measure("qgis_process", "run", f"semilabel:{entry}", "--", *parameters)
            plain = measure(sys.executable, "-c", f"from semilabel.core import *; {call}")
            rows[name] |= {f"{size}: qgis_process": whole["Seconds"]}
            rows[name] |= {f"{size}: Python": plain["Seconds"]}
            rows[name] |= {"Peak MB": whole["Peak MB"]} if size == "large" else {}
    print_table("Seconds", rows)


def print_growth(work):
    os.chdir(work)
    rows = {}
    for classes, count in ((5, 50), (5, 500), (5, 5000), (10, 500), (20, 500), (20, 5000)):
        clustered_points(work / "growth.gpkg", work / "tenth.tif", classes, count)
        rows[f"{classes} classes, {count:,} labels"] = bagging("tenth.tif", labels="growth.gpkg")
    print_table("A tenth of the tile", rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", type=Path)
    parser.add_argument("work", type=Path, help="as for speed.py")
    options = parser.parse_args()
    make_all(options.scenes, options.work)
    work = options.work.resolve()
    print_entries(work)
    print_growth(work)


if __name__ == "__main__":
    main()
