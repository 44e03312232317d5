"""The rows that a file's header and its names give, before any pixel is looked at."""

from __future__ import annotations

import datetime
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...geometry.grid import Grid, Window
from ...runtime.translation import tr
from ..products.names import (
    CLOUD,
    FLAG,
    FMASK,
    SCL,
    Clues,
    description_clues,
    file_clues,
    is_mere_number,
    without_date,
)
from ..products.paths import stem_of
from ..products.product import (
    PANCHROMATIC,
    PLANETSCOPE,
    PLANETSCOPE_BANDS,
    SENTINEL_2,
    SPECTRUM,
    THERMAL,
    Sensor,
)
from ..reading.reader import RasterReader, SourceBand
from .band_table import DATA, DECLARED, NAME, PIXELS, QUALITY, BandSource, Fill, grouped
from .layers import is_ours
from .listing import Listed
from .quality import ALPHA

# A file of more bands is an image, whatever its name ends in.
_MOST_AUXILIARY_BANDS = 4
_PROBE_SIDE = 64
# A band with more values than this holds measurements, and no mask's codes.
_MOST_CODES = 256


@dataclass(eq=False)
class Sheet:
    """The rows of one file on one `date`. Each step of the inspection improves them.

    Until its scheme is known, a quality row has the word by which it was found in its place.

    Attributes:
        box: where it lies, on a grid that all sheets share.
        is_published: whether the file is one of a publisher's own, and stores values as they say.
    """

    rows: list[BandSource]
    date: datetime.date | None
    clues: Clues
    grid: Grid
    folder: str
    is_published: bool
    box: Window = Window(0, 0, 0, 0)  # noqa: RUF009 - it is immutable

    @property
    def data(self) -> list[BandSource]:
        """The rows that are learned from."""
        return [row for row in self.rows if row.role == DATA]

    @property
    def quality(self) -> list[BandSource]:
        """The rows that mask clouds."""
        return [row for row in self.rows if row.role == QUALITY and row.scheme != ALPHA.name]

    @property
    def scene(self) -> tuple[str, str, datetime.date] | None:
        """Its sensor, tile and date, where the names give them all."""
        sensor, tile = self.clues.sensor, self.clues.tile
        return (sensor.name, tile, self.date) if sensor and tile and self.date else None

    @property
    def is_band_file(self) -> bool:
        """Whether it is named as one of a product's spectral files."""
        is_spectral = self.clues.plain_code or (self.clues.sensor and self.clues.name in SPECTRUM)
        is_own_file = bool(is_spectral) and len(self.data) == 1
        return self.is_published and (is_own_file or self.clues.sensor is PLANETSCOPE)

    def revise(self, rows: Sequence[BandSource], how: Callable[[BandSource], BandSource]) -> None:
        """Replaces those of its rows that are among `rows`."""
        chosen = set(map(id, rows))
        self.rows = [how(row) if id(row) in chosen else row for row in self.rows]

    def ignore(self, rows: Sequence[BandSource], basis: str, reason: str) -> None:
        """Leaves out those of its rows that are among `rows`."""
        self.revise(rows, lambda row: row.ignored(basis, reason))


