"""A small made-up landscape, and ways to write it to files."""

import json
import struct
from pathlib import Path

import numpy as np
from osgeo import gdal, gdal_array, ogr, osr

from semilabel.core import Feedback, LabelFeature, Labels

ROOT = Path(__file__).resolve().parents[1]
SAMPLES = ROOT / "samples"
UTM = "EPSG:32633"
GEOTRANSFORM = (500000, 10, 0, 5000000, 0, -10)
NAMES = {1: "forest", 2: "urban", 3: "water"}
SPECTRA = np.array([[0, 0, 0, 0], [40, 60, 40, 110], [100, 95, 105, 85], [55, 45, 30, 20]])

TRUTH = np.ones((60, 72), int)
TRUTH[:30, 36:] = 2
TRUTH[40:] = 3
PLACES = [
    *[(5, 5), (12, 20), (24, 9), (34, 50), (33, 28)],
    *[(4, 44), (10, 62), (18, 50), (24, 66), (23, 41)],
    *[(46, 8), (52, 25), (47, 40), (55, 52), (49, 66)],
]


def paint(truth=TRUTH, noise=6, seed=0):
    noisy = SPECTRA[truth] + np.random.default_rng(seed).normal(0, noise, (*truth.shape, 4))
    return noisy.round().clip(1, 127).astype(np.uint16).transpose(2, 0, 1).copy()


VALUES = paint()


def reference(crs):
    found = osr.SpatialReference()
    found.SetFromUserInput(crs)
    found.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
    return found


def write_raster(
    path, values=VALUES, nodata=None, geotransform=GEOTRANSFORM, crs=UTM, options=(), edit=None
):
    layers = values.reshape(-1, *values.shape[-2:])
    kind = gdal_array.NumericTypeCodeToGDALTypeCode(values.dtype.type)
    dataset = gdal.GetDriverByName("GTiff").Create(
        str(path), *layers.shape[::-1], kind, ["PHOTOMETRIC=MINISBLACK", *options]
    )
    if geotransform:
        dataset.SetGeoTransform(geotransform)
    if crs:
        dataset.SetSpatialRef(reference(crs))
    for number, layer in enumerate(layers, 1):
        if nodata is not None:
            dataset.GetRasterBand(number).SetNoDataValue(nodata)
        dataset.GetRasterBand(number).WriteArray(layer)
    if edit:
        edit(dataset)
    dataset.FlushCache()
    return str(path)


def read(path):
    return gdal.Open(str(path)).ReadAsArray()


def xy(row, column, geotransform=GEOTRANSFORM):
    return tuple(gdal.ApplyGeoTransform(geotransform, column + 0.5, row + 0.5))


def pixel(x, y):
    column, row = gdal.ApplyGeoTransform(gdal.InvGeoTransform(GEOTRANSFORM), x, y)
    return int(row), int(column)


def point(row, column, geotransform=GEOTRANSFORM):
    return "POINT ({} {})".format(*xy(row, column, geotransform))


def box(top, left, bottom, right):
    """The polygon around `[top:bottom, left:right]`."""
    corners = [(top, left), (top, right), (bottom, right), (bottom, left), (top, left)]
    ring = ", ".join("{} {}".format(*xy(row - 0.5, column - 0.5)) for row, column in corners)
    return f"POLYGON (({ring}))"


def points(classes=NAMES, geotransform=GEOTRANSFORM):
    """(WKT, class) for five pixels of each class."""
    return [(point(*place, geotransform), classes[TRUTH[place]]) for place in PLACES]


def checks(classes=NAMES):
    """As `points`, but one pixel further east, so that they are not the training labels."""
    return [(point(row, column + 1), classes[TRUTH[row, column]]) for row, column in PLACES]


def write_vector(path, rows, fields=("class",), crs=UTM, layer="labels", stored_crs=None):
    """Rows are (WKT, values...). A GeoPackage that exists gains a layer."""
    path = Path(path)
    driver = {".gpkg": "GPKG", ".shp": "ESRI Shapefile", ".geojson": "GeoJSON"}[path.suffix]
    source = (
        ogr.Open(str(path), 1)
        if path.exists()
        else ogr.GetDriverByName(driver).CreateDataSource(str(path))
    )
    shapes = [ogr.CreateGeometryFromWkt(row[0]) if row[0] else None for row in rows]
    kinds = {shape.GetGeometryType() for shape in shapes if shape}
    table = source.CreateLayer(
        layer,
        reference(stored_crs or crs) if crs else None,
        kinds.pop() if len(kinds) == 1 else ogr.wkbUnknown,
        ["ENCODING=UTF-8"] * (path.suffix == ".shp"),
    )
    types = {int: ogr.OFTInteger, float: ogr.OFTReal, str: ogr.OFTString}
    for name, value in zip(fields, rows[0][1:]):
        table.CreateField(ogr.FieldDefn(name, types[type(value)]))
    for shape, (_, *values) in zip(shapes, rows):
        feature = ogr.Feature(table.GetLayerDefn())
        if shape and stored_crs:
            shape.Transform(osr.CoordinateTransformation(reference(crs), reference(stored_crs)))
        feature.SetGeometry(shape)
        for index, value in enumerate(values):
            feature[index] = value
        table.CreateFeature(feature)
    return str(path)


def labels(rows, crs=UTM):
    """The same rows as a description for the core."""
    shapes = [bytes(ogr.CreateGeometryFromWkt(wkt).ExportToWkb()) for wkt, _ in rows]
    return Labels([LabelFeature(i, shapes[i], row[1]) for i, row in enumerate(rows)], crs=crs)


def point_labels(coordinates, values):
    pairs = enumerate(zip(coordinates, values))
    return Labels([LabelFeature(i, struct.pack("<BIdd", 1, 1, *at), v) for i, (at, v) in pairs])


def records(path, layer=0):
    source = ogr.Open(str(path))
    return [json.loads(feature.ExportToJson())["properties"] for feature in source.GetLayer(layer)]


class Listener(Feedback):
    def __init__(self, cancel_at=2):
        self.messages, self.fractions, self.cancel_at = [], [0], cancel_at

    def info(self, message):
        self.messages.append(message)

    warn = info

    def progress(self, fraction):
        self.fractions.append(fraction)

    def is_canceled(self):
        return self.fractions[-1] >= self.cancel_at

    @property
    def log(self):
        return "\n".join(self.messages)
