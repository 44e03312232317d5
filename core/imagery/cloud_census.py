"""Reads a granule's whole cloud mask, to say how cloudy it is."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..runtime.feedback import Progress
from .sheets import CloudSource

_TILE = 2048


@dataclass(frozen=True)
class CloudCensus:
    """A mask's `clear` and `cloudy` pixel counts, and the `codes` that show the ground."""

    clear: int
    cloudy: int
    codes: tuple[int, ...]

    @property
    def share(self) -> float:
        """The cloudy share of the pixels that are not fill."""
        return self.cloudy / max(self.clear + self.cloudy, 1)


def count_clouds(mask: CloudSource, progress: Progress) -> CloudCensus:
    """Counts every pixel of `mask`."""
    windows, clear, cloudy, codes = mask.reader.grid.window.tiles(_TILE), 0, 0, set[int]()
    for done, window in enumerate(windows):
        progress.advance(done / len(windows))
        values = mask.reader.read(window, mask.bands)
        mask.reader.files.trim()
        bad = mask.quality.is_bad(values).any(axis=0)
        is_fill = np.isnan(values[0]) | (values[0] == mask.quality.fill)
        clear, cloudy = clear + int((~bad).sum()), cloudy + int((bad & ~is_fill).sum())
        codes.update(np.flatnonzero(np.bincount(values[0][~bad].astype(int))).tolist())
    return CloudCensus(clear, cloudy, tuple(sorted(codes)))
