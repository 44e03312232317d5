"""The share of parcels that are right, from three of each class, against a zonal majority.

The parcels are the truth's patches of 30 pixels or more, or those of the file given.
"""

import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from osgeo import gdal, ogr
from scenes import arguments, load, means, over_draws, print_table, scene_folders

from semilabel.core import classify_by_bagging, classify_parcels, read_parcels
from semilabel.core.geometry.grid import Grid
from semilabel.core.geometry.shapes import shapes_on

GIVEN, LEAST_PIXELS, FEWEST_PARCELS, WRONG = 3, 30, 8, 0.1


def canvas(scene, values):
    raster = gdal.GetDriverByName("MEM").Create("", *values.shape[::-1], 1, gdal.GDT_Int32)
    raster.SetGeoTransform(scene.geotransform)
    raster.SetProjection(gdal.Open(str(scene.image.rasters[0])).GetProjection())
    raster.GetRasterBand(1).WriteArray(values)
    return raster


def large_patches(scene):
    return np.where(
        np.bincount(scene.patches.ravel())[scene.patches] >= LEAST_PIXELS, scene.truth, 0
    )


def patches_as_parcels(scene, path):
    raster = canvas(scene, large_patches(scene))
    source = ogr.GetDriverByName("GPKG").CreateDataSource(str(path))
    layer = source.CreateLayer("parcels", raster.GetSpatialRef(), ogr.wkbPolygon)
    layer.CreateField(ogr.FieldDefn("class", ogr.OFTInteger))
    layer.StartTransaction()
    gdal.Polygonize(raster.GetRasterBand(1), raster.GetRasterBand(1), layer, 0)
    for feature in layer:  # older GDAL lets a ring touch itself
        feature.SetGeometry(feature.geometry().Buffer(0))
        layer.SetFeature(feature)
    layer.CommitTransaction()


def zonal_majority(scene, parcels, codes):
    grid = Grid(
        scene.geotransform, *codes.shape, gdal.Open(str(scene.image.rasters[0])).GetProjection()
    )
    votes = np.zeros((len(parcels.ids), codes.max() + 1))
    for shape in shapes_on(grid, parcels.outlines.geometries, parcels.outlines.crs):
        window = shape.window.intersection(grid.window)
        np.add.at(votes[shape.feature], codes[window.slices_in(grid.window)][shape.burn(window)], 1)
    return votes[:, 1:].argmax(axis=1) + 1


def with_labels(parcels, features):
    return replace(parcels, labels=replace(parcels.labels, features=features))


def trial(file, field, folder, seed):
    scene, rng = load(folder), np.random.default_rng(seed)
    with tempfile.TemporaryDirectory() as work:
        path = file or Path(work, "parcels.gpkg")
        if not file:
            patches_as_parcels(scene, path)
        parcels = read_parcels(path, field)
        truth = (
            np.unique([each.value for each in parcels.labels.features], return_inverse=True)[1] + 1
        )
        features = [replace(f, value=int(code)) for f, code in zip(parcels.labels.features, truth)]
        given = []
        for code in np.unique(truth):
            own = rng.permutation(np.flatnonzero(truth == code))
            given.extend(own[: min(GIVEN, max(len(own) // 2, 1))])
        few = with_labels(parcels, [features[at] for at in given])
        pixels = scene.classify(classify_by_bagging, few.labels)[0]
        majority = zonal_majority(scene, parcels, pixels)

    def column(layer, name):
        table = classify_parcels(scene.image, layer, field_prefix="new_", threads=1).table
        return np.array([each[f"new_{name}"] for each in table.records()])

    is_wrong = np.isin(
        np.arange(len(truth)), rng.permutation(len(truth))[: round(WRONG * len(truth))]
    )
    declared = np.where(
        is_wrong, (truth + rng.integers(truth.max() - 1, size=len(truth))) % truth.max() + 1, truth
    )
    everything = with_labels(
        parcels, [replace(f, value=int(c)) for f, c in zip(features, declared)]
    )
    flagged = column(everything, "flagged")
    return {
        "Zonal majority": 100 * np.delete(majority == truth, given).mean(),
        "Semilabel": 100 * np.delete(column(few, "code") == truth, given).mean(),
        "Wrong ones flagged": 100 * flagged[is_wrong].mean(),
        "Right ones flagged": 100 * flagged[~is_wrong].mean(),
    }


def has_parcels(scene):
    return len(np.unique(scene.patches[large_patches(scene) > 0])) >= FEWEST_PARCELS


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--file", nargs=3, metavar=("SCENE", "PARCELS", "FIELD"))
    options = parser.parse_args()
    name, file, field = options.file or (None, None, "class")
    folders = [each for each in scene_folders(options) if has_parcels(load(each))]
    results = over_draws(
        partial(trial, file, field), [options.scenes / name] if name else folders, options
    )
    print_table("Parcels", {**results, "mean": means(results)})
