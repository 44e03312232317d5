"""Makes and checks the layers that hold labels and edits."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from qgis.core import (
    QgsCategorizedSymbolRenderer,
    QgsCoordinateReferenceSystem,
    QgsField,
    QgsFields,
    QgsMapLayer,
    QgsPalettedRasterRenderer,
    QgsProject,
    QgsVectorFileWriter,
    QgsVectorLayer,
)

from ..algorithms import compat
from ..core.labels.class_list import LabelClass
from ..core.labels.class_values import class_key
from ..core.labels.fields import STEP_FIELD
from ..core.labels.revisions import LABEL_FIELD
from ..core.labels.vector_files import layer_sizes
from ..core.legend import MapClass, tidy
from ..core.mapping.recipe import EDITS, REVISIONS, TRAINING, LabelLayer
from ..core.output.publishing import unwritable
from ..core.runtime.errors import LabelError
from ..core.runtime.translation import tr

# For each role and kind of geometry, its table in the labels' GeoPackage.
TABLES = {
    (TRAINING, compat.POINT_LAYER): ("points", compat.POINT_GEOMETRY),
    (TRAINING, compat.LINE_LAYER): ("strokes", compat.LINE_GEOMETRY),
    (TRAINING, compat.POLYGON_LAYER): ("polygons", compat.POLYGON_GEOMETRY),
    (EDITS, compat.POLYGON_LAYER): ("edits", compat.POLYGON_GEOMETRY),
    (REVISIONS, compat.POINT_LAYER): ("revisions", compat.POINT_GEOMETRY),
}


def own_layers(path: str, field: str) -> list[LabelLayer]:
    """The panel's tables that the GeoPackage at `path` already holds."""
    tables = layer_sizes(path) if Path(path).is_file() else {}
    return [
        LabelLayer(role, path, f"|layername={table}", field, "")
        for (role, _), (table, _) in TABLES.items()
        if table in tables
    ]


def new_layer(
    project: QgsProject,
    path: str,
    role: str,
    kind: object,
    field: QgsField,
    crs: QgsCoordinateReferenceSystem,
) -> LabelLayer:
    """Adds the table for a `role` and a `kind` of geometry to the GeoPackage at `path`."""
    table, geometry = TABLES[role, kind]
    if table not in layer_sizes(path):
        options = QgsVectorFileWriter.SaveVectorOptions()
        fields = QgsFields()
        options.driverName = "GPKG"
        options.layerName = table
        if Path(path).exists():
            actions = QgsVectorFileWriter.ActionOnExistingFile
            options.actionOnExistingFile = actions.CreateOrOverwriteLayer
        fields.append(field)
        if role == TRAINING:
            fields.append(compat.new_field(STEP_FIELD, int))
        if role == REVISIONS:
            fields.append(compat.new_field(LABEL_FIELD, str))
        writer = QgsVectorFileWriter.create(
            path, fields, geometry, crs, project.transformContext(), options
        )
        if writer.hasError() != QgsVectorFileWriter.WriterError.NoError:
            raise unwritable(path, writer.errorMessage())
        del writer  # closes the file
    return LabelLayer(role, path, f"|layername={table}", field.name(), "")


def step_column_of(layer: QgsVectorLayer) -> int:
    """The number of its field for the order of clicks, which it is given if need be, or -1."""
    if layer.fields().lookupField(STEP_FIELD) < 0 and not layer.isEditable():
        layer.dataProvider().addAttributes([compat.new_field(STEP_FIELD, int)])
        layer.updateFields()
    return int(layer.fields().lookupField(STEP_FIELD))


def last_step_in(layer: QgsVectorLayer) -> int:
    """The highest step among the layer's labels, or 0 if they are all of the first batch."""
    column = layer.fields().lookupField(STEP_FIELD)
    values = layer.uniqueValues(column) if column >= 0 else ()
    steps = (class_key(compat.plain(value)) for value in values)
    return max((step for step in steps if isinstance(step, int)), default=0)


def check_field(layer: QgsVectorLayer, field: str) -> None:
    """Stops unless `layer` has `field`."""
    if layer.fields().lookupField(field) < 0:
        raise LabelError(
            tr("“{layer}” has no field “{field}”.").format(layer=layer.name(), field=field)
        )


def check_writable(layer: QgsVectorLayer, field: str) -> None:
    """Stops unless labels can be added to `layer`, with their class in `field`."""
    check_field(layer, field)
    if not layer.supportsEditing() or (TRAINING, layer.geometryType()) not in TABLES:
        raise LabelError(
            tr("“{layer}” cannot be edited. Save it as a GeoPackage, and use that.").format(
                layer=layer.name()
            )
        )


def shown_classes(layer: QgsMapLayer) -> list[MapClass]:
    """The legend of a class map or a categorised layer. A class without a code has -1."""
    renderer = layer.renderer() if hasattr(layer, "renderer") else None
    entries = []
    if isinstance(renderer, QgsPalettedRasterRenderer):
        entries = [(each.value, each.label, each.color) for each in renderer.classes()]
    elif isinstance(renderer, QgsCategorizedSymbolRenderer):
        entries = [
            (compat.plain(c.value()), c.label(), c.symbol().color()) for c in renderer.categories()
        ]
    classes = []
    for value, name, color in entries:
        key = class_key(value)
        if key is not None:
            code = key if isinstance(key, int) else -1
            classes.append(MapClass(code, tidy(name or value), color.name(), tidy(value)))
    return classes


def in_legend_order(
    classes: Sequence[LabelClass], layers: Sequence[QgsVectorLayer]
) -> list[LabelClass]:
    """The `classes` in the order of the `layers`' legends. Named ones are numbered that way."""
    keys = [class_key(each.label) for layer in layers for each in shown_classes(layer)]

    def place_of(label: LabelClass) -> int:
        key = class_key(label.value)
        return keys.index(key) if key in keys else len(keys)

    ordered = sorted(classes, key=place_of)
    if any(isinstance(each.value, int) for each in classes):
        return ordered
    return [LabelClass(c.value, c.name, c.color, code) for code, c in enumerate(ordered, 1)]


def hold_open(layer: QgsVectorLayer) -> None:
    """Opens a GeoPackage for update. QGIS reads without locks, which fails after any write."""
    if layer.storageType() == "GPKG":
        layer.dataProvider().enterUpdateMode()
        layer.dataProvider().reloadData()


def let_go(layer: QgsVectorLayer) -> None:
    """Lets a GeoPackage take in its journal, so that it can be copied as one file."""
    if layer.storageType() == "GPKG":
        layer.dataProvider().leaveUpdateMode()
