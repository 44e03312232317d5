"""Whole-process time and peak memory with the encoder, on an RGB mosaic of 100 megapixels."""

import argparse
import os
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from large_scenes import CRS, NORTH, WEST, cube, labels, mirror
from osgeo import gdal, ogr
from scenes import load, print_table
from speed import bagging

from semilabel.core import download_encoder

SIDE = 10_000


def write_mosaic(scene, metres):
    """Mirrored out to size, with noise, so that no two windows share their tokens."""
    values, rng = cube(scene).astype(np.uint8).clip(0, 252), np.random.default_rng(0)
    options = ["TILED=YES", "COMPRESS=DEFLATE", "ZLEVEL=1"]
    raster = gdal.GetDriverByName("GTiff").Create(
        "drone.tif", SIDE, SIDE, 3, gdal.GDT_Byte, options
    )
    raster.SetGeoTransform((WEST, metres, 0, NORTH, 0, -metres))
    raster.SetSpatialRef(CRS)
    rows, columns = mirror(values.shape[1], SIDE), mirror(values.shape[2], SIDE)
    for top in range(0, SIDE, 512):
        block = values[:, rows[top : top + 512]][:, :, columns]
        raster.WriteArray(block + rng.integers(0, 4, block.shape, np.uint8), 0, top)
    draw = scene.per_class(5, rng)
    rows, columns = (np.array(np.divmod(draw.pixels, scene.truth.shape[1])) + 0.5) * metres
    points = [f"POINT ({WEST + x} {NORTH - y})" for y, x in zip(rows, columns)]
    labels("points.gpkg", zip(map(ogr.CreateGeometryFromWkt, points), draw.classes.tolist()))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scene", type=Path, help="a folder with an RGB scene.tif and truth.tif")
    parser.add_argument("metres", type=float, help="the mosaic's pixel size")
    parser.add_argument("work", type=Path, help="as for speed.py; the mosaic stays in it")
    options = parser.parse_args()
    scene, weights = load(options.scene.resolve()), download_encoder()
    (options.work / "drone").mkdir()
    os.chdir(options.work / "drone")
    with TemporaryDirectory() as encoder_folder:
        os.environ["SEMILABEL_ENCODER"] = encoder_folder  # with no tokens yet
        download_encoder(weights)
        write_mosaic(scene, options.metres)
        runs = {"First run": "auto", "Second run": "auto", "ENCODER=off": "off"}
        figures = {name: bagging("drone.tif", f"ENCODER={value}") for name, value in runs.items()}
    print_table(f"Pixels of {options.metres} m", figures)


if __name__ == "__main__":
    main()
