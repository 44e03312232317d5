"""A model of one year on a real later year of the same ground, under each choice of ADAPT."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from osgeo import gdal
from scenes import print_table, read

from semilabel.core import BkmSvmSettings, Image, MapFiles, apply_model, classify_by_bkm_svm


def matched_copy(before, after, path):
    """The later date, with each band given the earlier one's mean and spread."""
    old, new = read(before).astype(float), read(after).astype(float)
    axes = {"axis": (1, 2), "keepdims": True}
    copy = gdal.Translate(str(path), str(after), outputType=gdal.GDT_Float32)
    copy.WriteArray((new - new.mean(**axes)) / new.std(**axes) * old.std(**axes) + old.mean(**axes))
    copy.FlushCache()
    return path


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pair", type=Path, help="a folder with before.tif, after.tif, truth.tif")
    pair = parser.parse_args().pair
    before, after = pair / "before.tif", pair / "after.tif"
    is_unchanged, rows = read(pair / "truth.tif") == 1, {}
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "map.tif")
        runs = {choice: (after, choice) for choice in ("off", "auto", "on")}
        runs["Matched by hand"] = matched_copy(before, after, Path(folder, "matched.tif")), "off"
        for clusters in (4, 6, 8):
            settings = BkmSvmSettings(clusters)
            model = classify_by_bkm_svm(Image([before]), None, MapFiles(output), settings).model
            first, rows[f"{clusters} clusters"] = read(output), {}
            for name, (path, adapt) in runs.items():
                apply_model(Image([path]), model, output, adapt=adapt)
                agreement = np.mean((read(output) == first)[is_unchanged])
                rows[f"{clusters} clusters"][name] = 100 * agreement
    print_table("Agreement on unchanged ground", rows)


if __name__ == "__main__":
    main()
