"""From the files that a user gives, to a band table. No step changes what an earlier one made.

1. Each file's header and product give its rows (`headers.py`, `selection.py`).
2. The rows are sorted into acquisitions, each with its cloud mask (`acquisitions.py`).
3. The pixels find fill, and check the units and the mask's scheme (`pixel_checks.py`).
4. Overlaps tell tiles from copies and from other images (`overlaps.py`), and give the keys.
5. What is contradicted becomes a question (`doubts.py`).
6. The user's own table overrules all of that (`corrections.py`).
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ...inputs import Image, Raster, as_raster
from ...runtime.errors import ImageError
from ...runtime.feedback import Progress
from ...runtime.translation import tr
from ..products.paths import normalised, stem_of
from ..reading.readers import Readers
from .acquisitions import Acquisition, sort_into_acquisitions
from .band_table import (
    AND,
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
from .doubts import with_doubts
from .granules import Granule
from .headers import declared_row
from .keys import with_band_names, with_joint_dates
from .layers import table_of_layer
from .listing import Listed, list_files
from .overlaps import Seam, compare
from .pixel_checks import check_acquisitions
from .quality import ALPHA
from .selection import select_granules, with_categories


def inspect(
    image: Image, readers: Readers, progress: Progress, has_kinds: bool = True
) -> BandTable:
    """The band table of `image`. Its rows may hold doubts, which `refuse_doubts` stops at.

    A model from before 0.4.0 learned every band as it is stored, and needs a table without kinds.
    """
    corrections = Corrections(image.bands_from)
    rasters = [as_raster(raster) for raster in image.rasters]
    layers = [table_of_layer(os.fspath(raster.path)) for raster in rasters]
    if len(layers) == 1 and layers[0]:
        table = layers[0]
    else:  # beside other inputs, a layer stands for its files and for its user's corrections
        files = []
        for raster, layer in zip(rasters, layers):
            files += _files_in_use(layer) if layer else [raster]
        table = _inspect_files(files, corrections, has_kinds, readers, progress)
        table = _with_corrections_of(filter(None, layers), table)
    table = corrections.apply(table)
    if not has_kinds:
        table = table.without_kinds()
    return table.without_guessed_fill() if image.keep_zeros else table


def refuse_doubts(rows: Sequence[BandSource]) -> None:
    """Stops where the files leave open how one of `rows` is to be read."""
    if doubts := list(dict.fromkeys(row.doubt for row in rows if row.doubt)):
        remedy = tr(
            "Say which holds, in the cells of the band table that have a question mark. In the "
            "panel, press “Bands…”. In the toolbox, write the table with “Open downloaded imagery” "
            "(BAND_TABLE), and give it as BANDS_FROM."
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
            file_name = stem_of(raster.title) if len(reader.stored_bands) == 1 else ""
            row = replace(row, name=name, own_name=band.name or file_name)
            row = replace(row, fill=fills.get((normalised(row.path), row.band), row.fill))
            rows.append(replace(row, role=QUALITY, scheme=ALPHA.name) if band.is_alpha else row)
    return BandTable(tuple(rows))


def _inspect_files(
    rasters: Sequence[Raster],
    corrections: Corrections,
    has_kinds: bool,
    readers: Readers,
    progress: Progress,
) -> BandTable:
    files = list_files(rasters, readers)
    opened = [file for file in files if file.readers]
    if not opened:
        return _with_unopened([], files, [])
    granules = select_granules(opened, readers, progress)
    if has_kinds:
        granules = with_categories(granules, readers)
    granules = [each.revised(map(corrections.with_role, each.rows)) for each in granules]
    places = {each.address: at for at, each in enumerate(granules)}

    acquisitions, unused = sort_into_acquisitions(granules)
    checked = check_acquisitions(acquisitions, readers, progress)
    comparison = compare([each.acquisition for each in checked], readers, progress)
    acquisitions = [_without_copies(each.acquisition, comparison.copies) for each in checked]
    used = [granule for each in with_joint_dates(acquisitions) for granule in each.granules]
    granules = sorted([*used, *unused], key=lambda each: places[each.address])
    rows = _in_their_files_order(with_band_names(granules, comparison.other_images))

    rows = with_doubts(rows, checked, comparison.seams)
    doubted = {row.acquisition for row in rows if row.doubt}
    uneven = [s for s in comparison.seams if not s.is_even and doubted.isdisjoint(s.acquisitions)]
    warnings = [*(each.warning for each in checked if each.warning), *map(_seam_warning, uneven)]
    return _with_unopened(rows, files, list(dict.fromkeys(warnings)))


def _without_copies(acquisition: Acquisition, copies: Sequence[BandSource]) -> Acquisition:
    acquisition = acquisition.revised(row for row in copies if row.acquisition == acquisition.name)
    if acquisition.data:
        return acquisition
    idle = [row for row in acquisition.quality if AND not in row.acquisition]
    reason = tr("the bands that it masks are not used")
    return acquisition.revised(row.ignored(NAME, reason) for row in idle)


def _seam_warning(seam: Seam) -> str:
    return tr(
        "“{}” and “{}” are joined as tiles, but differ where they overlap, so the map may show a "
        "seam. Correct a scale or an offset in the band table or, if they are two dates, give "
        "each its date there."
    ).format(*seam.acquisitions)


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


def _in_their_files_order(granules: Sequence[Granule]) -> list[BandSource]:
    """The rows by file and band number, though a file of several dates has a granule for each."""
    by_file = grouped((row for each in granules for row in each.rows), lambda row: row.path)
    return [row for rows in by_file.values() for row in sorted(rows, key=lambda row: row.band)]


def _files_in_use(layer: BandTable) -> list[Raster]:
    return list({row.path: row.raster for row in layer.rows if row.role != IGNORED}.values())


def _with_corrections_of(layers: Iterable[BandTable], table: BandTable) -> BandTable:
    earlier = {(row.path, row.band): row for layer in layers for row in layer.rows}
    rows = []
    for row in table.rows:
        old = earlier.get((row.path, row.band), row)
        cells = {name: getattr(old, name) for name, basis in old.basis.items() if basis == USER}
        if cells:
            row = replace(row.knowing(USER, **cells), reason=old.reason, doubt=old.doubt)
        rows.append(row)
    return replace(table, rows=tuple(rows))
