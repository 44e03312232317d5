"""The panel's other kinds of map, its steps, and what it hands over."""

from dataclasses import replace

import numpy as np
import pytest
from osgeo import gdal
from panel_user import CTRL, answer_the_stop, previewed
from qgis.core import QgsGeometry, QgsPointXY, QgsRasterLayer, QgsVectorLayer
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtTest import QTest
from qgis.PyQt.QtWidgets import QApplication
from scenery import (
    PLACES,
    TRUTH,
    VALUES,
    box,
    point,
    points,
    read,
    records,
    write_raster,
    write_vector,
    xy,
)
from test_old_map import CODES, OLD
from test_parcels import TRUE, rows
from test_workbench import add_raster, saved_map

from semilabel.core import CanceledError, Image, LiveMap, Raster, SemilabelError
from semilabel.core.labels.class_list import LabelClass, with_old_classes
from semilabel.core.legend import MapClass
from semilabel.panel.mode import Mode
from semilabel.panel.new_recipe import new_recipe
from semilabel.panel.paths import labels_path_for


@pytest.fixture(autouse=True)
def no_browser(monkeypatch):
    monkeypatch.setattr("semilabel.panel.delivery.QDesktopServices.openUrl", lambda url: True)


def add_vector(project, path, features, *fields):
    return project.addMapLayer(
        QgsVectorLayer(write_vector(path, features, fields or ("class",)), path.stem)
    )


def test_one_click_finds_a_class_and_the_slider_gives_more_of_it(user, project, tmp_path):
    noise = np.random.default_rng(0).normal(0, 15, VALUES.shape)
    user.map_a("one_class")
    user.start(add_raster(project, tmp_path / "noisy.tif", np.float32(VALUES + noise)), "lake")
    user.click(xy(50, 30))
    user.settle()
    first = previewed(user) == 1
    assert (TRUTH[first] == 3).mean() > 0.9
    for _ in range(3):
        QTest.keyClick(user.page.bias, Qt.Key.Key_PageUp)
    user.settle()
    shown = previewed(user)
    assert (shown == 1).sum() > first.sum()
    assert (shown[first] == 1).all()
    user.make_map()
    assert np.array_equal(saved_map(user, project), shown)
    assert "Extent of lake: noisy" in (tmp_path / "noisy-one-class-map-report.html").read_text()
    for _ in range(3):
        user.key("z", CTRL)
    user.settle()
    assert np.array_equal(previewed(user) == 1, first)
    user.choose(1, "Delete")
    assert "codes 1 and 2 stay" in user.dock.error.text()


def test_sightings_need_no_field(user, image_layer, project, tmp_path):
    user.map_a("one_class")
    sightings = [(point(*at), "any note") for at in PLACES[5:10]]
    user.dock.start_page.labels.setLayer(
        add_vector(project, tmp_path / "seen.gpkg", sightings, "note")
    )
    user.start(image_layer, "roofs")
    user.key("x")
    user.click(xy(*PLACES[5]))
    user.settle()
    assert user.page.classes.counts[0].text() == "4"
    assert np.mean((previewed(user) == 1) == (TRUTH == 2)) > 0.95


@pytest.mark.parametrize("is_raster", [True, False])
def test_an_old_map_brings_its_classes_and_is_updated(
    user, image_layer, project, tmp_path, is_raster
):
    old = add_raster(project, tmp_path / "old.tif", OLD, nodata=0)
    if not is_raster:
        parts = [
            ((0, 0, 40, 72), 10),
            ((0, 36, 30, 72), 40),
            ((40, 0, 60, 72), 80),
            ((42, 10, 52, 22), 10),
        ]
        old = add_vector(project, tmp_path / "old.gpkg", [(box(*at), code) for at, code in parts])
    user.map_a("update")
    user.start(image_layer, "quarry")
    assert "Choose the old map" in user.dock.error.text()
    user.dock.start_page.old_map.setLayer(old)
    user.start(image_layer, "quarry")
    user.settle()
    assert [each.code for each in user.session.document.classes] == [1, 10, 40, 80]
    assert np.mean(previewed(user) == CODES[TRUTH]) > 0.99
    user.choose(3, "Rename", text="water")
    user.key("3")
    user.click(xy(5, 5))
    user.settle()
    shown = previewed(user)
    assert shown[5, 5] == 40
    user.make_map()
    assert np.array_equal(saved_map(user, project), shown)
    assert project.mapLayer(user.session.state.map).renderer().classes()[-1].label == "water"
    assert np.array_equal(read(tmp_path / "image-update-map-difference.tif") > 0, shown != OLD)


