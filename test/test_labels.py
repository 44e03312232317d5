"""The same labels in the forms that people have them."""

from pathlib import Path

import numpy as np
import processing
import pytest
from osgeo import gdal, osr
from qgis.core import (
    QgsEditorWidgetSetup,
    QgsFeatureRequest,
    QgsProcessingFeatureSourceDefinition,
    QgsVectorLayer,
)
from scenery import (
    NAMES,
    PLACES,
    TRUTH,
    UTM,
    box,
    labels,
    point,
    points,
    reference,
    write_raster,
    write_vector,
    xy,
)

from semilabel.core import Image, read_labels
from semilabel.core.imagery.opening import open_image
from semilabel.core.labels.classes import sort_into_classes
from semilabel.core.labels.labelled_pixels import training_pixels
from semilabel.core.labels.rasterised import RasterisedLabels
from semilabel.core.runtime.errors import LabelError
from semilabel.core.runtime.feedback import Progress

DECOYS = [(point(8 + 3 * i, 30), "water") for i in range(5)]


@pytest.fixture
def train(toolbox):
    def run(rows, name="other.gpkg", fields=("class",), **parameters):
        return toolbox.bagging(
            TRAINING=write_vector(toolbox.path(name), rows, fields), **parameters
        )

    return run


def pixels_of(rows, image):
    progress = Progress()
    stack = open_image(Image([image]), Progress())
    return training_pixels(
        stack,
        None,
        RasterisedLabels(sort_into_classes(labels(rows), progress), stack.grid, ""),
        progress,
    )


def covered(wkt, tmp_path):
    found = pixels_of([(wkt, 1)], write_raster(tmp_path / "image.tif"))
    return set(zip(found.rows.tolist(), found.columns.tolist()))


@pytest.mark.parametrize("name", ["a.shp", "a.geojson", "é à.gpkg"])
@pytest.mark.parametrize("crs", ["EPSG:4326", "EPSG:3035"])
def test_formats_and_crss(toolbox, clean, name, crs):
    path = write_vector(toolbox.path(name), points()[::-1], stored_crs=crs)
    assert toolbox.bagging(TRAINING=path).same_as(clean)


@pytest.mark.parametrize(
    "template",
    [
        "POINT Z ({x} {y} 5)",
        "MULTIPOINT ZM (({x} {y} 5 1))",
        "LINESTRING ({x} {y}, {x1} {y1})",
        "POLYGON (({x1} {y1}, {x2} {y1}, {x2} {y2}, {x1} {y1}))",
        "CURVEPOLYGON (CIRCULARSTRING ({x1} {y1}, {x2} {y2}, {x1} {y1}))",
    ],
)
def test_shapes_smaller_than_a_pixel(train, clean, template):
    rows = []
    for place in PLACES:
        x, y = xy(*place)
        wkt = template.format(x=x, y=y, x1=x + 1, y1=y + 1, x2=x + 3, y2=y + 3)
        rows.append((wkt, NAMES[TRUTH[place]]))
    assert train(rows).same_as(clean)


def test_one_multipart_feature_a_class(train, clean):
    parts = {name: [wkt[6:] for wkt, of in points() if of == name] for name in NAMES.values()}
    assert train([(f"MULTIPOINT ({', '.join(p)})", name) for name, p in parts.items()]).same_as(
        clean
    )


def test_the_pixels_under_polygons_and_lines(tmp_path):
    line = "LINESTRING ({} {}, {} {})".format(*xy(5, 2), *xy(5, 6))
    circle = "CURVEPOLYGON (CIRCULARSTRING ({0} {1}, {2} {3}, {0} {1}))".format(
        *xy(10, 8.8), *xy(10, 11.2)
    )
    sliver = box(3.7, 4.6, 3.9, 5.2)
    assert covered(box(2, 3, 4, 5), tmp_path) == {(2, 3), (2, 4), (3, 3), (3, 4)}
    assert covered(box(-5, -5, 1, 2), tmp_path) == {(0, 0), (0, 1)}
    assert covered(line, tmp_path) == {(5, column) for column in range(2, 7)}
    assert covered(circle, tmp_path) == {(10, 10), (9, 10), (11, 10), (10, 9), (10, 11)}
    assert covered(sliver, tmp_path) == {(3, 4)}


def test_an_invalid_polygon_trains_with_both_its_halves(train, tmp_path):
    corners = [xy(*at) for at in ((42, 2), (52, 12), (42, 12), (52, 2), (42, 2))]
    bow_tie = "POLYGON (({}))".format(", ".join(f"{x} {y}" for x, y in corners))
    assert {column < 7 for _, column in covered(bow_tie, tmp_path)} == {True, False}
    assert (43, 7) not in covered(bow_tie, tmp_path)
    rows = [(box(2, 2, 9, 9), "forest"), (box(2, 50, 9, 60), "urban"), (bow_tie, "water")]
    assert (train(rows).map == TRUTH).mean() > 0.97


