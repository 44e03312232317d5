"""An image as a saved model needs it: its bands in the model's order, pixel size and units."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..geometry.grid import Grid, Window
from ..imagery.mappable import Learnable
from ..imagery.reading.stack import Stack
from ..imagery.reading.tile import Tile
from .correction import Correction


@dataclass(frozen=True)
class AdaptedStack:
    """A `Mappable` image with a model's bands, pixel size and units.

    Attributes:
        stack: the bands that the image has.
        present: for each of the model's bands, whether it is among those. The rest are gaps.
        coarsening: this many pixels a side are averaged into one.
        correction: for each of the model's bands, if any is needed.
    """

    stack: Learnable
    present: Sequence[bool]
    coarsening: int = 1
    correction: Correction | None = None

    @property
    def title(self) -> str:
        """The image's name, for messages."""
        return self.stack.title

    @property
    def grid(self) -> Grid:
        """The stack's grid, with larger pixels if it is coarsened."""
        return self.stack.grid.coarsened(self.coarsening)

    @property
    def extent(self) -> Window:
        """The part of `grid` to map."""
        return self.stack.extent.coarsened(self.coarsening)

    @property
    def parts(self) -> Sequence[Stack]:
        """The stacks that the image is made of: one, or one for each date of a pair."""
        return self.stack.parts

    @property
    def notes(self) -> Sequence[str]:
        """What was done to the image's parts, for the report."""
        return self.stack.notes

    def read(self, window: Window) -> Tile:
        """The model's bands in `window`."""
        step = self.coarsening
        fine = window.scaled(step)
        if step == 1:
            return self.adapt(self.stack.read(fine))
        values = np.empty((len(self.present), *window.shape), np.float32)
        for part in fine.tiles(max(self.stack.tile_size() // step, 1) * step):
            down, across = part.coarsened(step).slices_in(window)
            values[:, down, across] = self.adapt(self.stack.read(part)).values
        return Tile(values)

    def adapt(self, tile: Tile) -> Tile:
        """A tile of `stack`, as the model needs it."""
        values = tile.values if self.coarsening == 1 else _averaged(tile.values, self.coarsening)
        if not all(self.present):
            own = values
            values = np.full((len(self.present), *own.shape[1:]), np.nan, np.float32)
            values[np.array(self.present)] = own
        return Tile(self.correction.apply(values) if self.correction else values)

    def tile_size(self, depth: int = 0) -> int:
        """The side of a tile in pixels, as the underlying stack chooses it for that `depth`."""
        return self.stack.tile_size(depth)

    def tiles_to_map(self, size: int) -> list[Window]:
        """The windows to map. Of a coarsened image, no part of the extent is left out."""
        if self.coarsening == 1:
            return self.stack.tiles_to_map(size)
        return self.stack.frame.tiles(self.extent, size)


def _averaged(values: np.ndarray, step: int) -> np.ndarray:
    """The mean of each square of `step` pixels, or NaN where it has no data."""
    padding = [(0, 0), *((0, -length % step) for length in values.shape[1:])]
    padded = np.pad(values, padding, constant_values=np.nan)
    squares = padded.reshape(len(values), padded.shape[1] // step, step, -1, step)
    counts = (~np.isnan(squares)).sum(axis=(2, 4), dtype=np.float32)
    return np.nansum(squares, axis=(2, 4)) / np.where(counts > 0, counts, np.float32(np.nan))
