"""A saved model gives the right map on another image, or stops."""

from dataclasses import replace

import numpy as np
import pytest
from downloads import LABELS, cloud, landsat, save
from hypothesis import given, settings
from hypothesis import strategies as st
from osgeo import gdal
from scenery import ROOT, SAMPLES, TRUTH, VALUES, Listener, labels, points, read, write_raster

from semilabel.core import (
    BaggingSettings,
    Image,
    MapFiles,
    SemilabelError,
    apply_model,
    classify_by_bagging,
    fit_correction,
    load_model,
    read_labels,
)
from semilabel.core.model.appearance import Appearance

REAL = np.float32(read(SAMPLES / "landsat.tif"))
REAL[:, ~REAL.all(axis=0)] = np.nan
VALID = ~np.isnan(REAL[0])
NAMES = ["B1 blue", "B2 green", "B3 red", "B4 near infrared", "B5 shortwave infrared"]
VERSION_1 = ROOT / "test/models/v1-bagging-context.json"


@pytest.fixture(scope="module")
def model():
    image, labels = Image([SAMPLES / "landsat.tif"]), read_labels(SAMPLES / "training.gpkg", "code")
    return classify_by_bagging(image, labels, MapFiles(), BaggingSettings(members=5)).model


@pytest.fixture(scope="module")
def apply(model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("apply")

    def run(values, names=NAMES, metres=28.5, model=model, **options):
        def name_bands(dataset):
            for number, name in enumerate(names, 1):
                dataset.GetRasterBand(number).SetDescription(name)

        grid, log = (500000, metres, 0, 5000000, 0, -metres), Listener()
        path = write_raster(
            folder / "image.tif", np.float32(values), geotransform=grid, edit=name_bands
        )
        apply_model(Image([path]), model, folder / "map.tif", feedback=log, **options)
        return read(folder / "map.tif"), log.log

    return run


@pytest.fixture(scope="module")
def original(apply):
    return apply(REAL)[0]


@settings(max_examples=6)
@given(
    gain=st.sampled_from([1e-4, 1, 40]),
    offsets=st.lists(st.integers(10, 1000), min_size=5, max_size=5),
)
def test_other_units_and_offsets_are_corrected_and_named(apply, original, gain, offsets):
    classes, log = apply((REAL + np.array(offsets)[:, None, None]) * gain)
    assert (classes == original)[VALID].mean() > 0.97
    assert f"corrected: B1 blue × {1 / gain:.4g} -{offsets[0]}," in log


def test_haze_with_a_little_cloud(apply, original):
    haze, clouds = np.linspace(0.3, 0.05, 5)[:, None, None], np.zeros_like(VALID)
    clouds[100:170, 100:180] = True
    classes, _ = apply(np.where(clouds, 250, REAL * (1 - haze) + 200 * haze))
    assert (classes == original)[VALID & ~clouds].mean() > 0.9


@settings(max_examples=12)
@given(top=st.integers(20, 320), left=st.integers(30, 350), side=st.integers(80, 200))
def test_any_crop_is_left_as_it_is(apply, original, top, left, side):
    part = slice(top, top + side), slice(left, left + side)
    classes, log = apply(REAL[:, part[0], part[1]])
    assert "corrected" not in log
    assert np.array_equal(classes[38:-38, 38:-38], original[part][38:-38, 38:-38])


@pytest.mark.parametrize("is_flooded", [False, True])
def test_a_model_of_one_ninth_leaves_its_neighbours_alone(tmp_path, is_flooded):
    ninths = [
        part for row in np.array_split(REAL, 3, axis=1) for part in np.array_split(row, 3, axis=2)
    ]
    image = Image([write_raster(tmp_path / "middle.tif", ninths[4].copy())])
    model = classify_by_bagging(
        image, labels(points()), MapFiles(), BaggingSettings(members=1)
    ).model
    darkest = REAL[:, np.nanpercentile(REAL[3], 0.5) > REAL[3]]
    for values in (each.copy() for each in ninths):
        if is_flooded:
            values[:, 30:] = np.resize(darkest.T, values[:, 30:].T.shape).T
        found = fit_correction(Image([write_raster(tmp_path / "other.tif", values)]), model)
        assert (found.gain == 1).all()
        assert not found.offset.any()


@pytest.mark.parametrize(("gain", "offset"), [(1e-4, 0), (100, 0), (1, 1000)])
def test_other_ground_in_another_encoding(apply, original, gain, offset):
    classes, _ = apply(REAL[:, 250:400, 40:200] * gain + offset)
    assert np.array_equal(classes[38:-38, 38:-38], original[288:362, 78:162])


def test_other_ground_that_is_merely_brighter_is_left_alone_with_a_warning(apply):
    log = apply(REAL[:, 250:400, 40:200] + np.float32([60, 0, 0, 0, 0])[:, None, None])[1]
    assert "corrected" not in log
    assert "is unlike any ground" in log


def test_an_image_is_not_squeezed_onto_the_black_that_it_has(tmp_path):
    values = np.float32(np.where(TRUTH == 3, np.float32(VALUES % 2) / 100, VALUES))
    image = Image([write_raster(tmp_path / "image.tif", values)])
    model = classify_by_bagging(
        image, labels(points()), MapFiles(), BaggingSettings(members=1)
    ).model
    assert (fit_correction(image, model).gain == 1).all()


def test_equal_known_units_are_never_rescaled(tmp_path):
    first, second = (landsat(tmp_path / name, 5)[0] for name in "ab")
    for path in second.glob("*SR_B*"):
        save(path, read(path) + 3000, nodata=0)
    model = classify_by_bagging(
        Image([first]), LABELS, MapFiles(), BaggingSettings(members=1)
    ).model
    assert not fit_correction(Image([second]), model).offset.any()


def test_bands_with_other_names_are_not_paired_by_position(apply):
    with pytest.raises(SemilabelError, match="none of the same name"):
        apply(REAL, ["height", "slope", "aspect", "rain", "soil"])


@pytest.mark.parametrize("names", [NAMES, [f"20250601_B0{n}" for n in range(1, 6)]])
def test_named_bands_in_any_order_and_among_others(apply, original, names):
    values = np.vstack([REAL[::-1], REAL[:1] * 3])
    assert np.array_equal(apply(values, [*names[::-1], "thermal"])[0], original)


def test_an_absent_band_is_a_gap(apply, original):
    classes, log = apply(REAL[[0, 2, 3, 4]], NAMES[:1] + NAMES[2:])
    assert (classes == original)[VALID].mean() > 0.8
    assert "lacks B2 green" in log
    with pytest.raises(SemilabelError, match="cannot do without"):
        apply(REAL[:1], NAMES[:1])


def test_unnamed_bands_in_another_order_are_refused(apply):
    with pytest.raises(SemilabelError, match=r"another order.*Train on this image"):
        apply(REAL[::-1], [])
    assert apply(REAL[::-1], [], adapt="off")[0].any()


def test_another_pixel_size_is_resampled_or_refused(apply, original):
    classes, log = apply(REAL.repeat(3, axis=1).repeat(3, axis=2), metres=9.5)
    assert (classes == original).mean() > 0.999
    assert "pixels of 28.5 m" in log
    with pytest.raises(SemilabelError, match="pixels of 57 m"):
        apply(REAL[:, ::2, ::2], metres=57)


def test_version_1_models_get_the_same_care(apply):
    model = load_model(VERSION_1)
    for values in (VALUES + 1000, VALUES * 1e-4, VALUES + 15):
        assert (apply(values, [], model=model)[0] == TRUTH).mean() > 0.97
    classes, log = apply(VALUES[:, 40:], [], model=model)
    assert (classes == 3).mean() > 0.97
    assert "corrected" not in log


def test_percentiles_alone_tell_reversed_bands(apply, model):
    percentiles = model.appearance.percentiles[:, [0, 6, -1]]
    as_version_1 = replace(model, appearance=Appearance((1, 50, 99), percentiles))
    assert "corrected" not in apply(REAL, [], model=as_version_1)[1]
    with pytest.raises(SemilabelError, match="another order"):
        apply(REAL[::-1], [], model=as_version_1)


def test_a_version_1_model_still_reads_a_products_files_as_they_are_stored(tmp_path):
    scene = "LC08_L2SP_190028_20230605_20230701_02_T1"
    files = [
        write_raster(tmp_path / f"{scene}_SR_B{n}.TIF", b) for n, b in zip((4, 3, 2, 5), VALUES)
    ]
    for name, rasters in (("a", files), ("b", [write_raster(tmp_path / "stack.tif")])):
        apply_model(
            Image(rasters), VERSION_1, MapFiles(tmp_path / "m.tif", tmp_path / f"{name}.tif")
        )
    assert np.array_equal(read(tmp_path / "a.tif"), read(tmp_path / "b.tif"))


def test_a_product_of_another_date(tmp_path):
    first, second = landsat(tmp_path, 5)[0], landsat(tmp_path, 10, cloud(12, 18))[0]
    model = classify_by_bagging(Image([first]), LABELS, tmp_path / "a.tif").model
    apply_model(Image([second]), model, tmp_path / "b.tif")
    clear = ~cloud(12, 18)
    assert (read(tmp_path / "a.tif") == read(tmp_path / "b.tif"))[clear].mean() > 0.85
    assert not read(tmp_path / "b.tif")[~clear].any()


def another_year(values, seed=0):
    """Hazier, noisier, and with a sixth of the ground changed, so that no statistic is kept."""
    rng = np.random.default_rng(seed)
    later = values + rng.normal(0, 1, values.shape)
    later[:, 100:170] = values[::-1, 300:370] / 3 + values[:, 300:370] * 2 / 3
    return np.float32(later * np.float32([0.8, 0.75, 0.7, 0.9, 0.8])[:, None, None] + 22)


@pytest.fixture
def agreement(model, tmp_path):
    """With the training image's map, for values on the sample's own grid or on another."""
    sample = gdal.Open(str(SAMPLES / "landsat.tif"))

    def mapped(values, adapt, east=0):
        west, *rest = sample.GetGeoTransform()
        place = {"geotransform": (west + east, *rest), "crs": sample.GetProjection()}
        path = write_raster(tmp_path / "year.tif", values, **place)
        apply_model(Image([path]), model, tmp_path / "map.tif", adapt=adapt)
        return read(tmp_path / "map.tif")

    original = mapped(REAL, "off")
    return lambda *given: (mapped(*given) == original)[220:][VALID[220:]].mean()


def test_another_year_of_the_same_ground_is_matched(agreement):
    assert agreement(another_year(REAL), "auto") > 0.75 > 0.6 > agreement(another_year(REAL), "off")


def test_a_flood_over_half_of_the_same_ground_is_no_haze(agreement):
    flooded = REAL.copy()
    flooded[:, :190] = np.float32([65, 48, 38, 14, 10])[:, None, None]
    assert agreement(flooded, "auto") > 0.999


def test_elsewhere_the_user_can_order_the_match(agreement):
    later = another_year(REAL)
    later[:, :220], later[3, :, 300:] = np.nan, later[3, :, 300:] + 8
    assert agreement(later, "on", 50_000) > 0.75 > 0.6 > agreement(later, "auto", 50_000)
