import io
import json
import os
import re
import subprocess
import sys
import zipfile
from configparser import ConfigParser

import pytest
from babel.messages.catalog import Catalog
from babel.messages.extract import extract_from_dir
from babel.messages.mofile import write_mo
from scenery import ROOT, SAMPLES, read

from semilabel.core.runtime.translation import use_language
from semilabel.core.runtime.version import version


def test_the_zip_meets_the_plugin_repositorys_rules(plugin_zip):
    archive, metadata = zipfile.ZipFile(plugin_zip), ConfigParser()
    names = archive.namelist()
    metadata.read_file(io.TextIOWrapper(archive.open("semilabel/metadata.txt")))
    general = dict(metadata["general"])
    assert plugin_zip.name == f"semilabel-{general['version']}.zip"
    assert plugin_zip.stat().st_size < 25e6
    assert {name.split("/")[0] for name in names} == {"semilabel"}
    assert {"semilabel/LICENSE", "semilabel/__init__.py", f"semilabel/{general['icon']}"} <= {
        *names
    }
    assert not [name for name in names if re.search(r"/\.|/test/|pycache|\.pyc$|_rc\.py", name)]
    assert (general["qgisminimumversion"], general["qgismaximumversion"]) == ("3.22", "4.99")
    assert "scikit-learn" in general["about"]


def test_the_repositorys_scanners_find_nothing_in_the_zip(plugin_zip, tmp_path):
    zipfile.ZipFile(plugin_zip).extractall(tmp_path)
    done = subprocess.run([sys.executable, "-m", "bandit", "-r", tmp_path], capture_output=True)
    assert done.returncode == 0, done.stdout.decode()
    assert re.search(rb"Total lines of code: [1-9]", done.stdout)
    scan = [sys.executable, "-m", "detect_secrets", "scan", "--all-files", "--no-verify"]
    done = subprocess.run(scan, cwd=tmp_path, capture_output=True, check=True)
    assert json.loads(done.stdout)["results"] == {}


@pytest.mark.parametrize("name", ["pyproject.toml", "CITATION.cff", "CHANGELOG.md"])
def test_one_version_everywhere(name):
    assert (
        re.search(r"(?m)^(?:version.*?|## )(\d+\.\d+\.\d+)", (ROOT / name).read_text())[1]
        == version()
    )


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_pip_installs_a_core_that_runs_elsewhere(clone, installed, tmp_path, source):
    pip = [sys.executable, "-m", "pip", "--quiet"]
    package = f"git+{clone.as_uri()}"
    if source == "wheel":
        subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, clone], check=True)
        (package,) = tmp_path.glob("*.whl")
    subprocess.run(
        [*pip, "install", "--no-deps", "--target", tmp_path / "site", package], check=True
    )
    script = f"""
from semilabel.core import *
labels = read_labels("{SAMPLES}/training.gpkg", "class")
files = MapFiles("map.tif", report="report.html")
classify_by_bagging(Image(["{SAMPLES}/landsat.tif"]), labels, files, BaggingSettings(members=2))
"""
    env = installed | {"PYTHONPATH": os.fspath(tmp_path / "site")}
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=env, check=True)
    assert read(tmp_path / "map.tif").max() == 7


def test_resources_list_the_icons_and_every_entry_has_one(qgis_app):
    listed = set(re.findall(r"<file>(.*?)</file>", (ROOT / "resources.qrc").read_text()))
    assert listed == {f"icons/{icon.name}" for icon in (ROOT / "icons").iterdir()}
    for entry in qgis_app.processingRegistry().providerById("semilabel").algorithms():
        assert not entry.icon().pixmap(16).isNull()


def test_dialogs_and_messages_can_be_translated(qgis_app, toolbox, tmp_path):
    catalogue = Catalog("de")
    for folder in ("algorithms", "core"):
        for _, _, message, *_ in extract_from_dir(ROOT / folder, keywords={"tr": None}):
            catalogue.add(message, f"»{message}")
    (tmp_path / "de/LC_MESSAGES").mkdir(parents=True)
    with open(tmp_path / "de/LC_MESSAGES/semilabel.mo", "wb") as compiled:
        write_mo(compiled, catalogue)
    use_language("de_DE", tmp_path)
    try:
        texts = [toolbox.refusal(toolbox.bagging, CLASS_FIELD="nope")]
        for registered in qgis_app.processingRegistry().providerById("semilabel").algorithms():
            entry = registered.create()
            texts += [entry.displayName(), *entry.help_paragraphs()]
            texts += [
                text for p in entry.parameterDefinitions() for text in (p.description(), p.help())
            ]
    finally:
        use_language("en")
    assert [text for text in texts if not text.startswith("»")] == []
