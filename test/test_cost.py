"""Work that must not be done. How long the rest takes is for the benchmarks."""

import numpy as np
import pytest
import scipy.optimize  # noqa: F401 - brings its own BLAS
from osgeo import gdal, ogr
from scenery import SAMPLES, TRUTH, UTM, VALUES, Listener, box, labels, points, read, write_raster

from semilabel.core import Image, MapFiles, Polygons, classify_by_bagging, read_labels
from semilabel.core.geometry.grid import Window
from semilabel.core.imagery.stack import open_stack
from semilabel.core.runtime.blas import thread_controls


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
    assert dataset.GetRasterBand(1).GetOverview(1).ReadAsArray()[12, 2] == 3


def test_what_is_not_stored_may_still_be_data(tmp_path):
    assert len(open_stack(Image([mosaic(tmp_path, 1024)])).tiles_to_map(512)) == 4


def test_only_the_tiles_under_the_mask_are_mapped(tmp_path):
    areas = [ogr.CreateGeometryFromWkt(box(at, at, at + 9, at + 9)) for at in (0, 50000)]
    mask = Polygons([bytes(each.ExportToWkb()) for each in areas], crs=UTM)
    assert len(open_stack(Image([mosaic(tmp_path, 60000)], mask=mask)).tiles_to_map(512)) == 2


def test_each_block_of_jpeg_2000_is_decoded_once(tmp_path, monkeypatch):
    path, values = str(tmp_path / "image.jp2"), np.tile(VALUES, (1, 5, 4))
    options = ["REVERSIBLE=YES", "QUALITY=100", "BLOCKXSIZE=128", "BLOCKYSIZE=128"]
    gdal.Translate(
        path, write_raster(tmp_path / "a.tif", values), creationOptions=options
    ).FlushCache()
    stack, reads, real = open_stack(Image([path])), [], gdal.Dataset.ReadAsArray
    monkeypatch.setattr(
        gdal.Dataset, "ReadAsArray", lambda own, *at: reads.append(at) or real(own, *at)
    )
    for tile in stack.tiles_to_map(64):
        found = stack.read(tile.grown(35)).values[:, 35:-35, 35:-35]
        assert np.array_equal(found, values[(slice(None), *tile.slices_in(stack.extent))])
    assert len(reads) == len(set(reads)) == 9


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
