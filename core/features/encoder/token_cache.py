"""Keeps the network's tokens on disk, under a digest of the very pixels that they came from.

So an entry can never be stale, and still serves after its image has moved. The cache only saves
time: whatever cannot be read or written, or fails its checksum, is computed again.
"""

from __future__ import annotations

import os
import secrets
import zlib
from contextlib import suppress
from itertools import count
from pathlib import Path

import numpy as np

MOST_BYTES = 2 * 10**9
_WRITES_PER_TRIM = 200


class TokenCache:
    """Arrays of int8 in `folder`, of which those unused for longest go first."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._writes = count()

    def get(self, digest: str, size: int) -> np.ndarray | None:
        """The `size` values that are kept under `digest`, or None."""
        try:
            stored = (self._folder / digest).read_bytes()
        except OSError:
            return None
        with suppress(OSError):
            os.utime(self._folder / digest)
        values = stored[:size]
        checksum = stored[size:]
        return np.frombuffer(values, np.int8) if checksum == _checksum(values) else None

    def put(self, digest: str, values: np.ndarray) -> None:
        """Stores `values` under `digest`. Other threads and processes may use the folder too."""
        unfinished = self._folder / f"{secrets.token_hex(8)}.part"
        with suppress(OSError):
            # Tokens tell something of the image, so other users of the machine may not read them.
            self._folder.mkdir(0o700, exist_ok=True)
            if next(self._writes) % _WRITES_PER_TRIM == 0:
                self._trim(MOST_BYTES - _WRITES_PER_TRIM * values.nbytes)
            unfinished.write_bytes(values.tobytes() + _checksum(values.tobytes()))
            unfinished.replace(self._folder / digest)

    def _trim(self, room: int) -> None:
        files = [(path.stat(), path) for path in self._folder.iterdir()]
        for status, path in sorted(files, key=lambda file: -file[0].st_mtime_ns):
            room -= status.st_size
            if room < 0:
                path.unlink(missing_ok=True)


def _checksum(values: bytes) -> bytes:
    return zlib.crc32(values).to_bytes(4, "little")