def sheets_of(file: Listed) -> list[Sheet]:
    """A sheet for each date in a file that opens."""
    clues, first = file_clues(file.alias or str(file.raster.path)), file.readers[0]
    bands = [(reader, band) for reader in file.readers for band in reader.bands]
    if clues.quality in (CLOUD, FMASK) and _holds_measurements(*bands[0]):
        clues = replace(clues, quality="")  # such as "ndvi_no_clouds"
    # Copernicus Browser adds an untagged mask to a band's file.
    may_be_alpha = [band.is_alpha for _, band in bands]
    may_be_alpha[-1] |= clues.is_rescaled and len(bands) == 2
    is_alpha = [may and _holds_opacity(*each) for may, each in zip(may_be_alpha, bands)]
    count, has_palette = is_alpha.count(False), bool(first.bands[-1].palette)
    is_described = any(not is_mere_number(band.name) for _, band in bands)
    # No other sensor has this band.
    is_sentinel = any(description_clues(band.name).plain_code == "B8A" for _, band in bands[:20])
    sensor, rows = clues.sensor or (SENTINEL_2 if is_sentinel else None), []
    for at, (reader, band) in enumerate(bands):
        row = declared_row(reader, at + 1 if len(file.readers) == 1 else band.number)
        if is_alpha[at]:
            row = replace(row, fill=()).knowing(PIXELS, role=QUALITY, scheme=ALPHA.name)
        elif has_palette and (clues.quality or clues.auxiliary):  # it only colours the codes
            row = _by_file(row, clues) if at == 0 else row.ignored(NAME, tr("it is a palette"))
        elif has_palette and at == 0:
            row = row.ignored(DECLARED, tr("its palette's colours are used instead"))
        elif (
            count == 1 and (clues.name or clues.quality or clues.auxiliary or not is_described)
        ) or (clues.quality == FLAG and (not is_described or band.number <= 8)):
            row = _by_file(row, clues)
        elif not is_mere_number(band.name):
            row = _by_description(row, sensor, band.name)
        else:
            row = _by_place(row, clues, count, band)
        if band.listed_bad:
            row = row.ignored(DECLARED, tr("it is on the file's bad-band list"))
        if not row.date and clues.date:
            row = row.knowing(NAME, date=clues.date)
        rows.append(row)
    if file.folder and is_ours(first.dataset):
        rows = [row.ignored(DECLARED, tr("it is a map or a layer, not imagery")) for row in rows]
    is_published = (count == 1 and bool(clues.name)) or clues.sensor in (PLANETSCOPE, SENTINEL_2)
    return [
        Sheet(own, date, clues, first.grid, file.folder, is_published)
        for date, own in grouped(rows, lambda row: row.date).items()
    ]


def declared_row(reader: RasterReader, number: int) -> BandSource:
    """What the file itself says of a band."""
    band = reader.bands[number - 1]
    fill = tuple(Fill(value) for value in band.nodata if not math.isnan(value))
    row = BandSource(reader.raster, number, own_name=band.name, fill=fill)
    if (band.scale, band.offset) == (1, 0):
        return row
    return row.knowing(DECLARED, scale=band.scale, offset=band.offset)


def _by_file(row: BandSource, clues: Clues) -> BandSource:
    own_name = stem_of(row.raster.title) if is_mere_number(row.own_name) else row.own_name
    row = _with_role(replace(row, own_name=own_name), clues)
    if clues.quality == FLAG and row.band not in clues.flag_bands:
        return row.ignored(NAME, tr("it marks no cloud"))
    if clues.sensor and clues.name in (THERMAL, PANCHROMATIC):
        return row.ignored(NAME, tr("it is a thermal or panchromatic band"))
    return row


def _by_description(row: BandSource, sensor: Sensor | None, description: str) -> BandSource:
    clues = description_clues(description, sensor)
    row = _with_role(row, clues)
    if not row.name and (name := without_date(description)):
        row = row.knowing(DECLARED, name=name)
    return row.knowing(DECLARED, date=clues.date) if clues.date else row


def _by_place(row: BandSource, clues: Clues, count: int, band: SourceBand) -> BandSource:
    """For one of several bands that have no description."""
    if count <= _MOST_AUXILIARY_BANDS and clues.auxiliary:
        return row.ignored(NAME, clues.auxiliary)
    if count <= _MOST_AUXILIARY_BANDS and clues.quality == SCL and band.dtype == np.uint8:
        return row.ignored(NAME, tr("it is a picture of a quality band, without its codes"))
    if clues.sensor is PLANETSCOPE and count in PLANETSCOPE_BANDS:
        return row.knowing(NAME, name=PLANETSCOPE_BANDS[count][band.number - 1])
    return row


def _with_role(row: BandSource, clues: Clues) -> BandSource:
    if clues.quality:
        # A clear pixel is 0 or 1 in several schemes, whatever an export declares as nodata.
        fill = tuple(each for each in row.fill if each.value not in (0, 1))
        row = replace(row, fill=fill, name=clues.quality, scale=1, offset=0)
        return row.knowing(NAME, role=QUALITY, scheme=clues.quality)
    row = replace(row, code=clues.code)
    row = row.knowing(NAME, name=clues.name) if clues.name else row
    return row.ignored(NAME, clues.auxiliary) if clues.auxiliary else row


def _holds_opacity(reader: RasterReader, band: SourceBand) -> bool:
    """GDAL tags the fourth band of any new 8-bit file as alpha, even near-infrared."""
    values = _spots(reader, band)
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
