"""Each kind of band is learned from in its own way, and a cube is read along its axes."""

import numpy as np
import pytest
from osgeo import gdal, gdal_array, osr
from scenery import TRUTH, UTM, VALUES, Listener, labels, paint, points, read, write_raster
from scipy import ndimage
from test_band_table import COLUMNS, CORNER, PATCH, ROWS, opened, part, same

from semilabel.core import Image, MapFiles, apply_model, classify_by_bagging, open_imagery
from semilabel.core.imagery.opening import open_image
from semilabel.core.runtime.feedback import Progress

RANDOM = np.random.default_rng(0)
NOISY = np.float32(VALUES + RANDOM.normal(0, 30, VALUES.shape))
HILLS = np.float32(300 + 900 * ndimage.gaussian_filter(RANDOM.normal(size=TRUTH.shape), 6))


def mapped(folder, *rasters):
    files, log = MapFiles(folder / "map.tif", model=folder / "model.json"), Listener()
    model = classify_by_bagging(Image(rasters), labels(points()), files, feedback=log).model
    apply_model(Image(rasters), files.model, folder / "again.tif")
    assert np.array_equal(read(folder / "again.tif"), read(files.map))
    return read(files.map), log.log, model


def with_palette(path, codes):
    colours = gdal.ColorTable()
    for code in range(256):
        colours.SetColorEntry(code, (code * 37 % 256, code * 91 % 256, code * 53 % 256, 255))
    source = gdal.Translate("", write_raster("/vsimem/codes.tif", np.uint8(codes)), format="MEM")
    source.GetRasterBand(1).SetColorTable(colours)
    gdal.Translate(str(path), source).FlushCache()
    return path


@pytest.mark.parametrize(("letter", "power"), [("p", 1), ("a", 0.5), ("d", None)])
def test_radar_is_read_in_decibels_however_it_came(tmp_path, letter, power):
    decibels = np.float32(VALUES[:2] / 10 - 28)
    stored = decibels if power is None else np.float32(10 ** (decibels / 10)) ** power
    name = f"S1A_IW_20230520T230000_DVP_RTC30_G_g{letter}uned_AB12"
    files = [write_raster(tmp_path / f"{name}_{n}.tif", v) for n, v in zip(("VV", "VH"), stored)]
    assert np.allclose(opened(*files)[0], decibels, atol=1e-3)


def test_an_embedding_is_dequantised_and_keeps_its_geometry(tmp_path):
    axes = np.random.default_rng(1).normal(size=(64, 4)) * np.linspace(0.1, 1, 64)[:, None]
    vectors = np.tensordot(axes, VALUES - 100.0, 1)
    vectors /= np.linalg.norm(vectors, axis=0)
    vectors[:, PATCH] = 0
    stored = np.int8(np.round(np.sign(vectors) * np.sqrt(np.abs(vectors)) * 127.5))
    path = part(tmp_path / "x.tif", np.int16(stored), 0, 72, [f"A{n:02}" for n in range(64)])
    assert np.allclose(opened(path)[0], vectors, atol=0.006)
    assert np.ptp(mapped(tmp_path, path)[2].extractor.features.scaling.gain) == 0


def test_an_idle_height_changes_nothing_and_a_telling_one_helps(tmp_path):
    image = write_raster(tmp_path / "i.tif", NOISY)
    alone = mapped(tmp_path, image)[0]
    idle, log, _ = mapped(tmp_path, image, write_raster(tmp_path / "dem.tif", HILLS))
    assert (idle == alone).mean() > 0.99
    assert "“dem” is not used" in log
    noise = write_raster(tmp_path / "noise.tif", np.float32(RANDOM.normal(0, 1, VALUES.shape)))
    heights = write_raster(tmp_path / "dem.tif", np.float32(TRUTH * 40 + HILLS / 20))
    telling, log, _ = mapped(tmp_path, noise, heights)
    assert (telling == TRUTH).mean() > 0.9
    assert "“dem” helps" in log


def test_categories_are_equal_or_not_and_make_no_pixel_valid(tmp_path):
    noise = np.float32(np.where(CORNER, np.nan, RANDOM.normal(0, 1, VALUES.shape)))
    image = write_raster(tmp_path / "i.tif", noise)
    first, second = (
        mapped(tmp_path, image, with_palette(tmp_path / "soil.tif", np.take(codes, TRUTH)))[0]
        for codes in ([0, 1, 2, 3], [0, 7, 8, 200])
    )
    assert np.array_equal(first == 0, CORNER)
    assert (first == TRUTH)[~CORNER].mean() > 0.95
    assert (first == second).mean() > 0.995


