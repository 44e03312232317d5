"""Makes the speed benchmark's large inputs out of small real scenes."""

import numpy as np
from osgeo import gdal, ogr, osr
from scenes import load
from scipy import ndimage

SIDE = 10980
TENTH_SIDE = 3472
WEST, NORTH, PIXEL = 500_000, 5_000_000, 10
CRS = osr.SpatialReference()
CRS.ImportFromEPSG(32633)


def make_all(scenes, work):
    """Files that `work` already holds are kept."""
    sentinel, pines = load(scenes / "rstoolbox_sen2"), load(scenes / "indian_pines")
    bands = np.delete(cube(sentinel), [0, 9], axis=0) * 10_000
    recipes = {
        "tile.tif": lambda path: mirrored(path, bands, SIDE, ["TILED=YES"]),
        "tenth.tif": lambda path: mirrored(path, bands, TENTH_SIDE, ["TILED=YES"]),
        "strips.tif": lambda path: mirrored(path, bands, SIDE, ["COMPRESS=DEFLATE", "ZLEVEL=1"]),
        "cube.tif": lambda path: mirrored(path, cube(pines), 1000, []),
        "cube1000.tif": lambda path: mirrored(path, np.tile(cube(pines), (5, 1, 1)), 400, []),
        "product": lambda path: product(path, work / "tile.tif"),
        "small_mosaic.vrt": lambda path: mosaic(path, work / "tenth.tif", 6000),
        "large_mosaic.vrt": lambda path: mosaic(path, work / "tenth.tif", 60000),
        "area.gpkg": lambda path: labels(path, [(square(2000), 1)]),
        "clear_year.tif": lambda path: year(path, bands, 0),
        "cloudy_year.tif": lambda path: year(path, bands, 0.3),
        "points.gpkg": lambda path: labels(path, points(sentinel)),
        "cube_points.gpkg": lambda path: labels(path, points(pines)),
    }
    for name, make in recipes.items():
        if not (work / name).exists():
            make(work / name)


def cube(scene):
    return scene.values.T.reshape(-1, *scene.truth.shape)


def mirror(length, side):
    places = np.arange(side) % (2 * length)
    return np.minimum(places, 2 * length - 1 - places)


def mirrored(path, values, side, options):
    values, rng = values.round().astype(np.uint16), np.random.default_rng(0)
    rows, columns = mirror(values.shape[1], side), mirror(values.shape[2], side)
    raster = create(str(path), "GTiff", side, len(values), [*options, "BIGTIFF=YES"])
    for top in range(0, side, 512):
        block = values[:, rows[top : top + 512]][:, :, columns]
        raster.WriteArray(block + rng.integers(0, 8, block.shape, np.uint16), 0, top)
        raster.FlushCache()


def create(name, driver, side, bands, options=()):
    raster = gdal.GetDriverByName(driver).Create(name, side, side, bands, gdal.GDT_UInt16, options)
    raster.SetGeoTransform((WEST, PIXEL, 0, NORTH, 0, -PIXEL))
    raster.SetSpatialRef(CRS)
    return raster


def product(folder, tile):
    """The tile as a Sentinel-2 L2A product, in lossless JPEG 2000 with ESA's blocks."""
    time = "20210601T100031"
    images = folder / f"S2A_MSIL2A_{time}_N0300_R122_T33TWK_{time}.SAFE/GRANULE/L2A/IMG_DATA"
    images.mkdir(parents=True)
    names = ["B02", "B03", "B04", "B05", "B06", "B07", "B08", "B8A", "B11", "B12", "SCL"]
    for number, name in enumerate(names):
        metres = 10 if name in ("B02", "B03", "B04", "B08") else 20
        block = 1024 if metres == 10 else 640
        options = f"-b {number % 10 + 1} -tr {metres} {metres} -co REVERSIBLE=YES -co QUALITY=100"
        options += f" -co BLOCKXSIZE={block} -co BLOCKYSIZE={block}"
        options += " -ot Byte -scale 0 65535 4 4" * (name == "SCL")  # clear vegetation
        gdal.Translate(
            str(images / f"T33TWK_{time}_{name}_{metres}m.jp2"), str(tile), options=options
        )


def mosaic(path, image, side):
    bounds = WEST, NORTH - side * PIXEL, WEST + side * PIXEL, NORTH
    gdal.BuildVRT(str(path), [str(image)], outputBounds=bounds, VRTNodata=0).FlushCache()


def square(side):
    east, south = WEST + side * PIXEL, NORTH - side * PIXEL
    ring = f"{WEST} {NORTH}, {east} {NORTH}, {east} {south}, {WEST} {south}, {WEST} {NORTH}"
    return ogr.CreateGeometryFromWkt(f"POLYGON (({ring}))")


def year(path, values, cloud_share, side=2000, dates=24):
    """Each date has its own gains, and its own clouds as nodata."""
    rng = np.random.default_rng(0)
    ground = values[:, mirror(values.shape[1], side)][:, :, mirror(values.shape[2], side)]
    raster = create(str(path), "GTiff", side, dates * len(values), ["TILED=YES", "INTERLEAVE=BAND"])
    for date in range(dates):
        haze = ndimage.zoom(rng.random((20, 20)), side / 20, order=1)
        is_clear = haze >= np.quantile(haze, cloud_share)
        for number, layer in enumerate(ground, date * len(values) + 1):
            noisy = layer * rng.uniform(0.7, 1.3) + rng.integers(1, 60, layer.shape)
            band = raster.GetRasterBand(number)
            band.SetNoDataValue(0)
            band.WriteArray(np.uint16(noisy) * is_clear)
            band.FlushCache()


def points(scene):
    draw = scene.per_class(25, np.random.default_rng(0))
    for pixel, code in zip(draw.pixels, draw.classes):
        row, column = divmod(int(pixel), scene.truth.shape[1])
        x, y = WEST + (column + 0.5) * PIXEL, NORTH - (row + 0.5) * PIXEL
        yield ogr.CreateGeometryFromWkt(f"POINT ({x} {y})"), int(code)


def labels(path, shapes):
    source = ogr.GetDriverByName("GPKG").CreateDataSource(str(path))
    layer = source.CreateLayer("labels", CRS)
    layer.CreateField(ogr.FieldDefn("code", ogr.OFTInteger))
    layer.StartTransaction()
    for geometry, code in shapes:
        feature = ogr.Feature(layer.GetLayerDefn())
        feature.SetGeometry(geometry)
        feature["code"] = code
        layer.CreateFeature(feature)
    layer.CommitTransaction()
