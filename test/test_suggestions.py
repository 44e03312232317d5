import numpy as np
import processing
import pytest
from qgis.core import QgsVectorLayer
from scenery import NAMES, PLACES, TRUTH, UTM, box, paint, pixel, points, write_raster, write_vector
from scipy import ndimage

from semilabel.core.labels.vector_files import layer_sizes, read_labels
from semilabel.core.output.table_file import POINT_SUFFIXES


@pytest.fixture
def suggest(toolbox):
    def run(**parameters):
        inputs = {"INPUT": [toolbox.image], "OUTPUT": "memory:", **parameters}
        layer = toolbox.run("suggestlabels", **inputs)["OUTPUT"]
        return layer, [pixel(*each.geometry().asPoint()) for each in layer.getFeatures()]

    return run


def test_without_labels_the_first_points_cover_every_kind_of_land(suggest):
    layer, places = suggest(COUNT=3)
    assert {TRUTH[place] for place in places} == {1, 2, 3}
    assert layer.fields().names() == ["rank", "predicted", "runner_up", "confidence", "class"]


@pytest.mark.parametrize("labelled", [5, 10])
def test_the_first_points_go_where_no_label_resembles_the_land(toolbox, suggest, labelled):
    training = write_vector(toolbox.path("some.gpkg"), points()[:labelled])
    _, places = suggest(TRAINING=training, CLASS_FIELD="class", COUNT=2)
    assert 3 in {TRUTH[place] for place in places}


def test_points_are_ranked_new_and_off_mixed_edges(toolbox, suggest):
    blurred = ndimage.uniform_filter(paint(noise=0).astype(np.float32), (1, 3, 3))
    noise = np.random.default_rng(0).normal(0, 3, blurred.shape)
    toolbox.image = write_raster(toolbox.path("mixed.tif"), blurred + noise)
    layer, places = suggest(TRAINING=toolbox.labels, CLASS_FIELD="class", COUNT=12)
    mixed = ndimage.maximum_filter(TRUTH, 3) != ndimage.minimum_filter(TRUTH, 3)
    assert len(set(places) - set(PLACES)) == 12
    assert not any(mixed[place] for place in places)
    for rank, (each, place) in enumerate(zip(layer.getFeatures(), places), 1):
        assert (each["rank"], each["predicted"]) == (rank, NAMES[TRUTH[place]])
        assert each["runner_up"] in set(NAMES.values()) - {each["predicted"]}
        assert 1 / 3 < each["confidence"] <= 1


def test_candidates_limit_the_points_and_not_what_is_learned(toolbox, suggest):
    reach = np.zeros(TRUTH.shape, np.uint8)
    reach[44:47, 12:15] = 1
    areas = [
        write_vector(toolbox.path("reach.gpkg"), [(box(44, 12, 47, 15), 1)]),
        write_raster(toolbox.path("reach.tif"), reach),
    ]
    for area in areas:
        layer, places = suggest(TRAINING=toolbox.labels, CLASS_FIELD="class", CANDIDATES=area)
        assert len(places) == 9
        assert all(reach[place] for place in places)
        assert {each["predicted"] for each in layer.getFeatures()} == {"water"}
    assert all(row < 10 for row, _ in suggest(EXTENT=f"500000,500720,4999900,5000000 [{UTM}]")[1])


def test_the_empty_field_matches_the_training_layers_so_that_they_merge(toolbox):
    training = write_vector(toolbox.path("c.gpkg"), points({1: 1, 2: 2, 3: 3}), ["Cover"])
    inputs = {"INPUT": [toolbox.image], "TRAINING": training, "CLASS_FIELD": "Cover"}
    path = toolbox.run("suggestlabels", **inputs, OUTPUT=toolbox.path("next.gpkg"))["OUTPUT"]
    layer = QgsVectorLayer(path)
    assert layer.fields().field("Cover").isNumeric()
    assert not any(each["Cover"] for each in layer.getFeatures())
    merged = processing.run(
        "native:mergevectorlayers", {"LAYERS": [training, path], "OUTPUT": "memory:"}
    )
    assert (
        "skipped 10 feature(s)"
        in toolbox.bagging(TRAINING=merged["OUTPUT"], CLASS_FIELD="Cover").log
    )


@pytest.mark.parametrize("suffix", POINT_SUFFIXES)
def test_every_format_offered_keeps_the_points(toolbox, suffix):
    path = toolbox.run("suggestlabels", INPUT=[toolbox.image], OUTPUT=toolbox.path(f"p{suffix}"))[
        "OUTPUT"
    ]
    features = read_labels(path, "rank").features
    assert sorted(int(each.value) for each in features) == list(range(1, 11))
    assert len({each.geometry for each in features}) == 10


def test_points_can_join_the_labels_geopackage_as_a_new_table(toolbox):
    inputs = {"INPUT": [toolbox.image], "TRAINING": toolbox.labels, "CLASS_FIELD": "class"}
    toolbox.run(
        "suggestlabels", **inputs, OUTPUT=f"ogr:dbname='{toolbox.labels}' table=\"next\" (geom)"
    )
    assert layer_sizes(toolbox.labels) == {"labels": 15, "next": 10}
