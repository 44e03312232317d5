"""Files are whole and closed even if something still refers to them, as Dask's profiler does."""

import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import pytest
from osgeo import gdal
from scenery import TRUTH, labels, points, read, write_vector

from semilabel.core import (
    BaggingSettings,
    Image,
    MapFiles,
    classify_by_bagging,
    draw_reference_sample,
    sieve,
)
from semilabel.core.labels.vector_files import layer_sizes
from semilabel.core.output.table_file import POINT_SUFFIXES
from semilabel.core.runtime.gdal_closing import close

pytestmark = pytest.mark.usefixtures("beside_an_image_and_a_map")


@contextmanager
def frames_kept():
    """Keeps every call's frame, and so its variables, until the block ends."""
    frames, before = set(), sys.getprofile()
    sys.setprofile(lambda frame, *_: frames.add(frame))
    try:
        yield
    finally:
        sys.setprofile(before)
        frames.clear()


def is_open(name):
    """Windows cannot rename an open file. Only Linux lists them here."""
    for descriptor in Path("/proc/self/fd").glob("*"):
        with suppress(OSError):  # closed since it was listed
            if descriptor.samefile(name):
                return True
    return False


def test_a_map_and_its_probabilities():
    def write(*paths):
        files = MapFiles(*paths)
        classify_by_bagging(
            Image(["image.tif"]), labels(points()), files, BaggingSettings(members=1)
        )

    plain, kept = (
        [f"{run}-{kind}.tif" for kind in ("map", "confidence", "probabilities")]
        for run in ("plain", "kept")
    )
    write(*plain)
    with frames_kept():
        write(*kept)
        assert not any(map(is_open, kept))
        for expected, path in zip(plain, kept):
            assert np.array_equal(read(path), read(expected))


def test_a_sieved_map():
    with frames_kept():
        sieve("classes.tif", "sieved.tif", 2)
        assert not is_open("sieved.tif")
        assert np.array_equal(read("sieved.tif"), TRUTH)


@pytest.mark.parametrize("suffix", POINT_SUFFIXES)
def test_a_table(suffix):
    with frames_kept():
        draw_reference_sample("classes.tif", 30, 5, output=f"sample{suffix}")
        assert not is_open(f"sample{suffix}")
        assert layer_sizes(f"sample{suffix}") == {"sample": 30}


def test_a_layer_added_to_a_geopackage():
    write_vector("survey.gpkg", points())
    with frames_kept():
        draw_reference_sample("classes.tif", 30, 5, output="survey.gpkg|layername=sample")
        assert not is_open("survey.gpkg")
        assert layer_sizes("survey.gpkg")["sample"] == 30


@pytest.mark.skipif(sys.platform != "linux", reason="lists open files through /proc")
def test_a_closed_dataset_frees_its_file_and_refuses_further_use():
    dataset = gdal.Open("image.tif")
    assert is_open("image.tif")
    close(dataset)
    assert not is_open("image.tif")
    with pytest.raises((TypeError, ValueError)):
        dataset.GetRasterBand(1)
