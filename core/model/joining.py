"""Opens an image for a saved model: with the model's bands and its fill."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from ..imagery.band import Band
from ..imagery.opening import open_table
from ..imagery.products.paths import normalised
from ..imagery.reading.readers import Readers
from ..imagery.reading.stack import Stack
from ..imagery.table.band_table import ANYWHERE, DATA, FOLDER, NAME, USER, BandSource, BandTable
from ..imagery.table.inspection import inspect, table_as_stored
from ..inputs import Image, as_raster
from ..legend import name_key
from ..runtime.errors import ImageError
from ..runtime.feedback import Progress
from .band_matching import match_bands
from .correction import Correction
from .model import Model

# The basis of what a model says of an image's rows.
MODEL = "model"


def open_for_model(
    image: Image, model: Model, progress: Progress
) -> tuple[Stack, list[Band | None], bool]:
    """The stack, its band for each of the model's, and whether names decided that."""
    readers = Readers()
    inspecting, opening = progress.split(3, 1)
    table = inspect(image, readers, inspecting, model.has_kinds).with_as_data(model.real_values)
    if model.reads_as_stored and not image.bands_from:
        # Version 1 never read a folder, an archive or a set of tiles.
        with suppress(ImageError):
            stored = table_as_stored(image, table, readers)
            if len(stored.having(DATA)) == model.band_count:
                table = stored
    table = _with_the_models_fill(_with_learned_rows(table, model), model, image.keep_zeros)
    stack = open_table(table, image, readers, opening)
    # Where order has to decide, it is the order in which the user gave the files.
    places = {
        normalised(os.fspath(as_raster(each).path)): at for at, each in enumerate(image.rasters)
    }
    given = {row.key: places.get(row.path, 0) for row in reversed(table.having(DATA))}
    bands = stack.bands if image.bands else stack.all_bands
    found, by_name = match_bands(model, sorted(bands, key=lambda band: given[band.key]))
    return stack, found, by_name


def undoing_scales(stack: Stack, model: Model, found: Sequence[Band | None]) -> Correction:
    """For each of the model's bands that has no known unit, what gives the file's own numbers."""
    undoing = Correction.none(len(model.bands))
    firsts = {row.key: row for row in reversed(stack.table.having(DATA))}
    for at, (own, its) in enumerate(zip(model.bands, found)):
        row = firsts.get(its.key) if its else None
        if row and not own.unit and row.basis.get("scale") != USER:
            declared = stack.readers.declared(row)
            undoing.gain[at] = declared.scale / row.scale
            undoing.offset[at] = declared.offset - undoing.gain[at] * row.offset
    return undoing


def _with_learned_rows(table: BandTable, model: Model) -> BandTable:
    """A band that is left out by its name alone counts after all, if the model learned from it."""

    def names(bands: Sequence[Band | BandSource]) -> set[str]:
        return {name_key(band.own_name) for band in bands} - {""}

    wanted = names(model.bands) - names(table.having(DATA))
    keys = {r.key for r in table.having(DATA)}
    rows = []
    for row in table.rows:
        is_left_out_by_name = row.role != DATA and row.basis.get("role") in (NAME, FOLDER)
        if is_left_out_by_name and names([row]) & wanted and row.key not in keys:
            same_date = (r.acquisition for r in table.having(DATA) if r.date == row.date)
            acquisition = row.acquisition or next(same_date, row.raster.title)
            row = replace(row, name=row.own_name, acquisition=acquisition, reason="", doubt="")
            row = row.knowing(MODEL, role=DATA)
        rows.append(row)
    return replace(table, rows=tuple(rows))


def _with_the_models_fill(table: BandTable, model: Model, keep_zeros: bool) -> BandTable:
    """Adds the training image's fill values, since a small patch of one is easily missed."""
    learned = {} if keep_zeros else {name_key(band.common_name): band.fill for band in model.bands}

    def completed(row: BandSource) -> BandSource:
        if row.role != DATA or row.basis.get("fill") == USER:
            return row
        known = {fill.value for fill in row.fill} | {0, *table.real_values}
        added = [
            replace(fill, basis=MODEL)
            for fill in learned.get(row.key[1], ())
            if fill.where == ANYWHERE and fill.value not in known
        ]
        return replace(row, fill=(*row.fill, *added))

    return replace(table, rows=tuple(map(completed, table.rows)))
