"""Makes the speed benchmark's large inputs out of small real scenes."""

import numpy as np
from osgeo import gdal, ogr, osr
from scenes import load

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
        "bands.vrt": lambda path: band_files(path, work / "tile.tif"),
        "cube.tif": lambda path: mirrored(path, cube(pines), 1000, []),
        "points.gpkg": lambda path: labels(path, points(sentinel)),
        "cube_points.gpkg": lambda path: labels(path, points(pines)),
        "polygons.gpkg": lambda path: labels(path, polygons(sentinel)),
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


def band_files(path, tile):
    names = [str(path.with_name(f"band{number}.tif")) for number in range(1, 11)]
    for number, name in enumerate(names, 1):
        gdal.Translate(name, str(tile), bandList=[number], creationOptions=["TILED=YES"])
    gdal.BuildVRT(str(path), names, separate=True).FlushCache()


def points(scene):
    draw = scene.per_class(25, np.random.default_rng(0))
    for pixel, code in zip(draw.pixels, draw.classes):
        row, column = divmod(int(pixel), scene.truth.shape[1])
        x, y = WEST + (column + 0.5) * PIXEL, NORTH - (row + 0.5) * PIXEL
        yield ogr.CreateGeometryFromWkt(f"POINT ({x} {y})"), int(code)


def polygons(scene):
    """The mirrored truth, out to where it covers a million pixels."""
    side = int(np.sqrt(1e6 / (scene.truth > 0).mean()) * 1.02)
    raster = create("", "MEM", side, 1)
    raster.WriteArray(scene.truth[np.ix_(*(mirror(length, side) for length in scene.truth.shape))])
    source = (ogr.GetDriverByName("MEM") or ogr.GetDriverByName("Memory")).CreateDataSource("")
    layer = source.CreateLayer("polygons")
    layer.CreateField(ogr.FieldDefn("code", ogr.OFTInteger))
    gdal.Polygonize(raster.GetRasterBand(1), raster.GetRasterBand(1), layer, 0)
    for feature in layer:
        yield feature.geometry(), feature["code"]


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
