"""Attribute tables as people make them: finds the fields, and points in coordinate columns."""

from __future__ import annotations

import re
import struct
from collections.abc import Sequence

from osgeo import ogr

from ..geometry.crs import WGS84, spatial_reference
from ..inputs import LabelFeature, Stratum
from ..legend import name_key, tidy
from ..runtime.errors import LabelError
from ..runtime.gdal_errors import gdal_failures
from ..runtime.translation import tr

# How people, R and spreadsheets write a missing value.
MISSING = frozenset({"", "-", "na", "n/a", "#n/a", "nan", "null"})
STEP_FIELD = "step"
STRATUM_FIELDS = ("stratum", "stratum_ha")
# How far down a table its header is looked for.
HEADER_ROWS = 20

_GEOJSON_COLUMN = ".geo"  # as Earth Engine exports it
_DEGREE_COLUMNS = (("longitude", "lon", "long", "lng"), ("latitude", "lat"))
_MAP_COLUMNS = (("x", "easting"), ("y", "northing"))


def find_header(
    fields: Sequence[str], rows: Sequence[Sequence[object]], class_field: str
) -> tuple[list[str], int]:
    """A table's column names, and how many of its first `rows` are not data.

    GDAL takes the header for data where a title stands above it, or where all cells are text.
    """
    wanted = name_key(class_field)
    if wanted and wanted not in map(name_key, fields):
        for number, row in enumerate(rows[:HEADER_ROWS], 1):
            if wanted in map(name_key, row):
                return [tidy(cell) for cell in row], number
    return list(fields), 0


class LabelColumns:
    """Turns a layer's rows into labels. `wanted` names its class, name and colour fields.

    With None for the class field, only the features' places are read.
    """

    def __init__(
        self, layer: str, fields: Sequence[str], wanted: Sequence[str | None], has_geometry: bool
    ) -> None:
        self._layer = layer
        self._fields = list(fields)
        self._is_table = not has_geometry
        self._keys = [name_key(name) for name in fields]
        self.class_column = None if wanted[0] is None else self._find(wanted[0])
        self.class_field = "" if self.class_column is None else fields[self.class_column]
        self._extras = [self._find(each) if each else None for each in wanted[1:]]
        self._stratum = [self._keys.index(name) for name in STRATUM_FIELDS if name in self._keys]
        self._step = self._keys.index(STEP_FIELD) if STEP_FIELD in self._keys else None
        self._position, self.in_degrees = ([], False) if has_geometry else self._find_position()

    def feature(self, feature_id: int, row: Sequence[object], wkb: bytes | None) -> LabelFeature:
        """The label in `row`. `wkb` is the layer's own geometry, if it has any."""
        name, color = (None if index is None else row[index] for index in self._extras)
        if self._position:
            cells = [row[index] for index in self._position]
            wkb = self._point(cells) if len(cells) == 2 else self._shape(feature_id, cells[0])
        value = None if self.class_column is None else row[self.class_column]
        stratum = self._stratum_of(row)
        step = self._step_of(row)
        return LabelFeature(feature_id, wkb, value, name, color, stratum=stratum, step=step)

    def _find(self, wanted: str) -> int:
        if wanted in self._fields:
            return self._fields.index(wanted)
        if wanted and self._keys.count(name_key(wanted)) == 1:
            return self._keys.index(name_key(wanted))
        if wanted:
            problem = tr("“{layer}” has no field “{field}”. Choose one of: {fields}.")
        else:
            problem = tr("No class field was chosen for “{layer}”. Choose one of: {fields}.")
        if self._is_table:
            problem += " " + tr("The file's first row must name the columns.")
        raise LabelError(
            problem.format(layer=self._layer, field=wanted, fields=", ".join(self._fields))
        )

    def _find_position(self) -> tuple[list[int], bool]:
        if _GEOJSON_COLUMN in self._keys:
            return [self._keys.index(_GEOJSON_COLUMN)], True
        for columns in (_DEGREE_COLUMNS, _MAP_COLUMNS):
            x, y = ([i for i, key in enumerate(self._keys) if key in names] for names in columns)
            if x and y:
                return [x[0], y[0]], columns is _DEGREE_COLUMNS
        raise LabelError(
            tr(
                "“{layer}” has no geometry, and no coordinate columns among: {fields}. Start the "
                "file with a header row that names them longitude and latitude, or X and Y."
            ).format(layer=self._layer, fields=", ".join(self._fields))
        )

    def _point(self, cells: Sequence[object]) -> bytes | None:
        x, y = map(tidy, cells)
        if x.lower() in MISSING or y.lower() in MISSING:
            return None
        try:
            return struct.pack("<BIdd", 1, ogr.wkbPoint, typed_number(x), typed_number(y))
        except ValueError:
            raise LabelError(
                tr(
                    "“{layer}” has a position that is not two numbers: {x} / {y}. "
                    "Write them as plain decimals, such as 12.4731."
                ).format(layer=self._layer, x=x, y=y)
            ) from None

    def _shape(self, feature_id: int, cell: object) -> bytes | None:
        if name_key(cell) in MISSING:
            return None
        with gdal_failures():
            shape = ogr.CreateGeometryFromJson(str(cell))
            if shape is not None and shape.TransformTo(spatial_reference(WGS84)) == 0:
                return None if shape.IsEmpty() else bytes(shape.ExportToWkb())
        raise LabelError(
            tr("Feature {id} of “{layer}” has no whole GeoJSON in “.geo”. Export it again.").format(
                id=feature_id, layer=self._layer
            )
        )

    def _step_of(self, row: Sequence[object]) -> int:
        if self._step is None or self._step == self.class_column:
            return 0
        try:
            return max(int(typed_number(tidy(row[self._step]))), 0)
        except (ValueError, OverflowError):
            # The cell is empty, or the field is the user's own and means something else.
            return 0

    def _stratum_of(self, row: Sequence[object]) -> Stratum | None:
        try:
            number, hectares = (typed_number(tidy(row[index])) for index in self._stratum)
        except ValueError:  # not a reference sample, or a point that was added to one
            return None
        return Stratum(number, hectares) if hectares > 0 else None


def typed_number(text: str) -> float:
    """Also as a spreadsheet stores it as text: after an apostrophe, spaced, with a comma."""
    return float(re.sub("[' ]", "", text).replace(",", ".").replace("\u2212", "-"))
