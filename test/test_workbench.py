"""The panel as a workbench: seeing the image, fixing places, codes, two dates and the recipe."""

import gc
import json
import shutil
import weakref
from pathlib import Path

import numpy as np
import pytest
from harness import qgis_process
from panel_user import CTRL, previewed, saved, wait
from qgis.core import QgsApplication, QgsPointXY, QgsRasterLayer, QgsVectorLayer
from qgis.PyQt.QtCore import QEvent, Qt
from qgis.PyQt.QtTest import QTest
from qgis.PyQt.QtWidgets import QApplication, QPlainTextEdit
from scenery import (
    PLACES,
    TRUTH,
    VALUES,
    paint,
    points,
    read,
    records,
    write_raster,
    write_vector,
    xy,
)
from test_band_table import part

from semilabel.panel.bands_dialog import BandsDialog

NAMES = ("blue", "green", "red", "nir")


def named(dataset):
    for number, name in enumerate(NAMES, 1):
        dataset.GetRasterBand(number).SetDescription(name)


def add_raster(project, path, values, **options):
    return project.addMapLayer(QgsRasterLayer(write_raster(path, values, **options), path.stem))


def texts(box):
    return [box.itemText(at) for at in range(box.count())]


def saved_map(user, project):
    user.settle()
    return read(project.mapLayer(user.session.state.map).source())


def test_a_folder_of_dates_is_shown_in_composites(user, tmp_path):
    (tmp_path / "dates").mkdir()
    for seed, date in enumerate(("2024-04-01", "2024-06-01", "2024-08-01")):
        values = np.pad(paint(seed=seed)[:, :, :60], ((0, 0), (0, 0), (0, 12)))
        write_raster(tmp_path / f"dates/site_{date}.tif", values, edit=named)
    form = user.dock.start_page
    user.press(form.image.more)
    form.image.folder.setFilePath(str(tmp_path / "dates"))
    form.classes.setText("forest, urban")
    user.press(form.start)
    user.click(xy(5, 5))
    user.settle()
    assert user.page.title.text() == "Learning from dates"
    assert texts(user.page.composite) == ["True colour", "False colour", "NDVI"]
    user.key("t")
    renderer = user.session.image.layer.renderer()
    assert (renderer.redBand(), renderer.greenBand(), renderer.blueBand()) == (7, 6, 5)
    QTest.keyClick(user.page.composite, Qt.Key.Key_End)
    ndvi, _ = user.session.image.layer.dataProvider().sample(QgsPointXY(*xy(5, 5)), 1)
    red, nir = paint(seed=1)[2:, 5, 5].astype(float)
    assert ndvi == pytest.approx((nir - red) / (nir + red), abs=1e-4)
    user.hover(xy(5, 5))
    wait(lambda: user.page.plot.pixel is not None)
    assert user.page.plot.steps[1] == "NDVI 2024-06-01"
    assert user.page.plot.pixel[1] == user.page.plot.lines[0][1][1] == pytest.approx(ndvi, abs=1e-4)
    assert "1 warning" in user.page.bands.text()
    user.press(user.page.bands)
    assert "look like fill" in user.page.findChild(QPlainTextEdit).toPlainText()


def test_a_label_uncovers_the_image_that_it_teaches(labelled, project, tmp_path):
    root = project.layerTreeRoot()
    add_raster(project, tmp_path / "other date.tif", paint(seed=1))
    root.findLayer(labelled.session.image.layer).setItemVisibilityChecked(False)
    labelled.click(xy(44, 44))
    shown = [each.name() for each in root.checkedLayers() if isinstance(each, QgsRasterLayer)]
    assert shown[:3] == ["Semilabel preview", "band 3, band 2, band 1", "other date"]
    assert not root.children()[0].isExpanded()


