"""A run never destroys a user's file, and its results appear all together or not at all."""

import os
from pathlib import Path

import numpy as np
import pytest
from osgeo import gdal, ogr
from scenery import (
    TRUTH,
    Listener,
    checks,
    labels,
    points,
    read,
    records,
    write_raster,
    write_vector,
)

from semilabel.core import (
    BaggingSettings,
    Image,
    MapFiles,
    Raster,
    SemilabelError,
    assess_accuracy,
    classify_by_bagging,
    draw_reference_sample,
    read_labels,
    sieve,
    suggest_labels,
    write_mosaic,
)
from semilabel.core.labels.vector_files import layer_sizes
from semilabel.core.output.table_file import POINT_SUFFIXES, TABLE_SUFFIXES

QUICK = BaggingSettings(members=1)


pytestmark = pytest.mark.usefixtures("beside_an_image_and_a_map")


def contents():
    return {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}


def bagging(files, image="image.tif", rows=None, **more):
    return classify_by_bagging(Image([image]), labels(rows or points()), files, QUICK, **more)


def nested_vrt():
    os.mkdir("sub")
    gdal.BuildVRT("sub/inner.vrt", [os.path.abspath("image.tif")]).FlushCache()
    gdal.BuildVRT("outer.vrt", ["sub/inner.vrt"]).FlushCache()
    return "outer.vrt"


def warped_vrt():
    gdal.Warp("warped.vrt", nested_vrt(), format="VRT").FlushCache()
    return "warped.vrt"


def vrt_of_a_subdataset():
    gdal.Translate("page.vrt", "GTIFF_DIR:1:image.tif").FlushCache()
    return "page.vrt"


def hard_link():
    os.link("image.tif", "alias.tif")
    return "alias.tif"


@pytest.mark.parametrize("reach", [nested_vrt, warped_vrt, vrt_of_a_subdataset, hard_link])
def test_no_output_replaces_a_file_that_the_run_reads(reach):
    source = reach()
    before = contents()
    with pytest.raises(SemilabelError, match="also an input"):
        bagging("image.tif", source)
    with pytest.raises(SemilabelError, match="also an input"):
        classify_by_bagging(Image(["classes.tif"], Raster(source)), labels(points()), "image.tif")
    assert contents() == before


def test_labels_behind_a_vector_vrt_are_protected():
    write_vector("plots.geojson", points())
    Path("plots.vrt").write_text(
        '<OGRVRTDataSource><OGRVRTLayer name="labels"><SrcDataSource relativeToVRT="1">'
        "plots.geojson</SrcDataSource></OGRVRTLayer></OGRVRTDataSource>"
    )
    with pytest.raises(SemilabelError, match="also an input"):
        suggest_labels(
            Image(["image.tif"]), read_labels("plots.vrt", "class"), output="plots.geojson"
        )


def test_a_geopackage_gains_a_layer_and_keeps_its_others_and_its_rasters():
    gdal.Translate("project.gpkg", "classes.tif", options="-ot Int16 -co RASTER_TABLE=cover")
    draw_reference_sample("GPKG:project.gpkg:cover", 30, 0, output="project.gpkg|layername=first")
    write_vector("project.gpkg", points(), layer="plots")
    for count in (20, 25):
        draw_reference_sample("classes.tif", count, 0, output="project.gpkg")
        assert layer_sizes("project.gpkg") == {"first": 30, "plots": 15, "project": count}
    assert np.array_equal(read("GPKG:project.gpkg:cover"), TRUTH)
    with pytest.raises(SemilabelError, match="has a raster named “Cover”"):
        draw_reference_sample("classes.tif", output="project.gpkg|layername=Cover")


def test_a_workbook_of_several_sheets_is_not_replaced():
    book = ogr.GetDriverByName("XLSX").CreateDataSource("book.xlsx")
    for name in ("plots", "budget"):
        sheet = book.CreateLayer(name)
        sheet.CreateField(ogr.FieldDefn("a"))
        row = ogr.Feature(sheet.GetLayerDefn())
        row["a"] = name
        sheet.CreateFeature(row)
    del book
    with pytest.raises(SemilabelError, match="plots, budget"):
        assess_accuracy("classes.tif", labels(points({1: 1, 2: 2, 3: 3})), class_table="book.xlsx")


