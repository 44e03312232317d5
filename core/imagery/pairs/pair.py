"""An image whose bands are two dates, their differences, and the magnitude of change."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ...geometry.grid import Grid, Window
from ..band import Band
from ..reading.bounded_cache import BoundedCache
from ..reading.masks import Mask
from ..reading.stack import Stack
from ..reading.tile import Tile, read_through
from ..sampling.gaps import GapModel
from ..table.band_table import OTHER
from .comparison import Comparison
from .shift_field import NO_SHIFT, ShiftField
from .smoothing import REACH
from .speckle import logarithms
from .transform import PairTransform

# The shares of the features' variance. The magnitude alone is as good a guide as both dates.
_DATE_WEIGHT = 0.5
_DIFFERENCES_WEIGHT = 0.3
_MAGNITUDE_WEIGHT = 1.0


@dataclass(frozen=True)
class Date:
    """One side of a pair. Its `gaps` are imputed from its own bands alone.

    With `log_floors`, it is read as logarithms.
    """

    stack: Stack
    gaps: GapModel | None
    log_floors: np.ndarray | None
    shift: ShiftField = NO_SHIFT

    def read(self, window: Window) -> np.ndarray:
        """(bands, rows, columns), with NaN in all bands where it cannot be mapped."""
        return self.shift.read(self._imputed, window)

    def _imputed(self, window: Window) -> np.ndarray:
        tile = self.stack.read(window)
        values, completeness = tile.imputed(self.gaps)
        if self.log_floors is not None:
            values = logarithms(values, self.log_floors)
        return values if completeness.all() else np.where(completeness > 0, values, np.nan)


@dataclass(frozen=True)
class Dates:
    """Two dates on one grid, whose bands are read one after the other.

    The `frame` is a stack of the files of both, which has the mask and the extent.
    """

    before: Date
    after: Date
    frame: Stack

    @property
    def title(self) -> str:
        """The pair's name in messages."""
        return f"{self.before.stack.title} → {self.after.stack.title}"

    @property
    def bands(self) -> Sequence[Band]:
        """The earlier date's bands, and then the later date's."""
        return self.frame.bands

    @property
    def earlier(self) -> int:
        """How many bands the earlier date has."""
        return len(self.before.stack.bands)

    @property
    def is_logged(self) -> np.ndarray:
        """For each band, whether its logarithm is read."""
        sides = self.before, self.after
        return np.array([side.log_floors is not None for side in sides for _ in side.stack.bands])

    def read(self, window: Window) -> Tile:
        """Both dates' bands in `window`, all NaN where either date cannot be mapped."""
        dates = [self.before.read(window), self.after.read(window)]
        inside = self.frame.mask.read(window) if self.frame.mask else True

        def joined() -> np.ndarray:
            values = np.vstack(dates)
            valid = ~np.isnan(values[0] + values[-1]) & inside
            values[:, ~valid] = np.nan
            return values

        return Tile(joined)


@dataclass(frozen=True)
class Pair:
    """Its `dates` and their `comparison`, made as the `transform` says. It is `Learnable`."""

    dates: Dates
    comparison: Comparison
    transform: PairTransform
    all_bands: tuple[Band, ...]
    bands: tuple[Band, ...]
    notes: Sequence[str]
    recent: BoundedCache[Tile] | None = None

    @property
    def title(self) -> str:
        return self.dates.title

    @property
    def frame(self) -> Stack:
        return self.dates.frame

    @property
    def grid(self) -> Grid:
        return self.frame.grid

    @property
    def extent(self) -> Window:
        return self.frame.extent

    @property
    def mask(self) -> Mask | None:
        return self.frame.mask

    @property
    def parts(self) -> Sequence[Stack]:
        return [self.dates.before.stack, self.dates.after.stack]

    @property
    def weights(self) -> np.ndarray:
        """Each band's weight, such that a date counts the same however many bands it has."""
        before, after = (len(part.bands) for part in self.parts)
        shares = [_DATE_WEIGHT / before, _DATE_WEIGHT / after, _DIFFERENCES_WEIGHT / after]
        return np.sqrt([*np.repeat(shares, [before, after, after]), _MAGNITUDE_WEIGHT])

    @property
    def differences(self) -> slice:
        """Where the dates' differences are among its bands. The magnitude follows them."""
        return slice(sum(len(part.bands) for part in self.parts), -1)

    def tile_size(self, depth: int = 0) -> int:
        return self.frame.tile_size(depth or len(self.bands))

    def tiles_to_map(self, size: int) -> list[Window]:
        return self.frame.tiles_to_map(size)

    def using(self, bands: Sequence[Band]) -> Pair:
        return replace(self, bands=tuple(bands), recent=None)

    def remembering(self, most_bytes: int) -> Pair:
        return replace(self, recent=BoundedCache(most_bytes))

    def read(self, window: Window) -> Tile:
        return read_through(self.recent, window, self._read)

    def _read(self, window: Window) -> Tile:
        return Tile(partial(self._compared, self.dates.read(window.grown(REACH))))

    def _compared(self, dates: Tile) -> np.ndarray:
        """Its bands, inside a margin of REACH around a tile of the `dates`."""
        values = dates.values
        valid = ~np.isnan(values[0])
        values[:, ~valid] = 0
        layers = [*values, *self.comparison.layers(values, valid)]
        inner = np.s_[REACH:-REACH, REACH:-REACH]
        chosen = np.stack([layers[band.index][inner] for band in self.bands])
        chosen[:, ~valid[inner]] = np.nan
        return chosen


def pair_bands(before: Sequence[Band], after: Sequence[Band]) -> tuple[Band, ...]:
    """Both dates' bands, their differences, and the magnitude."""
    names = [
        *names_in_role("before", before),
        *names_in_role("after", after),
        *names_in_role("change in", after),
        "magnitude",
    ]
    # All of a pair's bands count alike. They have a kind if the dates were read by theirs.
    kind = OTHER if before[0].kind else ""
    units = [band.unit for band in (*before, *after)] + [""] * (len(after) + 1)
    return tuple(
        Band(at, name, is_named=True, unit=unit, kind=kind)
        for at, (name, unit) in enumerate(zip(names, units))
    )


def names_in_role(role: str, bands: Sequence[Band]) -> list[str]:
    """Names such as "before nir". They hold a date only where `bands` have several dates."""
    is_series = len({band.date for band in bands}) > 1
    return [f"{role} {band.name if is_series else band.common_name}" for band in bands]
