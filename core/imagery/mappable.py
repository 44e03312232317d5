"""What a stack, a pair of dates and an adapted image have in common."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

import numpy as np

from ..geometry.grid import Grid, Window
from .band import Band
from .reading.masks import Mask
from .reading.tile import Tile

if TYPE_CHECKING:
    from .reading.stack import Stack


class Readable(Protocol):
    """Bands that are read a window at a time."""

    def read(self, window: Window) -> Tile:
        """The bands in `window`, which may reach beyond the grid."""


class Mappable(Readable, Protocol):
    """All that writing a map needs of its image."""

    @property
    def title(self) -> str:
        """For messages."""

    @property
    def grid(self) -> Grid:
        """Its pixels."""

    @property
    def extent(self) -> Window:
        """The part of the grid to map."""

    @property
    def parts(self) -> Sequence[Stack]:
        """The stacks of files that it is made of: one, or one for each date of a pair."""

    @property
    def notes(self) -> Sequence[str]:
        """What was done to those, for the report."""

    def tile_size(self, depth: int = 0) -> int:
        """The largest size at which a tile of `depth` layers, or else of the bands, is small."""

    def tiles_to_map(self, size: int) -> list[Window]:
        """The tiles of the extent, without those that are plainly masked or empty."""


class Sampled(Readable, Protocol):
    """All that drawing a sample needs of its image."""

    @property
    def bands(self) -> Sequence[Band]:
        """Those that `read` returns."""

    @property
    def frame(self) -> Stack:
        """The stack that knows where it has data, and where cloud."""


class Learnable(Mappable, Sampled, Protocol):
    """An image that can be learned from."""

    @property
    def all_bands(self) -> Sequence[Band]:
        """Those too that are not used."""

    @property
    def weights(self) -> np.ndarray:
        """How much each of its bands counts, once all have the same spread."""

    @property
    def mask(self) -> Mask | None:
        """Outside which it has no data."""

    def using(self, bands: Sequence[Band]) -> Learnable:
        """The same image, of which `bands` are read, in that order."""

    def remembering(self, most_bytes: int) -> Learnable:
        """The same image, for one who reads the same windows again and again."""
