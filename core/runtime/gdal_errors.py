"""GDAL fails by raising or by returning None, as the host has set it. This hides the difference."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Callable

from osgeo import gdal

# For each option, the values that hide side files, and a value that does not.
_SIDE_FILE_SETTINGS = {
    "GDAL_DISABLE_READDIR_ON_OPEN": (("EMPTY_DIR",), "TRUE"),  # which still lists no folder
    "GDAL_PAM_ENABLED": (("NO", "OFF", "FALSE", "0"), "YES"),
}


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


def side_files_enabled() -> AbstractContextManager[None]:
    """For the block, undoes the settings that would hide a file's legend, mask or nodata."""
    needed = {
        name: harmless
        for name, (harmful, harmless) in _SIDE_FILE_SETTINGS.items()
        if gdal.GetConfigOption(name, "").upper() in harmful
    }
    return gdal_settings_changed(needed)


@contextmanager
def gdal_settings_changed(settings: Mapping[str, str]) -> Iterator[None]:
    """Changes several of GDAL's configuration options for the block, on this thread."""
    with ExitStack() as changes:
        for name, value in settings.items():
            changes.enter_context(gdal_setting(name, value))
        yield


@contextmanager
def gdal_setting(name: str, value: str) -> Iterator[None]:
    """Changes one of GDAL's configuration options for the block, on this thread."""
    # GDAL 3.3 lets Python change a setting only for the whole process.
    change = getattr(gdal, "SetThreadLocalConfigOption", gdal.SetConfigOption)
    before = getattr(gdal, "GetThreadLocalConfigOption", gdal.GetConfigOption)(name)
    change(name, value)
    try:
        yield
    finally:
        change(name, before)
