"""The one step that guesses what an image is: from the files that a user gives, to a band table.

1. Each file's header and names give its rows (`sheets.py`).
2. The rows are sorted into acquisitions, each with its quality band (`acquisitions.py`).
3. The pixels check the fill, the units and the quality band's scheme (`pixel_checks.py`).
4. Overlaps tell tiles from copies and from other images (`overlaps.py`), and give the keys.
5. The user's own table overrules all of that (`corrections.py`).
"""

from __future__ import annotations

import datetime
import os
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from ...geometry.grid import Grid, outline, overlaps
from ...inputs import Image, Raster, as_raster
from ...runtime.errors import ImageError
from ...runtime.feedback import Progress
from ...runtime.translation import tr
from ..products.names import file_clues
from ..products.paths import normalised, stem_of
from ..products.product import SPECTRUM
from ..products.sentinel2 import files_near
from ..reading.readers import Readers
from .acquisitions import (
    SAME_PLACE,
    Acquisition,
    attach_quality,
    gather_acquisitions,
    name_acquisitions,
)
from .band_table import (
    DATA,
    DECLARED,
    IGNORED,
    NAME,
    QUALITY,
    USER,
    BandSource,
    BandTable,
    grouped,
)
from .corrections import Corrections
from .granules import Sheet, declared_row, sheets_of
from .keys import join_dates, name_bands
from .layers import table_of_layer
from .listing import Listed, list_files
from .overlaps import Comparer, with_doubts_of_mosaics
from .pixel_checks import check_acquisitions
from .quality import ALPHA


def inspect(image: Image, readers: Readers, progress: Progress) -> BandTable:
    """The band table of `image`. Its rows may hold doubts, which `refuse_doubts` stops at."""
    corrections = Corrections(image.bands_from)
    rasters = [as_raster(raster) for raster in image.rasters]
    layers = [table_of_layer(os.fspath(raster.path)) for raster in rasters]
    if len(layers) == 1 and layers[0]:
        table = layers[0]
    else:  # beside other inputs, a layer stands for its files and for its user's corrections
        files = [
            [raster] if not layer else _files_in_use(layer)
            for raster, layer in zip(rasters, layers)
        ]
        table = _inspect_files(
            [each for own in files for each in own], corrections, readers, progress
        )
        table = _with_corrections_of(filter(None, layers), table)
    table = corrections.apply(table)
    return table.without_guessed_fill() if image.keep_zeros else table


def refuse_doubts(rows: Sequence[BandSource]) -> None:
    """Stops where the files leave open how one of `rows` is to be read."""
    if doubts := list(dict.fromkeys(row.doubt for row in rows if row.doubt)):
        remedy = tr(
            "Say which holds: write the band table with “Open downloaded imagery” (BAND_TABLE), "
            "fill in the cells that have a question mark, and give it as BANDS_FROM."
        )
        raise ImageError(" ".join([*doubts[:3], remedy]))


def table_as_stored(image: Image, table: BandTable, readers: Readers) -> BandTable:
    """The files' bands just as they are, and in the order given, as version 1 models learned.

    Only their fill is taken from the image's own `table`.
    """
    rows: list[BandSource] = []
    fills = {(row.path, row.band): row.fill for row in table.having(DATA)}
    for raster in map(as_raster, image.rasters):
        reader = readers.of(raster)
        for band in (band for band in reader.bands if not band.palette):
            row = replace(declared_row(reader, band.number), acquisition=raster.title)
            name = tr("band {number}").format(number=sum(each.role == DATA for each in rows) + 1)
            is_alone = len(reader.stored_bands) == 1
            row = replace(row, name=name, own_name=band.name or stem_of(raster.title) * is_alone)
            row = replace(row, fill=fills.get((normalised(row.path), row.band), row.fill))
            rows.append(replace(row, role=QUALITY, scheme=ALPHA.name) if band.is_alpha else row)
    return BandTable(tuple(rows))


def _inspect_files(
    rasters: Sequence[Raster], corrections: Corrections, readers: Readers, progress: Progress
) -> BandTable:
    files = list_files(rasters, readers)
    sheets = []
    for file in (file for file in files if file.readers):
        progress.check()
        sheets += sheets_of(file)
    # All boxes are counted in the pixels of one grid.
    reference = next((sheet.grid for sheet in sorted(sheets, key=lambda s: not s.data)), None)
    if reference is None:
        return _with_unopened([], files, [])
    _place(sheets, reference)
    _doubt_lone_codes(sheets)
    _choose_in_folders(sheets)
    _keep_pictures_without_bands(sheets)
    for sheet in sheets:
        sheet.rows = [corrections.with_role(row) for row in sheet.rows]
    sheets.sort(key=_order)
    acquisitions = gather_acquisitions(sheets)
    attach_quality([sheet for sheet in sheets if sheet.quality and not sheet.data], acquisitions)
    sheets += _find_quality_files(acquisitions, sheets, reference, readers)
    name_acquisitions(acquisitions)
    sizes = check_acquisitions(acquisitions, readers, progress)
    comparer = Comparer(acquisitions, readers)
    comparer.compare_all(progress)
    for sheet in (
        sheet for each in acquisitions if not (each.data or each.sharers) for sheet in each.sheets
    ):
        sheet.ignore(sheet.quality, NAME, tr("the bands that it masks are not used"))
    join_dates(acquisitions)
    name_bands([sheet for sheet in sheets if sheet.data], comparer.rivals)

    rows = _in_their_files_order(sheets)
    checked = iter(with_doubts_of_mosaics([row for row in rows if row.role == DATA], sizes))
    rows = [next(checked) if row.role == DATA else row for row in rows]
    return _with_unopened(rows, files, comparer.warnings)