@pytest.mark.parametrize("suffix", sorted({*POINT_SUFFIXES, *TABLE_SUFFIXES}))
def test_every_format_can_be_written_twice(suffix):
    for count in (9, 6):
        if suffix in POINT_SUFFIXES:
            draw_reference_sample("classes.tif", count, 0, output=f"p{suffix}")
            assert [*layer_sizes(f"p{suffix}").values()] == [count]
        if suffix in TABLE_SUFFIXES:
            reference = labels(points({1: 1, 2: 2, 3: count}))
            assess_accuracy("classes.tif", reference, class_table=f"t{suffix}")
            assert int(records(f"t{suffix}", "t")[-1]["code"]) == count


def lock(monkeypatch, name, when):
    """Windows refuses to rename a file that is open, or to rename another over it."""
    replace = os.replace

    def refusing(source, destination):
        if when() and Path(name).resolve() in (Path(source), Path(destination)):
            raise PermissionError(13, "used by another process", name)
        replace(source, destination)

    monkeypatch.setattr(os, "replace", refusing)


def test_a_locked_output_is_found_before_the_work(monkeypatch):
    files, listener = MapFiles("map.tif", "confidence.tif"), Listener()
    bagging(files)
    lock(monkeypatch, "confidence.tif", lambda: True)
    with pytest.raises(SemilabelError, match=r"confidence\.tif.*close it"):
        bagging(files, feedback=listener)
    assert max(listener.fractions) == 0


@pytest.mark.parametrize("locked", ["map.tif.aux.xml", "confidence.tif", "samples.csv"])
def test_a_lock_during_the_run_replaces_nothing_and_keeps_the_results(monkeypatch, locked):
    files, listener = MapFiles("map.tif", "confidence.tif", samples="samples.csv"), Listener()
    bagging(files, rows=points()[:10])
    before = contents()
    lock(monkeypatch, locked, lambda: listener.fractions[-1] > 0)
    with pytest.raises(SemilabelError, match="Nothing was replaced") as failure:
        bagging(files, feedback=listener)
    assert contents() == before
    kept = str(failure.value).split("kept as: ")[1].split(", ")
    assert read(kept[0]).max() == 3
    assert all(os.path.isfile(path) and "/." not in path for path in kept)


def test_a_failed_insertion_undoes_the_files_and_keeps_the_old_layer():
    files = MapFiles("map.tif", samples=write_vector("project.gpkg", points(), layer="project"))
    bagging("map.tif", rows=points()[:10])
    database = ogr.Open("project.gpkg", 1)
    database.ExecuteSQL(
        "CREATE TRIGGER full BEFORE INSERT ON gpkg_contents BEGIN SELECT RAISE(ABORT, 'full'); END"
    )
    del database
    with pytest.raises(SemilabelError, match="Nothing was replaced"):
        bagging(files)
    assert (read("map.tif").max(), layer_sizes("project.gpkg")) == (2, {"project": 15})


def test_the_staging_folder_is_as_open_as_any_other():
    modes = set()

    class Watcher(Listener):
        def progress(self, fraction):
            modes.update(path.stat().st_mode for path in Path().glob(".semilabel*"))

    os.mkdir("plain")
    sieve("classes.tif", "sieved.tif", feedback=Watcher())
    assert modes == {os.stat("plain").st_mode}


@pytest.mark.parametrize(
    ("option", "value"), [("GDAL_DISABLE_READDIR_ON_OPEN", "EMPTY_DIR"), ("GDAL_PAM_ENABLED", "NO")]
)
def test_settings_that_hide_side_files(monkeypatch, option, value):
    monkeypatch.setenv(option, value)
    bagging("map.tif")
    assert assess_accuracy("map.tif", labels(checks())).kappa == 1
    assert gdal.GetConfigOption(option) == value
    gdal.SetConfigOption(option, None)


def test_a_mosaic_moves_with_its_maps_and_refuses_a_misfit():
    os.mkdir("maps")
    legend = bagging("maps/map.tif").model.legend
    write_mosaic(["maps/map.tif"], "maps/all.vrt", legend)
    os.rename("maps", "moved")
    assert np.array_equal(read("moved/all.vrt"), read("moved/map.tif"))
    write_raster("other.tif", np.uint8(TRUTH), crs="EPSG:32610")
    with pytest.raises(SemilabelError, match="share a CRS"):
        write_mosaic(["classes.tif", "other.tif"], "all.vrt", legend)
