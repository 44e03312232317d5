import gc
from pathlib import Path

import numpy as np
import pytest
from panel_user import User, new_window, wait
from qgis.core import QgsApplication, QgsProcessingUtils, QgsRasterLayer, QgsVectorLayer
from qgis.gui import QgsMapToolPan
from qgis.PyQt import sip
from qgis.PyQt.QtCore import QEvent, QObject, Qt, QUrl, pyqtSlot
from qgis.PyQt.QtGui import QDesktopServices
from qgis.PyQt.QtTest import QTest
from qgis.PyQt.QtWidgets import QToolButton
from scenery import (
    NAMES,
    PLACES,
    TRUTH,
    pixel,
    points,
    read,
    records,
    write_raster,
    write_vector,
    xy,
)

CTRL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def image(project, tmp_path):
    return project.addMapLayer(QgsRasterLayer(write_raster(tmp_path / "image.tif"), "image"))


@pytest.fixture
def user(project, image, monkeypatch):
    raised = []
    monkeypatch.setattr("sys.excepthook", lambda *error: raised.append(error[1]))
    window, canvas, dock = new_window(project)
    user = User(canvas, dock)
    user.look_at(image)
    yield user
    dock.shut_down()
    wait(lambda: not QgsApplication.taskManager().countActiveTasks())
    canvas.stopRendering()
    canvas.waitWhileRendering()
    QgsApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    sip.delete(window)  # or it would outlive QGIS, and crash as Python ends
    gc.collect()
    assert raised == []


@pytest.fixture
def labelled(user, image):
    user.start(image, "forest, urban;water")
    for place in PLACES:
        user.key(str(TRUTH[place]))
        user.click(xy(*place))
    user.settle()
    return user


def saved(user, table="points"):
    """Read from the file, as after a crash."""
    return [each["class"] for each in records(user.session.state.path, table)]


def previewed(user):
    return read(user.session.preview.layer.source())


def answer_the_stop(user):
    user.settle()
    place = user.session.walk.stop.point
    user.key(str(TRUTH[pixel(place.x(), place.y())]))


def test_clicks_are_saved_at_once_and_mapped_in_one_layer(labelled, project):
    assert saved(labelled) == [NAMES[TRUTH[place]] for place in PLACES]
    assert (previewed(labelled) == TRUTH).mean() > 0.99
    names = [layer.name() for layer in project.layerTreeRoot().layerOrder()]
    assert names == ["image-labels: points", "Semilabel preview", "image"]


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
    labelled.page.renamed.emit(0, "<b>woods</b> & more")
    labelled.page.recolored.emit(2, "#000088")
    menu = labelled.page.class_buttons[1].parent().findChild(QToolButton).menu()
    menu.actions()[-1].menu().actions()[0].trigger()
    labelled.settle()
    assert set(saved(labelled)) == {"<b>woods</b> & more", "water"}
    classes = labelled.session.preview.layer.renderer().classes()
    assert {c.label: c.color.name() for c in classes} == {
        "<b>woods</b> & more": "#1a7332",
        "water": "#000088",
    }
    labelled.page.renamed.emit(0, "Water")
    assert "already" in labelled.dock.error.text()


def test_the_preview_follows_the_view_and_can_show_doubt(labelled):
    labelled.canvas.zoomByFactor(0.3)
    labelled.settle()
    assert previewed(labelled).size < TRUTH.size / 4
    labelled.press(labelled.page.shows_doubt)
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
    labelled.press(labelled.page.make_map)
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
    labelled.settle()
    shown = [layer.name() for layer in project.layerTreeRoot().checkedLayers()]
    assert shown == ["image-reference", "image"]
    for _ in range(20):
        answer_the_stop(labelled)
    labelled.settle()
    labelled.page.renamed.emit(0, "woods")
    labelled.page.merged.emit(1, 2)
    labelled.settle()
    labelled.press(labelled.page.assess)
    labelled.settle()
    QDesktopServices.unsetUrlHandler("file")
    assert browser.opened.endswith("accuracy-2.html")
    assert "100% right" in labelled.page.status.text()
    assert "Overall accuracy" in Path(browser.opened).read_text(encoding="utf-8")


