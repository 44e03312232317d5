"""The zip, in an empty profile, from the command line."""

import json
import os

import numpy as np
import pytest
from harness import qgis_process, shown_classes
from qgis.core import (
    QgsProcessingModelAlgorithm,
    QgsProcessingModelChildAlgorithm,
    QgsProcessingModelOutput,
    QgsRasterLayer,
)
from qgis.core import QgsProcessingModelChildParameterSource as Source
from scenery import SAMPLES, TRUTH, checks, paint, points, read, records, write_raster, write_vector
from stac_service import EXTENT, LEFT, RIGHT
from test_parcels import TRUE, rows

IMAGE, TRAINING, REFERENCE = (
    SAMPLES / n for n in ("landsat.tif", "training.gpkg", "reference.gpkg")
)
LABELS = {"TRAINING": TRAINING, "CLASS_FIELD": "class"}


def results(done):
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["results"]


def refusal(done):
    assert done.returncode == 1
    assert "Traceback" not in done.stderr
    return done.stderr


def hiding(env, folder, *modules):
    for module in modules:
        (folder / f"{module}.py").write_text(f"raise ImportError('no {module} here')")
    return env | {"PYTHONPATH": os.pathsep.join([str(folder), env["PYTHONPATH"]])}


def test_the_samples_map_without_scikit_learn(installed, tmp_path, qgis_app):
    env, output = hiding(installed, tmp_path, "sklearn", "threadpoolctl"), tmp_path / "a map é.tif"
    done = qgis_process("bagging", env, INPUT=IMAGE, **LABELS, VALIDATION=REFERENCE, OUTPUT=output)
    assert results(done)["VALIDATION_ACCURACY"] > 0.6
    assert set(np.unique(read(output))) == set(range(8))
    assert shown_classes(QgsRasterLayer(str(output)))[-1] == (7, "water", "#0077bb")
    message = refusal(qgis_process("bkmsvm", env, INPUT=IMAGE, OUTPUT=output))
    assert "no sklearn here" in message
    assert "install" in message.split("restart QGIS:")[1]


def test_applying_and_assessing_need_only_numpy_and_gdal(installed, toolbox):
    model = toolbox.bagging(MODEL=toolbox.path("model.json"), LEARNER="svm")["MODEL"]
    env = hiding(installed, toolbox.folder, "sklearn", "threadpoolctl", "scipy", "matplotlib")
    output, reference = toolbox.path("applied.tif"), write_vector(toolbox.path("r.gpkg"), checks())
    results(qgis_process("applymodel", env, INPUT=toolbox.image, MODEL=model, OUTPUT=output))
    done = qgis_process("accuracy", env, MAP=output, REFERENCE=reference, CLASS_FIELD="class")
    assert (results(done)["OVERALL_ACCURACY"], results(done)["KAPPA"]) == (1, 1)
    assert "scipy" in refusal(qgis_process("bagging", env, INPUT=IMAGE, **LABELS, OUTPUT=output))


@pytest.mark.parametrize(
    ("changes", "expected"),
    [({"CLASS_FIELD": "nope"}, "no field"), ({"CONTEXT": "of"}, "CONTEXT")],
)
def test_bad_input_exits_with_1_and_no_traceback(installed, tmp_path, changes, expected):
    parameters = {"INPUT": IMAGE, **LABELS, "OUTPUT": tmp_path / "map.tif", **changes}
    assert expected in refusal(qgis_process("bagging", installed, **parameters))
    assert not list(tmp_path.iterdir())


def test_the_model_that_classifies_sieves_and_assesses(installed, tmp_path):
    inputs = {"image": IMAGE, "training": TRAINING, "class_field": "class", "reference": REFERENCE}
    names = {"classify:map": "map.tif", "sieve:sieved": "sieved.tif", "assess:table": "table.gpkg"}
    outputs = {key: tmp_path / name for key, name in names.items()}
    results(
        qgis_process(str(SAMPLES / "classify_sieve_assess.model3"), installed, **inputs, **outputs)
    )
    assert 0 < (read(tmp_path / "map.tif") != read(tmp_path / "sieved.tif")).mean() < 0.1
    forest = records(tmp_path / "table.gpkg")[2]
    assert forest["name"] == "forest"
    assert forest["users_accuracy"] > 0.6


