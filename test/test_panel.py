from pathlib import Path

import numpy as np
import pytest
from panel_user import CTRL, answer_the_stop, previewed, saved, wait
from qgis.core import (
    QgsApplication,
    QgsProcessingUtils,
    QgsRasterLayer,
    QgsSettings,
    QgsVectorLayer,
)
from qgis.gui import QgsMapToolPan
from qgis.PyQt.QtCore import QObject, Qt, QUrl, pyqtSlot
from qgis.PyQt.QtGui import QDesktopServices
from qgis.PyQt.QtTest import QTest
from scenery import (
    NAMES,
    PLACES,
    TRUTH,
    points,
    read,
    records,
    write_raster,
    write_vector,
    xy,
)


def test_clicks_are_saved_at_once_and_mapped_in_one_layer(labelled, project):
    assert saved(labelled) == [NAMES[TRUTH[place]] for place in PLACES]
    assert (previewed(labelled) == TRUTH).mean() > 0.99
    names = [layer.name() for layer in project.layerTreeRoot().layerOrder()]
    assert names == ["image-labels: points", "Semilabel preview", "band 3, band 2, band 1", "image"]


def test_the_canvas_shows_the_preview_until_a_key_hides_it(labelled):
    def color():
        labelled.canvas.refresh()
        drawn = []
        labelled.canvas.mapCanvasRefreshed.connect(lambda: drawn.append(True))
        wait(lambda: drawn and not labelled.canvas.isDrawing())
        at = labelled.canvas.getCoordinateTransform().transform(*xy(57, 35))
        return labelled.canvas.grab().toImage().pixelColor(int(at.x()), int(at.y())).name()

    labelled.page.opacity.setValue(100)
    assert color() == "#2b83d6"
    labelled.key("h")
    assert color() != "#2b83d6"


def test_one_click_corrects_a_pixel_and_undo_takes_it_back(labelled):
    labelled.key("2")
    labelled.click(xy(18, 14))
    labelled.settle()
    assert previewed(labelled)[18, 14] == 2
    assert "The last label changed" in labelled.page.status.text()
    labelled.key("z", CTRL)
    labelled.settle()
    assert (previewed(labelled)[18, 14], len(saved(labelled))) == (1, 15)
    labelled.press(labelled.page.redo)
    assert len(saved(labelled)) == 16


def test_strokes_polygons_and_the_eraser(labelled):
    labelled.drag(xy(45, 5), xy(45, 15), xy(50, 20))
    labelled.key("g")
    labelled.key("1")
    for corner in ((2, 10), (2, 20), (9, 20)):
        labelled.click(xy(*corner))
    labelled.click(xy(9, 10), Qt.MouseButton.RightButton)
    assert (saved(labelled, "strokes"), saved(labelled, "polygons")) == (["water"], ["forest"])
    labelled.key("x")
    labelled.click(xy(45, 10))
    labelled.click(xy(*PLACES[0]))
    assert (saved(labelled, "strokes"), len(saved(labelled))) == ([], 14)
    for _ in range(3):
        labelled.key("z", CTRL)
    assert (saved(labelled, "strokes"), saved(labelled, "polygons")) == (["water"], [])
    assert len(saved(labelled)) == 15


def test_classes_are_renamed_recoloured_and_merged(labelled):
    labelled.choose(0, "Rename", text="<b>woods</b> & more")
    labelled.session.edit(lambda document: document.recolor(document.classes[2], "#000088"))
    labelled.choose(1, "Merge", "<b>")
    labelled.settle()
    assert set(saved(labelled)) == {"<b>woods</b> & more", "water"}
    classes = labelled.session.preview.layer.renderer().classes()
    assert {c.label: c.color.name() for c in classes} == {
        "<b>woods</b> & more": "#1a7332",
        "water": "#000088",
    }
    labelled.choose(0, "Rename", text="Water")
    assert "already" in labelled.dock.error.text()


def test_the_preview_follows_the_view_and_can_show_uncertainty(labelled):
    labelled.canvas.zoomByFactor(0.3)
    labelled.settle()
    assert previewed(labelled).size < TRUTH.size / 4
    labelled.press(labelled.page.shows_uncertainty)
    labelled.settle()
    assert 0 < np.median(previewed(labelled)) < 0.2


