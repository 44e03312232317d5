"""From a file's header, and what its product says, to its granules."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...geometry.grid import Window
from ...runtime.translation import tr
from ..products.cubes import Slice, slices_of
from ..products.known import described_layer, product_of_bands
from ..products.layer import (
    CLOUD,
    FLAG,
    FMASK,
    PANCHROMATIC,
    SCL,
    THERMAL,
    UNUSED_BAND,
    Layer,
    kind_by_name,
    reason_to_ignore,
)
from ..products.names import date_in, is_mere_number, without_date, words_of
from ..products.paths import stem_of
from ..products.product import Identity, Product
from ..reading.reader import RasterReader, SourceBand
from .band_table import (
    CATEGORY,
    DATA,
    DECLARED,
    FOLDER,
    NAME,
    OPTICAL,
    OTHER,
    PIXELS,
    QUALITY,
    BandSource,
    Fill,
    grouped,
)
from .granules import Granule
from .layers import is_ours
from .listing import Listed
from .quality import ALPHA

# A file of more bands is an image, whatever its name ends in.
_MOST_BANDS_OF_EXTRAS = 4
_PROBE_SIDE = 64
# A band with more values than this holds measurements, and no mask's codes.
_MOST_CODES = 256


def granules_of(file: Listed) -> list[Granule]:
    """A granule for each time, and each grid, in a file that opens."""
    origin = file.identity.origin
    layer = file.identity.layer
    first = file.readers[0]
    if layer.mask in (CLOUD, FMASK) and _holds_measurements(first, first.bands[0]):
        layer = Layer()
    bands = [(reader, at) for reader in file.readers for at in range(len(reader.bands))]
    slices = [each for reader in file.readers for each in _slices(reader)]
    is_alpha = [_is_alpha(reader, at, origin.is_rescaled) for reader, at in bands]
    count = is_alpha.count(False)
    descriptions = [each.name for each in slices]
    is_described = not all(map(is_mere_number, descriptions))
    product = origin.product or product_of_bands(descriptions)
    is_one_layer = layer.mask == FLAG or (count == 1 and (layer.is_known or not is_described))
    finest = max(reader.grid.window.size for reader in file.readers)

    placed = []
    for (reader, at), own, alpha in zip(bands, slices, is_alpha):
        row = declared_row(reader, at + 1)
        if alpha:
            row = replace(row, fill=()).knowing(PIXELS, role=QUALITY, scheme=ALPHA.name)
        elif reader.bands[-1].palette:
            row = _of_palette_image(row, layer)
        elif is_one_layer:
            row = _by_file(row, Identity(origin, layer))
        elif not is_mere_number(own.name):
            row = _by_description(row, product, own.name)
        else:
            row = _by_place(row, Identity(origin, layer), count, reader.bands[at])
        if own.time:
            row = row.knowing(DECLARED, date=own.time.date())
        elif origin.date and not row.date:
            row = row.knowing(origin.basis, date=origin.date)
        if reader.bands[at].listed_bad:
            row = row.ignored(DECLARED, tr("it is on the file's bad-band list"))
        elif reader.grid.window.size < finest and row.role == DATA:
            row = row.ignored(FOLDER, tr("its file has other variables on a finer grid"))
        elif file.folder and is_ours(reader.dataset):
            row = row.ignored(DECLARED, tr("it is a map or a layer, not imagery"))
        if row.role != QUALITY:
            row = _with_kind(row, product, reader, is_alone=count == 1)
        placed.append((row, (row.date, own.time, reader.grid)))

    is_named_band = count == 1 and bool(layer.name)
    is_product_stack = bool(origin.product and origin.product.encodes_stacks)
    is_published = is_named_band or is_product_stack
    granules = []
    for (date, _, grid), own_rows in grouped(placed, lambda pair: pair[1]).items():
        rows = tuple(row for row, _ in own_rows)
        dated = replace(origin, date=date)
        granules.append(Granule(rows, dated, layer, grid, file.folder, is_published))
    return granules


def declared_row(reader: RasterReader, number: int) -> BandSource:
    """What the file itself says of a band."""
    band = reader.bands[number - 1]
    fill = tuple(Fill(value) for value in band.nodata if not math.isnan(value))
    row = BandSource(reader.raster, number, own_name=band.name, fill=fill)
    if (band.scale, band.offset) == (1, 0):
        return row
    return row.knowing(DECLARED, scale=band.scale, offset=band.offset)


def _slices(reader: RasterReader) -> Sequence[Slice]:
    return slices_of(reader) or [Slice(band.name) for band in reader.bands]


def _of_palette_image(row: BandSource, layer: Layer) -> BandSource:
    """A palette image's row with its role. Band 1 has the codes, and the others their colours."""
    if layer.mask or layer.extra:  # the palette only colours the codes
        if row.band == 1:
            return _by_file(row, Identity(layer=layer))
        return row.ignored(NAME, tr("it is a palette"))
    if row.band == 1:
        return row.ignored(DECLARED, tr("its palette's colours are used instead"))
    return row.knowing(NAME, name=row.own_name)


