"""Keeps decoded pixels in a scratch file, which reads back far faster than they decode."""

from __future__ import annotations

from collections.abc import Hashable

import numpy as np

from ...runtime.scratch_ring import ScratchRing

# The blocks under a row of tiles span no more rows of pixels than these.
KEPT_ROWS = 2048
# A raster up to this size is kept whole.
_SMALL_RASTER_BYTES = 10**9


class DecodedBlocks:
    """The newest blocks of an image's files, in as much room as has been reserved."""

    def __init__(self) -> None:
        self._ring = ScratchRing()
        self._needed = 0

    def reserve(self, rows: int, row_bytes: int) -> None:
        """Makes room for one more raster."""
        needed = min(rows, KEPT_ROWS) * row_bytes
        whole = rows * row_bytes
        self._needed += needed
        # Samples touch most blocks of a smaller raster, so all of those are kept for the map.
        self._ring.size += whole if whole <= _SMALL_RASTER_BYTES else needed

    @property
    def has_room(self) -> bool:
        """Whether the disk takes as many blocks as a row of tiles draws on."""
        return self._ring.has_room_for(self._needed)

    def put(self, key: Hashable, values: np.ndarray) -> None:
        """Keeps (bands, rows, columns) `values`, unless it has them already."""
        # Row after row, so that one read gives any rows of all the bands.
        self._ring.put(key, values.swapaxes(0, 1))

    def __contains__(self, key: Hashable) -> bool:
        return key in self._ring

    def rows(self, key: Hashable, rows: slice) -> np.ndarray:
        """Some whole `rows` of a block that is kept, as (bands, rows, columns)."""
        return self._ring.rows(key, rows).swapaxes(0, 1)

    def clear(self) -> None:
        """Forgets every block, and gives the disk's room back."""
        self._ring.clear()
