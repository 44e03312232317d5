"""The map of the sample, beside a random forest's, on the sample's reference points."""

from dataclasses import replace

import numpy as np
import pytest
from osgeo import gdal, ogr
from scenery import SAMPLES, read
from scipy import ndimage
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import f1_score

from semilabel.core import BaggingSettings, Image, LabelFeature, classify_by_bagging, read_labels

IMAGE = SAMPLES / "landsat.tif"
# The source calls this forest water. The sample leaves it out, but real labels have such slips.
SLIP = "POLYGON ((638345 223659,638563 223645,638549 223441,638331 223441,638345 223659))"


def burned(name):
    grid = gdal.Translate("", str(IMAGE), format="MEM", bandList=[1])
    grid.GetRasterBand(1).Fill(0)
    gdal.Rasterize(grid, str(SAMPLES / name), attribute="code")
    return grid.ReadAsArray() * (read(IMAGE) > 0).all(axis=0)


def figures(classes):
    truth = burned("reference.gpkg") * ~ndimage.maximum_filter(burned("training.gpkg") > 0, 5)
    truth, found = truth[truth > 0], classes[truth > 0]
    return np.array([np.mean(found == truth), f1_score(truth, found, average="macro")])


def mapped(folder, **settings):
    training = read_labels(SAMPLES / "training.gpkg", "code")
    slip = LabelFeature(24, bytes(ogr.CreateGeometryFromWkt(SLIP).ExportToWkb()), 6)
    training = replace(training, features=[*training.features, slip])
    classify_by_bagging(Image([IMAGE]), training, folder / "map.tif", BaggingSettings(**settings))
    return read(folder / "map.tif")


@pytest.fixture(scope="module")
def forest():
    values, codes = read(IMAGE).reshape(5, -1).T, burned("training.gpkg")
    known = codes.ravel() > 0
    trees = RandomForestClassifier(100, random_state=0).fit(values[known], codes.ravel()[known])
    return figures(trees.predict(values).reshape(codes.shape))


def test_the_defaults_lead_a_random_forest(tmp_path, forest):
    overall, class_f1 = figures(mapped(tmp_path))
    assert class_f1 > 0.38
    assert overall > forest[0] + 0.07
    assert class_f1 > forest[1] + 0.05


def test_semilabeled_pixels_pay(tmp_path):
    gains = figures(mapped(tmp_path)) - figures(mapped(tmp_path, ratio=0))
    assert gains.min() > 0.02
