"""Where a table goes: to a file, which the job writes, or to a scratch layer or database."""

from __future__ import annotations

import re
from datetime import date, datetime, time
from pathlib import Path
from typing import Any, Callable

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsFeature,
    QgsFields,
    QgsGeometry,
    QgsProcessingContext,
)
from qgis.PyQt.QtCore import QByteArray, QDate, QDateTime, Qt, QTime

from ...core.labels.vector_files import layer_sizes
from ...core.output.publishing import unwritable
from ...core.output.table_file import LAYER_MARK
from ...core.table import Table
from ..compat import geometry_type, new_field
from ..request import Request

_OGR_DESTINATION = re.compile(r"""ogr:(?:dbname='(.+)' table="(.+?)"|(.+))""")
_TO_QT: dict[type, Callable[[Any], object]] = {
    bytes: QByteArray,
    date: lambda text: QDate.fromString(text, Qt.DateFormat.ISODate),
    time: lambda text: QTime.fromString(text, Qt.DateFormat.ISODateWithMs),
    datetime: lambda text: QDateTime.fromString(text, Qt.DateFormat.ISODateWithMs),
}


class TableOutput:
    """The feature sink `name`. Hand `file` to the job, and its table to `finish`."""

    def __init__(self, request: Request, name: str) -> None:
        self._request = request
        self._name = name
        destination = request.value(name)
        self.file: str | None = None
        if not request.has(name) or not isinstance(destination, str):
            return
        if parts := _OGR_DESTINATION.match(destination):
            self.file = parts[3] or f"{parts[1]}{LAYER_MARK}{parts[2]}"
        elif not re.match(r"\w\w+:|TEMPORARY_OUTPUT$", destination):
            self.file = (
                destination if LAYER_MARK in destination else self._request.layer_output(self._name)
            )

    def finish(self, table: Table) -> str | None:
        """The source of the layer that holds `table`, if one was asked for."""
        if self.file is None:
            return self._write_to_sink(table) if self._request.has(self._name) else None
        source = self.file
        if LAYER_MARK not in source and len(layer_sizes(source)) > 1:
            source += LAYER_MARK + Path(source).stem
        _load_instead(self._request.context, self._request.layer_output(self._name), source)
        return source

    def _write_to_sink(self, table: Table) -> str:
        fields = QgsFields()
        for name, kind in table.fields.items():
            fields.append(new_field(name, kind))
        crs = QgsCoordinateReferenceSystem.fromWkt(table.crs)
        sink, source = self._request.sink(
            self._name, fields, geometry_type(table.geometry_type), crs
        )
        if sink is None:
            raise unwritable(source, "")
        converted = [
            (at, _TO_QT[kind]) for at, kind in enumerate(table.fields.values()) if kind in _TO_QT
        ]
        for row, wkb in zip(table.rows, table.geometries()):
            feature = QgsFeature(fields)
            values = list(row)
            for at, convert in converted:
                values[at] = None if values[at] is None else convert(values[at])
            feature.setAttributes(values)
            if wkb:
                shape = QgsGeometry()
                shape.fromWkb(wkb)
                feature.setGeometry(shape)
            if not sink.addFeature(feature):
                raise unwritable(source, sink.lastError())
        return str(source)


def _load_instead(context: QgsProcessingContext, registered: str, source: str) -> None:
    if registered != source and context.willLoadLayerOnCompletion(registered):
        layers = context.layersToLoadOnCompletion()
        layers[source] = layers.pop(registered)
        context.setLayersToLoadOnCompletion(layers)