def test_old_classes_take_their_codes_from_those_that_were_typed():
    typed = [
        LabelClass("Water", "Water", "#000001", 1),
        LabelClass("quarry", "quarry", "#000002", 2),
    ]
    old = [
        MapClass(2, "crops", "#000003"),
        MapClass(3, "water", "#000004"),
        MapClass(4, "crops", "#000005"),
    ]
    found = [(each.code, each.value, each.color) for each in with_old_classes(typed, old, False)]
    assert found == [
        (2, "crops", "#000003"),
        (3, "Water", "#000004"),
        (4, "crops (4)", "#000005"),
        (5, "quarry", "#000002"),
    ]


def test_a_click_labels_a_whole_parcel(user, image_layer, project, tmp_path):
    parcels = add_vector(project, tmp_path / "fields.gpkg", [row[::2] for row in rows()], "name")
    user.map_a("parcels")
    user.dock.start_page.parcels.setLayer(parcels)
    user.start(image_layer, "forest, urban, water")
    for place in PLACES[::2]:
        user.key(str(TRUTH[place]))
        user.click(xy(*place))
    user.settle()
    (drawn,) = user.session.document.layers("training")
    assert {round(each.geometry().area()) for each in drawn.getFeatures()} == {12_000}
    user.make_map()
    user.settle()
    assert [
        each["map_name"] for each in records(tmp_path / "image-parcels-map-parcels.gpkg")
    ] == TRUE
    shown = project.layerTreeRoot().checkedLayers()
    assert [
        each.renderer().type() for each in shown if each.name() == "image-parcels-map-parcels"
    ] == ["categorizedSymbol"]


def test_a_study_area_limits_the_preview_and_the_map(user, image_layer, project, tmp_path):
    form = user.dock.start_page
    form.area.setLayer(add_vector(project, tmp_path / "site.gpkg", [(box(0, 0, 50, 54), "")]))
    form.labels.setLayer(add_vector(project, tmp_path / "own.gpkg", points()))
    user.start(image_layer, "")
    user.settle()
    assert not previewed(user)[50:].any()
    user.make_map()
    assert np.array_equal(saved_map(user, project), previewed(user)[:50, :54])


def test_the_labels_of_one_kind_of_map_are_not_taken_for_another(labelled, image_layer):
    path = labelled.session.document.recipe.labels_path
    labelled.press(labelled.page.restart)
    labelled.map_a("one_class")
    labelled.dock.start_page.file.setFilePath(path)
    labelled.start(image_layer, "lake")
    assert "another kind of map" in labelled.dock.error.text()


def test_from_assessing_to_hectares_polygons_and_one_report(labelled, project, tmp_path):
    page = labelled.page
    page.sample_size.setValue(20)
    labelled.press(page.assess)
    labelled.answer_the_dialog()
    for _ in range(20):
        answer_the_stop(labelled)
    labelled.settle()
    assert page.classes.area_heading.text() == "Estimated ha (95%)"
    first = page.classes.areas[2].text()
    assert first.startswith("14 (")
    assert "About 60 more points would halve" in page.status.text()
    labelled.press(page.more_points)
    for _ in range(20):
        answer_the_stop(labelled)
    labelled.settle()
    assert "from 40 labelled points of 40" in page.status.text()
    assert page.classes.areas[2].text() != first

    for _ in range(2):
        labelled.press(page.save_as)
        dialog = QApplication.activeModalWidget()
        dialog.place.setText("<Lake> Ohrid")
        dialog.minimum_area.setValue(1000)
        dialog.polygon_classes.setCheckedItems(["water"])
        labelled.answer_the_dialog("POLYGONS")
        labelled.settle()
        assert labelled.dock.error.text() == ""
    (lake,) = records(tmp_path / "image-map-polygons.gpkg")
    assert (lake["name"], lake["area_m2"]) == ("water", pytest.approx(144_000, rel=0.02))
    assert len(project.mapLayersByName("image-map-polygons")) == 1
    report = (tmp_path / "image-map-report.html").read_text(encoding="utf-8")
    for part in (
        "<h1>Land cover: &lt;Lake&gt; Ohrid",
        "Estimated area",
        "The image",
        "15 labelled",
        "40 reference",
    ):
        assert part in report
    labelled.click(xy(5, 5))
    labelled.settle()
    assert (page.classes.area_heading.text(), page.labelling.isVisible()) == ("ha in view", True)


