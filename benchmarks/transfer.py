"""A saved model on changed copies of its own image: agreement with its map of the original."""

import tempfile
from pathlib import Path

import numpy as np
from osgeo import gdal, gdal_array
from scenes import arguments, load, over_draws, print_table, read, scene_folders
from scipy import ndimage

from semilabel.core import Image, MapFiles, SemilabelError, apply_model, classify_by_bagging

CROPS, CLOUD_SHARE = 6, 0.03


def trial(folder, seed):
    scene, rng = load(folder), np.random.default_rng(seed)
    source = gdal.Open(str(folder / "scene.tif"))
    names = [
        source.GetRasterBand(n + 1).GetDescription() or f"b{n}" for n in range(source.RasterCount)
    ]
    values = np.where(scene.valid, scene.values.T.reshape(-1, *scene.valid.shape), np.nan)
    low, high = np.nanpercentile(values, [1, 99], axis=(1, 2))[:, :, None, None]
    with tempfile.TemporaryDirectory() as temporary:
        image, output = Path(temporary, "image.tif"), Path(temporary, "map.tif")
        write(image, values, names, scene.geotransform)
        labels = scene.per_class(5, rng).labels
        model = classify_by_bagging(Image([image]), labels, MapFiles(), threads=1).model

        def classes(changed, band_names=names, row=0, column=0):
            placed = list(scene.geotransform)
            placed[0], placed[3] = gdal.ApplyGeoTransform(placed, int(column), int(row))
            write(image, changed, band_names, placed)
            try:
                apply_model(Image([image]), model, output, threads=1)
            except SemilabelError:
                return np.zeros(changed.shape[1:])
            return read(output)

        def agreement(found, where=scene.valid, part=...):
            return 100 * (found == original[part])[where].mean()

        original = classes(values)
        field = ndimage.gaussian_filter(rng.normal(size=scene.valid.shape), 6)
        cloud = field > np.quantile(field[scene.valid], 1 - CLOUD_SHARE)
        haze = np.linspace(0.3, 0.05, len(values))[:, None, None]
        hazy = np.where(cloud, 2 * high - low, values * (1 - haze) + haze * high) + 0 * values
        reverse = classes(values[::-1], [""] * len(names))
        crops = []
        for _ in range(CROPS):
            part, inner = crop(scene.valid, model.halo, rng)
            rows, columns = part
            found = classes(values[:, rows, columns], row=rows.start, column=columns.start)
            crops.append(agreement(found, inner, part))
        return {
            "Offset": agreement(classes(values + np.median(high - low) / 3)),
            "Other units": agreement(classes(values * 1e-4)),
            "Reordered": agreement(classes(values[::-1], names[::-1])),
            "Haze and cloud": agreement(classes(hazy), scene.valid & ~cloud),
            "Worst crop": min(crops),
            "Reversed: right or refused": agreement(reverse) if reverse.any() else 100,
        }


def crop(valid, halo, rng):
    """A random window with data, and its valid pixels that are away from its edges."""
    while True:
        sizes = [rng.integers(min(2 * halo + 10, length), length + 1) for length in valid.shape]
        starts = [rng.integers(length - size + 1) for length, size in zip(valid.shape, sizes)]
        part = tuple(slice(start, start + size) for start, size in zip(starts, sizes))
        inner = np.pad(valid[part][halo:-halo, halo:-halo], halo)
        if inner.any():
            return part, inner


def write(path, values, names, geotransform):
    dataset = gdal_array.SaveArray(values.astype(np.float32), str(path))
    dataset.SetGeoTransform(geotransform)
    for number, name in enumerate(names, 1):
        dataset.GetRasterBand(number).SetDescription(name)
    dataset.Close()


def main():
    options = arguments(__doc__).parse_args()
    print_table("Agreement (%)", over_draws(trial, scene_folders(options), options, np.min))


if __name__ == "__main__":
    main()
