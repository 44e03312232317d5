"""Polygons are valid, large enough and smooth, and fit together like the map's pixels."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from osgeo import ogr
from scenery import NAMES, TRUTH, Listener, records, write_raster
from scipy import ndimage

from semilabel.core import SemilabelError, make_polygons

PIXEL = 100


def shapes_of(found):
    return [ogr.CreateGeometryFromWkb(wkb) for wkb in found.table.polygons]


def union(shapes):
    together = ogr.Geometry(ogr.wkbMultiPolygon)
    for shape in shapes:
        together.AddGeometry(shape)
    return together.UnionCascaded()


def blotches(seed, blur, classes=3, shape=(30, 40)):
    noise = np.random.default_rng(seed).random((classes, *shape))
    return np.uint8(ndimage.gaussian_filter(noise, (0, blur, blur)).argmax(axis=0) + 1)


@given(
    st.integers(0, 999),
    st.sampled_from([0, 0.7, 2]),
    st.sampled_from([0, 100, 450, 2000]),
    st.integers(2, 4),
)
def test_any_map_is_tiled_by_valid_polygons_of_the_minimum_area(
    tmp_path, seed, blur, minimum, classes
):
    codes = blotches(seed, blur, classes)
    found = make_polygons(write_raster(tmp_path / "map.tif", codes, 0), minimum_area=minimum)
    shapes, areas = shapes_of(found), [each["area_m2"] for each in found.table.records()]
    assert all(shape.IsValid() for shape in shapes)
    assert areas == pytest.approx([shape.GetArea() for shape in shapes])
    assert min(areas) >= minimum
    assert sum(areas) == pytest.approx(codes.size * PIXEL, rel=1e-9)
    assert union(shapes).GetArea() == pytest.approx(codes.size * PIXEL, rel=1e-9)
    assert union(shapes).GetGeometryCount() == 1


@given(st.integers(0, 999))
def test_confidence_is_the_mean_of_each_patch(tmp_path, monkeypatch, seed):
    monkeypatch.setattr("semilabel.core.outlines.means._STRIP_PIXELS", 300)
    monkeypatch.setattr("semilabel.core.outlines.tracing._BATCH_BYTES", 2000)
    codes = blotches(seed, 0.7) - 1
    confidence = np.random.default_rng(seed).random(codes.shape, np.float32)
    found = make_polygons(
        write_raster(tmp_path / "map.tif", codes, 0),
        confidence=write_raster(tmp_path / "c.tif", confidence),
    )
    for code in (1, 2):
        patches, count = ndimage.label(codes == code)
        expected = sorted(ndimage.mean(confidence, patches, range(1, count + 1)))
        means = sorted(each["confidence"] for each in found.table.records() if each["code"] == code)
        assert means == pytest.approx(expected, abs=0.001)


def test_a_disc_gets_round_while_a_house_and_a_thin_road_stay(tmp_path):
    rows, columns = np.indices((60, 72))
    codes = np.where(np.hypot(rows - 20, columns - 20) < 15, 2, 1).astype(np.uint8)
    codes[5:10, 50:58], codes[50, 5:65] = 3, 4
    found = make_polygons(write_raster(tmp_path / "map.tif", codes, 0), classes=[2, "3", 4])
    disc, house, road = (
        dict(zip((row[0] for row in found.table.rows), shapes_of(found)))[code]
        for code in (2, 3, 4)
    )
    assert disc.Boundary().Length() == pytest.approx(2 * np.pi * 150, rel=0.02)
    assert disc.GetArea() == pytest.approx((codes == 2).sum() * PIXEL, rel=0.005)
    assert (house.GetArea(), house.GetGeometryRef(0).GetPointCount()) == (40 * PIXEL, 5)
    assert road.GetArea() == pytest.approx(60 * PIXEL, rel=0.05)


def test_areas_are_those_on_the_ground(tmp_path):
    degrees = {"geotransform": (10, 0.001, 0, 60.03, 0, -0.001), "crs": "EPSG:4326"}
    found = make_polygons(write_raster(tmp_path / "map.tif", np.uint8(TRUTH), 0, **degrees))
    total = sum(each["area_m2"] for each in found.table.records())
    assert total == pytest.approx(TRUTH.size * 111.41 * 55.80, rel=0.002)


def test_an_island_under_the_minimum_is_left_out_aloud(tmp_path):
    codes, heard = np.zeros((20, 20), np.uint8), Listener()
    codes[2:4, 2:4], codes[10:, 10:] = 1, 2
    make_polygons(
        write_raster(tmp_path / "map.tif", codes, 0),
        tmp_path / "p.gpkg",
        minimum_area=500,
        feedback=heard,
    )
    assert [each["code"] for each in records(tmp_path / "p.gpkg")] == [2]
    assert "1 patch(es) under the minimum area were left out" in heard.log
    make_polygons(tmp_path / "map.tif", tmp_path / "p.gpkg", minimum_area=1e9, feedback=heard)
    assert records(tmp_path / "p.gpkg") == []
    assert "The layer is empty" in heard.log


def test_mistakes_are_named(tmp_path):
    path = write_raster(tmp_path / "map.tif", np.uint8(TRUTH), 0)
    unplaced = write_raster(tmp_path / "plain.tif", np.uint8(TRUTH), 0, crs=None)
    far = write_raster(
        tmp_path / "far.tif", np.float32(TRUTH), geotransform=(6e5, 10, 0, 5e6, 0, -10)
    )
    for source, options, words in (
        (path, {"classes": ["house"]}, "Choose from: 1, 2, 3"),
        (path, {"confidence": far}, "no confidence of this map"),
        (path, {"minimum_area": -1}, "cannot be -1"),
        (unplaced, {"minimum_area": 5}, "no CRS"),
        (write_raster(tmp_path / "f.tif", np.float32(TRUTH / 7)), {}, "not whole class codes"),
    ):
        with pytest.raises(SemilabelError, match=words):
            make_polygons(source, tmp_path / "p.gpkg", **options)
    assert not (tmp_path / "p.gpkg").exists()


def test_the_toolbox_writes_a_styled_layer(toolbox, clean):
    from qgis.core import QgsVectorLayer

    inputs = {"MAP": clean["OUTPUT"], "CONFIDENCE": clean["CONFIDENCE"], "MINIMUM_AREA": 2000}
    for _ in range(2):  # the second run replaces the first one's layer
        run = toolbox.run("polygons", **inputs, CLASSES="Water; 2,", OUTPUT=toolbox.path("p.gpkg"))
    layer = QgsVectorLayer(run["OUTPUT"])
    assert sorted(each["name"] for each in layer.getFeatures()) == ["urban", "water"]
    assert all(0.5 < each["confidence"] <= 1 for each in layer.getFeatures())
    shown = [
        (c.value(), c.label(), c.symbol().color().name()) for c in layer.renderer().categories()
    ]
    assert [(int(code), *rest) for code, *rest in shown] == clean.legend[1:]
    scratch = toolbox.run("polygons", **inputs, OUTPUT="TEMPORARY_OUTPUT")["OUTPUT"]
    assert sorted(each["name"] for each in scratch.getFeatures()) == [*NAMES.values()]
