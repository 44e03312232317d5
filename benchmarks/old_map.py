"""Updating a coarse old map, of which a quarter was given other classes, without any label."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from osgeo import gdal
from scenes import arguments, load, means, over_draws, print_table, read, scene_folders
from scipy import ndimage

from semilabel.core import Image, classify_by_bagging

CELLS, DENSE = 200, 0.4


def aged(truth, step, rng):
    coarse = truth[::step, ::step].repeat(step, 0).repeat(step, 1)
    coarse = coarse[: truth.shape[0], : truth.shape[1]]
    seeds = np.zeros(truth.shape, int)
    seeds.flat[rng.choice(truth.size, CELLS, replace=False)] = np.arange(1, CELLS + 1)
    cells = seeds[tuple(ndimage.distance_transform_edt(seeds == 0, return_indices=True)[1])]
    others = rng.choice(truth[truth > 0], CELLS + 1) * (rng.random(CELLS + 1) < 0.25)
    return np.where((others[cells] > 0) & (coarse > 0), others[cells], coarse)


def trial(step, folder, seed):
    scene = load(folder)
    old = aged(scene.truth, step, np.random.default_rng(seed))
    with tempfile.TemporaryDirectory() as work:
        old_path, new_path = Path(work, "old.tif"), Path(work, "new.tif")
        raster = gdal.Translate(str(old_path), str(folder / "truth.tif"), noData=0)
        raster.GetRasterBand(1).WriteArray(old)
        raster.FlushCache()
        image = Image([folder / "scene.tif"])
        classify_by_bagging(image, None, new_path, old_map=old_path, threads=1)
        maps = {"The old map": old, "Semilabel": read(new_path)}
    scored = (scene.truth > 0) & (old > 0) & scene.valid
    return {name: 100 * (codes == scene.truth)[scored].mean() for name, codes in maps.items()}


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--coarsening", type=int, default=3)
    options = parser.parse_args()
    folders = [each for each in scene_folders(options) if (load(each).truth > 0).mean() > DENSE]
    results = over_draws(partial(trial, options.coarsening), folders, options)
    print_table("Overall accuracy", {**results, "mean": means(results)})
