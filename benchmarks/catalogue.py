"""Fetching a 5 km site from whole tiles on loopback, beside gdal_translate file by file."""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from osgeo import gdal
from scenes import print_table, read

from semilabel.core import Extent, fetch_imagery

sys.path.append(str(Path(__file__).parents[1] / "test"))
from loopback import Server
from scenery import UTM, write_raster
from stac_service import Service

TILE_METRES, WEST, NORTH = 109_800, 450_000, 5_050_000
# Across the corner of four blocks, which is the worst place.
SITE = Extent(WEST + 48_700, NORTH - 53_700, WEST + 53_700, NORTH - 48_700, UTM)
METRES = dict.fromkeys(("B02", "B03", "B04", "B08"), 10) | dict.fromkeys(
    ("B05", "B06", "B07", "B8A", "B11", "B12", "SCL"), 20
)
DATES = [f"2024-0{month}-15" for month in range(3, 9)]


def write_tile(path, scene, metres):
    side, rng = TILE_METRES // metres, np.random.default_rng(0)
    values = np.pad(scene, [(0, side - each) for each in scene.shape], "symmetric")
    if values.dtype != np.uint8:
        values += rng.integers(0, 30, values.shape, values.dtype)
    plain = write_raster("/vsimem/tile.tif", values, 0, (WEST, metres, 0, NORTH, 0, -metres))
    options = [f"BLOCKSIZE={10240 // metres}", "COMPRESS=DEFLATE", "PREDICTOR=2", "LEVEL=1"]
    gdal.Translate(str(path), plain, format="COG", creationOptions=[*options, "OVERVIEWS=NONE"])


def stock(service, scene):
    """Each band is a link to one of three files."""
    band = read(scene / "scene.tif")[3].astype(np.uint16)
    write_tile(service.folder / "10.tif", band, 10)
    write_tile(service.folder / "20.tif", band, 20)
    write_tile(service.folder / "SCL.tif", np.full(band.shape, 4, np.uint8), 20)
    for date in DATES:
        assets = {}
        for code, metres in METRES.items():
            link = service.folder / f"{date}-{code}.tif"
            link.symlink_to("SCL.tif" if code == "SCL" else f"{metres}.tif")
            assets[code] = {"href": f"{service.url}/files/{link.name}", "gsd": metres}
        properties = {"datetime": date, "platform": "sentinel-2a", "s2:mgrs_tile": "33TWK"}
        service.items.append({"id": date, "properties": properties, "assets": assets})


def by_gdal(service, folder):
    window = [str(each) for each in (SITE.west, SITE.north, SITE.east, SITE.south)]
    quick = ["--config", "GDAL_DISABLE_READDIR_ON_OPEN", "EMPTY_DIR"]
    for item in service.items:
        for code, asset in item["assets"].items():
            files = [f"/vsicurl/{asset['href']}", folder / f"{item['id']}-{code}.tif"]
            subprocess.run(
                ["gdal_translate", "-q", *quick, "-projwin", *window, *files], check=True
            )


def by_semilabel(service, folder):
    fetch_imagery(SITE, DATES[0], DATES[-1], folder / "site.vrt", catalog=service.url)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scene", type=Path, help="a folder with a Sentinel-2 scene.tif")
    scene, results = parser.parse_args().scene, {}
    with tempfile.TemporaryDirectory() as work, Server() as server:
        service = Service(server, Path(work, "service"))
        stock(service, scene)
        whole = sum(each.stat().st_size for each in service.folder.glob("2024*"))
        service.delay = 0.1
        runs = {"gdal_translate": by_gdal, "Semilabel": by_semilabel, "Again": by_semilabel}
        for name, run in runs.items():
            service.sent, start = 0, time.perf_counter()
            run(service, Path(work))
            results[name] = {
                "Seconds": time.perf_counter() - start,
                "% of the tiles' bytes": 100 * service.sent / whole,
            }
    print_table("Six dates", results)


if __name__ == "__main__":
    main()
