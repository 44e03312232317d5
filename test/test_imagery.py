"""The same image in the forms that people have it."""

from pathlib import Path

import numpy as np
import pytest
from osgeo import gdal
from qgis.core import QgsCoordinateReferenceSystem, QgsRasterLayer, QgsRasterRange
from scenery import (
    GEOTRANSFORM,
    TRUTH,
    UTM,
    VALUES,
    box,
    paint,
    points,
    read,
    write_raster,
    write_vector,
)

from semilabel.core import Image
from semilabel.core.geometry.grid import Window
from semilabel.core.imagery.opening import open_image
from semilabel.core.runtime.feedback import Progress

GAP = np.zeros(TRUTH.shape, bool)
GAP[26:32, 14:46] = True


def translated(toolbox, name, **options):
    gdal.Translate(toolbox.path(name), toolbox.image, **options).FlushCache()
    return toolbox.path(name)


def with_gap(fill, dtype=np.float32, bands=slice(None)):
    values = VALUES.astype(dtype)
    values[bands, GAP] = fill
    return values


@pytest.fixture(scope="module")
def gapped(qgis_app, tmp_path_factory):
    from harness import Toolbox

    toolbox = Toolbox(tmp_path_factory.mktemp("gapped"))
    run = toolbox.bagging(INPUT=[write_raster(toolbox.path("gap.tif"), with_gap(-1), -1)])
    assert np.array_equal(run.map == 0, GAP)
    assert np.array_equal(read(run["CONFIDENCE"]) == -1, GAP)
    return run


def test_the_map_is_tiled_compressed_and_on_the_images_grid(clean):
    info = gdal.Info(clean["OUTPUT"], format="json")
    band = info["bands"][0]
    assert info["geoTransform"] == list(GEOTRANSFORM)
    assert gdal.Open(clean["OUTPUT"]).GetSpatialRef().GetAuthorityCode(None) == "32633"
    assert info["metadata"]["IMAGE_STRUCTURE"]["COMPRESSION"] == "DEFLATE"
    assert (band["type"], band["block"], band["noDataValue"]) == ("Byte", [256, 256], 0)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("tiled.tif", {"creationOptions": ["TILED=YES", "BLOCKXSIZE=16", "BLOCKYSIZE=16"]}),
        ("strips.tif", {"creationOptions": ["COMPRESS=LZW", "INTERLEAVE=BAND"]}),
        ("image.vrt", {}),
        ("image.jp2", {"creationOptions": ["REVERSIBLE=YES", "QUALITY=100"]}),
        ("image.bsq", {"format": "ENVI"}),
        ("Ünï cödé 森.TIF", {}),
    ],
)
def test_file_formats(toolbox, clean, name, options):
    assert toolbox.bagging(INPUT=[translated(toolbox, name, **options)]).same_as(clean)


def test_netcdf_subdatasets(toolbox, clean):
    path = translated(toolbox, "image.nc", outputType=gdal.GDT_Int16)
    layers = [QgsRasterLayer(f'NETCDF:"{path}":Band{n}', f"b{n}") for n in range(1, 5)]
    assert toolbox.bagging(INPUT=layers).same_as(clean)


def test_envi_bad_bands_are_dropped(toolbox, clean):
    noise = np.random.default_rng(0).integers(999, size=TRUTH.shape)
    toolbox.image = write_raster(toolbox.path("five.tif"), np.insert(VALUES, 2, noise, axis=0))
    path = translated(toolbox, "cube.bsq", format="ENVI")
    with open(toolbox.path("cube.hdr"), "a") as header:
        header.write("bbl = {1.0, 1,\n 0.000000e+00, 1, 1}\n")
    Path(f"{path}.aux.xml").unlink(missing_ok=True)
    run = toolbox.bagging(INPUT=[path])
    assert run.same_as(clean)
    assert "bad-band list" in run.log


@pytest.mark.parametrize(
    "dtype", ["uint8", "int16", "uint32", "int32", "int64", "float32", "float64"]
)
def test_number_types(toolbox, clean, dtype):
    path = write_raster(toolbox.path("typed.tif"), VALUES.astype(dtype))
    assert toolbox.bagging(INPUT=[path]).same_as(clean)


@pytest.mark.parametrize("stored", ["int16", "signed byte"])
def test_scale_and_offset(toolbox, gapped, stored):
    def scale(dataset):
        for number in range(1, 5):
            dataset.GetRasterBand(number).SetScale(0.5 if stored == "int16" else 1)
            dataset.GetRasterBand(number).SetOffset(64)

    values = VALUES.astype(np.int16) - 64
    values = values * 2 if stored == "int16" else values.astype(np.int8)
    values[:, GAP] = -128
    options = ["PIXELTYPE=SIGNEDBYTE"] * (stored != "int16" and not hasattr(gdal, "GDT_Int8"))
    values = values.view(np.uint8) if options else values
    path = write_raster(toolbox.path("scaled.tif"), values, -128, options=options, edit=scale)
    assert toolbox.bagging(INPUT=[path]).same_as(gapped)


