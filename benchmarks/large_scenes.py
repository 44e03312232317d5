"""Makes the speed benchmark's large inputs out of small real scenes."""

import numpy as np
from osgeo import gdal, ogr, osr
from scenes import load
from scipy import ndimage
from sklearn.cluster import KMeans

SIDE = 10980
TENTH_SIDE = 3472
WEST, NORTH, PIXEL = 500_000, 5_000_000, 10
COMPRESSED = ["TILED=YES", "BLOCKXSIZE=512", "BLOCKYSIZE=512", "COMPRESS=DEFLATE", "ZLEVEL=1"]
CRS = osr.SpatialReference()
CRS.ImportFromEPSG(32633)


def make_all(scenes, work):
    """Files that `work` already holds are kept."""
    work.mkdir(exist_ok=True)
    sentinel, pines = load(scenes / "rstoolbox_sen2"), load(scenes / "indian_pines")
    slovenia = load(scenes / "slovenia_sen2")
    bands = np.delete(cube(sentinel), [0, 9], axis=0) * 10_000
    recipes = {
        "tile.tif": lambda path: mirrored(path, bands, SIDE, ["TILED=YES"]),
        "tenth.tif": lambda path: mirrored(path, bands, TENTH_SIDE, ["TILED=YES"]),
        "strips.tif": lambda path: mirrored(path, bands, SIDE, ["COMPRESS=DEFLATE", "ZLEVEL=1"]),
        "later.tif": lambda path: later(path, work / "tile.tif"),
        "cube.tif": lambda path: mirrored(path, cube(pines), 1000, []),
        "cube1000.tif": lambda path: mirrored(path, np.tile(cube(pines), (5, 1, 1)), 400, []),
        "product": lambda path: product(path, work / "tile.tif"),
        "large_mosaic.vrt": lambda path: mosaic(path, work / "tenth.tif", 60000),
        "area.gpkg": lambda path: labels(path, [(square(2000), 1)]),
        "clear_year.tif": lambda path: year(path, bands, 0),
        "cloudy_year.tif": lambda path: year(path, bands, 0.3),
        "dates": lambda path: dates(path, work / "cloudy_year.tif"),
        "small": lambda path: site(path, slovenia, 500),
        "large": lambda path: site(path, slovenia, 5000),
        "points.gpkg": lambda path: labels(path, points(sentinel)),
        "parcels.gpkg": lambda path: parcels(path, sentinel, SIDE, 317),
        "small/parcels.gpkg": lambda path: parcels(path, slovenia, 500, 16),
        "large/parcels.gpkg": lambda path: parcels(path, slovenia, 5000, 160),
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


def later(path, image, options=("TILED=YES",)):
    """Another date: other gains, fresh noise, and squares of ground swapped for other ground."""
    source, rng = gdal.Open(str(image)), np.random.default_rng(1)
    side, gains = source.RasterXSize, rng.uniform(0.8, 1.2, (source.RasterCount, 1, 1))
    raster = create(str(path), "GTiff", side, len(gains), [*options, "BIGTIFF=YES"])
    for top in range(0, side, 512):
        block = source.ReadAsArray(0, top, side, min(512, side - top))
        for row, left, other in rng.integers(0, (300, side - 60, side - 60), (side // 200, 3)):
            block[:, row : row + 60, left : left + 60] = block[
                :, row : row + 60, other : other + 60
            ]
        raster.WriteArray(np.uint16(block * gains + rng.integers(0, 30, block.shape)), 0, top)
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


def dates(folder, year):
    """A compressed file for each band of each date, as a catalogue gives them."""
    folder.mkdir()
    names = ["B02", "B03", "B04", "B05", "B06", "B07", "B08", "B8A", "B11", "B12"]
    for number in range(gdal.Open(str(year)).RasterCount):
        date, name = number // len(names), names[number % len(names)]
        path = folder / f"S2_2021{date // 2 + 1:02}{date % 2 * 14 + 1:02}_{name}.tif"
        gdal.Translate(str(path), str(year), bandList=[number + 1], creationOptions=COMPRESSED)


def site(folder, scene, side):
    """Two compressed dates of a scene on which no speed was tuned, and two sets of labels."""
    folder.mkdir()
    values = cube(scene)
    mirrored(folder / "image.tif", values * (10_000 / values.max()), side, COMPRESSED)
    later(folder / "later.tif", folder / "image.tif", COMPRESSED)
    labels(folder / "points.gpkg", points(scene))
    labels(folder / "reference.gpkg", points(scene, seed=1))


def clustered_points(path, image, classes, count):
    """Points all over `image`, whose classes are the clusters of their values."""
    values, rng = gdal.Open(str(image)).ReadAsArray(), np.random.default_rng(0)
    rows, columns = rng.integers(0, values.shape[1], (2, count))
    codes = KMeans(classes, random_state=0).fit_predict(np.log1p(values[:, rows, columns].T))
    path.unlink(missing_ok=True)
    labels(path, zip(map(point, rows, columns), (codes + 1).tolist()))


def point(row, column):
    x, y = WEST + (column + 0.5) * PIXEL, NORTH - (row + 0.5) * PIXEL
    return ogr.CreateGeometryFromWkt(f"POINT ({x} {y})")


def points(scene, seed=0):
    draw = scene.per_class(25, np.random.default_rng(seed))
    for pixel, code in zip(draw.pixels, draw.classes):
        yield point(*divmod(int(pixel), scene.truth.shape[1])), int(code)


def parcels(path, scene, side, across):
    """A lattice of crooked fields with 16 corners each, a few with their middle's class."""
    rng, step = np.random.default_rng(0), side / across / 4
    nodes = np.indices((4 * across + 1,) * 2) + rng.uniform(
        -0.3, 0.3, (2, 4 * across + 1, 4 * across + 1)
    )
    north, east = NORTH - nodes[0] * step * PIXEL, WEST + nodes[1] * step * PIXEL
    around = [(0, n) for n in range(4)] + [(n, 4) for n in range(4)]
    around += [(4 - down, 4 - right) for down, right in around] + around[:1]
    rows, columns = (mirror(length, side) for length in scene.truth.shape)
    given, shapes = dict.fromkeys(scene.codes.tolist(), 0), []
    for number in rng.permutation(across**2).tolist():
        top, left = (4 * each for each in divmod(number, across))
        ring = ",".join(f"{east[top + d, left + r]} {north[top + d, left + r]}" for d, r in around)
        code = int(scene.truth[rows[int((top + 2) * step)], columns[int((left + 2) * step)]])
        is_given = given.get(code, 10) < 10
        if is_given:
            given[code] += 1
        shapes.append(
            (ogr.CreateGeometryFromWkt(f"POLYGON (({ring}))"), code if is_given else None)
        )
    labels(path, shapes, ogr.wkbPolygon)


def labels(path, shapes, kind=ogr.wkbUnknown):
    source = ogr.GetDriverByName("GPKG").CreateDataSource(str(path))
    layer = source.CreateLayer("labels", CRS, kind)
    layer.CreateField(ogr.FieldDefn("code", ogr.OFTInteger))
    layer.StartTransaction()
    for geometry, code in shapes:
        feature = ogr.Feature(layer.GetLayerDefn())
        feature.SetGeometry(geometry)
        feature["code"] = code
        layer.CreateFeature(feature)
    layer.CommitTransaction()
