import re
from pathlib import Path

import pytest
from scenery import box, checks, point, points, write_vector


def page(run):
    html = Path(run["REPORT"]).read_text(encoding="utf-8")
    assert all(link.startswith("data:") for link in re.findall(r'(?:src|href)="([^"]*)', html))
    return html


def test_bagging_report_with_validation(toolbox):
    rows = [
        (box(0, 0, 10, 10), "forest"),
        (box(0, 50, 3, 60), "Urban"),
        (box(56, 0, 57, 9), "urban"),
    ]
    validation = write_vector(toolbox.path("v.gpkg"), rows, ["truth"])
    run = toolbox.bagging(
        VALIDATION=validation, VALIDATION_FIELD="truth", REPORT=toolbox.path("r.html")
    )
    html = page(run)
    assert run["VALIDATION_ACCURACY"] == pytest.approx(129 / 138)
    assert "93.5% of 138 validation pixels" in html
    assert "Another 1 were left out" in html
    assert f"<td>{(run.map == 3).sum() / 100:.1f}</td>" in html
    for part in ("Labels used", "Spectral signatures", "number of members", "MEMBERS", "Bruzzone"):
        assert part in html


def test_validation_never_counts_a_training_polygons_pixels(toolbox):
    rows = [(box(0, 0, 30, 30), "forest"), *points()[5:]]
    training = write_vector(toolbox.path("t.gpkg"), rows)
    validation = write_vector(toolbox.path("v.gpkg"), [rows[0], (point(58, 1), "water")])
    assert "of 1 pixels" in toolbox.bagging(TRAINING=training, VALIDATION=validation).log
    assert "separate labels" in toolbox.refusal(toolbox.bagging, VALIDATION=toolbox.labels)


def test_bkm_svm_report_validates_clusters_by_overlap(toolbox):
    held_out = {"VALIDATION": toolbox.labels, "VALIDATION_FIELD": "class"}
    run = toolbox.bkmsvm(CLUSTER_COUNT=3, REPORT=toolbox.path("r.html"), **held_out)
    assert run["VALIDATION_ACCURACY"] == 1
    for part in ("confident regions", "SVM parameter grid", "Bian"):
        assert part in page(run)


def test_accuracy_report(toolbox, clean):
    inputs = {
        "MAP": clean["OUTPUT"],
        "REFERENCE": write_vector(toolbox.path("r.gpkg"), checks()),
        "CLASS_FIELD": "class",
    }
    html = page(toolbox.run("accuracy", **inputs, REPORT=toolbox.path("r.html")))
    for part in (
        "100.0% (74.7–100.0) area-adjusted",
        "The two differ",
        "probability sample",
        "Olofsson",
    ):
        assert part in html


def test_validation_classes_that_the_map_lacks_are_named(toolbox):
    validation = write_vector(
        toolbox.path("v.gpkg"), [(point(1, 1), "Wald"), (point(1, 60), "urban")]
    )
    assert "Only the validation labels have “Wald”" in toolbox.bagging(VALIDATION=validation).log
