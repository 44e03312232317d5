"""Attribute tables as people make them: finds the fields, and points in coordinate columns."""

from __future__ import annotations

import struct
from collections.abc import Sequence

from ..inputs import LabelFeature
from ..legend import name_key, tidy
from ..runtime.errors import LabelError
from ..runtime.translation import tr

# As people, R and spreadsheets fill a gap.
MISSING = frozenset({"", "-", "na", "n/a", "#n/a", "nan", "null"})

_DEGREE_COLUMNS = (("longitude", "lon", "long", "lng"), ("latitude", "lat"))
_MAP_COLUMNS = (("x", "easting"), ("y", "northing"))


class LabelColumns:
    """Turns a layer's rows into labels. `wanted` names its class, name and colour fields."""

    def __init__(
        self, layer: str, fields: Sequence[str], wanted: Sequence[str], has_geometry: bool
    ) -> None:
        self._layer, self._fields, self._is_table = layer, list(fields), not has_geometry
        self._value = self._find(wanted[0])
        self._extras = [self._find(each) if each else None for each in wanted[1:]]
        self.class_field = fields[self._value]
        self._position: tuple[int, int] | None
        self._position, self.in_degrees = (None, False) if has_geometry else self._find_position()

    def feature(self, feature_id: int, row: Sequence[object], wkb: bytes | None) -> LabelFeature:
        name, color = (None if index is None else row[index] for index in self._extras)
        geometry = self._point(*(row[i] for i in self._position)) if self._position else wkb
        return LabelFeature(feature_id, geometry, row[self._value], name, color)

    def _find(self, wanted: str) -> int:
        if wanted in self._fields:
            return self._fields.index(wanted)
        alike = [i for i, name in enumerate(self._fields) if name_key(name) == name_key(wanted)]
        if len(alike) == 1:
            return alike[0]
        if wanted:
            problem = tr("“{layer}” has no field “{field}”. Choose one of: {fields}.")
        else:
            problem = tr("No class field was chosen for “{layer}”. Choose one of: {fields}.")
        if self._is_table:
            problem += " " + tr("The file's first row must name the columns.")
        raise LabelError(
            problem.format(layer=self._layer, field=wanted, fields=", ".join(self._fields))
        )

    def _find_position(self) -> tuple[tuple[int, int], bool]:
        keys = [name_key(name) for name in self._fields]
        for columns in (_DEGREE_COLUMNS, _MAP_COLUMNS):
            x, y = ([i for i, key in enumerate(keys) if key in names] for names in columns)
            if x and y:
                return (x[0], y[0]), columns is _DEGREE_COLUMNS
        raise LabelError(
            tr(
                "“{layer}” has no geometry, and no coordinate columns among: {fields}. Start the "
                "file with a header row that names them longitude and latitude, or X and Y."
            ).format(layer=self._layer, fields=", ".join(self._fields))
        )

    def _point(self, *coordinates: object) -> bytes | None:
        texts = [tidy(each) for each in coordinates]
        if any(text.lower() in MISSING for text in texts):
            return None
        try:
            x, y = (float(text.replace(",", ".")) for text in texts)
        except ValueError:
            raise LabelError(
                tr(
                    "“{layer}” has a position that is not two numbers: {x} / {y}. "
                    "Write them as plain decimals, such as 12.4731."
                ).format(layer=self._layer, x=texts[0], y=texts[1])
            ) from None
        return struct.pack("<BIdd", 1, 1, x, y)
