"""Which of the files that were given make the image. What the user chose is data, as a rule."""

from __future__ import annotations

import datetime
import posixpath
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...geometry.grid import NO_GEOREFERENCE, outline, overlaps
from ...inputs import Raster
from ...runtime.feedback import Progress
from ...runtime.translation import tr
from ..products.known import identify
from ..products.layer import PREVIEW, SPECTRUM
from ..products.paths import files_in, is_picture, stem_of
from ..products.product import Identity, Origin, Product
from ..reading.readers import Readers
from .acquisitions import SAME_PLACE
from .band_table import (
    CATEGORY,
    DATA,
    DECLARED,
    FOLDER,
    NAME,
    OPTICAL,
    OTHER,
    SIDE_KINDS,
    BandSource,
    grouped,
)
from .granules import Granule
from .headers import granules_of
from .listing import Listed, list_files


def select_granules(files: Sequence[Listed], readers: Readers, progress: Progress) -> list[Granule]:
    """The granules of `files` and of their products' masks, placed and in the stack's order."""
    read = []
    for file in files:
        progress.check()
        read.append(granules_of(file))
    with_data = {each.product for own in read for each in own if each.data}
    granules = []
    for file, own in zip(files, read):
        if _is_wanted_as_given(file, own, with_data):
            as_given = Identity(Origin(date=file.identity.origin.date))
            own = granules_of(replace(file, identity=as_given))
        granules += own
    granules += _masks_nearby(granules, readers)
    granules = _without_lone_codes(_placed(_without_pictures(granules)))
    return sorted(_with_unknown_bands(_without_unrelated_files(granules), readers), key=_order)


def with_categories(granules: Sequence[Granule], readers: Readers) -> list[Granule]:
    """Makes palette images maps of categories beside other imagery. Alone, they stay pictures."""
    palettes = [each for each in granules if each.data and _has_colours(each, readers)]
    others = (row for each in granules if each not in palettes for row in each.data)
    if all(row.kind in SIDE_KINDS for row in others):
        return list(granules)
    return [_as_category(each) if each in palettes else each for each in granules]


def _has_colours(granule: Granule, readers: Readers) -> bool:
    """Whether it has a colour palette. One of greys only says how to show a measurement."""
    palettes = [readers.declared(row).palette for row in granule.data]
    return all(palettes) and not np.array_equal(palettes[0], palettes[-1], equal_nan=True)


def _as_category(granule: Granule) -> Granule:
    codes, *colours = granule.rows
    codes = replace(codes, own_name=codes.own_name or stem_of(codes.raster.title), reason="")
    colours = [row.ignored(NAME, tr("it is a palette")) for row in colours]
    return granule.revised([codes.knowing(DECLARED, role=DATA, kind=CATEGORY), *colours])


def _is_wanted_as_given(
    file: Listed, own: Sequence[Granule], with_data: set[Product | None]
) -> bool:
    """Whether a file is data after all: an extra without its product's bands, or a lone mask."""
    layer = file.identity.layer
    if any(each.data for each in own) or (file.folder and layer.extra != PREVIEW):
        return False
    if layer.mask:
        return not with_data
    product = file.identity.origin.product
    return product is not None and product not in with_data


def _masks_nearby(granules: Sequence[Granule], readers: Readers) -> list[Granule]:
    """The cloud masks that lie near a product's bands, where the user chose only the bands."""
    masked = {each.scene for each in granules if each.quality}
    chosen = [each for each in granules if each.is_published and not each.folder]
    paths = {each.rows[0].path for each in granules}
    found = []
    for scene, (first, *_) in grouped(chosen, lambda each: each.scene).items():
        if scene is None or scene in masked:
            continue
        product, tile, date = scene
        band_file = first.rows[0].path
        own = [posixpath.dirname(band_file)]
        folders = product.mask_folders(band_file) if product.mask_folders else own
        for path in (path for folder in folders for path in files_in(folder)):
            if path not in paths and path.lower().endswith((".tif", ".tiff", ".jp2")):
                other = identify(path)
                if other.layer.mask and (other.origin.date, other.origin.tile) == (date, tile):
                    found += granules_of(list_files([Raster(path)], readers)[0])
                    paths.add(path)
    return found


