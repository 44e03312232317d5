"""Attribute tables as people make them: finds fields, and points in coordinate columns."""

from __future__ import annotations

import struct
from collections.abc import Sequence
from dataclasses import dataclass

from .errors import LabelError
from .legend import name_key, tidy
from .translation import tr

_DEGREE_COLUMNS = (("longitude", "lon", "long", "lng"), ("latitude", "lat"))
_MAP_COLUMNS = (("x", "easting"), ("y", "northing"))


def find_field(wanted: str, fields: Sequence[str], layer: str) -> int:
    if wanted in fields:
        return fields.index(wanted)
    alike = [index for index, name in enumerate(fields) if name_key(name) == name_key(wanted)]
    if len(alike) == 1:
        return alike[0]
    if not wanted:
        problem = tr("No class field was chosen for “{layer}”.").format(layer=layer)
    else:
        problem = tr("“{layer}” has no field “{field}”.").format(layer=layer, field=wanted)
    remedy = tr("Choose one of: {fields}.").format(fields=", ".join(fields))
    raise LabelError(f"{problem} {remedy}")


@dataclass(frozen=True)
class CoordinateColumns:
    """Where a table without geometry, such as a CSV of GPS points, keeps its positions."""

    x: int
    y: int
    crs: str  # empty for X and Y, which are taken to be in the raster's CRS
    layer: str

    @classmethod
    def find(cls, fields: Sequence[str], layer: str) -> CoordinateColumns:
        keys = [name_key(name) for name in fields]
        for columns, crs in ((_DEGREE_COLUMNS, "EPSG:4326"), (_MAP_COLUMNS, "")):
            x, y = ([i for i, key in enumerate(keys) if key in names] for names in columns)
            if x and y:
                return cls(x[0], y[0], crs, layer)
        raise LabelError(
            tr(
                "“{layer}” has no geometry, and no coordinate columns among: {fields}. Start the "
                "file with a header row that names them longitude and latitude, or X and Y."
            ).format(layer=layer, fields=", ".join(fields))
        )

    def point(self, row: Sequence[object]) -> bytes | None:
        """WKB, or None where a coordinate is missing."""
        texts = [tidy(row[self.x]), tidy(row[self.y])]
        if any(text.lower() in ("", "na", "n/a", "nan", "null") for text in texts):
            return None
        try:
            x, y = (float(text.replace(",", ".")) for text in texts)
        except ValueError:
            raise LabelError(
                tr(
                    "“{layer}” has a position that is not two numbers: {x} / {y}. "
                    "Write them as plain decimals, such as 12.4731."
                ).format(layer=self.layer, x=texts[0], y=texts[1])
            ) from None
        return struct.pack("<BIdd", 1, 1, x, y)