def test_bands_of_very_different_units(toolbox, clean):
    units = np.float32([2**-20, 1, 2**10, 2**30])[:, None, None]
    path = write_raster(toolbox.path("units.tif"), VALUES * units)
    assert np.array_equal(toolbox.bagging(INPUT=[path]).map, clean.map)


@pytest.mark.parametrize("bands", [1, 300])
@pytest.mark.parametrize("entry", ["bagging", "bkmsvm"])
def test_one_band_or_hundreds(toolbox, entry, bands):
    rng = np.random.default_rng(0)
    values = (TRUTH * 30 + rng.normal(0, 3, (bands, *TRUTH.shape))).astype(np.float32)
    inputs = {"INPUT": [write_raster(toolbox.path("n.tif"), values)], "TRAINING": toolbox.labels}
    assert (getattr(toolbox, entry)(**inputs, CLASS_FIELD="class").map == TRUTH).mean() > 0.98


@pytest.mark.parametrize(
    ("geotransform", "crs"),
    [
        ((15, 1e-4, 0, 45, 0, -1e-4), "EPSG:4326"),
        ((500000, 8, 6, 5000000, 6, -8), UTM),
        ((500000, 10, 0, 5000000, 0, 10), UTM),
        (GEOTRANSFORM, None),
        (None, None),
    ],
    ids=["degrees", "rotated", "south up", "no CRS", "no georeference"],
)
def test_grids(toolbox, clean, geotransform, crs):
    image = write_raster(toolbox.path("grid.tif"), geotransform=geotransform, crs=crs)
    rows = points(geotransform=geotransform or (0, 1, 0, 0, 0, -1))
    training = write_vector(toolbox.path("grid.shp"), rows, crs=crs)
    run = toolbox.bagging(INPUT=[image], TRAINING=training)
    assert run.same_as(clean)
    assert gdal.Open(run["OUTPUT"]).GetGeoTransform(can_return_null=True) == geotransform


def test_files_are_stacked_in_the_order_given(toolbox, clean):
    files = [write_raster(toolbox.path(f"{n}.tif"), band) for n, band in zip("dacb", VALUES)]
    assert toolbox.bagging(INPUT=files).same_as(clean)


def test_coarser_and_wider_rasters_are_aligned_to_the_finest(toolbox):
    coarse = VALUES[:1, ::2, ::2]
    wider = np.pad(VALUES[1:2], ((0, 0), (3, 5), (4, 2)), constant_values=77)
    files = [
        write_raster(toolbox.path("20m.tif"), coarse, geotransform=(500000, 20, 0, 5e6, 0, -20)),
        write_raster(
            toolbox.path("wide.tif"), wider, geotransform=(499960, 10, 0, 5000030, 0, -10)
        ),
        write_raster(toolbox.path("rest.tif"), VALUES[2:]),
    ]
    whole = np.vstack([coarse.repeat(2, axis=1).repeat(2, axis=2), VALUES[1:]])
    run = toolbox.bagging(INPUT=files)
    assert run.same_as(toolbox.bagging(INPUT=[write_raster(toolbox.path("whole.tif"), whole)]))
    assert gdal.Open(run["OUTPUT"]).GetGeoTransform() == GEOTRANSFORM
    assert "aligned to the finest grid" in run.log


def test_a_raster_whose_metadata_is_not_utf_8_is_aligned(tmp_path):
    first, grid = write_raster(tmp_path / "a.tif"), (500003, 11, 0, 5000000, 0, -11)
    second = tmp_path / "height.tif"
    write_raster(
        second, VALUES[:1], geotransform=grid, edit=lambda d: d.SetMetadataItem("a", "cafX")
    )
    second.write_bytes(second.read_bytes().replace(b"cafX", b"caf\xe9"))
    stack = open_image(Image([first, second]), Progress())
    assert stack.read(Window(0, 0, 1, 1)).values[-1, 0, 0] == VALUES[0, 0, 0]


