"""Keeps GDAL's datasets open between reads, within limits on files and on cached blocks."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Callable

from osgeo import gdal

from .decoded_blocks import DecodedBlocks

# macOS lets a program open 256 files, and a hundred dates have over a thousand.
_MOST_FILES = 128
# GDAL would otherwise fill its whole cache, a twentieth of the machine's memory.
_CACHE_BYTES = 80 * 2**20


class OpenFiles:
    """A cache of open datasets, for use by one thread at a time.

    Only speed depends on it, never a value. `blocks` serve files that are read more than once.
    """

    def __init__(self, blocks: DecodedBlocks | None = None) -> None:
        self._datasets: dict[Hashable, gdal.Dataset] = {}
        self._cache_floor = gdal.GetCacheUsed()
        self.blocks = blocks

    def get(self, key: Hashable, opener: Callable[[], gdal.Dataset]) -> gdal.Dataset:
        """The dataset of `key`, which `opener` opens if need be.

        A key that referred back to this object would keep the files open after the run.
        """
        if key not in self._datasets:
            if len(self._datasets) >= _MOST_FILES:
                # The newest goes, since every tile reads the files in the same order.
                self._datasets.popitem()
            self._datasets[key] = opener()
        return self._datasets[key]

    def trim(self) -> None:
        """Closes the files if their cached blocks have outgrown the limit."""
        if gdal.GetCacheUsed() - self._cache_floor > _CACHE_BYTES:
            self.close()

    def close(self) -> None:
        """Closes the files, which frees their cached blocks."""
        self._datasets.clear()
        self._cache_floor = gdal.GetCacheUsed()
