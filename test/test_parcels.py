"""Every parcel comes back with its own attributes, and a class or the reason why it has none."""

from dataclasses import replace

import numpy as np
import pytest
from osgeo import gdal, ogr
from scenery import (
    NAMES,
    TRUTH,
    VALUES,
    Listener,
    box,
    labels,
    point,
    records,
    write_raster,
    write_vector,
)

from semilabel.core import (
    Image,
    SemilabelError,
    classify_parcels,
    read_parcels,
)

CORNERS = [(row, column) for row in range(0, 60, 10) for column in range(0, 72, 12)]
TRUE = [NAMES[TRUTH[corner]] for corner in CORNERS]
GIVEN = 0, 7, 20, 3, 10, 17, 24, 28, 35


def rows(declared=None):
    declared = declared or [name if at in GIVEN else "" for at, name in enumerate(TRUE)]
    return [
        (box(r, c, r + 10, c + 12), name, f"no. {r}-{c}") for (r, c), name in zip(CORNERS, declared)
    ]


@pytest.fixture
def classify(tmp_path):
    def run(parcels, values=VALUES, fields=("crop", "owner"), stored_crs=None, **options):
        run.count = getattr(run, "count", 0) + 1
        path = write_vector(tmp_path / f"{run.count}.gpkg", parcels, fields, stored_crs=stored_crs)
        image = Image([write_raster(tmp_path / "image.tif", values, 0)])
        run.heard = Listener()
        classify_parcels(
            image, read_parcels(path, "crop"), tmp_path / "out.gpkg", feedback=run.heard, **options
        )
        return records(tmp_path / "out.gpkg")

    return run


def test_a_few_parcels_give_the_others_their_class(classify):
    found = classify(rows())
    assert [each["name"] for each in found] == TRUE
    assert [(each["crop"], each["owner"]) for each in found] == [row[1:] for row in rows()]
    assert all(each["runner_up"] not in (None, each["name"]) for each in found)
    assert np.median([each["confidence"] for each in found]) > 0.8
    assert np.mean([each["agreement"] for each in found]) > 0.9
    assert {(each["flagged"], each["status"]) for each in found} == {(0, "ok")}


def test_order_and_crs_play_no_part(classify):
    found = classify(rows())
    assert classify(rows()[::-1])[::-1] == found
    assert [each["name"] for each in classify(rows(), stored_crs="EPSG:4326")] == TRUE


def test_a_wrong_declaration_stays_and_is_flagged(classify):
    found = classify(rows(["water", *TRUE[1:]]))
    assert [each["flagged"] for each in found] == [1] + [0] * 35
    assert (found[0]["name"], found[0]["runner_up"]) == ("water", "forest")
    assert found[0]["confidence"] < 0.2
    assert found[0]["agreement"] < 0.2
    assert "Check first: feature(s) 1." in classify.heard.log


def test_a_parcel_that_the_image_hardly_shows_says_so(classify):
    values = VALUES.copy()
    values[:, 50:, 12:32] = 0
    odd = [box(50.1, 0.1, 50.4, 0.4), box(100, 100, 110, 110), None]
    found = classify([*rows()[:30], *rows()[31:], *[(each, "", "odd") for each in odd]], values)
    assert [(each["status"], each["name"]) for each in (*found[30:32], *found[35:])] == [
        ("cloud or no data", None),
        ("partly hidden", "water"),
        ("smaller than a pixel", "water"),
        ("off the image", None),
        ("no geometry", None),
    ]


def test_mixed_border_pixels_count_less(classify):
    values = VALUES.copy()
    values[:, 11:16, 13:18] = VALUES[:, :5, 40:45]
    values[:, 12:15, 14:17] = VALUES[:, 12:15, 14:17]
    parcels = [*rows()[:7], (box(11, 13, 16, 18), "", ""), *rows()[8:]]
    assert classify(parcels, values)[7]["name"] == "forest"


def test_labels_give_their_parcels_a_class_or_stand_alone(classify):
    places = [(row + 5, column + 5) for row, column in (CORNERS[at] for at in GIVEN)]
    known = labels([(point(*at), NAMES[TRUTH[at]]) for at in places])
    assert [each["name"] for each in classify(rows([""] * 36)[1:], labels=known)] == TRUE[1:]
    wrong = labels([(point(5, 17), "water"), (point(5, 5), "water")])
    found = classify(rows(), labels=wrong)
    assert (found[0]["name"], found[1]["name"], found[1]["flagged"]) == ("forest", "water", 1)
    assert "1 label(s) were left out" in classify.heard.log


BOW_TIE = "POLYGON ((499000 5e6, 499100 5000100, 499100 5e6, 499000 5000100, 499000 5e6))"


@pytest.mark.parametrize(
    ("parcels", "options", "words"),
    [
        ([*rows(), (BOW_TIE, "", "")], {}, "no valid polygons: 37"),
        ([(point(5, 5), "a", ""), (point(9, 9), "b", "")], {}, "Choose a layer of polygons"),
        (rows(), {"fields": ("crop", "Name")}, "has the field.s. Name already"),
        (rows(["forest"] + [""] * 35), {}, "Find one class"),
        (rows([""] * 36), {}, "No parcel has a class"),
        ([(box(900, 0, 910, 9), "a", ""), (box(920, 0, 930, 9), "b", "")], {}, "wrong CRS"),
    ],
)
def test_bad_parcels_are_named(classify, tmp_path, parcels, options, words):
    with pytest.raises(SemilabelError, match=words):
        classify(parcels, **options)
    assert not (tmp_path / "out.gpkg").exists()


