"""Makes, finds and reads the layers that hold the labels."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from qgis.core import (
    QgsCategorizedSymbolRenderer,
    QgsCoordinateReferenceSystem,
    QgsField,
    QgsFields,
    QgsMapLayer,
    QgsProcessingContext,
    QgsProcessingFeatureSource,
    QgsProject,
    QgsVectorFileWriter,
    QgsVectorLayer,
    QgsWkbTypes,
)

from ..algorithms.compat import LINE_LAYER, POINT_LAYER, POLYGON_LAYER, plain
from ..algorithms.layers.labels import describe_labels
from ..algorithms.layers.placement import show_above_rasters
from ..core import Labels
from ..core.labels.class_list import LabelClass
from ..core.labels.class_values import class_key
from ..core.labels.classes import sort_into_classes
from ..core.labels.vector_files import layer_sizes
from ..core.output.publishing import unwritable
from ..core.runtime.errors import LabelError
from ..core.runtime.feedback import Progress
from ..core.runtime.translation import tr

# For each kind of geometry, its table in the labels' GeoPackage.
TABLES = {
    POINT_LAYER: ("points", QgsWkbTypes.Type.Point),
    LINE_LAYER: ("strokes", QgsWkbTypes.Type.LineString),
    POLYGON_LAYER: ("polygons", QgsWkbTypes.Type.Polygon),
}


def existing_layers(project: QgsProject, path: str) -> list[QgsVectorLayer]:
    """The label layers that the GeoPackage at `path` holds from an earlier day, in the project."""
    tables = layer_sizes(path) if Path(path).is_file() else {}
    return [_in_project(project, path, table) for table, _ in TABLES.values() if table in tables]


def new_layer(
    project: QgsProject, path: str, kind: object, field: QgsField, crs: QgsCoordinateReferenceSystem
) -> QgsVectorLayer:
    """Adds the table for a `kind` of geometry to the GeoPackage at `path`, and to the project."""
    table, geometry = TABLES[kind]
    if table not in layer_sizes(path):
        options, fields = QgsVectorFileWriter.SaveVectorOptions(), QgsFields()
        options.driverName, options.layerName = "GPKG", table
        if Path(path).exists():
            actions = QgsVectorFileWriter.ActionOnExistingFile
            options.actionOnExistingFile = actions.CreateOrOverwriteLayer
        fields.append(field)
        writer = QgsVectorFileWriter.create(
            path, fields, geometry, crs, project.transformContext(), options
        )
        if writer.hasError() != QgsVectorFileWriter.WriterError.NoError:
            raise unwritable(path, writer.errorMessage())
        del writer  # closes the file
    return _in_project(project, path, table)


def check_writable(layer: QgsVectorLayer, field: str) -> None:
    """Stops unless labels can be added to `layer`, with their class in `field`."""
    if layer.fields().lookupField(field) < 0:
        raise LabelError(
            tr("“{layer}” has no field “{field}”.").format(layer=layer.name(), field=field)
        )
    if not layer.isValid() or not layer.supportsEditing() or layer.geometryType() not in TABLES:
        raise LabelError(
            tr("“{layer}” cannot be edited. Save it as a GeoPackage, and use that.").format(
                layer=layer.name()
            )
        )


def read_layers(layers: Sequence[QgsVectorLayer], field: str, image: QgsMapLayer) -> list[Labels]:
    """The labels, just as a toolbox entry would read them."""
    context = QgsProcessingContext()
    context.setProject(image.project())
    return [
        describe_labels(
            context, QgsProcessingFeatureSource(layer, context), layer, (field, "", ""), [image]
        )
        for layer in layers
    ]


def classes_in(labels: Sequence[Labels]) -> list[LabelClass]:
    """The classes that `labels` have, with the names and colours of their style."""
    legend = sort_into_classes(labels, Progress()).legend if labels else ()
    return [LabelClass(each.label or each.code, each.name, each.color) for each in legend]


def in_legend_order(
    classes: Sequence[LabelClass], layers: Sequence[QgsVectorLayer]
) -> list[LabelClass]:
    """So that the class keys stay what they were when the layers were styled."""
    renderers = [layer.renderer() for layer in layers]
    styled = [each for each in renderers if isinstance(each, QgsCategorizedSymbolRenderer)]
    keys = [class_key(plain(category.value())) for each in styled for category in each.categories()]
    return sorted(
        classes, key=lambda each: [*keys, class_key(each.value)].index(class_key(each.value))
    )


def _in_project(project: QgsProject, path: str, table: str) -> QgsVectorLayer:
    source = f"{path}|layername={table}"
    for layer in project.mapLayers().values():
        if layer.source() == source:
            return layer
    layer = project.addMapLayer(QgsVectorLayer(source, f"{Path(path).stem}: {table}", "ogr"))
    show_above_rasters(layer)
    return layer
