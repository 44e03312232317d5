"""Change on the satellite sample, whose later date is made up."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scenery import GEOTRANSFORM, SAMPLES, Listener, labels, point, read, records, write_raster
from scipy import ndimage

from semilabel.core import (
    ChangeSettings,
    Extent,
    Image,
    LiveMap,
    MapFiles,
    SemilabelError,
    apply_model,
    classify_by_bagging,
    detect_change,
)
from semilabel.core.imagery.sampling.shifts import measure_shift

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
    monkeypatch.setattr("semilabel.core.imagery.sampling.sampled_windows._SAMPLE_PIXELS", 16_000)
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


@pytest.mark.parametrize("share", [0.4, 0.6, 0.8])
@pytest.mark.parametrize("units", [1, 40])
def test_a_small_site_that_mostly_changed(pair, share, units):
    rng, before = np.random.default_rng(0), EARLIER[:, :80, :80]
    changed = np.broadcast_to(np.arange(80) < 80 * share, (80, 80))
    burn = np.array([70, 52, 50, 30, 95])[:, None, None] + rng.normal(0, 3, before.shape)
    after = np.where(changed, burn, before * 1.03 + rng.normal(0, 1.5, before.shape))
    assert f1(pair.detect((after * units).astype("f4"), before=before) == 2, changed) > 0.9


def test_a_small_site_without_change(pair):
    after = later(gain=1.03, haze=1, changes=False)[:, :48, :48]
    assert np.mean(pair.detect(after, before=EARLIER[:, :48, :48]) == 2) < 0.01


def test_a_site_with_nothing_in_common_needs_labels(pair):
    before, after = EARLIER[:, :64, :64], 30 * later()[:, 20:84, 30:94][:, ::-1]
    with pytest.raises(SemilabelError, match=r"cannot tell which part.*wider area"):
        pair.detect(after, before=before)
    known = marks(no_change=[(5, 5), (9, 50), (60, 55)], cleared=[(35, 15), (48, 35)])
    assert f1(pair.detect(after, known, before=before) == 2, CLEARED[20:84, 30:94][::-1]) > 0.9


def test_the_extent_only_crops(pair, tmp_path):
    whole = pair.detect(later())
    extent = Extent(500400, 4999450, 500700, 4999700)
    before = replace(pair.image("before", EARLIER), extent=extent)
    assert np.array_equal(pair.detect(later(), before=before), whole[30:55, 40:70])


def test_among_bare_numbers_no_change_is_the_class_that_changed_least(pair):
    known = labels(
        [(point(*at), 1) for at in CLEARINGS + FLOODS] + [(point(*at), 2) for at in CALM]
    )
    assert f1(pair.detect(later(), known) == 1) > 0.9
    assert "“2” stands for no change" in pair.listener.log
    assert [each.color for each in pair.found.model.legend] == ["#cc0077", "#e6e6e6"]


def test_labels_of_change_alone_name_it(pair):
    assert f1(pair.detect(later(), marks(forest_loss=CLEARINGS[:1])) == 2) > 0.9
    legend = [(each.name, each.color) for each in pair.found.model.legend]
    assert legend == [("no change", "#e6e6e6"), ("forest loss", "#cc0077")]
    assert 'alpha="0" label="no change"' in (pair.folder / "change.qml").read_text()


def test_clicks_take_one_route_and_no_count_of_them_is_a_switch(pair):
    pair.detect(later())
    dates = [Image([pair.folder / f"{name}.tif"]) for name in ("before", "after")]
    places = [at for pair in zip(CALM, CLEARINGS + FLOODS) for at in pair]
    known = labels([(point(*at), "change" if CHANGED[at] else "no change") for at in places])
    steps = [replace(each, step=each.id + 1) for each in known.features]
    with LiveMap(dates[0], after=dates[1]) as live:
        for count in range(len(steps) + 1):
            live.update(replace(known, features=steps[:count]))
            assert f1(live.read(0, 0, 240, 260) == 2) > 0.9
        shown = live.read(0, 0, 240, 260)
    assert np.array_equal(pair.detect(later(), replace(known, features=steps)), shown)


def test_suggestions_take_a_pair(toolbox):
    before = write_raster(toolbox.path("before.tif"), EARLIER)
    after = write_raster(toolbox.path("after.tif"), later())
    run = toolbox.run("suggestlabels", INPUT=[before], AFTER=[after], OUTPUT=toolbox.path("s.gpkg"))
    assert {each["predicted"] for each in records(run["OUTPUT"])} == {"change", "no change"}


def test_a_model_takes_its_logarithms_to_a_pair_of_other_names(pair, tmp_path):
    rng = np.random.default_rng(0)
    files = MapFiles(tmp_path / "change.tif", model=tmp_path / "model.json")

    def radar(looks):
        before, after = EARLIER[4] ** 2 * rng.gamma(looks, 1e-4 / looks, (2, 240, 260))
        return before.astype("f4"), np.where(FLOODED, 0.03 * after, after).astype("f4")

    before, after = radar(4)
    pair.detect(after, before=before, files=files)
    assert pair.found.model.pair.logarithms == ("on", "on")
    # With so little speckle, a new guess would take no logarithms.
    others = [write_raster(tmp_path / f"{name}.tif", each) for name, each in zip("ab", radar(60))]
    apply_model(Image(others), files.model, tmp_path / "other.tif", feedback=pair.listener)
    assert "“a.tif” is compared in logarithms" in pair.listener.log
    assert f1(read(tmp_path / "other.tif") == 2, FLOODED) > 0.8
    others[1] = write_raster(tmp_path / "b.tif", later())
    with pytest.raises(SemilabelError, match=r"has 1 band.*has 5"):
        apply_model(Image(others), files.model, tmp_path / "other.tif")


@pytest.mark.parametrize(("shift", "degrees"), [((20, -110), 0), ((6, 9), 1.5), ((-70, 40), 1)])
def test_flights_that_lie_far_apart_and_turned(pair, shift, degrees):
    before = read(SAMPLES / "aerial.tif")
    changed = np.zeros(before.shape[1:], bool)
    changed[200:240, 220:260] = changed[330:370, 300:340] = changed[150:190, 350:390] = True
    after = np.where(changed, np.array([215, 40, 200])[:, None, None], before * 0.9 + 8)
    after = ndimage.rotate(after, degrees, (1, 2), reshape=False, order=1, cval=np.nan)
    after = ndimage.shift(after, (0, *shift), order=0, cval=np.nan).astype("f4")
    assert f1(pair.detect(after, before=before, encoder="off") == 2, changed) > 0.85
    assert ("varying by" in pair.listener.log) == bool(degrees)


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
    ):
        with pytest.raises(SemilabelError, match=message):
            pair.detect(*arguments)
    assert not (pair.folder / "change.tif").exists()


def test_from_two_dates_to_hectares_with_an_interval(toolbox):
    from osgeo import ogr
    from scenery import pixel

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