@pytest.mark.parametrize("suffix", ["gpkg", "shp"])
def test_existing_labels_with_codes_are_adopted(user, image, project, tmp_path, suffix):
    path = write_vector(tmp_path / f"own.{suffix}", points({1: 10, 2: 20, 3: 30}))
    user.dock.start_page.labels.setLayer(project.addMapLayer(QgsVectorLayer(path, "own")))
    user.start(image, "")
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
    labelled.page.added.emit("roads")
    labelled.page.opacity.setValue(35)
    project.write(str(tmp_path / "work.qgz"))
    project.clear()
    assert labelled.session is None
    assert project.read(str(tmp_path / "work.qgz"))
    labelled.settle()
    assert [button.text() for button in labelled.page.class_buttons][2:] == ["3  water", "4  roads"]
    assert labelled.session.preview.layer.opacity() == pytest.approx(0.35)
    assert (previewed(labelled) == TRUTH).mean() > 0.99
    assert len(project.mapLayers()) == 3


@pytest.mark.parametrize("gone", ["image", "image-labels: points", "Semilabel preview", "project"])
def test_a_layer_or_the_project_can_go_in_mid_run(labelled, project, gone):
    path = labelled.session.state.path
    labelled.press(labelled.page.make_map)
    labelled.click(xy(44, 44))
    if gone == "project":
        project.clear()
    else:
        project.removeMapLayer(project.mapLayersByName(gone)[0])
    wait(lambda: not QgsApplication.taskManager().countActiveTasks())
    assert (labelled.session is None) == (gone in ("image", "project"))
    assert len(records(path, "points")) == 16


def test_errors_appear_in_the_panel(user, image, project):
    user.start(image, "forest")
    assert "at least two classes" in user.dock.error.text()
    user.start(image, "forest, water")
    user.session.labels.layers[0].startEditing()
    user.click(xy(5, 5))
    assert "Toggle Editing" in user.dock.error.text()
    user.session.labels.layers[0].rollBack()


def test_starting_again_keeps_the_labels_and_their_keys(user, image):
    user.start(image, "cleared, water, forest")
    colors = [each.color for each in user.session.state.classes]
    assert colors == ["#ee9900", "#2b83d6", "#1a7332"]
    for key, place in zip("123", PLACES):
        user.key(key)
        user.click(xy(*place))
    user.press(user.page.restart)
    user.start(image, "")
    assert [each.name for each in user.session.state.classes] == ["cleared", "water", "forest"]


def test_keys_take_the_canvas_back_from_the_pan_tool(labelled):
    labelled.canvas.setMapTool(pan := QgsMapToolPan(labelled.canvas))
    assert not labelled.page.modes["draw"].isChecked()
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
        paths.append(Path(user.session.state.path).name)
        user.press(user.page.restart)
    assert paths == ["June-imagery-labels.gpkg", "June-imagery-labels-2.gpkg"]


def test_the_encoder_is_offered_fetched_on_request_and_used(user, project, hub, encoder_folder):
    user.press(user.dock.start_page.aerial_sample)
    wait(lambda: user.session)
    user.look_at(user.session.image)
    user.settle()
    without = previewed(user)
    assert user.page.encoder_offer.isVisible()
    assert not hub.requests
    QTest.keyClick(user.page.encoder, Qt.Key.Key_Down)
    user.settle()
    assert (user.page.encoder.currentText(), user.page.encoder_offer.isVisible()) == ("on", False)
    shown = previewed(user)
    assert 0.05 < np.mean(shown != without) < 0.4
    user.press(user.page.make_map)
    user.settle()
    assert np.array_equal(read(project.mapLayer(user.session.state.map).source()), shown)