def test_fixes_move_no_other_pixel_in_the_preview_the_map_or_qgis_process(
    labelled, project, installed, tmp_path
):
    expected = previewed(labelled)
    labelled.key("o")
    labelled.key("3")
    labelled.click(xy(18, 14))
    labelled.key("g")
    labelled.drag(xy(1.5, 1.5), xy(1.5, 9.5), xy(7.5, 9.5), xy(7.5, 1.5))
    labelled.key("d")
    labelled.key("1")
    labelled.press(labelled.page.snaps)
    labelled.click(xy(10, 60))
    labelled.settle()
    expected[expected == 2], expected[18, 14], expected[2:8, 2:10] = 1, 3, 3
    assert np.array_equal(previewed(labelled), expected)
    assert (len(saved(labelled)), saved(labelled, "edits")) == (15, ["water", "water", "forest"])
    labelled.make_map("MODEL", "CONFIDENCE")
    assert np.array_equal(saved_map(labelled, project), expected)
    assert read(tmp_path / "image-map-confidence.tif")[10, 60] == 1

    source = f"{tmp_path}/image-labels.gpkg|layername="
    image = {"INPUT": tmp_path / "image.tif"}
    for entry, inputs in (
        ("runrecipe", {"RECIPE": tmp_path / "image-recipe.json"}),
        (
            "bagging",
            image
            | {"TRAINING": f"{source}points", "CLASS_FIELD": "class", "EDITS": f"{source}edits"},
        ),
        ("applymodel", image | {"MODEL": tmp_path / "image-map-model.json"}),
    ):
        done = qgis_process(entry, installed, **inputs, OUTPUT=tmp_path / f"{entry}.tif")
        assert done.returncode == 0, done.stderr
    assert np.array_equal(read(tmp_path / "runrecipe.tif"), expected)
    assert np.array_equal(read(tmp_path / "bagging.tif"), expected)
    assert read(tmp_path / "applymodel.tif")[10, 60] == 2


def test_a_fix_survives_training_and_a_smallest_patch_and_can_be_undone(labelled, project):
    labelled.key("o")
    for key in "32":
        labelled.key(key)
        labelled.click(xy(18, 14))
    labelled.key("x")
    labelled.click(xy(18, 14))
    labelled.settle()
    assert (previewed(labelled)[18, 14], len(saved(labelled))) == (1, 15)
    labelled.key("z", CTRL)
    labelled.key("o")
    labelled.key("1")
    labelled.click(xy(19, 15))
    labelled.settle()
    assert previewed(labelled)[18, 14] == 2
    labelled.make_map(patch=30)
    assert saved_map(labelled, project)[17:20, 14].tolist() == [1, 2, 1]


def test_a_key_flashes_what_the_last_label_changed(labelled):
    before = previewed(labelled)
    labelled.key("2")
    labelled.click(xy(18, 14))
    labelled.settle()
    after = previewed(labelled)
    labelled.key("f")
    assert np.array_equal(previewed(labelled), before != after)
    wait(lambda: not labelled.session.preview.flashing.isActive())
    assert np.array_equal(previewed(labelled), after)


def test_the_class_list_owns_the_codes(labelled, project):
    labelled.type_next("airport")
    labelled.press(labelled.page.classes.add)
    labelled.click(xy(2, 70))
    labelled.choose(2, "Code", text="7")
    labelled.choose(2, "Move up")
    labelled.choose(2, "Delete")
    labelled.settle()
    assert [each.text() for each in labelled.page.classes.buttons] == [
        "1  forest",
        "7  water",
        "4  airport",
    ]
    shown = previewed(labelled)
    assert shown[(5, 50, 2), (5, 20, 70)].tolist() == [1, 7, 4]
    assert labelled.page.classes.counts[1].text() == "5"
    assert labelled.page.classes.areas[1].text() == f"{(shown == 7).sum() / 100:.0f}"
    labelled.make_map()
    assert np.array_equal(saved_map(labelled, project), shown)
    labelled.key("z", CTRL)
    assert saved(labelled).count("urban") == 5


