"""The band table as a CSV file: its cells, and the corrections that a user makes in them."""

from __future__ import annotations

import csv
import datetime
import math
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...inputs import FilePath
from ...legend import name_key, tidy
from ...runtime.errors import ImageError
from ...runtime.redaction import without_secrets
from ...runtime.sources import path_near
from ...runtime.translation import tr
from ..products.known import identify
from ..products.names import date_in
from ..products.paths import checksum_of, normalised, shared_start
from .band_table import (
    ALL_BANDS,
    AMPLITUDE,
    ANYWHERE,
    DATA,
    DECIBELS,
    DISPUTED,
    EDGE,
    IGNORED,
    KINDS,
    PIXELS,
    POWER,
    QUALITY,
    RADAR,
    USER,
    BandSource,
    BandTable,
    Fill,
    grouped,
)
from .quality import SCHEMES

EDITABLE = (
    "role",
    "kind",
    "name",
    "date",
    "acquisition",
    "scale",
    "offset",
    "unit",
    "fill",
    "scheme",
)
COLUMNS = ("file", "band", "code", *EDITABLE, "reason", "known_by", "checksum")
OPEN = "?"
CHOICES = {"role": (DATA, QUALITY, IGNORED), "kind": KINDS, "scheme": tuple(SCHEMES)}
_RADAR_UNITS = (DECIBELS, POWER, AMPLITUDE)
_BLANKS = {"scale": "1", "offset": "0"}
_SEPARATORS = ",;\t|"
_DAY_FIRST = ("%d/%m/%Y", "%d/%m/%y", "%d.%m.%Y", "%d-%m-%Y")
_MONTH_FIRST = ("%m/%d/%Y", "%m/%d/%y")


def cells_of(row: BandSource, table_path: FilePath) -> list[str]:
    """The cells of `row` in the order of COLUMNS, for the CSV file at `table_path`."""
    path = without_secrets(row.path)
    bases = {**row.basis, "fill": "/".join(dict.fromkeys(fill.basis for fill in row.fill))}
    cells = {
        **{column: str(getattr(row, column, "") or "") for column in COLUMNS},
        "file": path_near(path, table_path) or path,
        "scale": _number_text(row.scale),
        "offset": _number_text(row.offset),
        "fill": fill_text(row.fill),
        "reason": row.doubt or row.reason,
        "known_by": ", ".join(f"{name}: {bases[name]}" for name in EDITABLE if bases.get(name)),
        "checksum": checksum_of(row.path),
        _doubted_column(row): OPEN,
    }
    return [cells[column] for column in COLUMNS]


def fill_text(fills: Sequence[Fill]) -> str:
    """`fills` as the table writes them, such as "-9999 and 0 (edge)"."""
    places = ("" if fill.where == ANYWHERE else f" ({fill.where})" for fill in fills)
    return " and ".join(_number_text(fill.value) + place for fill, place in zip(fills, places))


