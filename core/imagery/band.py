"""A band of the stack, or of a model."""

from __future__ import annotations

import datetime
from collections.abc import Sequence
from dataclasses import dataclass

from ..legend import name_key
from .products.layer import SPECTRUM
from .table.band_table import CONVERTED_UNITS, PIXELS, SIDE_KINDS, BandSource, Fill


@dataclass(frozen=True)
class Band:
    """The rows of one key in a band table.

    Attributes:
        index: its place among all the image's bands, from 0.
        common_name: its rows' name, such as "nir".
        date, code, own_name, kind: copied from its first row.
        unit: the unit of the values that are read, after any conversion.
        is_named: whether `common_name` says what it holds, and was not just made up.
        fill: what its pixels showed to be fill.
    """

    index: int
    common_name: str
    date: datetime.date | None = None
    code: str = ""
    own_name: str = ""
    is_named: bool = False
    unit: str = ""
    fill: tuple[Fill, ...] = ()
    kind: str = ""

    @classmethod
    def of(cls, index: int, rows: list[BandSource]) -> Band:
        """The band that `rows` make together."""
        row = rows[0]
        units = {CONVERTED_UNITS.get(each.unit, each.unit) for each in rows}
        unit = units.pop() if len(units) == 1 else ""
        fill = dict.fromkeys(f for each in rows for f in each.fill if f.basis == PIXELS)
        is_named = "name" in row.basis
        return cls(
            index, row.name, row.date, row.code, row.own_name, is_named, unit, (*fill,), row.kind
        )

    @property
    def key(self) -> tuple[datetime.date | None, str]:
        """The date and the name that its rows share in the band table."""
        return self.date, name_key(self.common_name)

    @property
    def undated_name(self) -> str:
        """Its name without the date, such as "B08 nir"."""
        if self.common_name in SPECTRUM:
            return f"{self.code} {self.common_name}".strip()
        return self.common_name

    @property
    def name(self) -> str:
        """Its name as the user sees it, such as "2024-05-31 B08 nir"."""
        return f"{self.date or ''} {self.undated_name}".strip()


def side_layers(bands: Sequence[Band]) -> list[int]:
    """The indices of the side layers, such as height, among `bands`. Empty if all are such."""
    places = [at for at, band in enumerate(bands) if band.kind in SIDE_KINDS]
    return places if len(places) < len(bands) else []