def test_parcels_that_overlap_each_keep_their_pixels_and_say_so(classify):
    found = classify([*rows(), (box(2, 2, 8, 8), "", ""), (rows()[35][0], "", "twice")])
    assert [each["name"] for each in found] == [*TRUE, "forest", "water"]
    assert (
        "4 parcel(s) have the status “overlaps another”: feature(s) 1, 36, 37, 38"
        in classify.heard.log
    )


def test_slivers_of_overlap_and_a_prefix_are_accepted(classify):
    parcels = [(box(0, 0, 10.9, 12), "forest", "wide"), *rows()[1:]]
    found = classify(parcels, fields=("crop", "name"), field_prefix="map_")
    assert [each["map_name"] for each in found] == TRUE
    assert found[0]["name"] == "wide"


def with_every_kind_of_field(folder):
    plain = write_vector(folder / "plain.gpkg", rows(), ("crop", "owner"))
    path = str(folder / "parcels.gpkg")
    gdal.VectorTranslate(path, plain)
    source = ogr.Open(path, 1)
    for name, kind, value in (
        ("sown", "DATE", "'2024-03-01'"),
        ("seen", "DATETIME", "'2024-03-01T10:20:30.000Z'"),
        ("organic", "BOOLEAN", "1"),
        ("big", "INTEGER", "9007199254740993"),
    ):
        source.ExecuteSQL(f"ALTER TABLE labels ADD COLUMN {name} {kind}")
        source.ExecuteSQL(f"UPDATE labels SET {name} = {value} WHERE fid > 1")
    return path


def test_attributes_of_every_kind_survive(tmp_path):
    path = with_every_kind_of_field(tmp_path)
    image = Image([write_raster(tmp_path / "image.tif")])
    classify_parcels(image, read_parcels(path, "crop"), tmp_path / "out.gpkg")
    for given, found in zip(records(path), records(tmp_path / "out.gpkg")):
        assert given.items() <= found.items()


@pytest.mark.parametrize("output", ["out.gpkg", "out.shp", "TEMPORARY_OUTPUT"])
def test_the_toolbox_keeps_the_attributes(toolbox, output):
    from qgis.core import QgsVectorLayer

    path = with_every_kind_of_field(toolbox.folder)
    target = toolbox.path(output) if "." in output else output
    run = toolbox.run(
        "classifyparcels", INPUT=[toolbox.image], PARCELS=path, CLASS_FIELD="crop", OUTPUT=target
    )
    layer = QgsVectorLayer(run["OUTPUT"]) if "." in output else run["OUTPUT"]
    assert [each["name"] for each in layer.getFeatures()] == TRUE
    for given, found in zip(QgsVectorLayer(path).getFeatures(), layer.getFeatures()):
        assert given.geometry().isGeosEqual(found.geometry())
        names = ("owner", "sown") if output == "out.shp" else given.fields().names()
        assert [found[name] for name in names] == [given[name] for name in names]
    if output == "out.gpkg":
        assert [each.label() for each in layer.renderer().categories()][:3] == [*NAMES.values()]


@pytest.mark.parametrize("suffix", [".gpkg", ".sqlite"])
def test_fields_may_have_the_names_of_a_format_s_own_columns(tmp_path, suffix):
    parcels = read_parcels(write_vector(tmp_path / "in.gpkg", rows(), ("crop", "owner")), "crop")
    own = {"fid": float, "geom": str, "geometry": int}
    table = replace(parcels.table, fields=own, rows=[(1.0, "text", 7)] * len(CORNERS))
    table = replace(table, polygons=[*table.polygons[:-1], None])
    output = tmp_path / f"out{suffix}"
    classify_parcels(
        Image([write_raster(tmp_path / "i.tif")]), replace(parcels, table=table), output
    )
    assert [(each["fid"], each["geom"], each["geometry"]) for each in records(output)] == table.rows


def test_a_shapefile_says_what_it_shortens(tmp_path):
    parcels = write_vector(tmp_path / "in.gpkg", rows(), ("crop", "owner"))
    image = Image([write_raster(tmp_path / "i.tif")])
    heard = Listener()
    found = classify_parcels(
        image,
        read_parcels(parcels, "crop"),
        tmp_path / "o.shp",
        field_prefix="map_",
        feedback=heard,
    )
    assert "map_flagged → map_flagge" in heard.log
    assert [each["map_name"] for each in found.table.records()] == TRUE


def test_a_zero_in_every_unknown_parcel_is_pointed_out(classify):
    classify(rows([str(TRUTH[at]) if n in GIVEN else "0" for n, at in enumerate(CORNERS)]))
    assert "If 0 stands for unknown" in classify.heard.log


def test_a_format_that_would_drop_a_parcel_without_geometry_is_refused(tmp_path):
    parcels = read_parcels(write_vector(tmp_path / "in.gpkg", rows(), ("crop", "owner")), "crop")
    table = replace(parcels.table, polygons=[*parcels.table.polygons[:-1], None])
    image = Image([write_raster(tmp_path / "i.tif")])
    with pytest.raises(SemilabelError, match="without a geometry"):
        classify_parcels(image, replace(parcels, table=table), tmp_path / "out.fgb")
