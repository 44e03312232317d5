from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from osgeo import gdal
from qgis.core import (
    QgsCategorizedSymbolRenderer,
    QgsMarkerSymbol,
    QgsRasterLayer,
    QgsRendererCategory,
    QgsRuleBasedRenderer,
    QgsVectorLayer,
)
from scenery import NAMES, points, write_vector

from semilabel.core.legend import PALETTE, complete_colors

COLORS = ["#00aa00", "#aa0000", "#0000aa"]
STYLED = list(zip(NAMES, NAMES.values(), COLORS))


def categorized(values, field="class"):
    symbols = [QgsMarkerSymbol.createSimple({"color": color}) for color in COLORS]
    categories = list(map(QgsRendererCategory, values, symbols, NAMES.values()))
    return QgsCategorizedSymbolRenderer(field, categories)


def test_a_map_opens_with_exactly_its_classes(clean):
    assert clean.legend == list(zip(NAMES, NAMES.values(), ["#1a7332", "#cc3333", "#2b83d6"]))
    assert QgsRasterLayer(clean["CONFIDENCE"]).renderer().type() == "singlebandpseudocolor"


def test_other_software_finds_the_legend_too(clean):
    dataset = gdal.Open(clean["OUTPUT"])
    band = dataset.GetRasterBand(1)
    assert gdal.Info(dataset, format="json")["bands"][0]["categories"] == ["", *NAMES.values()]
    assert band.GetColorTable().GetColorEntry(1) == (0x1A, 0x73, 0x32, 255)
    assert band.GetDefaultRAT().GetValueAsString(2, 1) == "water"


@pytest.mark.parametrize("rules", [False, True])
def test_colours_and_names_come_from_the_layers_style(toolbox, project, rules):
    layer = QgsVectorLayer(write_vector(toolbox.path("codes.gpkg"), points({1: 1, 2: 2, 3: 3})))
    renderer = categorized(["1", "2", "3"])
    layer.setRenderer(QgsRuleBasedRenderer.convertFromRenderer(renderer) if rules else renderer)
    project.addMapLayer(layer)
    assert toolbox.bagging(TRAINING=layer).legend == STYLED


def test_a_layer_given_as_a_path_brings_its_saved_style_and_keeps_it(toolbox):
    layer = QgsVectorLayer(toolbox.labels)
    layer.setRenderer(categorized(NAMES.values()))
    layer.saveNamedStyle(toolbox.path("labels.qml"))
    saved = Path(toolbox.path("labels.qml")).read_bytes()
    assert toolbox.bagging().legend == STYLED
    run = toolbox.bagging(OUTPUT=toolbox.path("labels.tif"))
    assert Path(toolbox.path("labels.qml")).read_bytes() == saved
    assert "belongs to another layer" in run.log


def test_colours_from_a_field_and_the_usual_one_for_the_rest(toolbox):
    typed = {"forest": " Forest Green", "urban": "170, 0, 0", "water": "blueish"}
    rows = [(wkt, name, typed[name]) for wkt, name in points()]
    training = write_vector(toolbox.path("colours.gpkg"), rows, ("class", "colour"))
    run = toolbox.bagging(TRAINING=training, COLOR_FIELD="colour")
    assert [color for _, _, color in run.legend] == ["#228b22", "#aa0000", "#2b83d6"]
    assert "“blueish” is not a colour" in run.log


# Machado, Oliveira and Fernandes (2009), at full severity.
VISIONS = {
    "normal": np.eye(3),
    "protan": [[0.1523, 1.0526, -0.2049], [0.1145, 0.7863, 0.0992], [-0.0039, -0.0481, 1.0520]],
    "deutan": [[0.3673, 0.8606, -0.2280], [0.2801, 0.6725, 0.0474], [-0.0118, 0.0429, 0.9689]],
    "tritan": [[1.2555, -0.0767, -0.1788], [-0.0784, 0.9308, 0.1476], [0.0047, 0.6914, 0.3039]],
}
TO_XYZ = [[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]]


@pytest.mark.parametrize("vision", VISIONS)
def test_sixteen_colours_can_be_told_apart(vision):
    rgb = np.array([list(bytes.fromhex(color[1:])) for color in PALETTE[:16]]).T / 255
    linear = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    xyz = TO_XYZ @ np.clip(VISIONS[vision] @ linear, 0, 1) / np.sum(TO_XYZ, axis=1)[:, None]
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116)
    lab = np.column_stack([116 * y, 500 * (x - y), 200 * (y - z)])
    assert len(lab) == 16
    assert min(np.linalg.norm(a - b) for a, b in combinations(lab, 2)) > 12


def test_a_usual_colour_is_given_once_and_the_rest_differ_from_it():
    names = ["Open water", "river", "non-forest", "Mixed Forest"]
    colors = complete_colors(names, [""] * 4)
    assert (colors[0], colors[3]) == ("#2b83d6", "#1a7332")
    assert colors[1:3] == ["#ee9900", "#eeee77"]
