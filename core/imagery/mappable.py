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
        """The image's name in messages."""

    @property
    def grid(self) -> Grid:
        """The grid on which it is read."""

    @property
    def extent(self) -> Window:
        """The part of the grid to map."""

    @property
    def parts(self) -> Sequence[Stack]:
        """The stacks of files that it is made of: one, or one for each date of a pair."""

    @property
    def notes(self) -> Sequence[str]:
        """Sentences for the report on what was done to its `parts`, such as aligning them."""

    def tile_size(self, depth: int = 0) -> int:
        """The largest size at which a tile of `depth` layers, or else of the bands, is small."""

    def tiles_to_map(self, size: int) -> list[Window]:
        """The tiles of the extent, without those that are plainly masked or empty."""


class Sampled(Readable, Protocol):
    """All that drawing a sample needs of its image."""

    @property
    def bands(self) -> Sequence[Band]:
        """The bands that `read` returns."""

    @property
    def frame(self) -> Stack:
        """The stack that tells where the image has data, and where it has cloud."""


class Learnable(Mappable, Sampled, Protocol):
    """An image that can be learned from."""

    @property
    def all_bands(self) -> Sequence[Band]:
        """Every band of the image, whether it is read or not."""

    @property
    def weights(self) -> np.ndarray:
        """How much each of its bands counts, once all have the same spread."""

    @property
    def mask(self) -> Mask | None:
        """The area outside which the image has no data, if it has one."""

    def using(self, bands: Sequence[Band]) -> Learnable:
        """The same image, of which `bands` are read, in that order."""

    def remembering(self, most_bytes: int) -> Learnable:
        """The same image, with a cache of up to `most_bytes` of the tiles last read."""
