"""Change on the satellite sample, whose later date is made up."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scenery import GEOTRANSFORM, SAMPLES, Listener, labels, point, read, write_raster
from scipy import ndimage

from semilabel.core import (
    ChangeSettings,
    Image,
    MapFiles,
    SemilabelError,
    apply_model,
    classify_by_bagging,
    detect_change,
)
from semilabel.core.imagery.shifts import measure_shift

EARLIER = read(SAMPLES / "landsat.tif")[:, 100:340, 100:360].astype(np.float32)
CLEARED, FLOODED = np.zeros((2, 240, 260), bool)
CLEARED[30:55, 40:70] = CLEARED[150:170, 180:215] = CLEARED[100:112, 120:132] = True
FLOODED[190:220, 30:60] = FLOODED[40:60, 200:225] = True
CHANGED = CLEARED | FLOODED
CLEARINGS = [(35, 45), (50, 60), (155, 190), (165, 205), (105, 125)]
FLOODS = [(195, 35), (210, 50), (45, 205), (55, 220), (215, 40)]
CALM = [(10, 10), (80, 150), (130, 40), (220, 130), (120, 230), (15, 130), (200, 240), (90, 70)]


def later(*, noise=2.0, gain=1.2, haze=9.0, changes=True, seed=0):
    values = EARLIER.copy()
    if changes:
        values[:, CLEARED] = np.array([120, 115, 135, 75, 170])[:, None]
        values[:, FLOODED] = np.array([65, 48, 38, 14, 10])[:, None]
    noisy = values * gain + haze + np.random.default_rng(seed).normal(0, noise, values.shape)
    return noisy.astype(np.float32)


def marks(**places):
    return labels([(point(*at), name.replace("_", " ")) for name in places for at in places[name]])


def f1(found, truth=CHANGED):
    return 2 * (found & truth).sum() / (found.sum() + truth.sum())


class Pair:
    def __init__(self, folder):
        self.folder, self.listener = folder, Listener()

    def image(self, name, values, **options):
        return Image([write_raster(self.folder / f"{name}.tif", values, **options)])

    def detect(self, after, known=None, before=EARLIER, files=None, **settings):
        dates = [
            each if isinstance(each, Image) else self.image(name, each)
            for name, each in (("before", before), ("after", after))
        ]
        files = files or MapFiles(self.folder / "change.tif")
        self.found = detect_change(
            *dates, known, files, ChangeSettings(**settings), feedback=self.listener
        )
        return read(files.map)


@pytest.fixture
def pair(tmp_path):
    return Pair(tmp_path)


def test_without_labels_code_1_is_no_change(pair):
    codes = pair.detect(later())
    assert [(c.code, c.name) for c in pair.found.model.legend] == [(1, "no change"), (2, "change")]
    assert f1(codes == 2) > 0.9


def test_kinds_of_change(pair):
    codes = pair.detect(later(), cluster_count=2)
    assert f1(codes == codes[CLEARINGS[0]], CLEARED) > 0.85
    assert f1(codes == codes[FLOODS[0]], FLOODED) > 0.85


@given(st.floats(0, 12), st.floats(0.5, 3), st.floats(0, 14), st.booleans(), st.integers(0, 99))
def test_haze_gain_and_noise_are_no_change(tmp_path_factory, noise, gain, haze, is_patchy, seed):
    veil = np.linspace(0, haze, 260) + 5
    if is_patchy:
        veil = ndimage.zoom(np.random.default_rng(seed).random((4, 4)), (60, 65)) * haze + 5
    after = later(noise=noise * gain, gain=gain, haze=veil * gain, changes=False, seed=seed)
    assert np.mean(Pair(tmp_path_factory.mktemp("calm")).detect(after) == 2) < 0.01


def test_a_third_of_the_ground_may_change(pair):
    after, changed = later(changes=False), np.broadcast_to(np.arange(260) < 87, (240, 260))
    after[:, changed] = later()[:, FLOODED].mean(axis=1, keepdims=True)
    after += np.random.default_rng(1).normal(0, 2, after.shape)
    assert f1(pair.detect(after) == 2, changed) > 0.9


@pytest.mark.parametrize("beside_others", [False, True])
def test_a_small_change_between_the_sampled_windows(pair, monkeypatch, beside_others):
    monkeypatch.setattr("semilabel.core.imagery.sampling._SAMPLE_PIXELS", 16_000)
    after = later(changes=beside_others)
    after[:, 121:128, 142:149] = np.array([250, 30, 30, 250, 20])[:, None, None]
    codes = pair.detect(after)
    assert (codes[123:126, 144:147] == 2).all()
    assert np.mean(codes[~CHANGED] == 2) < 0.02


def test_other_sensors_and_pixel_sizes(pair):
    coarse = later()[2:4].reshape(2, 120, 2, 130, 2).mean(axis=(2, 4))
    after = pair.image("after", coarse * 40, geotransform=(500000, 20, 0, 5000000, 0, -20))
    assert f1(pair.detect(after) == 2) > 0.75


def test_radar(pair):
    rng = np.random.default_rng(0)
    before, after = (EARLIER[4] ** 2 * rng.gamma(4, 1 / 4e4, (2, 240, 260))).astype(np.float32)
    after[FLOODED] *= 0.03
    assert f1(pair.detect(after, before=before) == 2, FLOODED) > 0.8


def test_labels_say_which_change_is_meant(pair):
    codes = pair.detect(later(), marks(cleared=CLEARINGS, No_change=CALM + FLOODS))
    assert [c.name for c in pair.found.model.legend] == ["No change", "cleared"]
    assert f1(codes == 2, CLEARED) > 0.9


def test_how_often_change_is_labelled_does_not_set_its_share(pair):
    after = later(noise=12, changes=False)
    after[:, CHANGED] += np.array([14, 14, 18, -10, 22])[:, None]
    known = marks(changed=CLEARINGS + FLOODS, same=CALM[:4])
    assert np.mean(pair.detect(after, known, unchanged_class="Same") == 2) < 1.5 * CHANGED.mean()


def test_numbered_labels_keep_their_codes(pair):
    known = labels(
        [(point(*at), 20) for at in CLEARINGS + FLOODS] + [(point(*at), 0) for at in CALM]
    )
    assert f1(pair.detect(later(), known) == 20) > 0.9
    assert "“0” stands for no change" in pair.listener.log


@given(st.floats(-20, 20), st.floats(-20, 20))
def test_a_shift_is_measured_to_a_fraction_of_a_pixel(rows, columns):
    moved = ndimage.shift(-later()[3:4], (0, rows, columns), mode="nearest")
    assert measure_shift([(EARLIER, moved)], 260) == pytest.approx((rows, columns), abs=0.2)


def test_unrelated_images_show_no_shift():
    assert measure_shift([(EARLIER, EARLIER[:, ::-1, ::-1])], 260) is None


def test_a_shift_is_mended_or_named(pair):
    moved = ndimage.shift(later(), (0, 2.5, -3), mode="nearest")
    assert f1(pair.detect(moved) == 2) > 0.9
    assert "(-3.0 columns, +2.5 rows), and is moved back" in pair.listener.log
    assert f1(pair.detect(moved, align="off") == 2) < 0.8
    assert "looks like change" in pair.listener.log
    stacked = Image([pair.folder / "before.tif", pair.folder / "after.tif"])
    classify_by_bagging(stacked, marks(a=CLEARINGS, b=CALM), MapFiles(), feedback=pair.listener)
    assert "These lie shifted from" in pair.listener.log


def test_a_gap_in_either_date_is_nodata(pair):
    before, after, gaps = EARLIER.copy(), later(), np.zeros((240, 260), bool)
    before[:, 20:45, 30:60] = after[:, 200:, :45] = np.nan
    gaps[20:45, 30:60] = gaps[200:, :45] = True
    after[0, 70:90, 70:90] = np.nan  # its own date's other bands fill this one
    codes = pair.detect(after, before=before)
    assert np.array_equal(codes == 0, gaps)
    assert f1(codes == 2, CHANGED & ~gaps) > 0.9


def test_a_saved_model_maps_this_pair_and_another(pair, tmp_path):
    files = MapFiles(tmp_path / "change.tif", model=tmp_path / "model.json")
    codes = pair.detect(
        later(), marks(cleared=CLEARINGS, flooded=FLOODS, unchanged=CALM), files=files
    )
    both = Image([tmp_path / "before.tif", tmp_path / "after.tif"])
    apply_model(both, files.model, tmp_path / "again.tif")
    assert np.array_equal(read(tmp_path / "again.tif"), codes)
    pair.image("after", np.roll(later(gain=0.8, haze=30, seed=1), 2, axis=2))
    apply_model(both, files.model, tmp_path / "other.tif")
    assert f1(read(tmp_path / "other.tif") == 3, FLOODED) > 0.85
    with pytest.raises(SemilabelError, match="two inputs"):
        apply_model(replace(both, rasters=both.rasters[:1]), files.model, tmp_path / "one.tif")


def test_fine_pairs_use_the_encoder_on_both_dates(pair, with_encoder, tmp_path):
    before, fine = read(SAMPLES / "aerial.tif")[:, :240, :260], (500000, 0.1, 0, 5000000, 0, -0.1)
    after = np.where(CHANGED, 255 - before, before // 2 + 60)
    dates = [pair.image(n, v, geotransform=fine) for n, v in (("b", before), ("a", after))]
    files = MapFiles(tmp_path / "change.tif", model=tmp_path / "model.json")
    codes = pair.detect(dates[1], before=dates[0], files=files)
    assert len(pair.found.model.extractor.encoder.pictures) == 6
    assert f1(codes == 2) > 0.8
    apply_model(Image([d.rasters[0] for d in dates]), files.model, tmp_path / "again.tif")
    assert np.array_equal(read(tmp_path / "again.tif"), codes)


def test_a_class_map_as_a_date_is_named(pair):
    pair.detect(later())
    assert "looks like a class map" not in pair.listener.log
    pair.detect(np.digitize(EARLIER[3], [0, 60, 80]).astype(np.uint8))
    assert "“after.tif” looks like a class map" in pair.listener.log


def test_what_is_refused(pair):
    elsewhere = pair.image("far", later(), geotransform=(600000, *GEOTRANSFORM[1:]))
    west, east = (
        np.where(side, EARLIER, np.nan) for side in (np.arange(260) < 99, np.arange(260) > 99)
    )
    for message, arguments in (
        ("do not overlap", [elsewhere]),
        ("do not overlap where both are clear", [west, None, east]),
        ("the same image", [EARLIER]),
        ("no class for unchanged ground", [later(), marks(cleared=CLEARINGS, flooded=FLOODS)]),
        ("No label of no change", [later(), marks(a=CLEARINGS, b=FLOODS, unchanged=[(-9, -9)])]),
    ):
        with pytest.raises(SemilabelError, match=message):
            pair.detect(*arguments)
    assert not (pair.folder / "change.tif").exists()


def test_from_two_dates_to_hectares_with_an_interval(toolbox):
    from osgeo import ogr
    from scenery import pixel, records

    dates = {
        name: [write_raster(toolbox.path(f"{name}.tif"), values)]
        for name, values in (("BEFORE", EARLIER), ("AFTER", later()))
    }
    files = {
        name: toolbox.path(name.lower() + end)
        for name, end in (("OUTPUT", ".tif"), ("MAGNITUDE", ".tif"), ("REPORT", ".html"))
    }
    run = toolbox.run("detectchange", **dates, **files)
    assert [name for _, name, _ in run.legend] == ["no change", "change"]
    magnitude = read(run["MAGNITUDE"])
    assert np.median(magnitude[~CHANGED]) < 1.5 < 5 < np.median(magnitude[CHANGED])
    with open(run["REPORT"], encoding="utf-8") as page:
        assert page.read().count('class="map"') == 3
    sample = toolbox.run("referencesample", MAP=run["OUTPUT"], OUTPUT=toolbox.path("sample.gpkg"))
    source = ogr.Open(sample["OUTPUT"], 1)
    for feature in list(source[0]):
        is_changed = CHANGED[pixel(*feature.geometry().GetPoint_2D())]
        feature["reference"] = "change" if is_changed else "no change"
        source[0].SetFeature(feature)
    del source
    table = toolbox.path("areas.gpkg")
    toolbox.run(
        "accuracy",
        MAP=run["OUTPUT"],
        REFERENCE=sample["OUTPUT"],
        CLASS_FIELD="reference",
        CLASS_TABLE=table,
    )
    change = records(table)[1]
    assert change["area_low_ha"] < CHANGED.sum() / 100 < change["area_high_ha"]
