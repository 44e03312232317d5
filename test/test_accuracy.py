from collections import Counter

import numpy as np
import pytest
from osgeo import gdal
from qgis.core import QgsDistanceArea, QgsGeometry, QgsRasterLayer, QgsVectorLayer
from scenery import (
    NAMES,
    TRUTH,
    box,
    checks,
    pixel,
    point,
    point_labels,
    points,
    read,
    records,
    write_raster,
    write_vector,
    xy,
)

from semilabel.core import assess_accuracy, draw_reference_sample

CODES = {1: 1, 2: 2, 3: 3}


@pytest.fixture
def assess(toolbox):
    def run(class_map, rows, **parameters):
        if not isinstance(class_map, str):
            class_map = write_raster(toolbox.path("map.tif"), class_map.astype(np.uint8), 0)
        reference = write_vector(toolbox.path("reference.gpkg"), rows)
        inputs = {"MAP": class_map, "REFERENCE": reference, "CLASS_FIELD": "class"}
        found = toolbox.run("accuracy", **inputs, CLASS_TABLE=toolbox.path("t.gpkg"), **parameters)
        return found, records(found["CLASS_TABLE"])

    return run


def test_olofssons_worked_example(toolbox, assess):
    sizes = [200_000, 150_000, 3_200_000, 6_450_000]
    counts = [[66, 0, 5, 4], [0, 55, 8, 12], [1, 0, 153, 11], [2, 1, 9, 313]]
    grid = (450000, 30, 0, 5000000, 0, -30)
    classes = np.repeat(np.uint8([1, 2, 3, 4]), sizes).reshape(2500, 4000)
    rows = [
        (point(start // 4000, column, grid), int(truth))
        for start, row in zip(np.cumsum([4000, *sizes]), counts)
        for column, truth in enumerate(np.repeat([1, 2, 3, 4], row))
    ]
    found, table = assess(write_raster(toolbox.path("o.tif"), classes, geotransform=grid), rows)

    def column(name):
        return [row[name] for row in table]

    assert found["OVERALL_ACCURACY"] == pytest.approx(0.9465, abs=5e-5)
    assert found["OVERALL_ACCURACY_CI95"] == pytest.approx(0.018, abs=1e-3)
    assert found["PLAIN_ACCURACY"] == pytest.approx(587 / 640)
    assert found["KAPPA"] == pytest.approx(0.8700, abs=1e-4)
    assert column("code") == [1, 2, 3, 4]
    assert column("area_ha") == pytest.approx([21158, 11686, 285770, 581386], abs=1)
    assert column("area_ci95_ha") == pytest.approx([6158, 3756, 15510, 16282], abs=1)
    assert column("users_accuracy") == pytest.approx([0.88, 0.73, 0.93, 0.96], abs=0.005)
    assert column("producers_accuracy") == pytest.approx([0.75, 0.85, 0.93, 0.96], abs=0.005)
    assert column("producers_ci95")[0] == pytest.approx(0.21, abs=0.005)


@pytest.mark.parametrize(
    ("crs", "geotransform"),
    [
        ("EPSG:4326", (10, 0.2, 0, 70, 0, -0.5)),
        ("EPSG:3857", (1e6, 5000, 0, 9e6, 0, -5000)),
        ("EPSG:3857", (1e6, 30, 0, 900, 0, -30)),
        ("EPSG:2264", (2e6, 100, 0, 7e5, 0, -100)),
    ],
)
def test_areas_agree_with_qgis_in_degrees_web_mercator_and_feet(
    toolbox, project, crs, geotransform
):
    path = write_raster(toolbox.path("m.tif"), np.uint8(TRUTH), geotransform=geotransform, crs=crs)
    reference = point_labels([xy(*at, geotransform) for at in ((1, 1), (1, 50), (50, 1))], CODES)
    layer, ruler = QgsRasterLayer(path), QgsDistanceArea()
    ruler.setSourceCrs(layer.crs(), project.transformContext())
    ruler.setEllipsoid("WGS84")
    water = layer.extent()
    water.setYMaximum(water.yMinimum() + water.height() / 3)
    expected = ruler.measureArea(QgsGeometry.fromRect(water).densifyByCount(200)) / 1e4
    table = assess_accuracy(path, reference).class_table().records()
    assert table[2]["area_ha"] == pytest.approx(expected, rel=5e-4)


def test_no_crs_gives_shares_and_no_hectares(toolbox, assess):
    path = write_raster(toolbox.path("local.tif"), np.uint8(TRUTH), crs=None)
    found, table = assess(path, points(CODES))
    assert (table[2]["area_ha"], table[2]["area_share"]) == (None, pytest.approx(1 / 3))
    assert "no CRS" in found.log


def test_classes_match_by_name_whatever_the_case_and_order(clean, assess):
    found, table = assess(clean["OUTPUT"], checks({1: " FOREST", 2: "2", 3: "Water"}))
    assert found["OVERALL_ACCURACY"] == 1
    assert [row["name"] for row in table] == list(NAMES.values())


def test_names_cannot_match_a_map_without_a_legend(assess):
    with pytest.raises(Exception, match=r"No reference class \(forest, urban, water\)"):
        assess(TRUTH, points())


def test_a_label_free_map_is_matched_by_overlap(toolbox, assess):
    found, table = assess(toolbox.bkmsvm(CLUSTER_COUNT=3)["OUTPUT"], points())
    assert found["OVERALL_ACCURACY"] == 1
    assert [row["name"] for row in table] == ["forest", "water", "urban"]


def test_another_tools_clusters_in_floats(toolbox, assess):
    path = write_raster(toolbox.path("k.tif"), np.float32([0, 30, 10, 20])[TRUTH])
    assert assess(path, points(CODES), MATCHING="clusters")[0]["KAPPA"] == 1


def test_polygons_get_no_intervals(assess):
    found, table = assess(
        TRUTH, [(box(0, 0, 10, 40), 1), (box(10, 50, 20, 60), 2), (box(50, 0, 60, 9), 3)]
    )
    assert found["PLAIN_ACCURACY"] == pytest.approx(550 / 590)
    assert found["OVERALL_ACCURACY_CI95"] is None
    assert [row["area_ci95_ha"] for row in table] == [None] * 3
    assert "not independent" in found.log


def test_empty_strata_and_one_sided_classes_are_explained(assess):
    classes = TRUTH.copy()
    classes[0, 0] = 0
    found, table = assess(classes, [*points({1: 1, 2: 7, 3: 3})[:10], (point(0, 0), 1)])
    assert "No reference sample lies in the mapped area of “3”. That 33.3%" in found.log
    assert "Only the reference has “7”" in found.log
    assert "Only the map has “2”" in found.log
    assert "1 reference feature(s) are not counted" in found.log
    assert [(row["code"], row["area_ha"]) for row in table] == [
        (1, pytest.approx(17.99)),
        (2, 0),
        (3, None),
        (7, pytest.approx(10.8)),
    ]


@pytest.mark.parametrize(
    "values", [np.float32(TRUTH) / 2, np.uint16(np.arange(4320).reshape(60, 72))]
)
def test_an_image_is_no_class_map(toolbox, values):
    inputs = {"MAP": write_raster(toolbox.path("m.tif"), values), "OUTPUT": "memory:"}
    assert "Choose a class map" in toolbox.refusal(toolbox.run, entry="referencesample", **inputs)


def test_a_reference_sample_is_stratified_blind_and_shuffled(toolbox):
    classes = TRUTH.copy()
    classes[:3, :10], classes[5, :4], classes[6] = 4, 5, 0
    path = write_raster(toolbox.path("map.tif"), np.uint8(classes), 0)

    def draw(**parameters):
        inputs = {"MAP": path, "COUNT": 100, "MINIMUM_PER_CLASS": 10, "OUTPUT": "memory:"}
        layer = toolbox.run("referencesample", **inputs, **parameters)["OUTPUT"]
        return layer, [pixel(*each.geometry().asPoint()) for each in layer.getFeatures()]

    layer, places = draw()
    drawn = [classes[place] for place in places]
    assert Counter(drawn) == {1: 35, 2: 21, 3: 30, 4: 10, 5: 4}
    assert len(set(places)) == 100
    assert np.count_nonzero(np.diff(drawn)) > 50
    assert layer.fields().names() == ["point", "reference", "stratum", "stratum_ha"]
    assert draw(SEED=1)[1] != places
    assert [each["map_code"] for each in draw(SHOW_MAP_CLASS=True)[0].getFeatures()] == drawn


def test_a_reference_sample_is_even_across_a_map_of_many_tiles(tmp_path):
    path = write_raster(tmp_path / "m.tif", np.ones((1500, 1500), np.uint8), options=["TILED=YES"])
    rows, columns = np.transpose([pixel(*at) for at in draw_reference_sample(path, 3600).points])
    assert np.histogram2d(rows, columns, 3)[0] == pytest.approx(np.full((3, 3), 400), rel=0.2)


def test_sieve_removes_specks_and_keeps_nodata_and_the_legend(toolbox, clean):
    specked = TRUTH.copy()
    specked[10, 10], specked[20, 20], specked[np.arange(42, 58), np.arange(16)] = 3, 0, 2
    path = write_raster(toolbox.path("specks.tif"), np.uint8(specked), 0)
    specked[10, 10] = 1
    assert np.array_equal(
        read(toolbox.run("sieve", MAP=path, OUTPUT=toolbox.path("s.tif"))["OUTPUT"]), specked
    )
    assert (
        toolbox.run("sieve", MAP=clean["OUTPUT"], OUTPUT=toolbox.path("t.tif")).legend
        == clean.legend
    )


def test_points_that_share_a_pixel_each_count(assess):
    found, _ = assess(TRUTH, [*points(CODES), (point(5, 5), 2), (point(46, 8), 1)])
    assert found["PLAIN_ACCURACY"] == pytest.approx(15 / 17)


def test_numbers_match_text_labels_before_codes(toolbox, assess):
    rows = points({1: "2", 2: "3", 3: "4a"})
    trained = toolbox.bagging(TRAINING=write_vector(toolbox.path("mixed.gpkg"), rows))
    assert (
        assess(trained["OUTPUT"], checks({1: "2", 2: "3", 3: "4a"})[:10])[0]["PLAIN_ACCURACY"] == 1
    )


def test_numbers_against_a_map_of_names_get_a_warning(clean, assess):
    assert "alphabetical order: 1 = forest" in assess(clean["OUTPUT"], checks(CODES))[0].log


def test_another_tools_attribute_table(toolbox, assess):
    def name_classes(dataset):
        table = gdal.RasterAttributeTable()
        table.CreateColumn("VALUE", gdal.GFT_Integer, gdal.GFU_Generic)
        table.CreateColumn("Cover", gdal.GFT_String, gdal.GFU_Generic)
        for row, (code, name) in enumerate(NAMES.items()):
            table.SetValueAsInt(row, 0, code)
            table.SetValueAsString(row, 1, name)
        dataset.GetRasterBand(1).SetDefaultRAT(table)

    path = write_raster(toolbox.path("other.tif"), np.uint8(TRUTH), edit=name_classes)
    found, table = assess(path, points())
    assert (found["OVERALL_ACCURACY"], len(table)) == (1, 3)


def test_a_sample_keeps_its_strata_through_a_shapefile_and_onto_another_map(toolbox, clean):
    first = write_raster(toolbox.path("first.tif"), np.uint8(1 + (np.indices((60, 72))[1] > 65)))
    inputs = {"MAP": first, "COUNT": 400, "MINIMUM_PER_CLASS": 200, "OUTPUT": toolbox.path("s.shp")}
    layer = QgsVectorLayer(toolbox.run("referencesample", **inputs)["OUTPUT"])
    answers = {
        f.id(): {1: NAMES[TRUTH[pixel(*f.geometry().asPoint())]]} for f in layer.getFeatures()
    }
    layer.dataProvider().changeAttributeValues(answers)
    inputs = {"MAP": clean["OUTPUT"], "REFERENCE": layer, "CLASS_FIELD": "reference"}

    def forest(**more):
        table = toolbox.run("accuracy", **inputs, **more, CLASS_TABLE="memory:")["CLASS_TABLE"]
        return next(table.getFeatures())["area_ha"]

    with_strata = forest()
    assert with_strata == pytest.approx(18, rel=0.15)
    layer.dataProvider().deleteAttributes([2, 3])
    layer.updateFields()
    assert forest(SAMPLED_MAP=first) == pytest.approx(with_strata)