def test_classes_come_from_another_layers_legend(labelled, project, tmp_path):
    def name_them(dataset):
        dataset.GetRasterBand(1).SetCategoryNames(["", "Water", *[""] * 6, "marsh"])

    from semilabel.core import sieve

    other = write_raster(
        tmp_path / "other.tif", np.where(TRUTH > 1, 8, 1).astype("u1"), edit=name_them
    )
    sieve(other, tmp_path / "styled.tif")
    project.addMapLayer(QgsRasterLayer(str(tmp_path / "styled.tif"), "styled"))
    menu = labelled.page.classes.load.menu()
    menu.aboutToShow.emit()
    next(each for each in menu.actions() if each.text() == "styled").trigger()
    assert [(c.code, c.name) for c in labelled.session.document.classes][2:] == [
        (3, "water"),
        (8, "marsh"),
    ]


def test_two_dates_start_from_the_map_without_labels(user, image_layer, project, tmp_path):
    later = TRUTH.copy()
    later[5:20, 5:20], later[5:20, 50:65] = 2, 3
    form = user.dock.start_page
    user.map_a("change")
    form.after.layer.setLayer(add_raster(project, tmp_path / "later.tif", paint(later, seed=1)))
    user.start(image_layer, "")
    user.settle()
    assert np.mean(previewed(user) == 1 + (later != TRUTH)) > 0.97
    user.key("t")
    assert user.session.image.layer.name().startswith("After")
    user.hover(xy(12, 12))
    wait(lambda: user.page.dates.pictures)
    before, after = (each[20, 20, 0] for each in user.page.dates.pictures)
    assert before < 100 < after
    user.key("1")
    for place in ((12, 57), (8, 53)):
        user.click(xy(*place))
    user.settle()
    shown = previewed(user)
    assert np.mean(shown[5:20, 5:20] == 2) > 0.9 > 0.1 > np.mean(shown[5:20, 50:65] == 2)
    user.choose(1, "Rename", text="cleared")
    user.choose(1, "Delete")
    assert "codes 1 and 2 stay" in user.dock.error.text()
    user.make_map()
    assert np.array_equal(saved_map(user, project), shown)
    legend = project.mapLayer(user.session.state.map).renderer().classes()
    assert [each.label for each in legend] == ["no change", "cleared"]


def test_the_preview_covers_a_view_of_any_size(user, project, tmp_path, monkeypatch):
    monkeypatch.setattr("semilabel.panel.engine._EXACT_PIXELS", 500_000)
    truth = np.kron(TRUTH, np.ones((14, 14), int))
    layer = add_raster(project, tmp_path / "large.tif", paint(truth))
    user.look_at(layer)
    user.start(layer, "forest, urban, water")
    for row, column in PLACES:
        user.key(str(TRUTH[row, column]))
        user.click(xy(14 * row, 14 * column))
    assert user.page.working.maximum() == 0
    user.settle()
    assert np.mean(previewed(user) == truth[::2, ::2]) > 0.99
    assert user.session.preview.layer.extent() == layer.extent()
    assert ("coarse sketch" in user.page.status.text(), user.page.working.maximum()) == (True, 1)


def test_the_map_is_asked_for_once_and_replaces_only_its_own(labelled, project, tmp_path):
    foreign = Path(write_raster(tmp_path / "theirs.tif"))
    labelled.press(labelled.page.make_map)
    dialog = QApplication.activeModalWidget()
    dialog.file.setFilePath(str(foreign))
    QTest.keyClick(dialog, Qt.Key.Key_Return)
    assert "theirs.tif exists" in dialog.warning.text()
    dialog.file.setFilePath(str(tmp_path / "cover"))
    labelled.answer_the_dialog("REPORT")
    labelled.settle()
    layers = set(project.mapLayers())
    labelled.key("2")
    labelled.click(xy(18, 14))
    labelled.press(labelled.page.make_map)
    assert QApplication.activeModalWidget() is None
    assert saved_map(labelled, project)[18, 14] == 2
    assert (set(project.mapLayers()), len([*tmp_path.glob("cover*.tif")])) == (layers, 1)
    assert f'href="{(tmp_path / "cover-report.html").as_uri()}"' in labelled.page.status.text()


