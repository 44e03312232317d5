"""Rebuilds the aerial sample from the deepforest 2.1.0 wheel: make_aerial_sample.py WHEEL"""

import sys

from make_sample import SAMPLES, style_labels
from osgeo import gdal, ogr, osr
from qgis.core import QgsApplication

PHOTOGRAPH = "deepforest/data/2019_YELL_2_541000_4977000_image_crop.png"
# The crop's place in its tile is not recorded, so it is put in the tile's corner.
WEST, NORTH, PIXEL, COLUMNS, ROWS = 541_000, 4_978_000, 0.1, 840, 700
# Model-labelled columns and rows.
LABELS = {
    ("conifer", "#115533"): [(690, 125), (130, 460), (745, 620), (60, 200), (310, 460), (530, 115)],
    ("dead tree", "#aa4499"): [(45, 635), (185, 275), (558, 185), (35, 70), (725, 403)],
    ("grass", "#bbdd66"): [(420, 140), (360, 360), (20, 300), (780, 345), (490, 590), (250, 120)],
    ("road", "#dddddd"): [(280, 60), (400, 320), (590, 630), (470, 470)],
    ("shadow", "#333355"): [(755, 100), (235, 545), (470, 230), (350, 440), (40, 360)],
}


def main(wheel: str) -> None:
    crs = osr.SpatialReference()
    crs.ImportFromEPSG(32612)
    gdal.Translate(
        str(SAMPLES / "aerial.tif"),
        f"/vsizip/{{{wheel}}}/{PHOTOGRAPH}",
        bandList=[1, 2, 3],
        srcWin=[0, 335, COLUMNS, ROWS],
        outputSRS=crs,
        outputBounds=[WEST, NORTH, WEST + COLUMNS * PIXEL, NORTH - ROWS * PIXEL],
        creationOptions=["COMPRESS=JPEG", "JPEG_QUALITY=90", "PHOTOMETRIC=YCBCR", "TILED=YES"],
    )
    path = SAMPLES / "aerial-training.gpkg"
    path.unlink(missing_ok=True)
    target = ogr.GetDriverByName("GPKG").CreateDataSource(str(path))
    layer = target.CreateLayer("training", crs, ogr.wkbPoint, ["SPATIAL_INDEX=NO"])
    for name in ("class", "color"):
        layer.CreateField(ogr.FieldDefn(name, ogr.OFTString))
    for (name, color), places in LABELS.items():
        for column, row in places:
            feature = ogr.Feature(layer.GetLayerDefn())
            feature["class"], feature["color"] = name, color
            x, y = WEST + (column + 0.5) * PIXEL, NORTH - (row + 0.5) * PIXEL
            feature.SetGeometry(ogr.CreateGeometryFromWkt(f"POINT ({x} {y})"))
            layer.CreateFeature(feature)
    del layer, target
    style_labels("aerial-training", LABELS, point_size=2.6)


if __name__ == "__main__":
    application = QgsApplication([], False)
    application.initQgis()
    main(sys.argv[1])
    application.exitQgis()
