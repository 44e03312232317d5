"""The band table: a row for every band of every file, which says what it is and how that is known.

`inspection.py` makes it. Whatever reads it takes it at its word.
"""

from __future__ import annotations

import datetime
import os
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from ...inputs import Raster
from ...legend import name_key
from ...runtime.redaction import without_secrets

# A row's role.
DATA = "data"
QUALITY = "quality"
IGNORED = "ignored"
# A field's basis: how it is known.
DECLARED = "declared"
NAME = "name"
PIXELS = "pixels"
USER = "user"
# Further bases. A file is left out of its FOLDER for no reason that is known. An offset is ASSUMED
# where nothing states or shows it, and DISPUTED where the pixels contradict it.
FOLDER = "folder"
ASSUMED = "assumed"
DISPUTED = "disputed"
# Where a fill value counts.
ANYWHERE = "anywhere"  # in any pixel
ALL_BANDS = "all bands"  # where all the bands that list it hold it
EDGE = "edge"  # where they all hold it, in a patch that touches the edge
# A band's kind.
KINDS = ("optical", "radar", "height", "category", "embedding", "other")
OPTICAL, RADAR, HEIGHT, CATEGORY, EMBEDDING, OTHER = KINDS
# These say little of the cover by themselves.
SIDE_KINDS = (HEIGHT, CATEGORY, OTHER)
# A band's unit.
REFLECTANCE = "reflectance"
TOP_OF_ATMOSPHERE = "top-of-atmosphere reflectance"
DECIBELS = "decibels"
POWER = "power"
AMPLITUDE = "amplitude"
QUANTISED = "quantised"
# The units that are converted as they are read, and to what.
CONVERTED_UNITS = {POWER: DECIBELS, AMPLITUDE: DECIBELS, QUANTISED: ""}
# Between the acquisitions of a quality row that masks several.
AND = " | "
# A shorter file name is shown with its folder, since many folders have a B04.tif.
_SHORTEST_DISTINCT_NAME = 12

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True)
class Fill:
    """A stored number that means no data."""

    value: float
    where: str = ANYWHERE
    basis: str = DECLARED


@dataclass(frozen=True)
class BandSource:
    """One row of the band table: a band of a file, and how to read it.

    Attributes:
        band: its number in the file, from 1.
        role: DATA is learned from, QUALITY masks its acquisition, and IGNORED has a `reason`.
        name: a common name such as "nir", or else the file's own. With `date`, it is the row's key.
        kind: one of KINDS, which decides how it is learned from. 0.3.0's tables have none.
        code: the publisher's, such as "B08".
        own_name: the band's description, or the title of a file that has no other band.
        acquisition: the same for the rows of one footprint at one time.
        scale, offset: a value is `stored * scale + offset`, in `unit`, which is "" if unknown.
        usual_range: in a file that was only sampled, stored numbers beyond these may be fill too.
        scheme: how a quality row is read.
        doubt: a question that only the user can answer. No run starts while one is open.
        basis: how each field is known. A name without one was made up to tell the rows apart.
    """

    raster: Raster
    band: int
    role: str = DATA
    reason: str = ""
    name: str = ""
    kind: str = ""
    code: str = ""
    own_name: str = ""
    date: datetime.date | None = None
    acquisition: str = ""
    scale: float = 1.0
    offset: float = 0.0
    unit: str = ""
    fill: tuple[Fill, ...] = ()
    usual_range: tuple[float, float] | None = None
    scheme: str = ""
    doubt: str = ""
    basis: Mapping[str, str] = field(default_factory=dict)

    @property
    def path(self) -> str:
        """Its file, as GDAL opens it."""
        return os.fspath(self.raster.path)

    @property
    def address(self) -> tuple[str, int]:
        """Its file and band, which no other row has."""
        return self.path, self.band

    @property
    def file_in_folder(self) -> str:
        """Its file's name, after its folder's if the name alone would say little."""
        *folders, name = without_secrets(self.path).split("/")
        return "/".join([*folders[-1:], name]) if len(name) < _SHORTEST_DISTINCT_NAME else name

    @property
    def acquisitions(self) -> list[str]:
        """The name of its acquisition or, for a quality row, of all that it masks."""
        return self.acquisition.split(AND) if self.role == QUALITY else [self.acquisition]

    @property
    def key(self) -> tuple[datetime.date | None, str]:
        """Its date and name. Rows with one key are mosaicked, and the others are stacked."""
        return self.date, name_key(self.name)

    def knowing(self, basis: str, **fields: Any) -> BandSource:
        """The same row, with `fields` changed and `basis` recorded as how they are known."""
        return replace(self, basis={**self.basis, **dict.fromkeys(fields, basis)}, **fields)

    def without_name(self) -> BandSource:
        """The same row, with no name or code."""
        basis = {field: how for field, how in self.basis.items() if field != "name"}
        return replace(self, name="", code="", basis=basis)

    def ignored(self, basis: str, reason: str) -> BandSource:
        """The same row, left out for `reason`."""
        return replace(self.knowing(basis, role=IGNORED), reason=reason, doubt="")


@dataclass(frozen=True)
class BandTable:
    """An image's `rows`, in the stack's order. Where two of one key have data, the first wins.

    Attributes:
        warnings: what the user should know of how the rows came about.
        real_values: values that looked like fill, until the user or the labels said otherwise.
    """

    rows: tuple[BandSource, ...]
    warnings: tuple[str, ...] = ()
    real_values: tuple[float, ...] = ()

    def having(self, role: str) -> list[BandSource]:
        """The rows of one role."""
        return [row for row in self.rows if row.role == role]

    @property
    def guessed_fill(self) -> list[float]:
        """The values that are fill only because of how their pixels lie."""
        fills = (fill for row in self.having(DATA) for fill in row.fill)
        return sorted({fill.value for fill in fills if fill.basis == PIXELS})

    def with_as_data(self, values: Iterable[float]) -> BandTable:
        """The same table, without the guess that `values` are fill."""
        real = set(values)

        def without_guess(row: BandSource) -> BandSource:
            fill = tuple(f for f in row.fill if f.basis != PIXELS or f.value not in real)
            ends = [*row.usual_range, *real] if row.usual_range else []
            return replace(row, fill=fill, usual_range=(min(ends), max(ends)) if ends else None)

        rows = tuple(map(without_guess, self.rows))
        return replace(self, rows=rows, real_values=tuple(sorted({*self.real_values, *real})))

    def without_kinds(self) -> BandTable:
        """The same table without kinds, so that every band is read in its file's own unit."""
        rows = [
            replace(row, kind="", unit="" if row.kind in (RADAR, EMBEDDING) else row.unit)
            for row in self.rows
        ]
        return replace(self, rows=tuple(rows))

    def without_guessed_fill(self) -> BandTable:
        """The same table, with only the fill that files, products or the user state."""
        table = self.with_as_data(self.guessed_fill)
        return replace(table, rows=tuple(replace(row, usual_range=None) for row in table.rows))


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    """The items of each key, in the order in which they come."""
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups
