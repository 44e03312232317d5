"""What a height model adds as a second file: an idle one, and one that tells the classes apart."""

import tempfile
from pathlib import Path

import numpy as np
from accuracy import DRAWS, POINTS, POLYGONS
from osgeo import gdal
from scenes import arguments, load, means, over_draws, print_table, scene_folders
from scipy import ndimage

from semilabel.core import Image, classify_by_bagging


def heights(scene, rng):
    noise = ndimage.gaussian_filter(rng.normal(size=scene.truth.shape), max(scene.truth.shape) / 12)
    idle = 40 * (noise - noise.mean()) / noise.std()
    _, nearest = ndimage.distance_transform_edt(scene.truth == 0, return_indices=True)
    of_class = rng.normal(0, 40, scene.truth.max() + 1)[scene.truth[tuple(nearest)]]
    return {"idle": 300 + idle, "telling": 300 + ndimage.gaussian_filter(of_class, 1.5) + idle / 5}


def trial(folder, seed):
    scene, rng, gains = load(folder), np.random.default_rng(seed), {}
    with tempfile.TemporaryDirectory() as work:
        for name, values in heights(scene, rng).items():
            path = Path(work, f"{name}_height.tif")
            like = gdal.Translate(str(path), str(folder / "truth.tif"), outputType=gdal.GDT_Float32)
            like.GetRasterBand(1).WriteArray(values)
            like.FlushCache()
        for labels in (POINTS, POLYGONS):
            drawn, found = DRAWS[labels](scene, rng), {}
            for name in ("", "idle", "telling"):
                rasters = [
                    folder / "scene.tif",
                    *([Path(work, f"{name}_height.tif")] if name else []),
                ]
                classify_by_bagging(Image(rasters), drawn.labels, Path(work, "map.tif"), threads=1)
                codes = gdal.Open(str(Path(work, "map.tif"))).ReadAsArray()
                found[name] = scene.accuracy(codes, drawn.pixels, scene.tested(drawn.pixels))
            gains |= {f"{labels}: {name}": found[name] - found[""] for name in ("idle", "telling")}
    return gains


if __name__ == "__main__":
    options = arguments(__doc__).parse_args()
    results = over_draws(trial, scene_folders(options), options)
    print_table("Gain", {**results, "mean": means(results)})
