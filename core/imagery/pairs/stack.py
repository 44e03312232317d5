"""A stack whose bands are two dates, their differences, and the magnitude of change."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...geometry.grid import Window
from ..band import Band
from ..gaps import GapModel
from ..shifts import Shift, read_shifted
from ..stack import Stack
from ..tile import Tile
from .comparison import REACH, Comparison
from .speckle import logarithms

# The shares of the features' variance. The magnitude alone is as good a guide as both dates.
_DATE_WEIGHT, _DIFFERENCES_WEIGHT, _MAGNITUDE_WEIGHT = 0.5, 0.3, 1.0


@dataclass(frozen=True)
class Date:
    """One side of a pair. Its `gaps` are filled from its own bands alone.

    With `log_floors`, it is read as logarithms.
    """

    stack: Stack
    gaps: GapModel | None
    log_floors: np.ndarray | None
    shift: Shift = Shift(0, 0)  # noqa: RUF009 - a tuple

    def read(self, window: Window) -> np.ndarray:
        """(bands, rows, columns), with NaN in all bands where it cannot be mapped."""
        return read_shifted(self._filled, window, self.shift)

    def _filled(self, window: Window) -> np.ndarray:
        tile = self.stack.read(window)
        values, completeness = tile.filled(self.gaps)
        values = values if self.log_floors is None else logarithms(values, self.log_floors)
        return values if completeness.all() else np.where(completeness > 0, values, np.nan)


@dataclass(frozen=True)
class PairStack(Stack):
    """Until it has a `comparison`, its bands are just those of its `dates`.

    Attributes:
        alignment: tells the user how the dates lay, and what was done about it.
    """

    dates: tuple[Date, ...] = ()
    comparison: Comparison | None = None
    alignment: str = ""

    @property
    def title(self) -> str:
        """For messages."""
        return " → ".join(date.stack.title for date in self.dates)

    @property
    def parts(self) -> Sequence[Stack]:
        """Its dates' own stacks."""
        return [date.stack for date in self.dates]

    @property
    def weights(self) -> np.ndarray:
        """So that a date counts the same, however many bands it has."""
        before, after = (len(part.bands) for part in self.parts)
        shares = [_DATE_WEIGHT / before, _DATE_WEIGHT / after, _DIFFERENCES_WEIGHT / after]
        return np.sqrt([*np.repeat(shares, [before, after, after]), _MAGNITUDE_WEIGHT])

    @property
    def differences(self) -> slice:
        """Where they are among its bands. The magnitude follows them."""
        return slice(sum(len(part.bands) for part in self.parts), -1)

    def _read(self, window: Window) -> Tile:
        around = window.grown(REACH)
        values = np.vstack([date.read(around) for date in self.dates])
        valid = ~np.isnan(values[0] + values[-1])
        if self.mask:
            valid &= self.mask.read(around)
        values[:, ~valid] = 0
        if self.comparison:
            values = np.vstack([values, self.comparison.layers(values, valid)])
        values[:, ~valid] = np.nan
        return Tile(values[([band.index for band in self.bands], *window.slices_in(around))])


def pair_bands(before: Sequence[Band], after: Sequence[Band]) -> tuple[Band, ...]:
    """The names hold no date, so that a model finds them in any other pair."""

    def named(role: str, bands: Sequence[Band]) -> list[tuple[str, str]]:
        is_series = len({band.date for band in bands}) > 1
        return [(f"{role} {b.name if is_series else b.kind}", b.unit) for b in bands]

    differences = [(name, "") for name, _ in named("change in", after)]
    names = [*named("before", before), *named("after", after), *differences, ("magnitude", "")]
    return tuple(Band(at, name, is_named=True, unit=unit) for at, (name, unit) in enumerate(names))