def _with_unopened(
    rows: list[BandSource], files: Sequence[Listed], warnings: list[str]
) -> BandTable:
    unopened = [file for file in files if file.problem]
    rows = rows + [
        BandSource(file.raster, 0).ignored(DECLARED, _problem(file)) for file in unopened
    ]
    broken = [f"{file.problem} " + tr("It is left out.") for file in unopened if file.folder]
    return BandTable(tuple(rows), (*broken, *warnings))


def _problem(file: Listed) -> str:
    return tr("it cannot be read") if file.folder else tr("it is not a raster")


def _doubt_lone_codes(sheets: Sequence[Sheet]) -> None:
    """B1 and B2 name tiles or sites, unless a sensor is known or they show one place."""
    coded = [s for s in sheets if s.is_band_file and s.clues.plain_code and not s.clues.sensor]
    codes = np.array([sheet.clues.plain_code for sheet in coded])
    is_same_place = overlaps(*[[sheet.box for sheet in coded]] * 2) >= SAME_PLACE
    for sheet in coded if not (is_same_place & (codes[:, None] != codes)).any() else ():
        sheet.is_published = False
        sheet.revise(sheet.data, lambda row: row.without_name())


def _choose_in_folders(sheets: Sequence[Sheet]) -> None:
    """Beside a product's bands, a raster that names less than they do is no part of it."""

    def known(sheet: Sheet) -> tuple[bool, bool]:
        return any(row.name for row in sheet.data), bool(sheet.date)

    found = (sheet for sheet in sheets if sheet.folder and sheet.data)
    for own in grouped(found, lambda sheet: sheet.folder).values():
        best = max((known(sheet) for sheet in own if sheet.is_band_file), default=(False, False))
        reason = tr("it lies among a product's bands, and names no band or date as they do")
        for sheet in (sheet for sheet in own if known(sheet) < best):
            sheet.ignore(sheet.rows, NAME, reason)


def _keep_pictures_without_bands(sheets: Sequence[Sheet]) -> None:
    """A true-colour picture is a mere preview only beside the bands that it was made from."""
    if not any(row.name in SPECTRUM or row.code for sheet in sheets for row in sheet.data):
        for sheet in (sheet for sheet in sheets if sheet.clues.is_preview):
            previews = [row for row in sheet.rows if row.reason == sheet.clues.auxiliary]
            sheet.revise(previews, lambda row: replace(row, role=DATA, reason=""))


def _place(sheets: Sequence[Sheet], reference: Grid) -> None:
    for grid, own in grouped(sheets, lambda sheet: sheet.grid).items():
        box = outline(grid, reference)
        for sheet in own:
            sheet.box = box


def _order(sheet: Sheet) -> tuple[object, ...]:
    """Publishers' files by date and wavelength, and then the others as they were given."""
    name, sensor = sheet.clues.name, sheet.clues.sensor
    if not (sensor and sheet.date and (sheet.is_published or sheet.clues.quality or sheet.folder)):
        return (1, sheet.date if sheet.folder and sheet.date else datetime.date.max)
    wavelength = SPECTRUM.index(name) if name in SPECTRUM else len(SPECTRUM)
    return (0, sheet.date, sensor.name, sheet.clues.tile, wavelength)


def _in_their_files_order(sheets: Sequence[Sheet]) -> list[BandSource]:
    """A file of several dates has a sheet for each, but its bands keep their numbers."""
    by_file = grouped((row for sheet in sheets for row in sheet.rows), lambda row: row.path)
    return [row for rows in by_file.values() for row in sorted(rows, key=lambda row: row.band)]


def _find_quality_files(
    acquisitions: Sequence[Acquisition], known: Sequence[Sheet], reference: Grid, readers: Readers
) -> list[Sheet]:
    """A product's cloud mask counts even where the user chose only some of its bands."""
    paths, found = {sheet.rows[0].path for sheet in known}, []
    for each in acquisitions:
        first = each.first
        if each.quality or first.folder or not (first.scene and first.is_published):
            continue
        for path in files_near(first.rows[0].path):
            clues = file_clues(path)
            is_its_own = (clues.date, clues.tile) == (first.date, first.clues.tile)
            if clues.quality and is_its_own and path.lower().endswith((".tif", ".tiff", ".jp2")):
                files = [] if path in paths else list_files([Raster(path)], readers)
                found += [sheet for file in files for sheet in sheets_of(file)]
                paths.add(path)
    _place(found, reference)
    attach_quality([sheet for sheet in found if sheet.quality], acquisitions)
    return found


def _files_in_use(layer: BandTable) -> list[Raster]:
    return list({row.path: row.raster for row in layer.rows if row.role != IGNORED}.values())


def _with_corrections_of(layers: Iterable[BandTable], table: BandTable) -> BandTable:
    earlier = {(row.path, row.band): row for layer in layers for row in layer.rows}
    rows = []
    for row in table.rows:
        old = earlier.get((row.path, row.band), row)
        if cells := {name: getattr(old, name) for name in old.basis if old.basis[name] == USER}:
            row = replace(row.knowing(USER, **cells), reason=old.reason, doubt=old.doubt)
        rows.append(row)
    return replace(table, rows=tuple(rows))
