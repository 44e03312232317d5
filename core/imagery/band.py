"""A band of the stack, or of a model."""

from __future__ import annotations

import datetime
from dataclasses import dataclass

from ..legend import name_key
from .products.product import SPECTRUM
from .table.band_table import PIXELS, BandSource, Fill


@dataclass(frozen=True)
class Band:
    """The rows of one key in a band table.

    Attributes:
        index: its place among all the image's bands, from 0.
        common_name: its rows' name, such as "nir".
        date, code, own_name, unit: its rows' too.
        is_named: whether that name says what it holds, and was not just made up.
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

    @classmethod
    def of(cls, index: int, rows: list[BandSource]) -> Band:
        """The band that `rows` make together."""
        row = rows[0]
        unit = row.unit if all(each.unit == row.unit for each in rows) else ""
        fill = dict.fromkeys(f for each in rows for f in each.fill if f.basis == PIXELS)
        is_named = "name" in row.basis
        return cls(index, row.name, row.date, row.code, row.own_name, is_named, unit, (*fill,))

    @property
    def key(self) -> tuple[datetime.date | None, str]:
        """That of its rows."""
        return self.date, name_key(self.common_name)

    @property
    def undated_name(self) -> str:
        """Such as "B08 nir"."""
        return (
            f"{self.code} {self.common_name}".strip()
            if self.common_name in SPECTRUM
            else self.common_name
        )

    @property
    def name(self) -> str:
        """For the user, such as "2024-05-31 B08 nir"."""
        return f"{self.date or ''} {self.undated_name}".strip()
