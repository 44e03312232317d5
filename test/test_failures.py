"""Bad input stops early, names the cause and the remedy, and leaves every file as it was."""

import os
import sys
from pathlib import Path

import numpy as np
import pytest
from osgeo import gdal
from qgis.core import QgsRasterLayer
from scenery import (
    GEOTRANSFORM,
    TRUTH,
    UTM,
    VALUES,
    labels,
    point,
    points,
    records,
    write_raster,
    write_vector,
    xy,
)

from semilabel.core import Image, MapFiles, SemilabelError, classify_by_bagging, read_labels
from semilabel.core.labels.classes import sort_into_classes
from semilabel.core.runtime.errors import LabelError
from semilabel.core.runtime.feedback import Progress


@pytest.fixture(params=["UseExceptions", "DontUseExceptions"], autouse=True)
def gdal_mode(request, qgis_app):
    before = gdal.GetUseExceptions()
    getattr(gdal, request.param)()
    yield
    gdal.UseExceptions() if before else gdal.DontUseExceptions()


def grid_of_points(values):
    return [(point(*divmod(index, 60)), value) for index, value in enumerate(values)]


@pytest.mark.parametrize(
    ("rows", "crs", "expected"),
    [
        (points(), "EPSG:32610", "wrong CRS"),
        (points(), "EPSG:4326", "wrong CRS"),
        (points()[:5], UTM, "needs two"),
        (points({1: 0.31, 2: 0.5, 3: 2.0}), UTM, "measurements such as 0.31"),
        (grid_of_points(range(40)), UTM, "unique ids"),
        (grid_of_points([f"plot {n}" for n in range(40)]), UTM, "unique ids"),
        (grid_of_points([n // 2 for n in range(600)]), UTM, "the limit is 255"),
    ],
)
def test_labels_that_cannot_train(toolbox, rows, crs, expected):
    training = write_vector(toolbox.path("plots.gpkg"), rows, crs=crs)
    message = toolbox.refusal(toolbox.bagging, TRAINING=training)
    assert expected in message
    assert "plots" in message


@pytest.mark.parametrize("parameter", ["CLASS_FIELD", "NAME_FIELD", "COLOR_FIELD"])
def test_no_such_field(toolbox, parameter):
    message = toolbox.refusal(toolbox.bagging, **{parameter: "klass"})
    assert "no field “klass”. Choose one of: fid, class" in message


def test_the_feature_id_is_no_class(toolbox):
    assert "unique ids" in toolbox.refusal(toolbox.bagging, CLASS_FIELD="fid")


def test_labels_without_a_class_field(toolbox):
    assert "No class field" in toolbox.refusal(toolbox.bkmsvm, TRAINING=toolbox.labels)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a,b,class\n1,2,x\n", "no coordinate columns"),
        ("1,2,x\n3,4,y\n", "first row"),
        ("lon,lat,class\n15°E,45°N,x\n", "15°E"),
    ],
)
def test_a_table_without_usable_positions(toolbox, text, expected):
    Path(toolbox.path("table.csv")).write_text(text, encoding="utf-8")
    assert expected in toolbox.refusal(toolbox.bagging, TRAINING=toolbox.path("table.csv"))


def test_a_web_map(toolbox):
    tiles = QgsRasterLayer(
        f"type=xyz&url={toolbox.folder.as_uri()}/{{z}}/{{x}}/{{y}}.png", "Streets", "wms"
    )
    message = toolbox.refusal(toolbox.bagging, INPUT=[tiles])
    assert "“Streets”" in message
    assert "GeoTIFF" in message


@pytest.mark.parametrize(("name", "driver"), [("cut.tif", "GTiff"), ("cut.bsq", "ENVI")])
def test_a_truncated_file(toolbox, name, driver):
    path = toolbox.path(name)
    gdal.Translate(path, toolbox.image, format=driver).FlushCache()
    os.truncate(path, os.path.getsize(path) * 3 // 4)
    message = toolbox.refusal(toolbox.bagging, INPUT=[path])
    assert "cut" in message
    assert "truncated" in message


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (np.full(VALUES.shape, np.nan), "no valid pixel"),
        (np.zeros(VALUES.shape, np.uint8), "no valid pixel"),
        (VALUES.astype(np.complex64), "complex"),
        (np.ones((2001, 2, 2), np.uint8), "1 to 2000"),
    ],
)
def test_images_with_nothing_to_classify(toolbox, values, expected):
    image = write_raster(toolbox.path("odd.tif"), values)
    assert expected in toolbox.refusal(toolbox.bagging, INPUT=[image])