def _without_pictures(granules: Sequence[Granule]) -> list[Granule]:
    """Ignores the icons and layouts in a delivery, which have no place on the ground."""
    placed = {each.folder for each in granules if each.grid.crs and each.folder}

    def is_stray(granule: Granule) -> bool:
        has_no_grid = granule.grid.geotransform == NO_GEOREFERENCE
        is_unplaced = not granule.grid.crs and (has_no_grid or is_picture(granule.rows[0].path))
        return is_unplaced and granule.folder in placed and bool(granule.data)

    reason = tr("it is a picture without a CRS")
    return [each.ignored(DECLARED, reason) if is_stray(each) else each for each in granules]


def _placed(granules: Sequence[Granule]) -> list[Granule]:
    """The granules with their boxes, on the grid of the first that has data."""
    reference = next((each for each in granules if each.data), granules[0]).grid
    boxes = {grid: outline(grid, reference) for grid in {each.grid for each in granules}}
    return [replace(each, box=boxes[each.grid]) for each in granules]


def _without_lone_codes(granules: Sequence[Granule]) -> list[Granule]:
    """Takes B1 and B2 for tiles or sites, unless a product is known or they show one place."""
    coded = [each for each in granules if each.is_band_file and not each.product]
    codes = np.array([each.layer.plain_code for each in coded])
    boxes = [g.box for g in coded]
    if ((overlaps(boxes, boxes) >= SAME_PLACE) & (codes[:, None] != codes)).any():
        return list(granules)
    unnamed = {
        each: replace(each.revised(row.without_name() for row in each.data), is_published=False)
        for each in coded
    }
    return [unnamed.get(each, each) for each in granules]


def _without_unrelated_files(granules: Sequence[Granule]) -> list[Granule]:
    """Ignores a folder's rasters that name less, of band and date, than its product's bands do."""

    def known(granule: Granule) -> tuple[bool, bool]:
        return any(row.name for row in granule.data), bool(granule.date)

    band_files = grouped((each for each in granules if each.is_band_file), lambda g: g.folder)
    best = {folder: max(map(known, own)) for folder, own in band_files.items() if folder}
    reason = tr(
        "it lies among a product's bands, and names no band or date as they do. To use it, choose "
        "it as a layer too"
    )
    return [
        each.ignored(FOLDER, reason)
        if each.data and known(each) < best.get(each.folder, (False, False))
        else each
        for each in granules
    ]


def _with_unknown_bands(granules: Sequence[Granule], readers: Readers) -> list[Granule]:
    """Makes a band of no known kind optical, unless it lies beside imagery of other data types."""
    rows = [row for each in granules for row in each.data]
    types = {readers.declared(row).dtype for row in rows if row.kind not in SIDE_KINDS}

    def checked(row: BandSource) -> BandSource:
        is_guessed = row.kind == OTHER and "kind" not in row.basis
        is_imagery = is_guessed and (not types or readers.declared(row).dtype in types)
        return replace(row, kind=OPTICAL) if is_imagery else row

    return [each.revised(map(checked, each.data)) for each in granules]


def _order(granule: Granule) -> tuple[object, ...]:
    """A sort key: publishers' files by date and wavelength, and then the others as given."""
    name = granule.layer.name
    product = granule.product
    date = granule.date
    if not (product and date and (granule.is_published or granule.layer.mask or granule.folder)):
        return (1, date if granule.folder and date else datetime.date.max)
    wavelength = SPECTRUM.index(name) if name in SPECTRUM else len(SPECTRUM)
    return (0, date, product.name, granule.origin.tile, wavelength)
