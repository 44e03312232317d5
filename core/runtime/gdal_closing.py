"""Closes GDAL's files at a known moment.

A file is whole only once it is closed, and Windows cannot rename it before. Dropping the last
variable is not enough: a traceback, a debugger or Dask's profiler may still refer to the dataset.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from osgeo import gdal


def close(dataset: gdal.Dataset | None) -> None:
    """Closes a dataset, unless it failed to open. Its bands and layers must not be used again."""
    if dataset is None:
        return
    if hasattr(dataset, "Close"):
        dataset.Close()
    else:  # before GDAL 3.8, only the destructor closes
        type(dataset).__swig_destroy__(dataset)
        dataset.this = None  # so that further use raises, and does not crash


@contextmanager
def closing(dataset: gdal.Dataset | None) -> Iterator[gdal.Dataset]:
    """Gives `dataset` to the block, and closes it afterwards."""
    try:
        yield dataset
    finally:
        close(dataset)