def test_things_that_do_not_overlap(toolbox):
    far = write_raster(toolbox.path("far.tif"), geotransform=(600000, *GEOTRANSFORM[1:]))
    unlike = write_raster(
        toolbox.path("2.tif"), VALUES[:2], geotransform=(600000, *GEOTRANSFORM[1:])
    )
    assert "do not overlap" in toolbox.refusal(toolbox.bagging, INPUT=[toolbox.image, unlike])
    assert "covers no part" in toolbox.refusal(toolbox.bagging, MASK=far)
    assert "extent holds no pixel" in toolbox.refusal(toolbox.bagging, EXTENT=f"0,9,0,9 [{UTM}]")


def test_more_clusters_than_distinct_pixels(toolbox):
    image = write_raster(toolbox.path("flat.tif"), TRUTH.astype(np.uint8))
    assert "only 3 distinct" in toolbox.refusal(toolbox.bkmsvm, INPUT=[image], CLUSTER_COUNT=4)


@pytest.mark.parametrize(
    ("parameter", "name", "expected"),
    [
        ("OUTPUT", "image.tif", "also an input"),
        ("SAMPLES", "labels.gpkg", "also an input"),
        ("OUTPUT", "nowhere/map.tif", "Cannot write"),
        ("SAMPLES", "nowhere/samples.gpkg", "Cannot write"),
        ("OUTPUT", "map.png", ".tif"),
        ("SAMPLES", "samples.xlsx", ".gpkg"),
        ("MODEL", "model.pkl", ".json"),
    ],
)
def test_outputs_that_cannot_be_written(toolbox, parameter, name, expected):
    assert expected in toolbox.refusal(toolbox.bagging, **{parameter: toolbox.path(name)})


def test_an_output_inside_a_vrt_or_over_the_labels_table(toolbox):
    gdal.BuildVRT(toolbox.path("image.vrt"), [toolbox.image]).FlushCache()
    parameters = {"INPUT": [toolbox.path("image.vrt")], "OUTPUT": toolbox.image}
    assert "also an input" in toolbox.refusal(toolbox.bagging, **parameters)
    table = f"ogr:dbname='{toolbox.labels}' table=\"labels\" (geom)"
    assert "also an input" in toolbox.refusal(toolbox.bagging, SAMPLES=table)


def test_two_outputs_of_one_name(toolbox):
    same = dict.fromkeys(("OUTPUT", "CONFIDENCE"), toolbox.path("map.tif"))
    assert "Two outputs" in toolbox.refusal(toolbox.bagging, **same)


@pytest.mark.parametrize("destination", ["ogr:{}", "ogr:dbname='{}' table=\"Plots\" (geom)"])
def test_a_table_of_the_labels_file_is_never_replaced(toolbox, destination):
    path = write_vector(toolbox.path("plots.gpkg"), points(), layer="plots")
    message = toolbox.refusal(toolbox.bagging, TRAINING=path, SAMPLES=destination.format(path))
    assert "also an input" in message
    assert len(records(path)) == 15


@pytest.mark.parametrize(
    ("values", "encoding", "expected"),
    [
        (["лес", "луг", "вода"], "cp1251", "UTF-8"),
        (["0.11", "0.52", "0.73"], "utf-8", "measurements"),
    ],
)
def test_csv_classes_that_would_be_misread(toolbox, values, encoding, expected):
    rows = ["{},{},{}".format(*xy(9, 9 * i), value) for i, value in enumerate(values)]
    path = Path(toolbox.path("table.csv"))
    path.write_text("\n".join(["X,Y,class", *rows]), encoding=encoding)
    assert expected in toolbox.refusal(toolbox.bagging, TRAINING=str(path))
    with pytest.raises(LabelError, match=expected):
        sort_into_classes(read_labels(path, "class"), Progress())


def test_bands_that_never_meet_when_gaps_are_skipped(toolbox):
    image = write_raster(
        toolbox.path("odd.tif"), np.where([TRUTH == 1, TRUTH != 1], VALUES[:2], np.nan)
    )
    assert "no valid pixel" in toolbox.refusal(toolbox.bagging, INPUT=[image], GAPS="skip")


@pytest.mark.parametrize("failure", ["ImportError('dlopen failed')", "ValueError('dlopen failed')"])
def test_a_scipy_that_is_partly_broken_is_named(tmp_path, monkeypatch, failure):
    import scipy.linalg

    (tmp_path / "sparse").mkdir()
    (tmp_path / "sparse/__init__.py").write_text(f"raise {failure}")
    monkeypatch.setattr(scipy, "__path__", [str(tmp_path), *scipy.__path__])
    for name in [name for name in sys.modules if name.startswith("scipy.sparse")]:
        monkeypatch.delitem(sys.modules, name)
    with pytest.raises(SemilabelError, match=r"needs scipy.*dlopen failed.*Install it"):
        classify_by_bagging(Image([write_raster(tmp_path / "i.tif")]), labels(points()), MapFiles())