def test_only_the_step_at_hand_is_shown_and_it_fits_a_low_window(labelled):
    page = labelled.page
    for name in "abcdefghij":
        labelled.session.edit(lambda document, name=name: document.add_class(name))
    labelled.settle()
    boxes = page.labelling, page.checking, page.delivering
    for step, shown in enumerate(boxes):
        page.steps.setCurrentIndex(step)
        QApplication.processEvents()
        assert [each for each in boxes if each.isVisible()] == [shown]
        # QGIS's own bars take about 140 of a window's 700 pixels.
        assert page.minimumSizeHint().height() <= 560
    labelled.key("o")
    assert (labelled.session.mode, page.edits.isVisible(), page.edits.isChecked()) == (
        Mode.EDIT,
        True,
        True,
    )
    labelled.key("n")
    assert (labelled.session.mode, page.walk_box.isVisible()) == (Mode.SUGGESTIONS, True)


def test_a_new_project_starts_clean(labelled, project):
    labelled.press(labelled.page.restart)
    labelled.map_a("change")
    labelled.dock.start_page.classes.setText("cleared")
    project.clear()
    form = labelled.dock.start_page
    assert (form.job.currentData(), form.classes.text(), form.file.filePath()) == (
        "land_cover",
        "",
        "",
    )


def test_an_edit_is_saved_whole_or_not_at_all(labelled):
    document = labelled.session.document
    crs = document.layers("training")[0].crs()
    stroke = QgsGeometry.fromPolylineXY([QgsPointXY(*xy(2, 2)), QgsPointXY(*xy(2, 9))])
    document.add("training", stroke, crs, document.classes[0])
    labelled.session.labels_changed()
    first, second = document.layers("training")
    before = len(first)
    second.startEditing()
    with pytest.raises(SemilabelError, match="Toggle Editing"):
        document.delete(document.classes[0])
    assert len(first) == before
    second.commitChanges()
    assert not document.history.done


def test_the_classes_chosen_as_polygons_follow_a_new_code(labelled):
    document = labelled.session.document
    chosen = document.classes[0]
    document.update(polygon_codes=(chosen.code,))
    document.recode(chosen, 70)
    assert document.recipe.polygon_codes == (70,)
    document.undo()
    assert document.recipe.polygon_codes == (chosen.code,)


def test_another_image_of_the_same_name_gets_labels_of_its_own(labelled, project, tmp_path):
    project.setPresetHomePath(str(tmp_path))
    (tmp_path / "east").mkdir()
    other = Raster(write_raster(tmp_path / "east" / "image.tif"))
    own = labelled.session.document.recipe.labels_path
    assert labels_path_for(project, Raster(tmp_path / "image.tif")) == own
    assert labels_path_for(project, other) == str(tmp_path / "image-labels-2.gpkg")


def test_starting_again_keeps_the_corrected_band_table(labelled, project, tmp_path):
    document = labelled.session.document
    asked = document.recipe
    table = str(tmp_path / "bands.csv")
    document.update(image=replace(asked.image, bands_from=table))
    assert new_recipe(project, replace(asked, layers=()), None).image.bands_from == table


def slow_image(tmp_path, monkeypatch):
    monkeypatch.setattr("semilabel.core.imagery.reading.readers._is_worth_an_overview", bool)
    monkeypatch.setattr("semilabel.core.imagery.reading.readers._DRAFT_OVERVIEW", 0)
    path = write_raster(tmp_path / "slow.tif")
    gdal.Open(str(path), gdal.GA_Update).BuildOverviews("NEAREST", [2])
    return path


def test_a_draft_gives_way_though_the_user_never_lets_it_finish(
    user, project, tmp_path, monkeypatch
):
    update = LiveMap.update

    def overtaken_on_a_draft(live, *arguments, **options):
        if live.is_draft:
            raise CanceledError("the user has clicked again")
        return update(live, *arguments, **options)

    monkeypatch.setattr(LiveMap, "update", overtaken_on_a_draft)
    path = slow_image(tmp_path, monkeypatch)
    user.start(project.addMapLayer(QgsRasterLayer(str(path), "slow")), "forest, urban, water")
    user.settle()
    assert user.session.opened.grid.window.shape == TRUTH.shape


def test_a_draft_gives_way_to_the_image_itself(user, project, tmp_path, monkeypatch):
    path = slow_image(tmp_path, monkeypatch)
    user.start(project.addMapLayer(QgsRasterLayer(str(path), "slow")), "forest, urban, water")
    user.settle()
    assert user.session.opened.grid.window.shape == TRUTH.shape
    with LiveMap(Image([path]), draft=True) as draft:
        assert draft.is_draft
        assert draft.grid.window.shape == (30, 36)