def test_next_place_takes_one_key_for_each_label(labelled):
    labelled.key("n")
    for _ in range(3):
        answer_the_stop(labelled)
    labelled.key(Qt.Key.Key_Escape)
    assert (len(saved(labelled)), labelled.session.walk) == (18, None)


def test_a_suspect_label_is_mended_by_one_key(labelled):
    labelled.key("2")
    labelled.click(xy(50, 15))
    labelled.settle()
    labelled.press(labelled.page.check)
    answer_the_stop(labelled)
    assert saved(labelled)[-1] == "water"


def test_the_map_has_the_pixels_of_the_preview(labelled, project):
    labelled.drag(xy(45, 5), xy(45, 15))
    labelled.settle()
    shown = previewed(labelled)
    labelled.make_map()
    labelled.settle()
    layer = project.mapLayer(labelled.session.state.map)
    assert (layer.name(), layer.renderer().type()) == ("image-map", "paletted")
    assert np.array_equal(read(layer.source()), shown)
    labelled.key("n")
    assert layer not in project.layerTreeRoot().checkedLayers()


class Browser(QObject):
    opened = ""

    @pyqtSlot(QUrl)
    def open(self, url):
        self.opened = url.toLocalFile()


def test_assess_takes_one_key_for_each_point_with_the_map_hidden(labelled, project):
    browser = Browser()
    QDesktopServices.setUrlHandler("file", browser, "open")
    labelled.page.sample_size.setValue(20)
    labelled.press(labelled.page.assess)
    labelled.answer_the_dialog()
    labelled.settle()
    shown = [layer.name() for layer in project.layerTreeRoot().checkedLayers()]
    assert shown == ["band 3, band 2, band 1", "image"]
    for _ in range(20):
        answer_the_stop(labelled)
    labelled.settle()
    labelled.choose(0, "Rename", text="woods")
    labelled.choose(1, "Merge", "water")
    labelled.settle()
    labelled.press(labelled.page.assess)
    labelled.settle()
    QDesktopServices.unsetUrlHandler("file")
    assert browser.opened.endswith("image-map-report.html")
    assert "100% right" in labelled.page.status.text()
    assert "from 20 labelled points of 20" in labelled.page.status.text()
    assert "Overall accuracy" in Path(browser.opened).read_text(encoding="utf-8")
    labelled.click(xy(5, 5))
    labelled.settle()
    assert "% right" not in labelled.page.status.text()
    labelled.press(labelled.page.new_sample)
    labelled.page.sample_size.setValue(25)
    labelled.press(labelled.page.assess)
    labelled.settle()
    assert "25 to go" in labelled.page.question.text()


def test_a_walk_ends_in_the_view_where_it_began(labelled):
    view = labelled.canvas.extent().toString(3)
    labelled.press(labelled.page.next_place)
    labelled.settle()
    assert labelled.canvas.extent().toString(3) != view
    labelled.key(Qt.Key.Key_Escape)
    assert labelled.canvas.extent().toString(3) == view


def test_the_same_image_as_both_dates_is_refused_on_the_first_page(user, image_layer):
    user.map_a("change")
    user.start(image_layer, "")
    assert user.session is None
    assert "Both dates are the same image" in user.dock.error.text()


@pytest.mark.parametrize("suffix", ["gpkg", "shp"])
def test_the_users_own_layer_is_edited_if_they_choose_so(
    user, image_layer, project, tmp_path, suffix
):
    path = write_vector(tmp_path / f"own.{suffix}", points({1: 10, 2: 20, 3: 30}))
    user.dock.start_page.labels.setLayer(project.addMapLayer(QgsVectorLayer(path, "own")))
    user.press(user.dock.start_page.edits_labels)
    user.start(image_layer, "")
    user.key("3")
    user.click(xy(44, 44))
    user.key("x")
    user.click(xy(*PLACES[0]))
    user.key("z", CTRL)
    user.key("z", CTRL)
    user.key("z", CTRL | Qt.KeyboardModifier.ShiftModifier)
    user.settle()
    assert sorted(each["class"] for each in records(path)) == [10] * 5 + [20] * 5 + [30] * 6
    assert (previewed(user) == TRUTH * 10).mean() > 0.99


