"""Rows that a job hands back, for the caller to store as it likes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Table:
    fields: Mapping[str, type]  # int, np.int64, float or str; any value may also be None
    rows: Sequence[Sequence[object]]
    points: np.ndarray | None = None  # (rows, 2) map coordinates
    crs: str = ""

    def records(self) -> list[dict[str, object]]:
        return [dict(zip(self.fields, row)) for row in self.rows]
