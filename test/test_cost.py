"""Work that must not be done. How long the rest takes is for the benchmarks."""

import gc
import tempfile

import numpy as np
import pytest
import scipy.optimize  # noqa: F401 - brings its own BLAS
from hypothesis import given
from hypothesis import strategies as st
from osgeo import gdal, ogr
from scenery import SAMPLES, TRUTH, UTM, VALUES, Listener, box, labels, points, read, write_raster

from semilabel.core import Image, MapFiles, Polygons, classify_by_bagging, read_labels
from semilabel.core.geometry.grid import Window
from semilabel.core.imagery.decoded_blocks import DecodedBlocks
from semilabel.core.imagery.open_files import OpenFiles
from semilabel.core.imagery.opening import open_image
from semilabel.core.runtime.blas import _by_threadpoolctl, thread_controls
from semilabel.core.runtime.feedback import Progress


def open_stack(image):
    return open_image(image, Progress())


def mosaic(folder, side, **options):
    bounds = 500000, 5000000 - 10 * side, 500000 + 10 * side, 5000000
    path = str(folder / "mosaic.vrt")
    gdal.BuildVRT(
        path, [write_raster(folder / "image.tif")], outputBounds=bounds, **options
    ).FlushCache()
    return path


def test_only_the_tiles_of_a_mosaic_that_hold_data_are_mapped(tmp_path):
    image = Image([mosaic(tmp_path, 2500, VRTNodata=0)])
    assert open_stack(image).tiles_to_map(512) == [Window(0, 0, 512, 512)]
    classify_by_bagging(image, labels(points()), MapFiles(tmp_path / "m.tif", tmp_path / "c.tif"))
    assert (read(tmp_path / "m.tif") == np.pad(TRUTH, ((0, 2440), (0, 2428)))).mean() > 0.9999
    assert (read(tmp_path / "c.tif")[600:] == -1).all()
    dataset = gdal.Open(str(tmp_path / "m.tif"))
    assert dataset.GetRasterBand(1).GetOverview(0).ReadAsArray()[12, 2] == 3


def test_what_is_not_stored_may_still_be_data(tmp_path):
    assert len(open_stack(Image([mosaic(tmp_path, 1024)], keep_zeros=True)).tiles_to_map(512)) == 4


def test_only_the_tiles_under_the_mask_are_mapped(tmp_path):
    areas = [ogr.CreateGeometryFromWkt(box(at, at, at + 9, at + 9)) for at in (0, 50000)]
    mask = Polygons([bytes(each.ExportToWkb()) for each in areas], crs=UTM)
    assert (
        len(open_stack(Image([mosaic(tmp_path, 60000)], mask, keep_zeros=True)).tiles_to_map(512))
        == 2
    )


def jpeg_2000(folder, values):
    path = str(folder / "image.jp2")
    options = ["REVERSIBLE=YES", "QUALITY=100", "BLOCKXSIZE=128", "BLOCKYSIZE=128"]
    source = write_raster(folder / "a.tif", values)
    gdal.Translate(path, source, creationOptions=options).FlushCache()
    return path


@pytest.mark.parametrize("has_room", [True, False])
def test_each_block_of_jpeg_2000_is_decoded_once_where_the_disk_has_room(
    tmp_path, monkeypatch, has_room
):
    values = np.tile(VALUES, (1, 5, 4))
    image = Image([jpeg_2000(tmp_path, values)])
    if not has_room:
        monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    reads, real = [], gdal.Dataset.ReadAsArray
    monkeypatch.setattr(
        gdal.Dataset, "ReadAsArray", lambda own, *at: reads.append(at) or real(own, *at)
    )
    stack = open_stack(image)
    for tile in stack.tiles_to_map(64):
        found = stack.read(tile.grown(35)).values[:, 35:-35, 35:-35]
        assert np.array_equal(found, values[(slice(None), *tile.slices_in(stack.extent))])
    assert len(set(reads)) == 9
    assert (len(reads) == 9) == has_room


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(1, 12)), max_size=40))
def test_a_decoded_block_comes_back_whole_or_not_at_all(puts):
    kept, latest = DecodedBlocks(budget=120), {}
    for serial, (key, rows) in enumerate(puts):
        if key not in kept:
            latest[key] = np.arange(6 * rows, dtype=np.uint16).reshape(2, rows, 3) + 100 * serial
            kept.put(key, latest[key])
            assert (key in kept) == (rows <= 10)
        for each in filter(kept.__contains__, latest):
            lower = slice(len(latest[each][1]) // 2, len(latest[each][1]))
            assert np.array_equal(kept.rows(each, 1, lower), latest[each][1, lower])


def test_a_run_leaves_no_file_open(tmp_path):
    def open_files():
        return sum(isinstance(each, OpenFiles) for each in gc.get_objects())

    image = Image([jpeg_2000(tmp_path, VALUES)])
    gc.collect()
    gc.disable()
    try:
        before = open_files()
        classify_by_bagging(image, labels(points()), tmp_path / "map.tif")
        assert open_files() == before
    finally:
        gc.enable()


def test_the_map_does_not_depend_on_blas_threads_which_are_given_back(tmp_path):
    controls, maps = thread_controls(), []
    if not controls:
        pytest.skip("this BLAS has no threads to set")
    before, during = [get() for _, get in controls], set()

    class Watcher(Listener):
        def progress(self, fraction):
            during.update(get() for _, get in controls)

    for count in (1, 4):
        for set_threads, _ in controls:
            set_threads(count)
        files = MapFiles(tmp_path / "map.tif", tmp_path / "confidence.tif")
        training = read_labels(SAMPLES / "training.gpkg", "class")
        classify_by_bagging(Image([SAMPLES / "landsat.tif"]), training, files, feedback=Watcher())
        maps.append(read(files.confidence))
    after = {get() for _, get in controls}
    for (set_threads, _), count in zip(controls, before):
        set_threads(count)
    assert np.array_equal(*maps)
    assert (during, after) == ({1}, {4})


def test_threadpoolctl_finds_the_same_blas():
    counts = [{get() for _, get in each} for each in (thread_controls(), _by_threadpoolctl(0))]
    assert counts[0] == counts[1]
