"""Runs inside the QGIS desktop: works the panel on the sample, two dates and a catalogue."""

import os
from pathlib import Path

import numpy as np
from loopback import Server
from osgeo import gdal
from panel_user import CTRL, previewed, wait
from qgis.core import QgsProject, QgsRasterLayer
from qgis.PyQt.QtCore import QDate, Qt, QTimer
from qgis.PyQt.QtTest import QTest
from qgis.PyQt.QtWidgets import QApplication, QDialog, QDockWidget
from scenery import SAMPLES, read, write_raster, xy

SAMPLE = gdal.Open(str(SAMPLES / "landsat.tif"))


def at(row, column):
    return xy(row, column, SAMPLE.GetGeoTransform())


def work_the_panel(user, window):
    """Whether each step did what it should. Screenshots go to the working directory."""
    project = QgsProject.instance()
    project.setPresetHomePath(os.getcwd())
    names = (
        "Landsat 7 image",
        "Training polygons",
        "Reference points",
        "Semilabel preview",
        "True colour",
    )
    project.removeMapLayers(
        [key for key, each in project.mapLayers().items() if each.name() not in names]
    )
    for dock in window.findChildren(QDockWidget):
        dock.setVisible(dock.objectName() in ("Layers", "SemilabelPanel"))

    def shot(name, widget=window):
        pause = QTimer(singleShot=True)
        pause.start(250)
        wait(lambda: not (pause.isActive() or user.canvas.isDrawing()))
        widget.grab().save(f"panel-{name}.png")

    user.look_at(project.mapLayersByName("Landsat 7 image")[0])
    user.press(user.page.tools["draw"])
    user.settle()
    return (
        on_the_sample(user, project, shot)
        | on_two_dates(user, project, shot)
        | from_a_catalogue(user, project, shot)
    )


def on_the_sample(user, project, shot):
    found, before = {}, previewed(user)
    user.key("6")
    user.click(at(200, 120))
    user.hover(at(210, 130))
    user.settle()
    wait(lambda: user.page.plot.pixel is not None)
    shot("labelling")
    user.key("f")
    found["flash"] = previewed(user).sum() > 0 and previewed(user).max() == 1
    shot("flash")
    user.key("z", CTRL)
    user.settle()
    found["undo"] = np.array_equal(previewed(user), before)

    QTest.keyClick(user.page.composite, Qt.Key.Key_End)
    found["NDVI"] = user.session.image.layer.name() == "NDVI"
    user.press(user.page.shows_uncertainty)
    user.settle()
    shot("uncertainty")
    user.press(user.page.shows_uncertainty)
    QTest.keyClick(user.page.composite, Qt.Key.Key_Up)
    user.press(user.page.bands)
    shot("bands", dialog := user.page.findChild(QDialog))
    found["band table"] = "shortwave infrared" in dialog.text.toPlainText()
    dialog.close()

    user.settle()
    user.key("o")
    user.key("7")
    user.press(user.page.snaps)
    user.click(at(300, 200))
    user.drag(at(100, 100), at(120, 200), at(100, 300))
    user.key("o")
    user.choose(6, "Code", text="9")
    user.settle()
    shown = previewed(user)
    found["fixes"] = shown[300, 200] == shown[120, 200] == 9
    found["nothing else moves"] = bool(((shown == before) | (shown == 9)).all())
    shot("fixes")

    centre = user.canvas.center()
    QTest.keyPress(user.canvas, Qt.Key.Key_Space)
    user.drag(at(200, 200), at(200, 220), at(200, 240))
    QTest.keyRelease(user.canvas, Qt.Key.Key_Space)
    found["space pans"] = abs(centre.x() - user.canvas.center().x() - 40 * 28.5) < 60

    user.press(user.page.make_map)
    shot("save", QApplication.activeModalWidget())
    user.answer_the_dialog("CONFIDENCE", "REPORT")
    user.settle()
    path = project.mapLayer(user.session.state.map).source()
    found["the map is the preview"] = np.array_equal(read(path), shown)
    found["it is kept"] = os.path.dirname(path) == os.getcwd()
    shot("saved")
    return {step: bool(holds) for step, holds in found.items()}


def on_two_dates(user, project, shot):
    values = SAMPLE.ReadAsArray()
    values[:, 150:190, 150:200] = np.array([250, 250, 20, 250, 20])[:, None, None]  # as no ground
    options = {"geotransform": SAMPLE.GetGeoTransform(), "crs": "EPSG:3358"}
    later = QgsRasterLayer(
        write_raster(os.path.abspath("later.tif"), values, 0, **options), "later"
    )
    user.press(user.page.restart)
    form = user.dock.start_page
    user.map_a("change")
    form.after.layer.setLayer(project.addMapLayer(later))
    shot("start")
    user.look_at(later)
    user.start(project.mapLayersByName("Landsat 7 image")[0], "cleared")
    user.settle()
    found = {"change without labels": (previewed(user)[152:188, 152:198] == 2).all()}
    user.key("t")
    found["flicker"] = user.session.image.layer.name().startswith("After")
    shot("change")
    user.key("n")
    user.key(Qt.Key.Key_Escape)
    user.settle()
    found["a suggestion is cancelled"] = user.session.answer.suggestion is None
    user.page.sample_size.setValue(20)
    user.press(user.page.assess)
    user.answer_the_dialog()
    wait(lambda: user.session.walk)
    shot("assess")
    found["assess asks"] = "outlined pixel" in user.page.question.text()
    user.key(Qt.Key.Key_Escape)
    user.press(user.page.restart)
    user.start(project.mapLayersByName("Landsat 7 image")[0], "")
    user.settle()
    found["it resumes"] = user.session.document.reference is not None
    return {step: bool(holds) for step, holds in found.items()}


def from_a_catalogue(user, project, shot):
    from stac_service import LEFT, Service

    def travel_to(layer):
        project.blockSignals(True)  # or QGIS would ask which datum shift to use
        project.setCrs(layer.crs())
        project.blockSignals(False)
        user.look_at(layer)

    found, form = {}, user.dock.start_page
    with Server() as server:
        stac = Service(server, Path("service"))
        for days, cloud in ((10, LEFT), (100, np.s_[:0])):
            stac.sentinel(QDate.currentDate().addDays(-days).toString("yyyy-MM-dd"), cloud)
        user.press(user.page.restart)
        user.map_a("land_cover")
        travel_to(QgsRasterLayer("service/item0/B04.tif"))
        user.press(form.image.fetch)
        shot("fetch", dialog := user.dock.fetch_dialog)
        catalog = dialog.mainWidget().wrappers["CATALOG"]
        catalog.wrappedWidget().setText(stac.url)
        assert dialog.createProcessingParameters()["CATALOG"] == stac.url
        user.press(dialog.runButton())
        wait(dialog.wasExecuted)
        shot("fetch-log", dialog)
        dialog.close()
    layer = form.image.layer.currentLayer()
    found["the fetched layer is chosen"] = layer.source() == os.path.abspath("imagery.vrt")
    form.file.setFilePath(os.path.abspath("fetched-labels.gpkg"))
    user.start(layer, "forest, urban")
    user.settle()
    found["it has dates and colours"] = (
        user.page.date.count() == 2 and user.page.composite.count() == 4
    )
    shot("fetched")
    user.press(user.page.restart)
    travel_to(project.mapLayersByName("Landsat 7 image")[0])
    form.file.setFilePath("")
    user.start(project.mapLayersByName("Landsat 7 image")[0], "forest, urban")
    return found
