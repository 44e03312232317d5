"""GDAL fails by raising or by returning None, as the host has set it. This hides the difference."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Callable

from osgeo import gdal


@contextmanager
def gdal_failures() -> Iterator[list[str]]:
    """Collects this thread's failures, raised or not. One that is raised ends the block."""
    failures: list[str] = []

    def collect(level: int, number: int, message: str) -> None:
        if level >= gdal.CE_Failure:
            failures.append(message)

    gdal.PushErrorHandler(collect)
    try:
        yield failures
    except RuntimeError as error:
        failures.append(str(error))
    finally:
        gdal.PopErrorHandler()


@contextmanager
def raising(make_error: Callable[[str], Exception]) -> Iterator[None]:
    """Raises `make_error(GDAL's message)` if anything in the block fails."""
    with gdal_failures() as failures:
        yield
    if failures:
        raise make_error(failures[0].strip().rstrip("."))


@contextmanager
def side_files_enabled() -> Iterator[None]:
    """On this thread, undoes the settings that would hide a file's legend, mask or nodata."""
    changes = {"GDAL_PAM_ENABLED": "YES"}
    if gdal.GetConfigOption("GDAL_DISABLE_READDIR_ON_OPEN", "").upper() == "EMPTY_DIR":
        changes["GDAL_DISABLE_READDIR_ON_OPEN"] = "TRUE"  # still lists no folder
    before = {name: gdal.GetThreadLocalConfigOption(name, None) for name in changes}
    try:
        for name, value in changes.items():
            gdal.SetThreadLocalConfigOption(name, value)
        yield
    finally:
        for name, value in before.items():
            gdal.SetThreadLocalConfigOption(name, value)
