"""The zip, in an empty profile of the real QGIS desktop."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from scenery import SAMPLES, records

COLORS = {each["class"]: each["color"] for each in records(SAMPLES / "training.gpkg")}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("desktop")


@pytest.fixture(scope="module")
def notes(installed, folder):
    config, script = installed["QGIS_CUSTOM_CONFIG_PATH"], Path(__file__).parent / "desktop_user.py"
    command = ["qgis", "--nologo", "--noversioncheck", "--profiles-path", config, "--code", script]
    # QGIS refuses to start without this variable, though offscreen it never opens the display.
    env = installed | {"QT_QPA_PLATFORM": "offscreen", "DISPLAY": "offscreen"}
    env["SEMILABEL_TESTS"] = str(script.parent)
    if shutil.which("xvfb-run"):  # QGIS 3.22 crashes without a screen
        command, env = ["xvfb-run", "-a", *command], env | {"QT_QPA_PLATFORM": "xcb"}
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, timeout=120)
    assert done.returncode == 0, done.stderr.decode()
    found = json.loads((folder / "notes.json").read_text())
    assert found["folder"].startswith(config)
    return found


def test_one_click_loads_the_sample_and_a_first_map(notes):
    assert notes["sample"] == {
        "Landsat 7 image": "multibandcolor",
        "Training polygons": "categorizedSymbol",
        "Reference points": "categorizedSymbol",
        "First map": COLORS,
    }
    assert notes["layer order"][-1] == "Landsat 7 image"
    assert notes["panel"] == COLORS


def test_the_dialog_runs_on_a_worker_and_styles_its_results(notes):
    assert notes["on a worker"]
    assert notes["bagging"] == {
        "Landsat 7 image: map": COLORS,
        "Landsat 7 image: confidence": "singlebandpseudocolor",
        "Landsat 7 image: samples that the method labelled": "categorizedSymbol",
    }
    assert [len(classes) for classes in notes["bkmsvm"].values()] == [6, 6]


def test_a_new_map_lies_under_the_labels_and_over_the_other_rasters(notes):
    assert notes["shown"][-5:] == [
        "Training polygons",
        "Landsat 7 image: map",
        "Semilabel preview",
        "True colour",
        "Landsat 7 image",
    ]


def test_the_cancel_button(notes, folder):
    assert notes["canceled"] == {}
    assert not list(folder.glob("*canceled*")) + list(folder.glob(".semilabel*"))


def test_a_saved_model_styles_both_its_maps(notes):
    assert notes["model"]["Landsat 7 image: map"] == notes["model"]["sieved"] == COLORS


def test_batch_mode(notes):
    assert notes["batch"] == [COLORS, COLORS]
    assert notes["opened later"] == COLORS


def test_the_panel_by_mouse_and_keys(notes):
    found = notes["workbench"]
    assert [step for step, holds in found.items() if not holds] == []
    assert len(found) == 16


def test_unloads_and_reloads(notes):
    assert notes["unloaded"]
    assert notes["panel is back"]
    assert notes["reloaded"] == 18
