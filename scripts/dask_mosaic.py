"""Maps a folder of GeoTIFF tiles with one model on a Dask cluster, and joins them in a VRT."""

import argparse
from pathlib import Path

from dask.distributed import Client
from osgeo import gdal

from semilabel.core import (
    Extent,
    Image,
    Model,
    apply_model,
    fit_correction,
    load_model,
    write_mosaic,
)


def map_tile(tile: Path, all_tiles: Path, output: Path, model: Model, correction: object) -> Path:
    corners = gdal.Info(str(tile), format="json")["cornerCoordinates"]
    # Reading through the mosaic lets a pixel see its neighbours in the next tile: no seams.
    image = Image([all_tiles], extent=Extent(*corners["lowerLeft"], *corners["upperRight"]))
    apply_model(image, model, output / f"{tile.stem}-map.tif", adapt=correction, threads=1)
    return output / f"{tile.stem}-map.tif"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("tiles", type=Path)
    parser.add_argument("output", type=Path, help="a folder that every worker can write to")
    parser.add_argument("--scheduler", help="a cluster's address; by default, two local workers")
    options = parser.parse_args()

    model, output = load_model(options.model), options.output.resolve()
    tiles = sorted(options.tiles.resolve().glob("*.[tT][iI][fF]"))
    if not tiles:
        parser.error(f"{options.tiles} holds no .tif file")
    output.mkdir(exist_ok=True)
    gdal.UseExceptions()
    mosaic = gdal.BuildVRT(str(output / "image.vrt"), list(map(str, tiles)))
    mosaic.FlushCache()
    if not {str(tile) for tile in tiles} <= set(mosaic.GetFileList()):  # GDAL skips a misfit
        parser.error("the tiles must share their CRS and bands")
    # One correction for all: fitted tile by tile, it would leave seams.
    correction = fit_correction(Image([output / "image.vrt"]), model)
    local = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with Client(options.scheduler) if options.scheduler else Client(**local) as client:
        shared = {"all_tiles": output / "image.vrt", "output": output, "correction": correction}
        maps = client.map(map_tile, tiles, **shared, model=client.scatter(model, hash=False))
        write_mosaic(client.gather(maps), output / "map.vrt", model.legend)
    print(output / "map.vrt")


if __name__ == "__main__":
    main()
