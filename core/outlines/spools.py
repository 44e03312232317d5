"""Sequences that wait in a scratch file, since a whole tile's polygons need not fit in memory."""

from __future__ import annotations

import io
import tempfile
import weakref
from array import array
from collections.abc import Iterator

import numpy as np

from .rings import Rings


class Spool:
    """Byte strings, in the order in which they were added."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 - it lives as long as the spool
        weakref.finalize(self, self._file.close)
        self._sizes = array("q")

    def __len__(self) -> int:
        return len(self._sizes)

    def __iter__(self) -> Iterator[bytes]:
        offset = 0
        for size in self._sizes:
            self._file.seek(offset)
            yield self._file.read(size)
            offset += size

    def append(self, data: bytes) -> None:
        """Adds `data` at the end. Do not call it once the spool has been read."""
        self._sizes.append(self._file.write(data))


class RingSpool:
    """Batches of rings whose vertices are whole numbers."""

    def __init__(self) -> None:
        self._batches = Spool()

    def __len__(self) -> int:
        return len(self._batches)

    def __iter__(self) -> Iterator[Rings]:
        for data in self._batches:
            file = io.BytesIO(data)
            vertices, sizes, polygons = (np.load(file) for _ in range(3))
            yield Rings(vertices.astype(float), sizes, polygons)

    def append(self, rings: Rings) -> None:
        """Adds a batch at the end. Do not call it once the spool has been read."""
        file = io.BytesIO()
        for values in (rings.vertices.astype(np.int32), rings.sizes, rings.polygons):
            np.save(file, values)
        self._batches.append(file.getvalue())