def _by_file(row: BandSource, identity: Identity) -> BandSource:
    layer = identity.layer
    own_name = stem_of(row.raster.title) if is_mere_number(row.own_name) else row.own_name
    row = _with_role(replace(row, own_name=own_name), layer, identity.origin.basis)
    if layer.mask == FLAG and row.band not in layer.mask_bands:
        return row.ignored(NAME, tr("it marks no cloud"))
    if identity.origin.product and layer.name in (THERMAL, PANCHROMATIC):
        return row.ignored(NAME, reason_to_ignore(UNUSED_BAND))
    return row


def _by_description(row: BandSource, product: Product | None, description: str) -> BandSource:
    row = replace(row, own_name=row.own_name or description)
    row = _with_role(row, described_layer(description, product), NAME)
    name = without_date(description)
    if name and not row.name:
        row = row.knowing(DECLARED, name=name)
    date = date_in(description)
    return row.knowing(DECLARED, date=date) if date else row


def _by_place(row: BandSource, identity: Identity, count: int, band: SourceBand) -> BandSource:
    """The row of one of `count` undescribed bands, named or ignored by its place and its file."""
    product = identity.origin.product
    layer = identity.layer
    if count <= _MOST_BANDS_OF_EXTRAS and layer.extra:
        return row.ignored(NAME, reason_to_ignore(layer.extra))
    if count <= _MOST_BANDS_OF_EXTRAS and product and layer.mask == SCL and band.dtype == np.uint8:
        return row.ignored(NAME, tr("it is a picture of a quality band, without its codes"))
    if product and count in product.stacks:
        return row.knowing(NAME, name=product.stacks[count][band.number - 1])
    return row


def _with_role(row: BandSource, layer: Layer, basis: str) -> BandSource:
    if layer.mask:
        # A clear pixel is 0 or 1 in several schemes, whatever an export declares as nodata.
        fill = tuple(each for each in row.fill if each.value not in (0, 1))
        row = replace(row, fill=fill, name=layer.mask, scale=1, offset=0)
        return row.knowing(NAME, role=QUALITY, scheme=layer.mask)
    row = replace(row, code=layer.code)
    if layer.name:
        row = row.knowing(basis, name=layer.name)
    return row.ignored(NAME, reason_to_ignore(layer.extra)) if layer.extra else row


def _with_kind(
    row: BandSource, product: Product | None, reader: RasterReader, is_alone: bool
) -> BandSource:
    if product and product.kind != OPTICAL:
        return row.knowing(NAME, kind=product.kind)
    if is_alone and reader.dataset.GetRasterBand(1).GetCategoryNames():
        return row.knowing(DECLARED, kind=CATEGORY)
    common_name = row.name if row.basis.get("name") == NAME else ""
    if kind := kind_by_name(common_name, words_of(row.name or row.own_name)):
        return row.knowing(NAME, kind=kind)
    # One band with neither a name nor a date is as likely a soil map as an image.
    is_unknown = is_alone and not (row.date or row.code)
    return replace(row, kind=OTHER if is_unknown else OPTICAL)


def _is_alpha(reader: RasterReader, at: int, is_rescaled: bool) -> bool:
    """Whether a band really is alpha. GDAL tags any new 8-bit file's fourth band so, even NIR."""
    # Copernicus Browser adds an untagged mask to a band's file.
    is_added = is_rescaled and len(reader.bands) == 2 and at == 1
    if not (reader.bands[at].is_alpha or is_added):
        return False
    values = _spots(reader, reader.bands[at])
    values = values[values > 0]
    return len(np.unique(values)) <= 4 or bool(np.mean(values == values.max()) > 0.5)


def _holds_measurements(reader: RasterReader, band: SourceBand) -> bool:
    values = np.unique(_spots(reader, band))
    return len(values) > _MOST_CODES or bool((values % 1).any())


def _spots(reader: RasterReader, band: SourceBand) -> np.ndarray:
    """The values that a band has in nine spots."""
    whole = reader.grid.window
    centres = whole.lattice(7)[1::2, 1::2].reshape(-1, 2).astype(int).tolist()
    windows = [Window(row, column, 0, 0).grown(_PROBE_SIDE // 2) for column, row in centres]
    spots = [reader.read(each.intersection(whole), [band]) for each in windows]
    return np.concatenate([spot[~np.isnan(spot)] for spot in spots])