class Corrections:
    """The rows of a user's table, if a `path` is given. A column that it lacks changes nothing."""

    def __init__(self, path: FilePath | None) -> None:
        self._path = os.fspath(path or "")
        self._lines = list(self._read()) if path else []
        self._by_name = grouped(self._lines, lambda line: line.parts[-1])
        self._date_patterns = _date_patterns([line.cells.get("date", "") for line in self._lines])

    def with_role(self, row: BandSource) -> BandSource:
        """`row`, left out or taken in as the user asks, before its pixels are checked."""
        line = self._line_of(row)
        role = name_key(line.cells.get("role")) if line else ""
        if line and role == IGNORED and row.role != IGNORED:
            return row.ignored(USER, line.reason)
        if line and role == DATA and row.role == IGNORED:
            return replace(row.knowing(USER, role=DATA), reason="")
        return row

    def apply(self, table: BandTable) -> BandTable:
        """`table`, with every cell that the user has filled in."""
        if not self._path:
            return table
        lines = [self._line_of(row) for row in table.rows]
        if not any(lines):
            raise self._error(tr("lists none of the image's files. Give the table of this image"))
        self._refuse_other_files(lines, table.rows)
        rows = [
            line.corrected(row, self._date_patterns) if line else row
            for line, row in zip(lines, table.rows)
        ]
        warnings = list(table.warnings)
        used = set(lines)
        unused = [str(line.number) for line in self._lines if line not in used and line.band]
        if unused:
            pattern = tr("Line(s) {lines} of the band table name no band of this image.")
            warnings.append(pattern.format(lines=", ".join(unused)))
        absent = [row for line, row in zip(lines, table.rows) if not line and row.role != IGNORED]
        if absent:
            pattern = tr(
                "The band table has no line for {count} band(s), such as band {band} of “{file}”, "
                "so they are used as they were found. To leave one out, set its role to ignored."
            )
            first = absent[0]
            warnings.append(
                pattern.format(count=len(absent), band=first.band, file=first.raster.title)
            )
        kept = {fill.value for row in rows for fill in row.fill}
        real = (*table.real_values, *(each for each in table.guessed_fill if each not in kept))
        rows = _without_idle_masks([_in_an_acquisition(row, rows) for row in rows])
        data = (row for row in rows if row.role == DATA)
        for same in grouped(data, lambda row: (row.key, row.acquisition)).values():
            if len(same) > 1 and any(USER in row.basis.values() for row in same):
                problem = tr("calls two bands of “{acquisition}” “{name}”. Give each its own name")
                raise self._error(
                    problem.format(acquisition=same[0].acquisition, name=same[0].name)
                )
        return BandTable(tuple(rows), tuple(warnings), real)

    def _refuse_other_files(
        self, lines: Sequence[_Line | None], rows: Sequence[BandSource]
    ) -> None:
        """Refuses lines written for other files: downloads share names, not dates and offsets."""
        used = {
            row.path: line
            for line, row in zip(lines, rows)
            if line and name_key(line.cells.get("role")) != IGNORED
        }
        for path, line in used.items():
            if not line.was_written_for(path):
                problem = tr(
                    "was written for another file than “{file}”. Write this image's own table with "
                    "“Open downloaded imagery” or, if line {line} does describe it, put its path "
                    "there and empty the checksum"
                )
                raise self._error(problem.format(file=path, line=line.number))

    def _line_of(self, row: BandSource) -> _Line | None:
        """The line for `row`, if any. A file that has moved is found by the end of its path."""
        path = without_secrets(row.path)
        parts = _parts(path)
        lines = [line for line in self._by_name.get(parts[-1], ()) if line.band == row.band > 0]
        found = [line for line in lines if line.is_file(path)]
        if not found:
            moved = [line for line in lines if not os.path.exists(line.path)]
            shared = [shared_start(parts[::-1], line.parts[::-1]) for line in moved]
            found = [line for line, length in zip(moved, shared) if length == max(shared)]
        if any(line.cells != found[0].cells for line in found):
            numbers = ", ".join(str(line.number) for line in found)
            raise self._error(tr("has several lines for one band: {}. Keep one").format(numbers))
        return found[0] if found else None

    def _read(self) -> Iterator[_Line]:
        try:
            text = Path(self._path).read_text(encoding="utf-8-sig")
            readings = [
                (s, list(csv.reader(text.split("\n"), delimiter=s, skipinitialspace=True)))
                for s in _SEPARATORS
            ]
        except (OSError, ValueError, csv.Error) as error:
            problem = tr("cannot be read ({error}). Check the path, and save it as “CSV UTF-8”")
            raise self._error(problem.format(error=error)) from error
        for separator, rows in readings:
            for at, row in enumerate(rows):
                header = [name_key(cell) for cell in row]
                if {"file", "band"} <= set(header):
                    for number, cells in enumerate(rows[at + 1 :], at + 2):
                        if any(map(tidy, cells)) and [*map(name_key, cells)] != header:
                            yield _Line(self._path, number, header, cells, separator != ",")
                    return
        raise self._error(tr("has no columns “file” and “band”. Start from a BAND_TABLE"))

    def _error(self, problem: str) -> ImageError:
        return ImageError(
            tr("The band table “{path}” {problem}.").format(path=self._path, problem=problem)
        )


