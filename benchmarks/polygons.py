"""Checks the polygons of each scene's map, from 15 points a class, with and without a minimum."""

import tempfile
from pathlib import Path

import numpy as np
from osgeo import ogr
from scenes import arguments, load, over_draws, print_table, scene_folders

from semilabel.core import Raster, classify_by_bagging, make_polygons
from semilabel.core.mapping.class_map import ClassMap
from semilabel.core.runtime.feedback import Progress

POINTS, MINIMUM = 15, 20


def trial(folder, seed):
    scene = load(folder)
    labels = scene.per_class(POINTS, np.random.default_rng(seed)).labels
    with tempfile.TemporaryDirectory() as work:
        path = Path(work, "map.tif")
        classify_by_bagging(scene.image, labels, path, threads=1)
        census = ClassMap(Raster(path)).census(Progress())
        whole, sieved = (make_polygons(path, minimum_area=area).table for area in (0, MINIMUM))
    shapes = [ogr.CreateGeometryFromWkb(wkb) for each in (whole, sieved) for wkb in each.polygons]
    codes, _, areas, _ = zip(*whole.rows)
    by_class = np.bincount(codes, areas, max(census.legend.codes) + 1)[census.legend.codes]
    large = [area for _, _, area, _ in sieved.rows]
    return {
        "Polygons": len(whole.rows),
        f"With {MINIMUM} m²": len(large),
        "Invalid": sum(not shape.IsValid() for shape in shapes),
        "Too small": sum(area < MINIMUM for area in large),
        "Total area off, %": 100 * abs(sum(large) / census.areas.sum() - 1),
        "Worst class off, %": 100 * np.nanmax(np.abs(by_class / census.areas - 1)),
    }


if __name__ == "__main__":
    options = arguments(__doc__).parse_args()
    print_table(
        "Most of any draw", over_draws(trial, scene_folders(options), options, max), digits=2
    )
