"""Keeps arrays in a scratch file, which reads back far faster than they are made again."""

from __future__ import annotations

import math
import shutil
import tempfile
import weakref
from collections import deque
from collections.abc import Hashable
from contextlib import suppress
from functools import cached_property
from typing import IO, NamedTuple

import numpy as np

# The decoded pixels of a whole Sentinel-2 product take 1.5 GB.
_MOST_BYTES = 2 * 10**9
_MOST_OF_FREE_SPACE = 1 / 4


class _Stored(NamedTuple):
    start: int
    shape: tuple[int, ...]
    dtype: np.dtype


class ScratchRing:
    """A file of up to `size` bytes, in which the newest entries overwrite the oldest.

    The file is made on first use, and goes when this object does. Only speed depends on it, so an
    entry for which the disk has no room is just not kept. The `size` may be raised at any time.
    """

    def __init__(self) -> None:
        self.size = 0
        self._entries: dict[Hashable, list[_Stored]] = {}
        # The keys that lie behind the place of the next entry, and those ahead of it, in order.
        self._behind = deque[Hashable]()
        self._ahead = deque[Hashable]()
        self._place = 0
        self._has_failed = False

    def has_room_for(self, needed: int) -> bool:
        """Whether the disk takes so many bytes, or as many as a ring ever holds."""
        return not self._has_failed and self._limit >= min(needed, _MOST_BYTES)

    def put(self, key: Hashable, *arrays: np.ndarray) -> None:
        """Keeps the `arrays` together, unless it has that `key` already."""
        room = min(self.size, self._limit)
        length = sum(each.nbytes for each in arrays)
        if key in self or length > room:
            return
        if self._place + length > room:
            self._forget_up_to(room)
            self._place = 0
            self._behind, self._ahead = self._ahead, self._behind
        self._forget_up_to(self._place + length)
        entry = []
        written = 0
        with suppress(OSError):
            self._file.seek(self._place)
            for each in arrays:
                entry.append(_Stored(self._place + written, each.shape, each.dtype))
                written += self._file.write(np.ascontiguousarray(each).data)
        if written < length:
            self._has_failed = True
            return
        self._entries[key] = entry
        self._behind.append(key)
        self._place += length

    def __contains__(self, key: Hashable) -> bool:
        return key in self._entries

    def get(self, key: Hashable) -> list[np.ndarray]:
        """The arrays of a `key` that is kept, as read-only views of the file. `put` spoils them."""
        entry = self._entries[key]
        start = entry[0].start
        end = entry[-1].start + math.prod(entry[-1].shape) * entry[-1].dtype.itemsize
        mapped = np.memmap(self._file, np.uint8, "r", start, (end - start,))
        return [np.ndarray(each.shape, each.dtype, mapped, each.start - start) for each in entry]

    def rows(self, key: Hashable, rows: slice) -> np.ndarray:
        """A copy of some `rows`, along the first axis, of the one array of a `key` that is kept."""
        ((start, (_, *row_shape), dtype),) = self._entries[key]
        row_bytes = math.prod(row_shape) * dtype.itemsize
        self._file.seek(start + rows.start * row_bytes)
        stored = self._file.read((rows.stop - rows.start) * row_bytes)
        return np.frombuffer(stored, dtype).reshape(-1, *row_shape)

    def clear(self) -> None:
        """Forgets every entry, and gives the disk's room back."""
        for each in (self._entries, self._behind, self._ahead):
            each.clear()
        self._place = 0
        if file := vars(self).pop("_file", None):
            file.close()

    def _forget_up_to(self, end: int) -> None:
        while self._ahead and self._entries[self._ahead[0]][0].start < end:
            del self._entries[self._ahead.popleft()]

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
