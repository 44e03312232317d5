"""The band table as a CSV file, which a user can correct and give back."""

from __future__ import annotations

from collections.abc import Mapping

from ..imagery.table.band_table import BandTable
from ..imagery.table.corrections import COLUMNS, cells_of
from ..inputs import FilePath
from ..table import Table

# By a row's place and a column's name, the text that a user has put in that cell.
Answers = Mapping[tuple[int, str], str]


def as_cells(table: BandTable, path: FilePath, answers: Answers | None = None) -> Table:
    """The cells of `table` for a CSV file at `path`, with the user's `answers` put in."""
    rows = [cells_of(row, path) for row in table.rows]
    for (place, column), text in (answers or {}).items():
        rows[place][COLUMNS.index(column)] = text
    return Table(dict.fromkeys(COLUMNS, str), rows)