def test_a_raster_in_another_crs_is_aligned_as_gdal_would(toolbox):
    other, back = toolbox.path("degrees.tif"), toolbox.path("back.tif")
    source = write_raster(toolbox.path("other.tif"), paint(seed=1))
    gdal.Warp(other, source, dstSRS="EPSG:4326", xRes=2e-4, yRes=2e-4, dstNodata=0)
    bounds = (500000, 4999400, 500720, 5000000)
    gdal.Warp(back, other, dstSRS=UTM, xRes=10, yRes=10, outputBounds=bounds, errorThreshold=0)
    run, expected = (toolbox.bagging(INPUT=[each, toolbox.image]) for each in (other, back))
    assert run.same_as(expected)


@pytest.mark.parametrize(
    ("fill", "dtype", "declared"),
    [
        (np.nan, np.float32, None),
        (np.nan, np.float32, np.nan),
        (np.inf, np.float32, None),
        (-np.inf, np.float64, None),
        (-9.223372036854776e18, np.float32, -9.223372036854776e18),
        (-9.223372036854776e18, np.float64, None),
        (-3.4028235e38, np.float32, -3.40282e38),
        (-9999.9, np.float32, -9999.9),
        (65535, np.uint16, 65535),
        (65535, np.uint16, None),
        (-9999, np.float32, None),
        (-32768, np.int16, None),
        (2**31 - 1, np.int32, 2**31 - 1),
    ],
)
def test_nodata_values(toolbox, gapped, fill, dtype, declared):
    path = write_raster(toolbox.path("gap.tif"), with_gap(fill, dtype, bands=1), declared)
    assert toolbox.bagging(INPUT=[path], GAPS="skip").same_as(gapped)


def test_nodata_that_differs_between_bands(toolbox, gapped):
    values, files = VALUES.copy(), []
    values[0, 26:29, 14:46], values[3, 29:32, 14:46] = 200, 201
    for band, nodata in enumerate((200, None, 999, 201)):
        files.append(write_raster(toolbox.path(f"{band}.tif"), values[band], nodata))
    gdal.BuildVRT(toolbox.path("stack.vrt"), files, separate=True).FlushCache()
    assert toolbox.bagging(INPUT=[toolbox.path("stack.vrt")], GAPS="skip").same_as(gapped)


def test_a_mask_band(toolbox, gapped):
    def mask(dataset):
        dataset.CreateMaskBand(gdal.GMF_PER_DATASET)
        dataset.GetRasterBand(1).GetMaskBand().WriteArray(np.uint8(255) * ~GAP)

    assert toolbox.bagging(INPUT=[write_raster(toolbox.path("m.tif"), edit=mask)]).same_as(gapped)


def test_an_alpha_band_is_a_mask_and_no_feature(toolbox, gapped):
    def alpha(dataset):
        dataset.GetRasterBand(5).SetColorInterpretation(gdal.GCI_AlphaBand)

    values = np.vstack([VALUES, np.uint16([(200 + TRUTH) * ~GAP])])
    path = write_raster(toolbox.path("alpha.tif"), values, edit=alpha)
    assert toolbox.bagging(INPUT=[path]).same_as(gapped)


def test_nodata_set_in_qgis(toolbox, gapped):
    layer = QgsRasterLayer(write_raster(toolbox.path("gap.tif"), with_gap(500, bands=2)))
    layer.dataProvider().setUserNoDataValue(3, [QgsRasterRange(400, 600)])
    assert toolbox.bagging(INPUT=[layer], GAPS="skip").same_as(gapped)


def test_nodata_switched_off_and_a_crs_assigned_in_qgis(toolbox, clean):
    layer = QgsRasterLayer(write_raster(toolbox.path("odd.tif"), nodata=40, crs="EPSG:32610"))
    layer.setCrs(QgsCoordinateReferenceSystem(UTM))
    for band in range(1, 5):
        layer.dataProvider().setUseSourceNoDataValue(band, False)
    run = toolbox.bagging(INPUT=[layer])
    assert run.same_as(clean)
    assert QgsRasterLayer(run["OUTPUT"]).crs().authid() == UTM


def test_open_options_of_a_layer(toolbox, clean):
    path = write_raster(toolbox.path("moved.tif"), geotransform=(0, 1, 0, 99, 0, -1))
    Path(toolbox.path("moved.tfw")).write_text("10\n0\n0\n-10\n500005\n4999995\n")
    layer = QgsRasterLayer(f"{path}|option:GEOREF_SOURCES=WORLDFILE,INTERNAL")
    assert toolbox.bagging(INPUT=[layer]).same_as(clean)


def test_empty_and_constant_bands_are_dropped(toolbox, clean):
    values = np.insert(VALUES.astype(np.float32), [0, 2, 2, 2, 2], 0, axis=0)
    values[0], values[3], values[4, GAP] = np.nan, 7, np.nan
    run = toolbox.bagging(INPUT=[write_raster(toolbox.path("more.tif"), values)])
    assert run.same_as(clean)
    assert "empty or constant: band 1, band 4, band 5, band 6, band 7" in run.log