class _Line:
    """One line of a user's table."""

    def __init__(
        self,
        table: str,
        number: int,
        header: Sequence[str],
        cells: Sequence[str],
        has_decimal_comma: bool,
    ) -> None:
        self._table = table
        self.number = number
        self._has_decimal_comma = has_decimal_comma
        # An apostrophe keeps a spreadsheet from running a cell as a formula.
        self.cells: Mapping[str, str] = {
            column: cell.strip().removeprefix("'") for column, cell in zip(header, cells)
        }
        if not self.cells.get("file") or any(map(tidy, cells[len(header) :])):
            raise self._bad("file", tr("Each line needs a file, and a cell for each column."))
        self.parts = _parts(self.cells["file"])
        self.path = os.path.join(os.path.dirname(table), self.cells["file"].replace("\\", "/"))
        band = self._number("band", self.cells.get("band") or "0")
        if not band.is_integer():
            raise self._bad("band", tr("Write the band's number in its file, from 1."))
        self.band = int(band)

    @property
    def reason(self) -> str:
        """Why its band is ignored."""
        return tidy(self.cells.get("reason")) or tr("the band table says so")

    def is_file(self, path: str) -> bool:
        """Whether it names the file at `path`."""
        if os.path.exists(path) and os.path.exists(self.path):
            return os.path.samefile(path, self.path)
        return normalised(path) == self.cells["file"]

    def was_written_for(self, path: str) -> bool:
        """Whether the file at `path` is its own, moved or not, and no other of that name."""
        if checksum := name_key(self.cells.get("checksum")):
            return checksum == checksum_of(path)
        dates = {identify(each).origin.date for each in (self.path, path)} - {None}
        return self.is_file(path) or len(dates) < 2

    def corrected(self, row: BandSource, date_patterns: Sequence[str]) -> BandSource:
        """`row` with this line's cells."""
        # The cells of a row that had been ignored were never worked out, so its blanks say nothing.
        was_ignored = bool(self.cells.get("reason")) and not row.doubt
        values = {}
        for column in EDITABLE:
            cell = self.cells.get(column, OPEN)
            is_blank = cell == _BLANKS.get(column, "")
            if cell != OPEN and not (was_ignored and is_blank):
                values[column] = self._value(column, row, date_patterns)
        changes = {name: value for name, value in values.items() if value != getattr(row, name)}
        if _doubted_column(row) in values:
            changes[_doubted_column(row)] = values[_doubted_column(row)]
            row = replace(row, doubt="")
        row = row.knowing(USER, **changes)
        if "fill" in changes:
            row = replace(row, usual_range=None)
        if row.role == IGNORED:
            return replace(row, reason=row.reason or self.reason, doubt="")
        if row.role == QUALITY and not (row.scheme or row.doubt):
            raise self._bad("scheme", tr("Choose from: {}.").format(", ".join(SCHEMES)))
        if changes.get("kind") == RADAR and row.unit not in _RADAR_UNITS:
            raise self._bad("unit", tr("Choose from: {}.").format(", ".join(_RADAR_UNITS)))
        name = row.name or row.own_name or f"{row.raster.title} {row.band}"
        return replace(row, reason="", name=name, doubt="" if "role" in changes else row.doubt)

    def _value(self, column: str, row: BandSource, date_patterns: Sequence[str]) -> Any:
        text = tidy(self.cells[column])
        if column == "date":
            return self._date(text, date_patterns) if text else None
        if column == "fill":
            fills = [self._fill(each) for each in re.split(r"(?i) and |[;|]", text) if each]
            known = {(fill.value, fill.where): fill for fill in row.fill}
            return tuple(known.get((fill.value, fill.where), fill) for fill in fills)
        if column in ("scale", "offset"):
            number = self._number(column, text or _BLANKS[column])
            if column == "scale" and not number:
                raise self._bad(column, tr("Write 1 to leave the values as they are."))
            return getattr(row, column) if math.isclose(number, getattr(row, column)) else number
        if column in CHOICES and (text or column == "role"):
            choices = CHOICES[column]
            for choice in choices:
                if name_key(choice) == name_key(text):
                    return choice
            raise self._bad(column, tr("Choose from: {}.").format(", ".join(choices)))
        if name_key(text) == name_key(getattr(row, column)):
            return getattr(row, column)
        return name_key(text) if column == "unit" else text

    def _fill(self, text: str) -> Fill:
        number, _, place = name_key(text).rstrip(")").partition("(")
        if place not in ("", ALL_BANDS, EDGE):
            raise self._bad("fill", tr("Write it as -9999, 0 (all bands) or 255 (edge)."))
        return Fill(self._number("fill", number), place or ANYWHERE, USER)

    def _number(self, column: str, text: str) -> float:
        text = text.replace("\N{MINUS SIGN}", "-")
        # Where commas do not part the cells, 1.000 and 1,000 can each be one or a thousand.
        if self._has_decimal_comma and re.fullmatch(r"[+-]?[1-9]\d{0,2}[.,]\d{3}", text.strip()):
            raise self._bad(column, tr("Leave out a mark for thousands, or add a fourth decimal."))
        with suppress(ValueError):
            number = float(text.replace(",", ".") if self._has_decimal_comma else text)
            if math.isfinite(number):
                return number
        raise self._bad(column, tr("Write a plain number, such as 1000 or -0.1."))

    def _date(self, text: str, patterns: Sequence[str]) -> datetime.date:
        readings = _dates_in(text, patterns)
        if year_first := date_in(text):
            readings.add(year_first)
        if len(readings) != 1:
            raise self._bad("date", tr("Write it as year-month-day, such as 2024-05-31."))
        return readings.pop()

    def _bad(self, column: str, remedy: str) -> ImageError:
        return ImageError(
            tr("Line {line} of the band table “{path}” has the {column} “{text}”. {remedy}").format(
                line=self.number,
                path=self._table,
                column=column,
                text=self.cells.get(column, ""),
                remedy=remedy,
            )
        )