def test_the_model_from_clusters_to_polygons(installed, tmp_path):
    outputs = {"sieve:sieved": tmp_path / "map.tif", "outline:polygons": tmp_path / "patches.gpkg"}
    model = str(SAMPLES / "clusters_to_polygons.model3")
    results(
        qgis_process(model, installed, image=IMAGE, clusters=4, names="1,wood,3,wood", **outputs)
    )
    patches = records(tmp_path / "patches.gpkg")
    assert {(each["cluster"], each["class"]) for each in patches} == {
        (1, "wood"),
        (2, "Cluster 2"),
        (4, "Cluster 4"),
    }
    hectares = np.count_nonzero(read(tmp_path / "map.tif")) * 28.5**2 / 1e4
    assert sum(each["hectares"] for each in patches) == pytest.approx(hectares, rel=0.002)


def test_the_model_from_two_dates_to_hectares(installed, tmp_path):
    cleared = TRUTH.copy()
    cleared[5:25, 5:25] = 2
    mistaken = np.where(np.arange(72) > 65, 3, cleared)
    layers = {
        "before": paint(),
        "after": paint(cleared, seed=1),
        "before_map": TRUTH.astype(np.uint8),
        "after_map": mistaken.astype(np.uint8),
    }
    inputs = {name: write_raster(tmp_path / f"{name}.tif", each) for name, each in layers.items()}
    names = {"sieve:change": "c.tif", "count:transitions": "t.tif", "count:hectares": "ha.gpkg"}
    outputs = {key: tmp_path / name for key, name in (names | {"sample:points": "p.gpkg"}).items()}
    results(
        qgis_process(str(SAMPLES / "change_to_hectares.model3"), installed, **inputs, **outputs)
    )
    forest = records(tmp_path / "ha.gpkg")[0]
    assert (forest["to 2"], forest["to 3"]) == (pytest.approx(4, abs=0.2), 0)


def test_from_an_extent_and_dates_to_a_map(installed, stac, tmp_path):
    stac.sentinel("2024-05-01", cloud=LEFT), stac.sentinel("2024-07-01", cloud=RIGHT)
    stac.sentinel("2024-09-01"), stac.sentinel("2024-09-30", cloud=np.s_[:])
    layer, output = tmp_path / "site.vrt", tmp_path / "map.tif"
    search = {"EXTENT": EXTENT, "START": "2024-05-01", "END": "2024-09-30", "CATALOG": stac.url}
    results(qgis_process("fetchimagery", installed, **search, OUTPUT=layer))
    assert len(read(layer)) == 3 * 5
    given = {"TRAINING": write_vector(tmp_path / "labels.gpkg", points()), "CLASS_FIELD": "class"}
    results(qgis_process("bagging", installed, INPUT=layer, **given, OUTPUT=output))
    assert (read(output) == TRUTH).mean() > 0.99


def test_a_model_from_an_old_map_sightings_and_parcels(installed, toolbox):
    model = QgsProcessingModelAlgorithm("jobs")
    given, result = Source.fromStaticValue, Source.fromChildOutput
    image = given([toolbox.image])
    sightings = write_vector(toolbox.path("seen.gpkg"), points()[10:])
    parcels = write_vector(toolbox.path("parcels.gpkg"), rows(), ("crop", "owner"))
    outputs = {name: toolbox.path(f"{name}.gpkg") for name in ("polygons", "classifyparcels")}
    steps = {
        "findclass": {"INPUT": image, "PRESENCE": given(sightings), "CLASS_BIAS": given(0.5)},
        "bagging": {"INPUT": image, "OLD_MAP": result("findclass", "OUTPUT")},
        "polygons": {
            "MAP": result("bagging", "OUTPUT"),
            "CLASSES": given("seen"),
            "MINIMUM_AREA": given(900),
        },
        "classifyparcels": {
            "INPUT": image,
            "PARCELS": given(parcels),
            "CLASS_FIELD": given("crop"),
        },
    }
    for entry, sources in steps.items():
        step = QgsProcessingModelChildAlgorithm(f"semilabel:{entry}")
        step.setChildId(entry)
        for name, source in sources.items():
            step.addParameterSources(name, [source])
        if entry in outputs:
            output = QgsProcessingModelOutput("out")
            output.setChildId(entry)
            output.setChildOutputName("OUTPUT")
            step.setModelOutputs({"out": output})
        model.addChildAlgorithm(step)
    model.updateDestinationParameters()
    model.toFile(toolbox.path("jobs.model3"))
    names = [each.name() for each in model.destinationParameterDefinitions()]
    assert len(names) == 2
    results(
        qgis_process(
            toolbox.path("jobs.model3"), installed, **dict(zip(names, sorted(outputs.values())))
        )
    )
    (lake,) = records(outputs["polygons"])
    assert lake["area_m2"] == pytest.approx((TRUTH == 3).sum() * 100, rel=0.05)
    assert [each["name"] for each in records(outputs["classifyparcels"])] == TRUE