@pytest.mark.parametrize("entry", ["bagging", "bkmsvm"])
def test_a_border_of_zeros_is_nodata(toolbox, entry):
    values = np.pad(VALUES, ((0, 0), (0, 30), (0, 40)))
    image, run = write_raster(toolbox.path("border.tif"), values), getattr(toolbox, entry)
    classes = run(INPUT=[image]).map
    assert np.array_equal(classes, np.pad(run().map, ((0, 30), (0, 40))))
    assert run(INPUT=[image], KEEP_ZEROS=True).map.all()


def test_clouds_masked_to_zero_are_nodata(toolbox, gapped):
    assert toolbox.bagging(INPUT=[write_raster(toolbox.path("0.tif"), with_gap(0))]).same_as(gapped)


def test_a_mask_as_raster_or_polygons(toolbox, gapped):
    fine = np.uint8(~GAP).repeat(5, axis=0).repeat(5, axis=1)
    raster = write_raster(toolbox.path("mask.tif"), fine, geotransform=(500000, 2, 0, 5e6, 0, -2))
    holed = box(0, 0, 60, 72)[:-1] + ", " + box(26, 14, 32, 46)[len("POLYGON (") :]
    polygons = write_vector(toolbox.path("mask.gpkg"), [(holed, 1)], stored_crs="EPSG:4326")
    assert toolbox.bagging(MASK=raster).same_as(gapped)
    assert toolbox.bagging(MASK=polygons).same_as(gapped)


def test_an_extent_is_a_crop_of_the_whole_map(toolbox, clean):
    run = toolbox.bagging(EXTENT=f"500300,500420,4999650,4999750 [{UTM}]")
    assert np.allclose(read(run["CONFIDENCE"]), read(clean["CONFIDENCE"])[25:35, 30:42])
    assert gdal.Open(run["OUTPUT"]).GetGeoTransform() == (500300, 10, 0, 4999750, 0, -10)


def test_a_small_island_of_data_in_a_large_image_is_found_and_gets_overviews(toolbox):
    values = np.pad(VALUES, ((0, 0), (0, 2100), (0, 2000)))
    run = toolbox.bagging(INPUT=[write_raster(toolbox.path("island.tif"), values)], CONTEXT="off")
    assert (run.map[:60, :72] == TRUTH).mean() > 0.98
    assert np.count_nonzero(run.map) == TRUTH.size
    dataset = gdal.Open(run["OUTPUT"])
    assert np.array_equal(dataset.GetRasterBand(1).GetOverview(0).ReadAsArray(), run.map[::4, ::4])


@pytest.mark.parametrize("reaches", [(9, 15), (15, 9), (0, 15, 0), (9, 12, 15)])
def test_dates_with_borders_of_their_own(toolbox, reaches):
    from_corner = np.add(*np.indices(TRUTH.shape))
    dates = [paint(seed=seed) * (from_corner >= reach) for seed, reach in enumerate(reaches)]
    run = toolbox.bagging(
        INPUT=[write_raster(toolbox.path("dates.tif"), np.vstack(dates))], GAPS="skip"
    )
    assert np.array_equal(run.map == 0, from_corner < 15)


def test_a_border_of_zeros_inside_a_rim_of_nodata(toolbox):
    values = np.pad(np.float32(VALUES), ((0, 0), (0, 9), (0, 9)))
    values = np.pad(values, ((0, 0), (0, 3), (0, 3)), constant_values=np.nan)
    values[:, :2] = np.nan
    run = toolbox.bagging(INPUT=[write_raster(toolbox.path("rim.tif"), values)])
    assert np.count_nonzero(run.map) == TRUTH[2:].size


def test_a_few_bands_that_are_often_zero_make_no_border(toolbox):
    flags = np.uint16([TRUTH == 2, TRUTH == 3, TRUTH != 1, GAP])
    values = np.vstack([VALUES, paint(seed=1), flags])
    assert toolbox.bagging(INPUT=[write_raster(toolbox.path("flags.tif"), values)]).map.all()


@pytest.mark.parametrize("bounds", [(13.5, 45.1398, 16.5, 46), (-180, -90, 180, 90)])
def test_a_mask_far_larger_than_the_image_in_another_crs(toolbox, clean, bounds):
    wkt = "POLYGON (({0} {1}, {2} {1}, {2} {3}, {0} {3}, {0} {1}))".format(*bounds)
    mask = write_vector(toolbox.path("wide.gpkg"), [(wkt, 1)], crs="EPSG:4326")
    assert toolbox.bagging(MASK=mask).same_as(clean)