def test_a_project_reopens_with_the_panel_as_it_was(labelled, project, tmp_path):
    labelled.type_next("roads")
    labelled.press(labelled.page.classes.add)
    labelled.page.opacity.setValue(35)
    project.write(str(tmp_path / "work.qgz"))
    project.clear()
    assert labelled.session is None
    assert project.read(str(tmp_path / "work.qgz"))
    labelled.settle()
    assert [button.text() for button in labelled.page.classes.buttons][2:] == [
        "3  water",
        "4  roads",
    ]
    assert labelled.session.preview.layer.opacity() == pytest.approx(0.35)
    assert (previewed(labelled) == TRUTH).mean() > 0.99
    assert len(project.mapLayers()) == 4


@pytest.mark.parametrize("gone", ["image", "image-labels: points", "Semilabel preview", "project"])
def test_a_layer_or_the_project_can_go_in_mid_run(labelled, project, gone):
    path = labelled.session.document.recipe.labels_path
    labelled.make_map()
    labelled.click(xy(44, 44))
    if gone == "project":
        project.clear()
    else:
        project.removeMapLayer(project.mapLayersByName(gone)[0])
    wait(lambda: not QgsApplication.taskManager().countActiveTasks())
    QgsApplication.processEvents()
    assert (labelled.session is None) == (gone in ("image-labels: points", "project"))
    assert len(records(path, "points")) == 16


def test_errors_appear_in_the_panel(user, image_layer, project):
    user.start(image_layer, "forest")
    assert "at least two classes" in user.dock.error.text()
    user.start(image_layer, "forest, water")
    user.click(xy(6, 6))
    (layer,) = user.session.document.layers("training")
    layer.startEditing()
    user.click(xy(5, 5))
    assert "Toggle Editing" in user.dock.error.text()
    layer.rollBack()


def test_starting_again_keeps_the_labels_and_their_keys(user, image_layer):
    user.start(image_layer, "cleared, water, forest")
    colors = [each.color for each in user.session.document.classes]
    assert colors == ["#cc0077", "#2b83d6", "#1a7332"]
    for key, place in zip("123", PLACES):
        user.key(key)
        user.click(xy(*place))
    user.press(user.page.restart)
    user.start(image_layer, "")
    assert [each.name for each in user.session.document.classes] == ["cleared", "water", "forest"]


def test_keys_take_the_canvas_back_from_the_pan_tool(labelled):
    labelled.canvas.setMapTool(pan := QgsMapToolPan(labelled.canvas))
    assert not labelled.page.tools["draw"].isChecked()
    labelled.key("3")
    assert labelled.canvas.mapTool() is not pan
    labelled.click(xy(44, 44))
    assert saved(labelled)[15:] == ["water"]


def test_a_temporary_image_never_adopts_the_labels_of_another(user, project, tmp_path):
    project.setPresetHomePath(str(tmp_path))
    paths = []
    for _ in range(2):
        source = write_raster(QgsProcessingUtils.generateTempFilename("OUTPUT.tif"))
        user.start(project.addMapLayer(QgsRasterLayer(source, "June: imagery")), "a, b")
        paths.append(Path(user.session.document.recipe.labels_path).name)
        user.press(user.page.restart)
    assert paths == ["June-imagery-labels.gpkg", "June-imagery-labels-2.gpkg"]


def test_the_encoder_is_offered_fetched_on_request_and_used(user, project, hub, encoder_folder):
    user.press(user.dock.start_page.aerial_sample)
    wait(lambda: user.session)
    user.look_at(project.mapLayersByName("Sample image")[0])
    user.settle()
    without = previewed(user)
    assert user.page.encoder_offer.isVisible()
    assert not hub.requests
    QTest.keyClick(user.page.encoder, Qt.Key.Key_Down)
    user.settle()
    assert (user.page.encoder.currentText(), user.page.encoder_offer.isVisible()) == ("on", False)
    shown = previewed(user)
    assert 0.05 < np.mean(shown != without) < 0.4
    user.make_map()
    user.settle()
    assert np.array_equal(read(project.mapLayer(user.session.state.map).source()), shown)


def test_the_users_choice_on_replacing_styles_is_kept(user, image_layer):
    QgsSettings().setValue("qgis/overwriteStyle", False)
    user.start(image_layer, "forest, water")
    user.click(xy(5, 5))
    kept = QgsSettings().value("qgis/overwriteStyle")
    QgsSettings().remove("qgis/overwriteStyle")
    assert kept is False
