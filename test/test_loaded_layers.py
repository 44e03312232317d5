"""Outputs and inputs as they meet the layers of a QGIS project."""

import base64
import subprocess
import sys
from pathlib import Path

import numpy as np
import processing
import pytest
from downloads import LABEL_ROWS, cloud, sentinel
from harness import qgis_process, shown_classes
from osgeo import gdal
from qgis.core import (
    Qgis,
    QgsAuthMethodConfig,
    QgsMapRendererSequentialJob,
    QgsMapSettings,
    QgsProcessingContext,
    QgsProcessingOutputLayerDefinition,
    QgsRasterLayer,
    QgsVectorLayer,
    QgsVectorLayerJoinInfo,
)
from qgis.PyQt.QtCore import QSize
from scenery import PLACES, TRUTH, points, read, write_vector

from semilabel.core.labels.vector_files import layer_sizes

SERVER = """
import http.server, io, pathlib, re, sys
class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        signed = self.path.endswith("?token=s3cret")
        if not signed and self.headers["Authorization"] != "Basic " + sys.argv[2]:
            self.send_response(401)
            self.send_header("WWW-Authenticate", "Basic")
            return self.end_headers()
        if not self.path.split("?")[0].endswith("/image.tif"):
            return self.send_error(404)
        data = pathlib.Path(sys.argv[1]).read_bytes()
        span = re.findall("[0-9]+", self.headers["Range"] or "")
        part = data[int(span[0]) : int(span[1]) + 1] if span else data
        self.send_response(206 if span else 200)
        self.send_header("Content-Length", str(len(part)))
        if span:
            last = int(span[0]) + len(part) - 1
            self.send_header("Content-Range", f"bytes {span[0]}-{last}/{len(data)}")
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(part)
    do_HEAD = do_GET
server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
print(server.server_port, flush=True)
server.serve_forever()
"""


def drawn(layer):
    settings = QgsMapSettings()
    settings.setLayers([layer])
    settings.setExtent(layer.extent())
    settings.setOutputSize(QSize(72, 60))
    job = QgsMapRendererSequentialJob(settings)
    job.start()
    job.waitForFinished()
    return [job.renderedImage().pixelColor(column, row).name() for row, column in PLACES]


def test_a_loaded_output_shows_the_new_pixels_under_the_new_legend(toolbox, project):
    path = toolbox.path("map.tif")
    layer = project.addMapLayer(QgsRasterLayer(toolbox.bagging(OUTPUT=path)["OUTPUT"]))
    drawn(layer)
    layer.dataProvider().bandStatistics(1)
    names = {1: "wood", 2: "town", 3: "lake"}
    toolbox.bagging(OUTPUT=path, TRAINING=write_vector(toolbox.path("b.gpkg"), points(names)))
    colors = {name: color for _, name, color in shown_classes(layer)}
    assert drawn(layer) == [colors[names[TRUTH[place]]] for place in PLACES]
    project.clear()
    assert gdal.Info(path, format="json")["bands"][0]["categories"] == ["", "lake", "town", "wood"]


@pytest.mark.parametrize("form", ["{}", "ogr:dbname='{}' table=\"labels2\" (geom)"])
def test_the_layer_added_to_a_geopackage_is_the_one_to_load(toolbox, project, clean, form):
    path = write_vector(toolbox.path("labels2.gpkg"), points(), layer="plots")
    project.addMapLayer(QgsVectorLayer(path))
    context = QgsProcessingContext()
    context.setProject(project)
    output = QgsProcessingOutputLayerDefinition(form.format(path), project)
    parameters = {"MAP": clean["OUTPUT"], "COUNT": 70, "OUTPUT": output}
    results = processing.run("semilabel:referencesample", parameters, lambda *_: 0, None, context)
    assert [results["OUTPUT"]] == [*context.layersToLoadOnCompletion()]
    assert results["OUTPUT"] == f"{path}|layername=labels2"
    assert layer_sizes(path) == {"plots": 15, "labels2": 70}


