"""A large raster's overviews show its own pixels, however it was written."""

import resource
from contextlib import contextmanager
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from osgeo import gdal

from semilabel.core import Feedback
from semilabel.core.geometry.grid import NO_GEOREFERENCE, Grid, Window
from semilabel.core.output import overviews
from semilabel.core.output.raster_writer import RasterWriter
from semilabel.core.runtime.errors import OutputError
from semilabel.core.runtime.feedback import Progress

GRID = Grid(NO_GEOREFERENCE, 75, 130, "")
SMALL_LIMITS = {"_OVERVIEWS_ABOVE": 64, "_SMALLEST_OVERVIEW": 8, "_TILE": 7}
WINDOWS = st.builds(
    Window, st.integers(0, 74), st.integers(0, 129), st.integers(1, 75), st.integers(1, 130)
).map(GRID.window.intersection)


def assert_overviews_show_the_raster(path):
    dataset = gdal.Open(str(path))
    for number in range(1, dataset.RasterCount + 1):
        band = dataset.GetRasterBand(number)
        assert band.GetOverviewCount() == 3
        for level, factor in enumerate([4, 8, 16]):
            expected = band.ReadAsArray()[::factor, ::factor]
            assert np.array_equal(band.GetOverview(level).ReadAsArray(), expected)


@settings(max_examples=25)
@example(writes=[(Window(0, 25, 1, 1), False)])  # too narrow to hold a pixel of any overview
@given(st.lists(st.tuples(WINDOWS, st.booleans()), max_size=5))
def test_overviews_follow_any_order_of_writes(tmp_path_factory, writes):
    path = tmp_path_factory.mktemp("overviews") / "raster.tif"
    rng = np.random.default_rng(0)
    with (
        patch.multiple(overviews, **SMALL_LIMITS),
        RasterWriter(path, GRID, 2, np.float32, -1, 64) as writer,
    ):
        for window, is_empty in writes:
            values = rng.random((2, *window.shape), np.float32)
            writer.write(window, np.full_like(values, -1) if is_empty else values)
        writer.finish(Progress(Feedback()))
    assert_overviews_show_the_raster(path)
    assert [each.name for each in path.parent.iterdir()] == ["raster.tif"]


def test_overviews_show_the_sieved_map_and_its_edits(tmp_path):
    speckled = np.random.default_rng(0).integers(1, 4, (1, 75, 130), np.uint8)
    edited = Window(10, 10, 30, 30)
    with (
        patch.multiple(overviews, **SMALL_LIMITS),
        RasterWriter(tmp_path / "raw.tif", GRID, 1, np.uint8, 0, 64) as raw,
        RasterWriter(tmp_path / "map.tif", GRID, 1, np.uint8, 0, 64) as sieved,
    ):
        raw.write(GRID.window, speckled)
        sieved.write_sieved(raw, 5, Progress(Feedback()))
        sieved.overwrite(edited, np.full((1, 30, 30), 9), np.ones((30, 30), bool))
        sieved.finish(Progress(Feedback()))
    assert_overviews_show_the_raster(tmp_path / "map.tif")
    assert not np.array_equal(
        gdal.Open(str(tmp_path / "map.tif")).ReadAsArray()[50:], speckled[0, 50:]
    )


@contextmanager
def files_of_at_most(size):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def write_zeros(path, nodata):
    """Zeros compress to little, so only the overviews' scratch file could meet the limit."""
    grid = Grid(NO_GEOREFERENCE, 2304, 2304, "")
    with files_of_at_most(200_000), RasterWriter(path, grid, 1, np.uint8, nodata, 256) as writer:
        writer.write(grid.window, np.zeros((1, 2304, 2304), np.uint8))
        writer.finish(Progress(Feedback()))


def test_no_room_for_the_overviews_is_an_error_that_names_the_file(tmp_path):
    with pytest.raises(OutputError, match=r"map\.tif"):
        write_zeros(tmp_path / "map.tif", nodata=255)


def test_nodata_needs_no_room_for_its_overviews(tmp_path):
    write_zeros(tmp_path / "map.tif", nodata=0)
    dataset = gdal.Open(str(tmp_path / "map.tif"))
    assert dataset.GetRasterBand(1).GetOverviewCount() == 1
