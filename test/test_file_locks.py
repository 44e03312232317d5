"""Reruns over loaded layers, where an open file cannot be replaced, as on Windows."""

import os
from pathlib import Path

import pytest
from qgis.core import QgsRasterLayer, QgsVectorLayer
from scenery import points, write_vector
from stac_service import EXTENT
from test_loaded_layers import drawn


@pytest.fixture(autouse=True)
def windows_locks(monkeypatch):
    replace = os.replace

    def refusing(source, destination):
        held = {os.path.realpath(each) for each in Path("/proc/self/fd").iterdir()}
        if held & {os.path.realpath(source), os.path.realpath(destination)}:
            raise PermissionError(13, "used by another process", str(source))
        replace(source, destination)

    monkeypatch.setattr(os, "replace", refusing)


def test_a_loaded_map(toolbox, project):
    path = toolbox.path("map.tif")
    layer = project.addMapLayer(QgsRasterLayer(toolbox.bagging(OUTPUT=path)["OUTPUT"]))
    shown = drawn(layer)
    swapped = points({1: "water", 2: "forest", 3: "urban"})
    toolbox.bagging(OUTPUT=path, TRAINING=write_vector(toolbox.path("b.gpkg"), swapped))
    assert drawn(layer) != shown
    toolbox.bagging(OUTPUT=path)
    assert drawn(layer) == shown


def test_a_loaded_shapefile(toolbox, project, clean):
    parameters = {"MAP": clean["OUTPUT"], "OUTPUT": toolbox.path("sample.shp")}
    toolbox.run("referencesample", COUNT=70, **parameters)
    layer = project.addMapLayer(QgsVectorLayer(parameters["OUTPUT"], "sample"))
    layer.setOpacity(0.4)
    color = layer.renderer().symbol().color().name()
    drawn(layer)
    toolbox.run("referencesample", COUNT=90, **parameters)
    assert len(list(layer.getFeatures())) == 90
    assert (layer.opacity(), layer.renderer().symbol().color().name()) == (0.4, color)


def test_a_loaded_median_composite(toolbox, project, stac):
    for day in ("2024-05-01", "2024-06-01"):
        stac.sentinel(day)
    parameters = {"EXTENT": EXTENT, "START": "2024-01-01", "END": "2024-12-31"}
    parameters |= {"CATALOG": stac.url, "COMPOSITE": "median", "OUTPUT": toolbox.path("site.vrt")}
    layer = project.addMapLayer(QgsRasterLayer(toolbox.run("fetchimagery", **parameters)["OUTPUT"]))
    shown = drawn(layer)
    for day in ("2024-07-01", "2024-08-01", "2024-09-01"):
        stac.sentinel(day, brighter=0.03)
    rerun = QgsRasterLayer(toolbox.run("fetchimagery", **parameters)["OUTPUT"])
    assert drawn(layer) == drawn(rerun) != shown
