"""Keeps decoded blocks in a scratch file, which reads back far faster than JPEG 2000 decodes."""

from __future__ import annotations

import shutil
import tempfile
import weakref
from collections.abc import Hashable
from contextlib import suppress
from functools import cached_property
from typing import IO

import numpy as np

# A whole Sentinel-2 product takes 1.5 GB.
_MOST_BYTES = 2 * 10**9
_MOST_OF_FREE_SPACE = 1 / 4


class DecodedBlocks:
    """A ring of at most `budget` bytes, in which the newest blocks overwrite the oldest.

    The file is made on first use, and goes when this object does. Only speed depends on it, so a
    block for which the disk has no room is just not kept.
    """

    def __init__(self, budget: int = _MOST_BYTES) -> None:
        self._most = budget
        # Starts count every byte ever written, so they also tell what has been overwritten.
        self._blocks: dict[Hashable, tuple[int, tuple[int, ...], np.dtype]] = {}
        self._end = 0

    def put(self, key: Hashable, values: np.ndarray) -> None:
        """Keeps (bands, rows, columns) `values`."""
        with suppress(OSError):
            if values.nbytes > self._budget:
                return
            room = self._budget - self._end % self._budget
            start = self._end + (room if values.nbytes > room else 0)
            self._end = start + values.nbytes
            self._file.seek(start % self._budget)
            if self._file.write(values.tobytes()) == values.nbytes:
                self._blocks[key] = start, values.shape, values.dtype

    def __contains__(self, key: Hashable) -> bool:
        return key in self._blocks and self._blocks[key][0] >= self._end - self._budget

    def rows(self, key: Hashable, band: int, rows: slice) -> np.ndarray:
        """Some whole `rows` of one `band`, counted from 0, of a block that is kept."""
        start, (_, height, width), dtype = self._blocks[key]
        row_bytes = width * dtype.itemsize
        self._file.seek(start % self._budget + (band * height + rows.start) * row_bytes)
        stored = self._file.read((rows.stop - rows.start) * row_bytes)
        return np.frombuffer(stored, dtype).reshape(-1, width)

    @cached_property
    def _budget(self) -> int:
        free = shutil.disk_usage(tempfile.gettempdir()).free
        return min(self._most, int(free * _MOST_OF_FREE_SPACE))

    @cached_property
    def _file(self) -> IO[bytes]:
        file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115 - it lives as long as `self`
        weakref.finalize(self, file.close)
        return file
