"""The rows that a file's header and its product give, before its pixels are checked."""

from __future__ import annotations

import datetime
from collections.abc import Iterable
from dataclasses import dataclass, replace

from ...geometry.grid import Grid, Window
from ..products.layer import SPECTRUM, Layer
from ..products.product import Origin, Product
from .band_table import DATA, QUALITY, BandSource
from .quality import ALPHA


@dataclass(frozen=True, eq=False)
class Granule:
    """The rows of one file at one time.

    Until its scheme is known, a quality row has its mask's family as its `scheme`.

    Attributes:
        folder: the one in which it was found, or "" if the user chose it.
        is_published: whether it is one of a publisher's own files, and stores values as they say.
        box: where it lies, on a grid that all granules share.
    """

    rows: tuple[BandSource, ...]
    origin: Origin
    layer: Layer
    grid: Grid
    folder: str
    is_published: bool
    box: Window = Window(0, 0, 0, 0)  # noqa: RUF009 - it is immutable

    @property
    def address(self) -> tuple[str, int]:
        """The file and band of its first row, which stay the same when it is revised."""
        return self.rows[0].address

    @property
    def date(self) -> datetime.date | None:
        """When it was taken."""
        return self.origin.date

    @property
    def product(self) -> Product | None:
        """The product that it is part of, or None for a plain raster."""
        return self.origin.product

    @property
    def data(self) -> list[BandSource]:
        """The rows that are learned from."""
        return [row for row in self.rows if row.role == DATA]

    @property
    def quality(self) -> list[BandSource]:
        """The rows that mask clouds."""
        return [row for row in self.rows if row.role == QUALITY and row.scheme != ALPHA.name]

    @property
    def is_mask(self) -> bool:
        """Whether it only masks other files."""
        return bool(self.quality) and not self.data

    @property
    def scene(self) -> tuple[Product, str, datetime.date] | None:
        """Its product, tile and date, where all are known."""
        product = self.product
        tile = self.origin.tile
        date = self.date
        return (product, tile, date) if product and tile and date else None

    @property
    def is_band_file(self) -> bool:
        """Whether it is named as one of a product's measurements."""
        if not self.is_published:
            return False
        if self.product and self.product.stacks:
            return True
        is_band = self.layer.plain_code or (self.product and self.layer.name in SPECTRUM)
        return bool(is_band) and len(self.data) == 1

    def revised(self, rows: Iterable[BandSource]) -> Granule:
        """A copy in which each of `rows` replaces the row with its address, if there is one."""
        new = {row.address: row for row in rows}
        return replace(self, rows=tuple(new.get(row.address, row) for row in self.rows))

    def ignored(self, basis: str, reason: str) -> Granule:
        """The same granule, left out for `reason`."""
        return self.revised(row.ignored(basis, reason) for row in self.rows)
