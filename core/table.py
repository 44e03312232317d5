"""Rows that a job hands back, for the caller to store as it likes."""

from __future__ import annotations

import struct
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import repeat
from typing import Protocol, TypeVar

import numpy as np

Item = TypeVar("Item", covariant=True)


class Counted(Protocol[Item]):
    """A list, or anything else that can be counted and gone through more than once."""

    def __len__(self) -> int: ...

    def __iter__(self) -> Iterator[Item]: ...


@dataclass(frozen=True)
class Table:
    """`rows` of `fields`, each with one of the `points` or the `polygons`, if either is given.

    `to_fill_in` names a field that is left for the user, and `choices` gives each class's value
    for it, by name.
    """

    # int, np.int64, float, str, bool or bytes; or date, time or datetime, given as ISO text.
    # Any value may also be None.
    fields: Mapping[str, type]
    rows: Counted[Sequence[object]]
    points: np.ndarray | None = None  # (rows, 2) map coordinates
    crs: str = ""
    to_fill_in: str = ""
    choices: Mapping[str, object] = field(default_factory=dict)
    polygons: Counted[bytes | None] | None = None  # WKB
    polygon_type: int = 3  # as WKB numbers it

    @property
    def geometry_type(self) -> int:
        """The WKB number of the rows' geometry type, or 100 if they have no geometry."""
        if self.polygons is not None:
            return self.polygon_type
        return 100 if self.points is None else 1

    def geometries(self) -> Iterable[bytes | None]:
        """Each row's WKB."""
        if self.points is not None:
            return (struct.pack("<BIdd", 1, 1, x, y) for x, y in self.points.tolist())
        return repeat(None, len(self.rows)) if self.polygons is None else self.polygons

    def records(self) -> list[dict[str, object]]:
        """Each row as a dictionary."""
        return [dict(zip(self.fields, row)) for row in self.rows]
