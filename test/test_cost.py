"""Work that must not be done. How long the rest takes is for the benchmarks."""

import gc
import tempfile
from unittest.mock import patch

import numpy as np
import pytest
import scipy.optimize  # noqa: F401 - brings its own BLAS
from hypothesis import given
from hypothesis import strategies as st
from osgeo import gdal, ogr
from scenery import SAMPLES, TRUTH, UTM, VALUES, Listener, box, labels, points, read, write_raster

from semilabel.core import Image, MapFiles, Polygons, classify_by_bagging, read_labels
from semilabel.core.geometry.grid import Window
from semilabel.core.imagery.opening import open_image
from semilabel.core.imagery.reading import block_reading, pieces
from semilabel.core.imagery.reading.decoded_blocks import DecodedBlocks
from semilabel.core.imagery.reading.open_files import OpenFiles
from semilabel.core.imagery.reading.tile import Tile
from semilabel.core.imagery.table import pixel_checks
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


def translated(name, options):
    def save(folder, values):
        source = write_raster(folder / "a.tif", values)
        gdal.Translate(str(folder / name), source, options=options).FlushCache()
        return str(folder / name)

    return save


def picture(folder, values):
    opaque = np.vstack([values[:3], np.full_like(values[:1], 255)])
    return translated("b.png", "-of PNG -ot Byte")(folder, opaque)


LAYOUTS = {
    "JPEG 2000": (jpeg_2000, 1),
    "strips": (translated("b.tif", "-co COMPRESS=DEFLATE"), 1),
    "tiles of many bands": (translated("b.tif", "-co COMPRESS=LZW -co TILED=YES"), 9),
    "a picture with alpha": (picture, 1),
    "lines": (translated("b.img", "-of ENVI -co INTERLEAVE=BIL"), 1),
    "a virtual stack": (translated("b.vrt", "-of VRT"), 9),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("has_room", [True, False])
def test_each_block_is_decoded_once_where_the_disk_has_room(
    tmp_path, monkeypatch, layout, has_room
):
    save, repeats = LAYOUTS[layout]
    values = np.tile(VALUES, (repeats, 5, 4)).clip(1, 250)
    image = Image([save(tmp_path, values)])
    if not has_room:
        monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    decoded, real = [], block_reading.read_window

    def recording(dataset, window, *more):
        decoded.append(window)
        real(dataset, window, *more)

    monkeypatch.setattr(block_reading, "read_window", recording)
    monkeypatch.setattr(block_reading, "_SIDE", 100)
    stack = open_stack(image)
    tiles, whole, probed = stack.tiles_to_map(64), stack.extent, len(decoded)
    for tile in tiles:
        found = stack.read(tile.grown(35)).values[:, 35:-35, 35:-35]
        assert np.array_equal(found, values[(slice(len(stack.bands)), *tile.slices_in(whole))])
    if has_room:
        assert sum(window.size for window in decoded) == whole.size
    else:  # GDAL's own cache then serves
        assert {*decoded[probed:]} == {tile.grown(35).intersection(whole) for tile in tiles}


def test_opening_jpeg_2000_decodes_only_a_few_of_its_blocks(tmp_path, monkeypatch):
    image, decoded = Image([jpeg_2000(tmp_path, np.tile(VALUES, (1, 21, 17)))]), []
    real = block_reading.read_window

    def recording(*at):
        decoded.append(real(*at))
        return decoded[-1]

    monkeypatch.setattr(block_reading, "read_window", recording)
    monkeypatch.setattr(block_reading, "_SIDE", 128)
    monkeypatch.setattr(pixel_checks, "_PROBED_VALUES", 2**15)
    open_stack(image)
    assert 0 < len(decoded) <= 25  # of 100


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(1, 12), st.booleans()), max_size=40))
def test_a_decoded_block_comes_back_whole_or_not_at_all(puts):
    kept, latest, files = DecodedBlocks(), {}, 0
    for serial, (key, rows, grows) in enumerate(puts):
        if not files or grows:
            kept.reserve(10, 12)
            files += 1
        if key not in kept:
            latest[key] = np.arange(6 * rows, dtype=np.uint16).reshape(2, rows, 3) + 100 * serial
            kept.put(key, latest[key])
            assert (key in kept) == (rows <= 10 * files)
        held = [*filter(kept.__contains__, latest)]
        assert sum(latest[each].nbytes for each in held) <= 120 * files
        for each in held:
            lower = slice(len(latest[each][1]) // 2, len(latest[each][1]))
            assert np.array_equal(kept.rows(each, lower), latest[each][:, lower])


@given(st.integers(1, 70), st.integers(1, 70), st.integers(4, 3000))
def test_a_window_is_reduced_in_pieces_within_the_limit(rows, columns, limit):
    sizes, window = [], Window(-3, 2, rows, columns)
    padded = np.pad(VALUES.astype(np.float32), ((0, 0), (3, 20), (0, 0)))

    class Padded:
        def read(self, part):
            sizes.append(4 * part.size)
            return Tile(padded[(..., *part.slices_in(Window(-3, 0, 0, 0)))])

    def reduce(tile):
        return [tile.values[:2], tile.values.sum(axis=0) > 300]

    with patch.object(pieces, "_PIECE_VALUES", limit):
        found = pieces.read_reduced(Padded(), 4, window, reduce, 2)()
    assert max(sizes) <= limit
    assert all(map(np.array_equal, found, reduce(Padded().read(window))))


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
