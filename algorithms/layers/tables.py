"""Writes a job's table to a feature sink: a file, a database or a scratch layer."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Callable

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsFeature,
    QgsField,
    QgsFields,
    QgsGeometry,
    QgsPointXY,
    QgsVectorFileWriter,
)

from ...core import Image, Labels
from ...core.inputs import Area, FilePath, as_raster
from ...core.labels.vector_files import layer_sizes
from ...core.output.publishing import Outputs, also_an_input, unwritable
from ...core.output.table import Table
from ...core.runtime.feedback import Progress
from ...core.runtime.translation import tr
from ..compat import NO_GEOMETRY, POINT_GEOMETRY, WRITER_OK, new_field
from ..request import Request

WriteTable = Callable[..., "str | None"]

POINT_SUFFIXES = (".gpkg", ".shp", ".geojson", ".csv", ".fgb", ".kml", ".gml", ".sqlite")
TABLE_SUFFIXES = (".gpkg", ".csv", ".xlsx", ".ods", ".geojson", ".sqlite")


def input_files(*inputs: Image | Labels | Area | None) -> list[FilePath]:
    files: list[FilePath] = []
    for each in inputs:
        if isinstance(each, Image):
            files += input_files(*map(as_raster, each.rasters), each.mask)
        elif each:
            files.append(each.path)
    return files


@contextmanager
def table_output(
    request: Request,
    name: str,
    inputs: Sequence[FilePath],
    suffixes: Sequence[str] = POINT_SUFFIXES,
) -> Iterator[WriteTable]:
    """Checks the destination at once, and yields `write(table, empty_field=None) -> layer source`.

    A file only takes its name when the block ends without an error.
    """
    destination = request.value(name)
    if not request.has(name):
        yield lambda *_: None
    elif not isinstance(destination, str) or re.match(r"\w\w+:|TEMPORARY_OUTPUT$", destination):
        _refuse_input_table(str(destination), inputs)
        yield lambda table, empty_field=None: _write_to_sink(request, name, table, empty_field)
    else:
        path = request.get("OutputLayer", name)
        with Outputs(inputs, Progress()) as outputs:
            staged = outputs.stage(path, suffixes)

            def write(table: Table, empty_field: QgsField | None = None) -> str:
                _write_file(request, staged, table, empty_field)
                return str(path)

            yield write


def _refuse_input_table(destination: str, inputs: Sequence[FilePath]) -> None:
    """A new table may join a GeoPackage that is an input, but may replace none in it."""
    parts = re.match(r"""ogr:(?:dbname='(.+)' table="(.+?)"|(.+))""", destination)
    if not parts:
        return
    path = Path(parts[1] or parts[3])
    table = parts[2] or path.stem
    is_input = any(path.resolve() == Path(each).resolve() for each in inputs)
    if is_input and (not parts[2] or table.lower() in map(str.lower, layer_sizes(path))):
        raise also_an_input(f"{path} ({table})")


def _write_to_sink(request: Request, name: str, table: Table, empty_field: QgsField | None) -> str:
    fields = _fields(table, empty_field)
    sink, source = request.get("Sink", name, fields, *_geometry_kind(table))
    if sink is None or not sink.addFeatures(_features(table, fields, as_text=False)):
        raise unwritable(source, sink.lastError() if sink else "")
    return str(source)


def _write_file(request: Request, path: Path, table: Table, empty_field: QgsField | None) -> None:
    fields, as_text = _fields(table, empty_field), path.suffix.lower() == ".csv"
    options = QgsVectorFileWriter.SaveVectorOptions()
    options.driverName = QgsVectorFileWriter.driverForExtension(path.suffix.lower())
    options.fileEncoding = "UTF-8"
    options.layerOptions = ["GEOMETRY=AS_XY"] if as_text and table.points is not None else []
    writer = QgsVectorFileWriter.create(
        str(path), fields, *_geometry_kind(table), request.context.transformContext(), options
    )
    written = writer.hasError() == WRITER_OK and writer.addFeatures(
        _features(table, fields, as_text)
    )
    written, reason = written and writer.flushBuffer(), writer.errorMessage()
    del writer  # closes the file, and may fail without a word
    if not written or (table.rows and sum(layer_sizes(path).values()) != len(table.rows)):
        raise unwritable(path.name, reason or tr("the file is incomplete"))


def _geometry_kind(table: Table) -> tuple[Any, QgsCoordinateReferenceSystem]:
    kind = NO_GEOMETRY if table.points is None else POINT_GEOMETRY
    return kind, QgsCoordinateReferenceSystem.fromWkt(table.crs)


def _fields(table: Table, empty_field: QgsField | None) -> QgsFields:
    fields = QgsFields()
    taken = empty_field.name().lower() if empty_field is not None else ""
    for name, kind in table.fields.items():
        fields.append(new_field(f"{name}_" if name == taken else name, kind))
    if empty_field is not None:
        fields.append(empty_field)
    return fields


def _features(table: Table, fields: QgsFields, as_text: bool) -> list[QgsFeature]:
    features = []
    for index, row in enumerate(table.rows):
        feature = QgsFeature(fields)
        for column, value in enumerate(row):
            # A spreadsheet would run a class name such as "=1+1" as a formula.
            is_formula = as_text and isinstance(value, str) and re.match(r"[=+@-](?!\d+$)", value)
            feature.setAttribute(column, f"'{value}" if is_formula else value)
        if table.points is not None:
            feature.setGeometry(QgsGeometry.fromPointXY(QgsPointXY(*table.points[index].tolist())))
        features.append(feature)
    return features
