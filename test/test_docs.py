"""Blocks marked `sh` or `python` in the docs are run. Those marked `console` are only shown."""

import re
import runpy
import shutil
import subprocess
import sys

import numpy as np
import pytest
from scenery import ROOT, SAMPLES, TRUTH, paint, write_raster

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("samples/*.md")])


def blocks(page):
    return re.findall(r"(?ms)^```(sh|python)\n(.*?)^```", page.read_text(encoding="utf-8"))


@pytest.mark.parametrize("page", filter(blocks, PAGES), ids=lambda page: page.name)
def test_the_commands_that_the_docs_show(page, tmp_path):
    shutil.copytree(SAMPLES, tmp_path / "samples")
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    for language, code in blocks(page):
        command = ["bash", "-euc", code] if language == "sh" else [sys.executable, "-c", code]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, f"{code}\n{done.stderr}"


def test_the_demo(clone, tmp_path):
    done = subprocess.run([clone / "scripts/demo", tmp_path], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    for name in ("bagging.tif", "bkmsvm.tif", "preview.png"):
        assert str(tmp_path / name) in done.stdout
        assert (tmp_path / name).stat().st_size > 10_000


def test_the_accuracy_benchmark_takes_any_folder_of_scenes(tmp_path):
    (tmp_path / "made_up").mkdir()
    write_raster(tmp_path / "made_up/scene.tif", paint(noise=30))
    write_raster(tmp_path / "made_up/truth.tif", np.uint8(TRUTH))
    command = [
        sys.executable,
        ROOT / "benchmarks/accuracy.py",
        tmp_path,
        "--draws=1",
        "--main-only",
    ]
    table = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    forest, *_, ours = map(float, table.splitlines()[-2].split("|")[2:-1])
    assert 50 < forest < ours


def test_the_parameter_reference_matches_the_code(qgis_app):
    script = runpy.run_path(str(ROOT / "scripts/write_reference.py"))
    assert script["PAGE"].read_text(encoding="utf-8") == script["reference"]()
    for entry in qgis_app.processingRegistry().providerById("semilabel").algorithms():
        assert all(parameter.help() for parameter in entry.parameterDefinitions())


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    for page in PAGES:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert all(f"(docs/{page.name})" in readme for page in ROOT.glob("docs/*.md"))