def test_the_named_layer_of_a_geopackage(toolbox, clean):
    path = write_vector(toolbox.path("two.gpkg"), DECOYS, layer="first")
    write_vector(path, points(), layer="second")
    assert toolbox.bagging(TRAINING=f"{path}|layername=second").same_as(clean)
    assert len(read_labels(path, "class", layer="second").features) == 15
    with pytest.raises(LabelError, match="first, second"):
        read_labels(path, "class")


@pytest.mark.parametrize(
    ("header", "separator", "mark"),
    [("lon,lat,class", ",", "."), ("\ufeffLongitude; LATITUDE ;Class", ";", ","), ("", "\t", ".")],
)
def test_a_csv_of_gps_points(toolbox, clean, header, separator, mark):
    to_degrees = osr.CoordinateTransformation(reference(UTM), reference("EPSG:4326"))
    lines = [header or "X\tY\tclass"]
    for place in PLACES:
        position = to_degrees.TransformPoint(*xy(*place))[:2] if header else xy(*place)
        cells = [str(each).replace(".", mark) for each in position]
        lines.append(separator.join([*cells, NAMES[TRUTH[place]]]))
    path = Path(toolbox.path("gps.csv"))
    path.write_bytes("\r\n".join([*lines, "", separator * 2, ""]).encode())
    assert toolbox.bagging(TRAINING=str(path)).same_as(clean)
    assert sum(bool(each.geometry) for each in read_labels(path, "class").features) == 15


def test_a_delimited_text_layer(toolbox, clean):
    path = Path(toolbox.path("points.txt"))
    rows = ["{};{};{}".format(*xy(*place), NAMES[TRUTH[place]]) for place in PLACES]
    path.write_text("\n".join(["e;n;class", *rows]))
    uri = f"{path.as_uri()}?delimiter=;&xField=e&yField=n&crs={UTM}"
    assert toolbox.bagging(TRAINING=QgsVectorLayer(uri, "gps", "delimitedtext")).same_as(clean)


def test_selections_filters_scratch_layers_and_earlier_steps(toolbox, project, clean):
    layer = QgsVectorLayer(write_vector(toolbox.path("all.gpkg"), points() + DECOYS), "all")
    project.addMapLayer(layer)
    layer.selectByExpression("fid <= 15")
    selected = QgsProcessingFeatureSourceDefinition(layer.id(), selectedFeaturesOnly=True)
    assert toolbox.bagging(TRAINING=selected).same_as(clean)
    layer.removeSelection()
    assert "selection" in toolbox.refusal(toolbox.bagging, TRAINING=selected)
    layer.setSubsetString("fid <= 15")
    assert toolbox.bagging(TRAINING=layer).same_as(clean)
    assert toolbox.bagging(TRAINING=layer.materialize(QgsFeatureRequest())).same_as(clean)
    step = processing.run("native:buffer", {"INPUT": layer, "DISTANCE": 2, "OUTPUT": "memory:"})
    assert toolbox.bagging(TRAINING=step["OUTPUT"]).same_as(clean)


@pytest.mark.parametrize(
    ("values", "codes", "kind", "nodata"),
    [
        ((1.0, 2.0, 3.0), (1, 2, 3), "Byte", 0),
        (("1", " 2", "10.0"), (1, 2, 10), "Byte", 0),
        ((0, 7, 255), (0, 7, 255), "Byte", 254),
        ((0, 312, 512), (0, 312, 512), "UInt16", 65535),
        ((-1, 5, 9), (-1, 5, 9), "Int16", 0),
        ((1, 2, 100000), (1, 2, 100000), "Int32", 2**31 - 1),
        (("forêt", "Город", "水"), (1, 2, 3), "Byte", 0),
    ],
)
def test_class_codes(train, clean, values, codes, kind, nodata):
    run = train(points(dict(zip(NAMES, values))))
    band = gdal.Info(run["OUTPUT"], format="json")["bands"][0]
    assert np.array_equal(run.map, np.array(codes)[clean.map - 1])
    assert (band["type"], band["noDataValue"]) == (kind, nodata)
    assert [code for code, _, _ in run.legend] == list(codes)


def test_spellings_merge_and_gaps_are_counted(train, clean):
    rows = points()
    rows[0], rows[1] = (rows[0][0], "Forest"), (rows[1][0], "forest\u00a0 ")
    run = train([*rows, (point(1, 1), None), (point(2, 2), " "), (None, "bog")])
    assert run.same_as(clean)
    assert run.legend == clean.legend
    assert "“Forest”" in run.log
    assert "are taken as one class, “forest”" in run.log
    assert "skipped 2 feature(s) with no label and 1 with no geometry" in run.log


def test_a_contested_pixel_is_left_out(train, clean):
    run = train([*points(), points()[0], (point(15, 15), "forest"), (point(15, 15), "urban")])
    assert run.same_as(clean)
    assert "left out 1 pixel(s) claimed by two classes (forest, urban)" in run.log