def test_a_moved_project_works(labelled, project, tmp_path, tmp_path_factory):
    labelled.make_map()
    expected = saved_map(labelled, project)
    project.write(str(tmp_path / "work.qgz"))
    project.clear()
    moved = Path(shutil.move(str(tmp_path), tmp_path_factory.mktemp("moved")))
    assert project.read(str(moved / "work.qgz"))
    labelled.settle()
    labelled.make_map()
    assert np.array_equal(saved_map(labelled, project), expected)
    assert not tmp_path.exists()


def test_a_project_of_version_0_2_0_opens(user, image_layer, project, tmp_path):
    path = write_vector(tmp_path / "image-labels.gpkg", points(), layer="points")
    layer = project.addMapLayer(QgsVectorLayer(f"{path}|layername=points", "labels"))
    colors = {"water": "#2b83d6", "urban": "#cc3333", "bare": "#c9a27e", "forest": "#123456"}
    stored = {
        "image": image_layer.id(),
        "path": "C:\\elsewhere\\image-labels.gpkg",
        "class_field": "class",
        "layers": [layer.id()],
        "classes": [
            {"value": name, "name": name, "color": color} for name, color in colors.items()
        ],
        "current": 1,
        "opacity": 35,
        "shows_preview": True,
        "shows_doubt": False,
        "is_open": True,
        "map": "",
        "map_labels": "",
        "reference": "",
        "reference_field": "reference",
        "hidden": [],
    }
    project.writeEntry("Semilabel", "panel", json.dumps(stored))
    user.dock.restore()
    user.settle()
    classes = user.session.document.classes
    assert [(c.code, c.name, c.color) for c in classes] == [
        (4, "water", "#2b83d6"),
        (3, "urban", "#cc3333"),
        (1, "bare", "#c9a27e"),
        (2, "forest", "#123456"),
    ]
    assert np.mean(previewed(user) == TRUTH + 1) > 0.99
    assert (user.session.document.recipe.labels_path, user.session.state.opacity) == (path, 35)


def test_the_sample_opens_once_and_without_warnings(user, project):
    counts = []
    for _ in range(2):
        earlier = user.session
        user.press(user.dock.start_page.sample)
        wait(lambda earlier=earlier: user.session not in (None, earlier))
        user.settle()
        counts.append(len(project.mapLayers()))
        assert [*user.session.opened.warnings, *user.session.answer.warnings] == []
        assert "map of 1996" in user.page.status.text()
        user.press(user.page.restart)
    assert counts[0] == counts[1]


def test_dragging_with_the_space_bar_pans(labelled):
    centre = labelled.canvas.center()
    QTest.keyPress(labelled.canvas, Qt.Key.Key_Space)
    labelled.drag(xy(30, 30), xy(30, 40), xy(30, 50))
    QTest.keyRelease(labelled.canvas, Qt.Key.Key_Space)
    assert labelled.canvas.center().x() == pytest.approx(centre.x() - 200, abs=3)
    labelled.click(xy(30, 30))
    assert [len(layer) for layer in labelled.session.document.layers("training")] == [16]


def test_a_label_does_not_draw_the_image_again(labelled):
    repaints = []
    labelled.session.image.layer.repaintRequested.connect(repaints.append)
    labelled.click(xy(5, 5))
    labelled.settle()
    assert repaints == []
    QTest.keyClick(labelled.page.composite, Qt.Key.Key_End)
    assert repaints


def test_a_hidden_panel_computes_nothing(labelled):
    labelled.dock.hide()
    last = labelled.session.answer
    labelled.canvas.zoomByFactor(0.5)
    labelled.settle()
    assert labelled.session.answer is last
    labelled.dock.show()
    labelled.settle()
    assert labelled.session.answer.grid.window.size < last.grid.window.size


