"""A result keeps its fields, and is styled by the right one, whatever a format does to names."""

import numpy as np
import pytest
from osgeo import ogr
from qgis.core import QgsProcessingContext, QgsVectorLayer
from scenery import Listener

from semilabel.algorithms.layers.styling import style_areas
from semilabel.core.legend import cluster_legend
from semilabel.core.output.publishing import Outputs
from semilabel.core.output.table_file import TableFile
from semilabel.core.runtime.feedback import Progress
from semilabel.core.table import Table


@pytest.mark.parametrize(
    ("name", "stored", "styled"),
    [
        ("out.shp", {"map_number": int, "map_code_of_class": int}, "map_code_o"),
        ("out.kml", {"map_code_of_class": int, "name": int}, "map_code_of_class"),
        ("empty.geojson", {"map_code_of_class": int}, None),  # it has no geometry to draw
    ],
)
def test_the_style_finds_its_field_in_any_format(project, tmp_path, name, stored, styled):
    count = 0 if "empty" in name else 1
    square = bytes(ogr.CreateGeometryFromWkt("POLYGON ((0 0, 9 0, 9 9, 0 0))").ExportToWkb())
    table = Table(stored, [[1] * len(stored)] * count, crs="EPSG:32633", polygons=[square] * count)
    path = str(tmp_path / name)
    heard = Listener()
    with Outputs([], Progress(heard)) as outputs:
        TableFile(outputs, path).write(table)
    context = QgsProcessingContext()
    context.addLayerToLoadOnCompletion(path, context.LayerDetails("out", project))
    style_areas(context, path, table, cluster_legend(1), "map_code_of_class")
    layer = project.addMapLayer(QgsVectorLayer(path))
    context.layerToLoadOnCompletionDetails(path).postProcessor()._apply(layer)
    renderer = layer.renderer()
    assert (renderer.classAttribute() if renderer else None) == styled
    assert ("other names" in heard.log) == name.endswith(".shp")


@pytest.mark.parametrize("suffix", [".kml", ".gml"])
@pytest.mark.parametrize("field", ['R"D', "R&D", "R<D"])
def test_markup_in_a_fields_name_is_replaced_and_said(tmp_path, suffix, field):
    table = Table({field: str}, [["kept"]], np.array([[500000.0, 5000000.0]]), "EPSG:32633")
    path = str(tmp_path / f"out{suffix}")
    heard = Listener()
    with Outputs([], Progress(heard)) as outputs:
        TableFile(outputs, path).write(table)
    assert [feature["R_D"] for feature in QgsVectorLayer(path).getFeatures()] == ["kept"]
    assert f"{field} → R_D" in heard.log
