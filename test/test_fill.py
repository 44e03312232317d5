"""Gaps, fill that nobody declared, mosaics, and files that are not what they seem."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from osgeo import gdal
from scenery import TRUTH, VALUES, Listener, box, labels, paint, points, read, write_raster

from semilabel.core import BaggingSettings, Image, MapFiles, SemilabelError, classify_by_bagging
from semilabel.core.imagery.opening import open_image
from semilabel.core.imagery.reading import collar
from semilabel.core.imagery.sampling import sampled_windows
from semilabel.core.imagery.sampling.gaps import fit_gap_model
from semilabel.core.runtime.feedback import Progress

ROWS, COLUMNS = np.indices(TRUTH.shape)
# A corner, and a bay that no straight line from the edge reaches.
COLLAR = (ROWS + COLUMNS < 25) | ((abs(ROWS - 20) < 3) & (COLUMNS < 30))
COLLAR |= (abs(COLUMNS - 28) < 2) & (abs(ROWS - 26) < 8)
ROOF = (abs(ROWS - 45) < 4) & (abs(COLUMNS - 50) < 4)


def values_of(*paths, **options):
    stack = open_image(Image(paths, **options), Progress())
    return stack.read(stack.grid.window).values


@given(st.integers(0, 2**31), st.floats(0.1, 0.5))
def test_gaps_are_filled_far_better_than_by_each_bands_mean(seed, missing):
    rng = np.random.default_rng(seed)
    truth = np.float32(
        rng.normal(size=(30, 3)) @ rng.normal(size=(3, 500)) + rng.normal(50, 0.2, (30, 500))
    )
    gaps = rng.random(truth.shape) < missing
    pixels = np.where(gaps, np.float32(np.nan), truth)
    filled, completeness = fit_gap_model(pixels).impute(pixels)
    assert np.array_equal(filled[~gaps], truth[~gaps])
    assert np.std((filled - truth)[gaps]) < np.std(truth[gaps]) / 4
    assert np.array_equal(completeness == 1, ~gaps.any(axis=0))


def test_a_hundred_cloudy_dates_in_any_tiles(tmp_path, monkeypatch):
    rng = np.random.default_rng(0)
    dates = np.float32([paint(noise=25, seed=seed)[seed % 4] for seed in range(100)])
    dates[(rng.random((100, 10, 12)) < 0.5).repeat(6, axis=1).repeat(6, axis=2)] = np.nan
    image, maps = Image([write_raster(tmp_path / "dates.tif", dates)]), []
    for size in (512, 32):
        monkeypatch.setattr("semilabel.core.imagery.reading.stack._TILE_SIZES", (size,))
        classify_by_bagging(image, labels(points()), tmp_path / "m.tif", BaggingSettings(members=2))
        maps.append(read(tmp_path / "m.tif"))
    assert np.array_equal(*maps)
    assert (maps[0] == TRUTH).mean() > 0.97


@pytest.mark.parametrize("cells", [2048, 40])
@pytest.mark.parametrize("colour", [0, 255])
def test_a_photographs_collar_is_fill_and_its_roofs_are_not(tmp_path, monkeypatch, colour, cells):
    monkeypatch.setattr(collar, "_MOST_CELLS", cells)
    path = write_raster(
        tmp_path / "photo.tif", np.uint8(np.where(COLLAR | ROOF, colour, VALUES[:3]))
    )
    found = np.isnan(values_of(path)[0])
    assert np.array_equal(found, COLLAR) if cells > 72 else (found != COLLAR).mean() < 0.01
    assert not found[ROOF].any()
    assert not np.isnan(values_of(path, keep_zeros=True)).any()


def test_a_jpegs_collar(tmp_path):
    corner = ROWS + COLUMNS < 40
    source = write_raster(tmp_path / "photo.tif", np.uint8(np.where(corner, 0, VALUES[:3] + 20)))
    gdal.Translate(str(tmp_path / "photo.jpg"), source).FlushCache()
    found = np.isnan(values_of(tmp_path / "photo.jpg")[0])
    assert found[ROWS + COLUMNS < 32].all()
    assert not found[~corner].any()


def test_zeros_in_single_band_files(tmp_path):
    bands = [
        write_raster(tmp_path / f"{n}.tif", b * ~(COLLAR | ROOF)) for n, b in enumerate(VALUES)
    ]
    assert np.array_equal(np.isnan(values_of(*bands)[0]), COLLAR | ROOF)
    assert np.array_equal(np.isnan(values_of(bands[0])[0]), COLLAR)


def test_sparse_flags_are_no_fill(tmp_path):
    flags = np.uint16([ROOF, ROWS == 30, COLUMNS == 9])
    assert not np.isnan(
        values_of(write_raster(tmp_path / "f.tif", np.vstack([VALUES[:3], flags])))
    ).any()


@pytest.mark.parametrize("east_starts", [30, 40, 46])
def test_neighbouring_tiles_are_joined_and_a_collar_hides_no_neighbour(tmp_path, east_starts):
    west = write_raster(tmp_path / "west.tif", np.pad(VALUES[:, :, :40], ((0, 0), (0, 0), (0, 3))))
    grid = (500000 + 10 * east_starts, 10, 0, 5000000, 0, -10)
    east = write_raster(tmp_path / "east.tif", VALUES[:, :, east_starts:], geotransform=grid)
    expected = np.where((COLUMNS >= 40) & (east_starts > COLUMNS), np.nan, VALUES)
    assert np.array_equal(values_of(west, east), expected, equal_nan=True)


def test_a_netcdf_of_a_variable_for_each_band_and_one_of_unlike_rasters(tmp_path):
    source = write_raster(tmp_path / "image.tif", np.int16(VALUES))
    gdal.Translate(str(tmp_path / "bands.nc"), source).FlushCache()
    assert np.array_equal(values_of(tmp_path / "bands.nc"), VALUES)
    for table, width in (("fine", 72), ("coarse", 36)):
        options = f"-b 1 -outsize {width} 0 -co RASTER_TABLE={table} -co APPEND_SUBDATASET=YES"
        gdal.Translate(str(tmp_path / "two.gpkg"), source, options=options).FlushCache()
    assert np.array_equal(values_of(tmp_path / "two.gpkg"), VALUES[:1])


def test_a_palette_image_is_its_colours(tmp_path):
    colours = np.array([[0, 0, 0], [200, 20, 30], [5, 180, 90], [90, 90, 250]])

    def add_palette(dataset):
        table = gdal.ColorTable()
        for index, colour in enumerate(colours.tolist()):
            table.SetColorEntry(index, tuple(colour))
        dataset.GetRasterBand(1).SetColorTable(table)

    source = gdal.Translate("", write_raster(tmp_path / "i.tif", np.uint8(TRUTH)), format="MEM")
    add_palette(source)
    gdal.Translate(str(tmp_path / "palette.tif"), source).FlushCache()
    assert np.array_equal(values_of(tmp_path / "palette.tif"), colours[TRUTH].transpose(2, 0, 1))


def test_near_infrared_tagged_as_alpha(tmp_path):
    source, options = write_raster(tmp_path / "i.tif"), "-ot Byte -colorinterp red,green,blue,alpha"
    gdal.Translate(str(tmp_path / "rgbn.tif"), source, options=options).FlushCache()
    assert np.array_equal(values_of(tmp_path / "rgbn.tif"), VALUES)


def test_an_image_placed_only_by_rpcs(tmp_path):
    parts = ("LINE", "SAMP", "LAT", "LONG", "HEIGHT")
    rpc = {f"{part}_{kind}": "1" for part in parts for kind in ("OFF", "SCALE")}
    rpc |= {f"{part}_{kind}_COEFF": "1 " * 20 for part in parts[:2] for kind in ("NUM", "DEN")}
    path = write_raster(
        tmp_path / "raw.tif", geotransform=None, crs=None, edit=lambda d: d.SetMetadata(rpc, "RPC")
    )
    with pytest.raises(SemilabelError, match=r"RPCs.*Warp"):
        values_of(path)


def test_a_band_that_varies_only_under_a_small_class(tmp_path, monkeypatch):
    monkeypatch.setattr(sampled_windows, "_SAMPLE_PIXELS", 2000)
    values = np.pad(VALUES, ((0, 1), (0, 120), (0, 120)), "reflect")
    values[4] = 0
    values[4, 13:17, 13:17] = 1
    rows = [*points(), (box(13, 13, 15, 17), "quarry")]
    classify_by_bagging(
        Image([write_raster(tmp_path / "i.tif", values)]), labels(rows), tmp_path / "m.tif"
    )
    assert np.array_equal(read(tmp_path / "m.tif") == 2, values[4] == 1)


def test_the_report_finds_a_harmful_date(tmp_path):
    def name_bands(dataset):
        for number in range(12):
            dataset.GetRasterBand(number + 1).SetDescription(
                f"2024-0{number // 4 + 1}-09 B{number % 4}"
            )

    noise = np.random.default_rng(0).integers(1, 99, VALUES.shape, np.uint16)
    path = write_raster(
        tmp_path / "i.tif", np.vstack([VALUES, noise, paint(seed=1)]), edit=name_bands
    )
    files = MapFiles(tmp_path / "m.tif", report=tmp_path / "r.html")
    classify_by_bagging(Image([path]), labels(points()), files, BaggingSettings(members=1))
    adds = re.findall(
        r"<td>2024-0.-09</td>.*?<td>([-+][\d.]+)</td>", files.report.read_text("utf-8")
    )
    assert float(adds[1]) < min(0, float(adds[0]), float(adds[2]))


def test_dark_water_that_is_clipped_to_zero_in_some_bands_is_data(tmp_path):
    dark = np.float32(np.vstack([VALUES[:2], np.maximum(paint(noise=30, seed=1) - 40.0, 0) * 0.9]))
    dark[2:] += (dark[2:] > 0) * np.random.default_rng(0).uniform(-0.9, 0, dark[2:].shape)
    assert (dark[2:] == 0).all(axis=0).any()
    assert not np.isnan(values_of(write_raster(tmp_path / "dark.tif", dark))).any()


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """An image with a little fill and a few hot pixels, and the places that hold the fill."""
    values = np.pad(np.int16(VALUES), ((0, 0), (0, 540), (0, 528)), "symmetric")
    is_fill = np.zeros(values.shape[1:], bool)
    is_fill[510:514, 300:303] = is_fill[333, 277] = True
    values[:, is_fill] = -12345
    values[3, 400, 410:413] = 9000, 9100, 9200
    path = write_raster(tmp_path_factory.mktemp("rare") / "large.tif", values)
    return path, is_fill


@pytest.mark.parametrize("keep_zeros", [False, True])
def test_fill_that_the_sample_misses_is_found_while_mapping(
    large, tmp_path, monkeypatch, keep_zeros
):
    monkeypatch.setattr("semilabel.core.imagery.table.pixel_checks._PROBED_VALUES", 2**15)
    path, is_fill = large
    image, listener = Image([path], keep_zeros=keep_zeros), Listener()
    classify_by_bagging(image, labels(points()), tmp_path / "map.tif", feedback=listener)
    assert np.array_equal(read(tmp_path / "map.tif") == 0, is_fill & (not keep_zeros))
    assert ("-12345" in listener.log) != keep_zeros