def test_a_joined_table_is_an_input_too(toolbox, project):
    Path(toolbox.path("names.csv")).write_text("class,name\nforest,Wald\n")
    layer, names = map(QgsVectorLayer, (toolbox.labels, toolbox.path("names.csv")))
    project.addMapLayers([layer, names])
    join = QgsVectorLayerJoinInfo()
    join.setJoinLayer(names)
    join.setJoinFieldName("class")
    join.setTargetFieldName("class")
    layer.addJoin(join)
    message = toolbox.refusal(toolbox.bagging, TRAINING=layer, SAMPLES=toolbox.path("names.csv"))
    assert "also an input" in message


def test_only_geotiff_is_offered_by_either_hook(qgis_app):
    provider = qgis_app.processingRegistry().providerById("semilabel")
    assert provider.supportedOutputRasterLayerExtensions() == ["tif", "tiff"]
    assert provider.supportedOutputRasterLayerFormatAndExtensions()[0] == ("GTiff", "tif")


@pytest.fixture
def server(toolbox, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    command = [sys.executable, "-c", SERVER, toolbox.image, base64.b64encode(b"ann:s3cret")]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        yield f"127.0.0.1:{int(process.stdout.readline())}"
        process.kill()


@pytest.mark.parametrize("kind", ["password", "token", "credential", "stored login"])
def test_a_source_with_credentials_is_read_and_they_are_never_shown(
    qgis_app, toolbox, clean, server, kind
):
    sources = {
        "password": f"/vsicurl/http://ann:s3cret@{server}/image.tif",
        "token": f"/vsicurl/http://{server}/image.tif?token=s3cret",
        "credential": f"/vsicurl/http://ann:s3cret@{server}/image.tif|credential:KEY=s3cret",
        "stored login": f"/vsicurl/http://{server}/image.tif authcfg='ann0001'",
    }
    if kind == "credential" and Qgis.QGIS_VERSION_INT < 34000:
        pytest.skip("QGIS has such sources from 3.40")
    if kind == "stored login":
        login = QgsAuthMethodConfig("Basic")
        login.setId("ann0001")
        login.setName("Ann")
        login.setConfigMap({"username": "ann", "password": "s3cret"})
        qgis_app.authManager().setMasterPassword("master", True)
        assert qgis_app.authManager().storeAuthenticationConfig(login)[0]
    files = {"REPORT": toolbox.path("r.html"), "MODEL": toolbox.path("m.json")}
    run = toolbox.bagging(INPUT=[QgsRasterLayer(sources[kind])], **files)
    assert run.same_as(clean)
    assert "s3cret" not in run.log + "".join(Path(path).read_text() for path in files.values())
    missing = QgsRasterLayer(sources[kind].replace("image", "missing"))
    assert "s3cret" not in toolbox.refusal(toolbox.bagging, INPUT=[missing])


def test_products_through_the_toolbox_and_after_a_restart(toolbox, project):
    root, _ = sentinel(toolbox.folder / "in", 5, cloud(12, 18))
    sentinel(toolbox.folder / "in", 25)
    toolbox.labels = write_vector(toolbox.path("plots.gpkg"), LABEL_ROWS)
    opened = toolbox.run("openimagery", FOLDER=toolbox.path("in"), OUTPUT=toolbox.path("all.vrt"))
    layer = QgsRasterLayer(opened["OUTPUT"])
    assert layer.renderer().usesBands() == [16, 15, 14]
    assert len(set(drawn(layer))) > 10
    run = toolbox.bagging(INPUT=[layer])
    assert run.same_as(toolbox.bagging(INPUT=[toolbox.path("in")]))
    loose = [str(path) for path in root.rglob("*") if path.is_file()]
    assert toolbox.bagging(INPUT=loose).same_as(toolbox.bagging(INPUT=[layer], BANDS="1-12"))
    inputs = {"TRAINING": toolbox.labels, "CLASS_FIELD": "class", "MEMBERS": 3}
    later = []
    for image in (opened["OUTPUT"], toolbox.path("in")):
        done = qgis_process("bagging", INPUT=image, **inputs, OUTPUT=toolbox.path("later.tif"))
        assert done.returncode == 0, done.stderr
        later.append(read(toolbox.path("later.tif")))
    assert np.array_equal(*later)
    # Debian's qgis_process brings GSL's BLAS with it, which rounds differently from this process's.
    assert (later[0] == run.map).mean() > 0.97
    temporary = toolbox.run("openimagery", FOLDER=str(root), OUTPUT="TEMPORARY_OUTPUT")
    assert temporary["OUTPUT"].endswith(".vrt")
