"""Runs inside the QGIS desktop: clicks through the dialogs, and notes what a user would see.

Notes and screenshots go to the working directory.
"""

import json
import os
import shutil
import sys
import threading
import time
import traceback
from pathlib import Path

import processing
import qgis.utils
from qgis.core import (
    QgsApplication,
    QgsProcessingOutputLayerDefinition,
    QgsProject,
    QgsRasterLayer,
)
from qgis.PyQt.QtCore import QTimer

sys.path.append(os.environ["SEMILABEL_TESTS"])
from desktop_panel import work_the_panel
from panel_user import User

project, registry = QgsProject.instance(), QgsApplication.processingRegistry()


def wait(until, seconds=200):
    deadline = time.monotonic() + seconds
    while not until() and time.monotonic() < deadline:
        QgsApplication.processEvents()
        time.sleep(0.01)


def click_run(algorithm, parameters, cancel=False):
    """What the run adds to the project: each layer's classes, or its kind of renderer."""
    before, finished = set(project.mapLayers()), []
    dialog = processing.createAlgorithmDialog(algorithm, parameters)
    dialog.show()
    dialog.algorithmFinished.connect(lambda succeeded, _: finished.append(succeeded))
    dialog.runButton().click()
    if cancel:
        dialog.cancelButton().click()
    wait(lambda: finished or (cancel and dialog.runButton().isEnabled()))
    dialog.grab().save(f"{algorithm.split(':')[1]}-log.png")
    dialog.close()
    added = [layer for key, layer in project.mapLayers().items() if key not in before]
    return {layer.name(): shown(layer.renderer()) for layer in added if layer.isSpatial()}


def shown(renderer):
    if renderer.type() == "paletted":
        return {each.label: each.color.name() for each in renderer.classes()}
    return renderer.type()


def loaded(destination="TEMPORARY_OUTPUT"):
    return QgsProcessingOutputLayerDefinition(destination, project)


def layer(name):
    return project.mapLayersByName(name)[0]


def run_batch(rows):
    from processing.gui.BatchAlgorithmDialog import BatchAlgorithmDialog

    dialog = BatchAlgorithmDialog(registry.createAlgorithmById("semilabel:bagging"))
    panel = dialog.mainWidget()
    panel.checkLoadLayersOnCompletion.setChecked(True)
    while panel.batchRowCount() < len(rows):
        panel.addRow()
    for row, parameters in enumerate(rows):
        fill(panel, row, parameters)
    before = set(project.mapLayers())
    dialog.runAlgorithm()
    wait(lambda: len(project.mapLayers()) >= len(before) + len(rows), 60)
    return [
        shown(each.renderer()) for key, each in project.mapLayers().items() if key not in before
    ]


def fill(panel, row, parameters):
    for name, value in parameters.items():
        column = panel.parameter_to_column[name]
        if name == "OUTPUT":
            panel.tblParameters.cellWidget(row + 1, column).setValue(value)
        else:
            wrapper = next(w for w in panel.wrappers[row] if w.parameterDefinition().name() == name)
            wrapper.setParameterValue(value, processing.tools.dataobjects.createContext())


def visit():
    window, plugin = qgis.utils.iface.mainWindow(), sys.modules["semilabel"]
    window.resize(1280, 900)
    notes = {"folder": os.path.dirname(plugin.__file__)}
    notes["sample"] = click_run("semilabel:loadsample", {})
    dock = qgis.utils.plugins["semilabel"].dock
    wait(lambda: dock.session and dock.session.is_idle)
    for name in ("Semilabel preview", "True colour"):
        notes["sample"].pop(name, None)
    notes["panel"] = dock.isVisible() and shown(dock.session.preview.layer.renderer())
    notes["layer order"] = [each.name() for each in project.layerTreeRoot().layerOrder()]
    wait(lambda: False, 1)
    window.grab().save("window.png")

    for algorithm in registry.providerById("semilabel").algorithms():
        dialog = processing.createAlgorithmDialog(algorithm.id())
        dialog.resize(900, 720)
        dialog.show()
        wait(lambda: False, 0.1)
        dialog.grab().save(f"{algorithm.name()}.png")
        dialog.close()

    image, training = layer("Landsat 7 image"), layer("Training polygons")
    inputs = {"INPUT": [image.id()], "TRAINING": training.id(), "CLASS_FIELD": "class"}
    feedback, threads = sys.modules["semilabel.algorithms.base"].QgisFeedback, set()
    report = feedback.progress
    feedback.progress = lambda *call: (threads.add(threading.get_ident()), report(*call))
    outputs = {name: loaded() for name in ("OUTPUT", "CONFIDENCE", "SAMPLES")}
    notes["bagging"] = click_run("semilabel:bagging", {**inputs, **outputs, "MEMBERS": 3})
    notes["on a worker"] = bool(threads) and threading.get_ident() not in threads
    notes["shown"] = [each.name() for each in project.layerTreeRoot().checkedLayers()]
    canceled = os.path.abspath("canceled.tif")
    notes["canceled"] = click_run("semilabel:bagging", {**inputs, "OUTPUT": loaded(canceled)}, True)
    notes["bkmsvm"] = click_run("semilabel:bkmsvm", {"INPUT": [image.id()], "CLUSTERS": loaded()})

    models = Path(QgsApplication.qgisSettingsDirPath(), "processing", "models")
    models.mkdir(parents=True, exist_ok=True)
    shutil.copy(Path(notes["folder"], "samples", "classify_sieve_assess.model3"), models)
    registry.providerById("model").refreshAlgorithms()
    (model,) = registry.providerById("model").algorithms()
    sources = {"image": image.id(), "training": training.id(), "class_field": "class"}
    results = {each.name(): loaded() for each in model.destinationParameterDefinitions()}
    reference = {"reference": layer("Reference points").id()}
    notes["model"] = click_run(model.id(), sources | reference | results)

    rows = [{**inputs, "MEMBERS": n, "OUTPUT": os.path.abspath(f"batch{n}.tif")} for n in (1, 2)]
    notes["batch"] = run_batch(rows)
    reopened = QgsRasterLayer(rows[0]["OUTPUT"])
    notes["opened later"] = shown(reopened.renderer())

    user = User(qgis.utils.iface.mapCanvas(), dock)
    notes["workbench"] = work_the_panel(user, window)
    user.make_map()  # so that the plugin goes in mid-run
    qgis.utils.unloadPlugin("semilabel")
    workers = [each for each in threading.enumerate() if each.name.startswith("ThreadPool")]
    notes["unloaded"] = registry.providerById("semilabel") is None and not workers
    qgis.utils.loadPlugin("semilabel")
    qgis.utils.startPlugin("semilabel")
    notes["reloaded"] = len(registry.providerById("semilabel").algorithms())
    notes["panel is back"] = qgis.utils.plugins["semilabel"].dock.session is not None
    return notes


def main():
    Path("notes.json").write_text(json.dumps(visit()))
    # Really quit, while the panel's worker is still reading the image.
    assert not qgis.utils.plugins["semilabel"].dock.session.is_idle
    project.setDirty(False)
    qgis.utils.iface.actionExit().trigger()


def fail(*error, **_):
    """In place of QGIS's error dialog, which would wait for a click."""
    os.write(2, "".join(traceback.format_exception(*error[:3])).encode())
    os._exit(1)


sys.excepthook = qgis.utils.showException = fail
QTimer.singleShot(0, main)
