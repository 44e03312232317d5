"""Keeps decoded pixels in a scratch file, which reads back far faster than they decode."""

from __future__ import annotations

import shutil
import tempfile
import weakref
from collections import deque
from collections.abc import Hashable
from functools import cached_property
from typing import IO

import numpy as np

# The blocks under a row of tiles span no more rows of pixels than these.
KEPT_ROWS = 2048
# A whole Sentinel-2 product takes 1.5 GB.
_MOST_BYTES = 2 * 10**9
# A raster up to this size is kept whole.
_SMALL_RASTER_BYTES = 10**9
_MOST_OF_FREE_SPACE = 1 / 4


class DecodedBlocks:
    """A ring as large as has been reserved, in which the newest blocks overwrite the oldest.

    The file is made on first use, and goes when this object does. Only speed depends on it, so a
    block for which the disk has no room is just not kept.
    """

    def __init__(self) -> None:
        self._blocks: dict[Hashable, tuple[int, tuple[int, ...], np.dtype]] = {}
        # The keys that lie behind the place of the next block, and those ahead of it, in order.
        self._behind = deque[Hashable]()
        self._ahead = deque[Hashable]()
        self._needed = self._size = self._place = 0
        self._has_failed = False

    def reserve(self, rows: int, row_bytes: int) -> None:
        """Makes room for one more raster."""
        needed = min(rows, KEPT_ROWS) * row_bytes
        whole = rows * row_bytes
        self._needed += needed
        # Samples touch most blocks of a smaller raster, so all of those are kept for the map.
        self._size += whole if whole <= _SMALL_RASTER_BYTES else needed

    @property
    def has_room(self) -> bool:
        """Whether the disk takes as many blocks as a row of tiles draws on."""
        return not self._has_failed and self._limit >= min(self._needed, _MOST_BYTES)

    def put(self, key: Hashable, values: np.ndarray) -> None:
        """Keeps (bands, rows, columns) `values`, unless it has them already."""
        room = min(self._size, self._limit)
        if key in self or values.nbytes > room:
            return
        if self._place + values.nbytes > room:
            self._forget_up_to(room)
            self._place = 0
            self._behind, self._ahead = self._ahead, self._behind
        self._forget_up_to(self._place + values.nbytes)
        try:
            self._file.seek(self._place)
            # Row after row, so that one read gives any rows of all the bands.
            written = self._file.write(np.ascontiguousarray(values.swapaxes(0, 1)).data)
        except OSError:
            written = 0
        if written < values.nbytes:
            self._has_failed = True
            return
        self._blocks[key] = self._place, values.shape, values.dtype
        self._behind.append(key)
        self._place += values.nbytes

    def __contains__(self, key: Hashable) -> bool:
        return key in self._blocks

    def rows(self, key: Hashable, rows: slice) -> np.ndarray:
        """Some whole `rows` of a block that is kept, as (bands, rows, columns)."""
        start, (bands, _, width), dtype = self._blocks[key]
        row_bytes = bands * width * dtype.itemsize
        self._file.seek(start + rows.start * row_bytes)
        stored = self._file.read((rows.stop - rows.start) * row_bytes)
        return np.frombuffer(stored, dtype).reshape(-1, bands, width).swapaxes(0, 1)

    def clear(self) -> None:
        """Forgets every block, and gives the disk's room back."""
        for each in (self._blocks, self._behind, self._ahead):
            each.clear()
        self._place = 0
        if file := vars(self).pop("_file", None):
            file.close()

    def _forget_up_to(self, end: int) -> None:
        while self._ahead and self._blocks[self._ahead[0]][0] < end:
            del self._blocks[self._ahead.popleft()]

    @cached_property
    def _limit(self) -> int:
        try:
            free = shutil.disk_usage(tempfile.gettempdir()).free
        except OSError:
            return 0
        return min(_MOST_BYTES, int(free * _MOST_OF_FREE_SPACE))

    @cached_property
    def _file(self) -> IO[bytes]:
        file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115 - it lives as long as `self`
        weakref.finalize(self, file.close)
        return file