def test_an_unknown_band_is_a_side_layer_only_if_it_is_stored_unlike_the_image(tmp_path):
    bands = {"red": VALUES[0], "fourth": VALUES[1], "rain": HILLS, "dem": VALUES[3]}
    files = [write_raster(tmp_path / f"{name}.tif", values) for name, values in bands.items()]
    kinds = [band.kind for band in open_image(Image(files), Progress()).bands]
    assert kinds == ["optical", "optical", "other", "height"]


def write_cube(path, driver, variables, days):
    dataset = gdal.GetDriverByName(driver).CreateMultiDimensional(str(path))
    group, axes, crs = dataset.GetRootGroup(), [], osr.SpatialReference()
    crs.SetFromUserInput(UTM)
    for name, kind, values, unit in (
        ("t", "TEMPORAL", days, "days since 2023-01-01"),
        ("y", "HORIZONTAL_Y", 5e6 - 5 - 10 * ROWS[:, 0], "m"),
        ("x", "HORIZONTAL_X", 5e5 + 5 + 10 * COLUMNS[0], "m"),
    ):
        axes.append(group.CreateDimension(name, kind, None, len(values)))
        axis = group.CreateMDArray(name, axes[-1:], gdal.ExtendedDataType.Create(gdal.GDT_Float64))
        axis.Write(np.array(values, float))
        axis.SetUnit(unit)
    for name, values in variables.items():
        kind = gdal_array.NumericTypeCodeToGDALTypeCode(values.dtype)
        variable = group.CreateMDArray(name, axes, gdal.ExtendedDataType.Create(kind))
        variable.SetSpatialRef(crs)
        variable.Write(np.ascontiguousarray(values))
    return path


@pytest.mark.parametrize(("name", "driver"), [("c.nc", "netCDF"), ("c.zarr", "Zarr")])
def test_each_date_of_a_cube_has_its_own_mask(tmp_path, name, driver):
    if driver == "Zarr" and int(gdal.VersionInfo()) < 3080000:
        pytest.skip("GDAL reads Zarr's further axes as bands from 3.8 on")
    dates = np.int16([VALUES, paint(seed=1)])
    variables = {"B02": dates[:, 0], "B03": dates[:, 1]}
    variables["SCL"] = np.int16(np.where([PATCH, CORNER], 9, 4))
    path = write_cube(tmp_path / name, driver, variables, [120, 150])
    stack = open_image(Image([path]), Progress())
    names = [f"2023-05-{day} {band}" for band in ("B2", "B3") for day in ("01", "31")]
    assert [band.name for band in stack.bands] == names
    expected = np.where([PATCH, CORNER] * 2, np.nan, np.vstack([dates[:, 0], dates[:, 1]]))
    assert same(opened(path)[0], expected)
    open_imagery(path, tmp_path / "layer.vrt")
    assert same(opened(tmp_path / "layer.vrt")[0], expected)


@pytest.mark.parametrize(
    "name", ["montreal_QC", "SZA", "preview", "SCL", "T33TWK_20230605T100031_TCI"]
)
def test_the_one_raster_that_was_chosen_is_data_whatever_its_name(tmp_path, name):
    assert same(opened(write_raster(tmp_path / f"{name}.tif", VALUES[:3]))[0], VALUES[:3])


def test_a_picture_without_a_crs_is_no_part_of_a_folder(tmp_path):
    image = write_raster(tmp_path / "ortho.tif", np.uint8(VALUES[:3]))
    gdal.Translate(str(tmp_path / "LAYOUT.JPG"), str(image), format="JPEG", width=30).FlushCache()
    (tmp_path / "LAYOUT.JPG.aux.xml").unlink()
    values, log = opened(tmp_path)
    assert same(values, VALUES[:3])
    assert "picture without a CRS" in log


def test_the_grainy_frame_of_a_scan_is_named(tmp_path):
    is_frame = (np.minimum(ROWS, 59 - ROWS) < 6) | (np.minimum(COLUMNS, 71 - COLUMNS) < 6)
    scan = np.where(is_frame, RANDOM.integers(3, 14, TRUTH.shape), VALUES[0] + 40)
    assert "frame of a scan" in opened(write_raster(tmp_path / "1956.tif", np.uint8(scan)))[1]
    assert "frame of a scan" not in opened(write_raster(tmp_path / "a.tif", np.uint8(VALUES[0])))[1]