def test_a_closed_session_is_freed_with_its_files(labelled, project, tmp_path):
    def open_images():
        links = (each.resolve() for each in Path("/proc/self/fd").iterdir())
        return sum(each == tmp_path / "image.tif" for each in links)

    labelled.canvas.freeze()
    labelled.canvas.waitWhileRendering()
    project.removeMapLayer(project.mapLayersByName("image")[0])
    labelled.key("n")
    assert open_images()
    kept = [weakref.ref(each) for each in (labelled.session, labelled.session.document)]
    labelled.press(labelled.page.restart)
    for _ in range(3):
        QgsApplication.processEvents()
        QgsApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        gc.collect()
    assert [each() for each in kept] == [None, None]
    assert not open_images()


def test_a_large_view_whose_features_are_at_hand_is_still_shown(labelled, monkeypatch):
    monkeypatch.setattr("semilabel.panel.engine._EXACT_PIXELS", 1000)
    labelled.click(xy(44, 44))
    labelled.settle()
    assert labelled.dock.error.text() == ""
    assert np.mean(previewed(labelled) == TRUTH[::2, ::2]) > 0.9


def test_the_preview_keeps_the_smallest_patch_as_the_map_does(user, project, tmp_path):
    truth = TRUTH.copy()
    truth[14:19, 26:31] = 3
    user.start(add_raster(project, tmp_path / "pond.tif", paint(truth)), "forest, urban, water")
    for place in PLACES:
        user.key(str(TRUTH[place]))
        user.click(xy(*place))
    user.settle()
    assert previewed(user)[16, 28] == 3
    user.make_map(patch=50)
    expected = saved_map(user, project)
    assert expected[16, 28] == 1
    assert np.array_equal(previewed(user), expected)


def test_the_panel_follows_an_image_that_is_replaced(labelled, tmp_path):
    later = TRUTH.copy()
    later[14:22, 26:34] = 3
    Path(write_raster(tmp_path / "new.tif", paint(later))).replace(tmp_path / "image.tif")
    labelled.click(xy(44, 44))
    labelled.settle()
    assert previewed(labelled)[18, 30] == 3


def test_the_panel_stores_the_order_and_says_when_the_map_has_settled(labelled):
    for place in ((44, 44), (8, 8), (50, 60), (30, 10), (55, 10)):
        labelled.key(str(TRUTH[place]))
        labelled.click(xy(*place))
        labelled.settle()
    stored = records(labelled.session.document.recipe.labels_path, "points")
    assert [each["step"] for each in stored] == list(range(1, 21))
    assert "The map has settled" in labelled.page.status.text()


def test_a_question_of_the_band_table_is_answered_in_the_bands_dialog(user, project, tmp_path):
    path = tmp_path / "S2A_MSIL2A_20220601_N0400_T33TXK.tif"
    part(path, VALUES * 10, 0, 72, ("B2", "B3", "B4", "B8"))
    project.addMapLayer(layer := QgsRasterLayer(str(path), "scene"))
    user.start(layer, "forest, water")
    user.settle()
    assert "Bands…" in user.dock.error.text()
    user.press(user.page.bands)
    dialog = user.page.findChild(BandsDialog)
    assert "too dark" in dialog.text.toPlainText()
    dialog.grab().save(str(tmp_path / "bands.png"))
    dialog.grids[0].cell(2, "offset").setText("none")
    dialog.accept()
    assert "plain number" in dialog.hint.text()
    assert not list(tmp_path.glob("*.csv"))
    dialog.grids[0].selectColumn(dialog.grids[0].cell(0, "offset").column())
    dialog.grids[0].cell(0, "offset").setText("0")
    dialog.accept()
    user.settle()
    assert "+0 [user]" in " ".join(user.session.opened.log)
    assert user.session.document.recipe.image.bands_from.endswith("-bands.csv")