def test_a_class_with_no_valid_pixel_is_named_and_keeps_its_code_free(train):
    run = train([*points(), (point(-9, -9), "bog")])
    assert "1 feature(s) gave no pixel" in run.log
    assert "WARNING: Class “bog” has no valid pixel" in run.log
    assert [entry[:2] for entry in run.legend] == [(2, "forest"), (3, "urban"), (4, "water")]


def test_one_code_with_two_names_is_reported(train):
    rows = [(wkt, code, NAMES[code]) for wkt, code in points({1: 1, 2: 2, 3: 3})]
    rows[0] = (*rows[0][:2], "wood")
    run = train(rows, fields=("class", "name"), NAME_FIELD="name")
    assert "Class 1 has more than one name: “forest”, “wood”" in run.log
    assert [name for _, name, _ in run.legend] == list(NAMES.values())


def test_the_log_has_a_table_of_the_labels(train):
    log = train([(box(0, 0, 2, 3), "a"), (box(5, 5, 6, 7), "a"), (box(50, 0, 53, 3), "b")]).log
    table = [[cell.strip() for cell in line.split("|")] for line in log.splitlines() if "|" in line]
    assert table == [
        ["code", "class", "features", "pixels used"],
        ["1", "a", "2", "8"],
        ["2", "b", "1", "9"],
    ]


def test_huge_polygons_are_sampled_evenly_across_features(tmp_path):
    values = np.random.default_rng(0).integers(1, 99, (1, 1200, 1200), np.uint8)
    rows = [(box(0, 0, 1000, 1200), 1), (box(1100, 0, 1110, 15), 1), (box(1150, 0, 1152, 3), 2)]
    found = pixels_of(rows, write_raster(tmp_path / "large.tif", values))
    assert np.bincount(found.features).tolist() == [24, 24, 6]
    assert np.array_equal(found.values[:, 0], values[0, found.rows, found.columns])
    assert np.ptp(found.columns[found.features == 0]) > 1000


def test_a_file_of_several_layers_is_read_only_where_one_is_meant(toolbox, clean):
    path = write_vector(toolbox.path("project.gpkg"), DECOYS, ["name"], layer="wells")
    write_vector(path, points(), layer="plots")
    assert toolbox.bagging(TRAINING=path).same_as(clean)
    assert "wells, plots" in toolbox.refusal(toolbox.bagging, MASK=path)
    write_vector(path, DECOYS, layer="checks")
    assert "plots, checks" in toolbox.refusal(toolbox.bagging, TRAINING=path)
    assert "plots, checks" in toolbox.refusal(toolbox.bagging, MORE_TRAINING=[path])


def test_kml_folders_are_listed(toolbox):
    folder = (
        "<Folder><name>{0}</name><Placemark><name>{0}</name>"
        "<Point><coordinates>15,45</coordinates></Point></Placemark></Folder>"
    )
    path = Path(toolbox.path("earth.kml"))
    body = folder.format("forest") + folder.format("water")
    path.write_text(
        f'<kml xmlns="http://www.opengis.net/kml/2.2"><Document>{body}</Document></kml>'
    )
    message = toolbox.refusal(toolbox.bagging, TRAINING=str(path), CLASS_FIELD="Name")
    assert "forest, water" in message


def test_more_training_layers(toolbox, train, clean):
    more = [
        write_vector(toolbox.path("b.shp"), points()[4:9], ["CLASS"], stored_crs="EPSG:4326"),
        write_vector(toolbox.path("c.geojson"), [*points()[9:], (point(-5, -5), "water")]),
    ]
    run = train(points()[:4], MORE_TRAINING=more)
    assert run.same_as(clean)
    assert "off the image: feature 6 of “" in run.log


def test_names_from_a_value_map(toolbox, project):
    layer = QgsVectorLayer(write_vector(toolbox.path("codes.gpkg"), points({1: 1, 2: 2, 3: 3})))
    choices = {"map": [{"forest": "1"}, {"urban": "2"}]}
    layer.setEditorWidgetSetup(1, QgsEditorWidgetSetup("ValueMap", choices))
    layer.saveNamedStyle(toolbox.path("codes.qml"))
    for training in (layer, layer.source()):
        legend = toolbox.bagging(TRAINING=training).legend
        assert [name for _, name, _ in legend] == ["forest", "urban", "3"]


def test_files_that_cannot_be_labels_are_refused_for_what_they_are(toolbox):
    assert "is a raster" in toolbox.refusal(toolbox.bagging, TRAINING=toolbox.image)
    Path(toolbox.path("wide.csv")).write_text("X,Y,class\n1,2,a\n", encoding="utf-16")
    assert "UTF-16" in toolbox.refusal(toolbox.bagging, TRAINING=toolbox.path("wide.csv"))