def _date_patterns(cells: Sequence[str]) -> Sequence[str]:
    """The formats that `cells` may have. A day after the 12th shows a spreadsheet's order."""
    slashed = [cell for cell in cells if _dates_in(cell, _DAY_FIRST + _MONTH_FIRST) and "/" in cell]
    possible = [
        order
        for order in (_DAY_FIRST, _MONTH_FIRST)
        if all(_dates_in(cell, order) for cell in slashed)
    ]
    return possible[0] if len(possible) == 1 else _DAY_FIRST + _MONTH_FIRST


def _dates_in(text: str, patterns: Sequence[str]) -> set[datetime.date]:
    dates = set()
    for pattern in patterns:
        with suppress(ValueError):
            dates.add(datetime.datetime.strptime(text.partition(" ")[0], pattern).date())
    return dates


def _doubted_column(row: BandSource) -> str:
    """The column that a row's doubt is about, if it has one."""
    if not row.doubt:
        return ""
    if row.role == QUALITY:
        return "scheme"
    return "offset" if row.basis.get("offset") == DISPUTED else "scale"


def _in_an_acquisition(row: BandSource, rows: Sequence[BandSource]) -> BandSource:
    """`row` with an acquisition. One that had been ignored joins the only one of its date."""
    if row.acquisition or row.role == IGNORED:
        return row
    names = {each.acquisition for each in rows if each.role == DATA and each.date == row.date}
    names.discard("")
    return replace(row, acquisition=names.pop() if len(names) == 1 else row.raster.title)


def _without_idle_masks(rows: Sequence[BandSource]) -> list[BandSource]:
    names = {row.acquisition for row in rows if row.role == DATA}
    reason = tr("no band that is used has its acquisition")
    return [
        row.ignored(PIXELS, reason)
        if row.role == QUALITY and names.isdisjoint(row.acquisitions)
        else row
        for row in rows
    ]


def _parts(path: str) -> list[str]:
    return path.casefold().replace("\\", "/").split("/")


def _number_text(number: float) -> str:
    return repr(float(number) + 0.0).removesuffix(".0")
