"""NetCDF, Zarr and HDF: the variable that a band is of, and its place along time and other axes."""

from __future__ import annotations

import datetime
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from itertools import product

from osgeo import gdal

from ...runtime.gdal_errors import gdal_failures
from ..reading.reader import RasterReader

_CUBE_DRIVERS = ("netCDF", "Zarr")
_VARIABLE = re.compile(r'(?i)(?:NETCDF|ZARR|HDF\w+)(?::\w+)?:"(?P<file>.+)":(?:.*:)?/*(?P<name>.+)')
# The units of time in the CF conventions.
_TIME_UNIT = re.compile(
    r"(?i)(?P<step>[a-z]+?)s? since (?P<Y>\d{1,4})-(?P<m>\d\d?)-(?P<d>\d\d?)"
    r"(?:[ t](?P<H>\d\d?):(?P<M>\d\d?))?"
)
_SECONDS = {
    "day": 86400, "hour": 3600, "minute": 60, "second": 1, "millisecond": 1e-3, "microsecond": 1e-6,
    "nanosecond": 1e-9,
}  # fmt: skip
_REAL_CALENDARS = ("", "standard", "gregorian", "proleptic_gregorian")


@dataclass(frozen=True)
class Slice:
    """One band of a variable. Its `name` is its label on an axis of bands, or the variable's."""

    name: str
    time: datetime.datetime | None = None


def container_of(source: str) -> str:
    """The file that holds a variable, or else the `source` itself."""
    found = _VARIABLE.fullmatch(source)
    return found["file"] if found else source


def slices_of(reader: RasterReader) -> list[Slice] | None:
    """A slice for each band, or None if the raster is not a variable."""
    source = os.fspath(reader.raster.path)
    variable = _VARIABLE.fullmatch(source)
    count = len(reader.bands)
    if reader.dataset.GetDriver().ShortName in _CUBE_DRIVERS:
        slices = []
        with gdal_failures():
            slices = _along_axes(container_of(source), variable["name"] if variable else "")
        if len(slices) == count:
            return slices
    return [Slice(variable["name"])] if variable and count == 1 else None


def _along_axes(file: str, variable: str) -> list[Slice]:
    dataset = gdal.OpenEx(file, gdal.OF_MULTIDIM_RASTER)
    if dataset is None:
        return []
    root = dataset.GetRootGroup()
    if variable:
        arrays = [root.OpenMDArrayFromFullname(f"/{variable}")]
    else:
        arrays = [root.OpenMDArray(name) for name in root.GetMDArrayNames()]
    arrays = [array for array in arrays if array and array.GetDimensionCount() >= 2]
    if not arrays:
        return []
    array = max(arrays, key=lambda each: each.GetTotalElementsCount())
    axes = [_labels(axis) for axis in array.GetDimensions()[:-2]]
    slices = []
    for place in product(*axes):
        times = [each for each in place if isinstance(each, datetime.datetime)]
        labels = [each for each in place if isinstance(each, str)]
        numbers = [f"{each:g}" for each in place if isinstance(each, (int, float))]
        name = " ".join([*(labels or [array.GetName()]), *numbers])
        slices.append(Slice(name, times[0] if times else None))
    return slices


def _labels(axis: gdal.Dimension) -> list[datetime.datetime | str | float]:
    """The coordinates along `axis`: times, names or numbers."""
    coordinates = axis.GetIndexingVariable()
    if coordinates is None:
        return list(range(1, axis.GetSize() + 1))
    if coordinates.GetDataType().GetClass() == gdal.GEDTC_STRING:
        return list(coordinates.Read())
    numbers = coordinates.ReadAsArray().tolist()
    attributes = {each.GetName(): each.Read() for each in coordinates.GetAttributes()}
    unit = _TIME_UNIT.match(coordinates.GetUnit() or str(attributes.get("units", "")))
    if unit and str(attributes.get("calendar", "")).lower() in _REAL_CALENDARS:
        with suppress(KeyError, ValueError, OverflowError):
            year, month, day, hour, minute = (int(unit[part] or 0) for part in "YmdHM")
            start = datetime.datetime(year, month, day, hour, minute)
            seconds = _SECONDS[unit["step"].lower()]
            return [start + datetime.timedelta(seconds=each * seconds) for each in numbers]
    return list(numbers)
