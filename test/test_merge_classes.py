import numpy as np
import pytest
from harness import shown_classes
from qgis.core import QgsPalettedRasterRenderer, QgsRasterLayer
from scenery import TRUTH, point, points, records, write_vector


@pytest.mark.parametrize("table", [[1, "Land", "urban", " land "], "Forest,Land,2,Land"])
def test_a_table_joins_classes_by_code_or_name(toolbox, clean, table):
    run = toolbox.run(
        "mergeclasses", MAP=clean["OUTPUT"], TABLE=table, OUTPUT=toolbox.path("m.tif")
    )
    assert [each[:2] for each in run.legend] == [(1, "Land"), (3, "water")]
    assert np.array_equal(run.map, np.where(clean.map == 3, 3, 1))


def test_clusters_named_in_the_legend_become_classes_of_the_usual_colours(toolbox, project):
    clusters = toolbox.bkmsvm(CLUSTER_COUNT=3)
    layer = project.addMapLayer(QgsRasterLayer(clusters["OUTPUT"], "clusters"))
    classes, wet = layer.renderer().classes(), clusters.map[50, 30]
    for each in classes:
        each.label = "water" if each.value == wet else "forest"
    layer.setRenderer(QgsPalettedRasterRenderer(layer.dataProvider(), 1, classes))
    run = toolbox.run("mergeclasses", MAP=layer.id(), OUTPUT=toolbox.path("m.tif"))
    legend = {
        name: (code, color) for code, name, color in shown_classes(QgsRasterLayer(run["OUTPUT"]))
    }
    assert {name: color for name, (_, color) in legend.items()} == {
        "water": "#2b83d6",
        "forest": "#1a7332",
    }
    assert ((run.map == legend["water"][0]) == (TRUTH == 3)).mean() > 0.99


@pytest.mark.parametrize("table", [["meadow", "grass"], [1, ""], [1]])
def test_a_row_that_cannot_be_followed_is_refused(toolbox, clean, table):
    def run():
        toolbox.run("mergeclasses", MAP=clean["OUTPUT"], TABLE=table, OUTPUT=toolbox.path("m.tif"))

    assert "1 forest, 2 urban, 3 water" in toolbox.refusal(run)


def test_suspect_labels_come_as_a_layer(toolbox):
    labels = write_vector(toolbox.path("wrong.gpkg"), [*points(), (point(50, 15), "urban")])
    run = toolbox.bagging(TRAINING=labels, SUSPECTS=toolbox.path("suspects.gpkg"))
    (found,) = records(run["SUSPECTS"].partition("|")[0])
    assert (found["feature"], found["labelled"], found["looks_like"]) == (16, "urban", "water")
