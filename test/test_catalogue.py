"""Fetching imagery, from a service on loopback."""

import datetime
import json
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from osgeo import gdal
from scenery import TRUTH, labels, points, read
from stac_service import EVERYWHERE, LEFT, REFLECTANCE, RIGHT, SITE

from semilabel.core import (
    CanceledError,
    Extent,
    Feedback,
    Image,
    MapFiles,
    SemilabelError,
    classify_by_bagging,
    fetch_imagery,
    open_imagery,
)
from semilabel.core.catalogue.days import Day, choose_days
from semilabel.core.catalogue.median import median
from semilabel.core.catalogue.search import Catalogue
from semilabel.core.catalogue.site import Site
from semilabel.core.imagery.products.stac import item_of
from semilabel.core.runtime import network

TRUE = np.moveaxis(REFLECTANCE[TRUTH], -1, 0)


class Log(Feedback):
    def __init__(self):
        self.lines, self.warnings = [], []

    def info(self, message):
        self.lines.append(message)

    def warn(self, message):
        self.warnings.append(message)


pytestmark = pytest.mark.usefixtures("pythons_network", "short_waits")


TAKEN_OFF = {"added": 0, "earthsearch:boa_offset_applied": True}


@pytest.fixture
def layer(tmp_path):
    (tmp_path / "work").mkdir()
    return tmp_path / "work" / "site.vrt"


@pytest.fixture
def fetch(stac, layer):
    def run(extent=SITE, start="2024-01-01", end="2024-12-31", **options):
        run.log = options.setdefault("feedback", Log())
        dates = fetch_imagery(extent, start, end, layer, **{"catalog": stac.url} | options)
        return [str(each) for each in dates]

    return run


def is_true(values, truth=TRUE):
    return np.allclose(values.reshape(-1, *truth.shape), truth, atol=0.012)


def mapped(image, folder):
    classify_by_bagging(Image([image]), labels(points()), MapFiles(folder / "map.tif"))
    return read(folder / "map.tif")


def test_the_layer_holds_the_site_alone_and_works_offline_in_another_place(stac, fetch, layer):
    stac.sentinel("2024-05-01", cloud=LEFT), stac.sentinel("2024-07-01", by_code=True)
    assert fetch() == ["2024-05-01", "2024-07-01"]
    assert fetch.log.warnings == []
    stac.server.requests.clear()
    values = read(layer)
    moved = layer.parent.rename(layer.parent.with_name("moved")) / layer.name
    assert np.isnan(values[:5, :, :36]).all()
    assert is_true(values[:5, :, 36:], TRUE[:, :, 36:])
    assert is_true(values[5:])
    assert (mapped(moved, moved.parent) == TRUTH).mean() > 0.99
    assert stac.server.requests == []


@pytest.mark.parametrize(
    "scene",
    [
        {"added": 0, "earthsearch:boa_offset_applied": True},
        {"added": 0, "earthsearch:boa_offset_applied": True, "brighter": 0.11},
        {"added": 0, "s2:processing_baseline": "02.14", "brighter": 0.11},
        {"added": 1000, "by_code": True, "brighter": 0.11},
    ],
)
def test_the_offset_is_the_one_that_the_item_states(stac, fetch, layer, scene):
    stac.sentinel("2024-05-01", **scene)
    fetch()
    assert is_true(read(layer) - scene.get("brighter", 0))


def test_an_offset_flag_that_the_pixels_contradict_is_asked_about(stac, fetch, layer):
    stac.sentinel("2024-05-01", added=0, **{"earthsearch:boa_offset_applied": False})
    fetch()
    assert "too dark" in fetch.log.warnings[0]
    with pytest.raises(SemilabelError, match=r"-0.1 if.*0 if not"):
        mapped(layer, layer.parent)
    with pytest.raises(SemilabelError, match="No median"):
        fetch(composite="median")


def test_a_fetched_file_says_what_it_is_whatever_its_name(stac, fetch, layer):
    stac.sentinel("2024-05-01", cloud=LEFT)
    fetch()
    files = sorted(layer.parent.rglob("*.tif"))
    renamed = [path.rename(layer.parent / f"{at}.tif") for at, path in enumerate(files)]
    assert open_imagery(Image(renamed), layer)[0] == "2024-05-01 B02 blue"
    assert np.isnan(read(layer)[:, :, :36]).all()
    assert is_true(read(layer)[:, :, 36:], TRUE[:, :, 36:])


def test_an_hls_item_has_its_mask_and_its_red_edge():
    assets = {key: {"href": f"https://host/{key}.tif"} for key in ("B05", "B8A", "Fmask", "SZA")}
    properties = {"datetime": "2024-03-22T07:46:09Z", "platform": "sentinel-2b"}
    feature = {"id": "HLS.S30.T36NYH.2024082T074609.v2.0", "collection": "hls2-s30"}
    item = item_of(feature | {"properties": properties, "assets": assets})
    assert [each.identity.layer.name for each in item.bands] == ["rededge1", "nir08"]
    assert item.quality.name == "HLS_S30_2024-03-22_36NYH_Fmask.tif"


def test_cloud_is_judged_inside_the_site(stac, fetch):
    stac.sentinel("2024-05-01", cloud=np.s_[20:90, 20:100], **{"eo:cloud_cover": 1})
    stac.sentinel("2024-05-06", cloud=np.s_[:20], **{"eo:cloud_cover": 90})
    assert fetch() == ["2024-05-06"]
    assert not any("item0/B" in each.path for each in stac.file_requests)


def test_dates_are_spread_and_together_show_all_ground(stac, fetch):
    for date in ("01-01", "01-06", "01-11", "06-01", "06-06", "12-01"):
        stac.sentinel(f"2024-{date}", cloud=RIGHT if date == "06-06" else LEFT)
    assert fetch(max_dates=3) == ["2024-01-01", "2024-06-06", "2024-12-01"]
    assert fetch.log.warnings == []
    fetch(max_dates=1)
    assert "50% of the extent is clear on none" in fetch.log.warnings[0]


@pytest.mark.parametrize("tile", ["33TWK", "33TVK"])
def test_a_days_parts_are_joined_and_its_duplicates_dropped(stac, fetch, layer, tile):
    stac.sentinel("2024-05-01", empty=LEFT, brighter=0.1, **{"s2:processing_baseline": "04.00"})
    stac.sentinel("2024-05-01", empty=LEFT)
    stac.sentinel("2024-05-01", empty=RIGHT, tile=tile)
    assert fetch() == ["2024-05-01"]
    assert read(layer).shape == TRUE.shape
    assert is_true(read(layer))
    assert fetch.log.warnings == []


@pytest.mark.parametrize("composite", ["none", "median"])
def test_two_tiles_that_differ_where_they_overlap_are_one_image(stac, fetch, layer, composite):
    stac.sentinel("2024-05-01", empty=np.s_[:, :40])
    stac.sentinel("2024-05-01", empty=np.s_[:, 80:], tile="33TVK")
    fetch(composite=composite)
    assert read(layer).shape == TRUE.shape
    assert is_true(read(layer))


def test_of_a_days_tiles_the_clear_one_is_taken_and_none_without_its_mask(stac, fetch, layer):
    stac.sentinel("2024-05-01"), stac.sentinel("2024-05-01", cloud=EVERYWHERE, tile="33TVK")
    del stac.sentinel("2024-06-01", cloud=EVERYWHERE)["assets"]["scl"]
    assert fetch() == ["2024-05-01"]
    assert is_true(read(layer))
    assert "lack bands: 1" in fetch.log.warnings[0]


def test_an_unknown_sensor_keeps_its_stated_scale(stac, fetch, layer):
    stac.landsat("2024-05-01")["properties"]["platform"] = "other"
    fetch(collection="landsat-c2-l2")
    assert is_true(read(layer), TRUE[:, ::3, ::3])


def test_an_outage_ends_the_run_early(stac, fetch):
    item = stac.sentinel("2024-05-01")
    stac.items += [item | {"id": str(number)} for number in range(200)]
    stac.fault = lambda request: "files" in request.path and not request.send(status=503)
    with pytest.raises(SemilabelError, match="Try again later"):
        fetch()
    assert sum(r.headers["Range"] == "bytes=0-3" for r in stac.file_requests) < 4 * 100


def test_a_saved_items_token_never_reaches_a_layer(stac, layer):
    saved = stac.folder / "item.json"
    saved.write_text(json.dumps(stac.sentinel("2024-05-01")).replace(".tif", ".tif?sig=SECRET"))
    with pytest.raises(SemilabelError, match="is signed") as raised:
        open_imagery(saved, layer)
    assert "SECRET" not in str(raised.value)


def test_the_median_is_one_image_without_cloud(stac, fetch, layer):
    stac.sentinel("2024-05-01", cloud=LEFT), stac.sentinel("2024-06-01", cloud=RIGHT, **TAKEN_OFF)
    stac.sentinel("2024-07-01", cloud=np.s_[:40], tile="33TVK")
    fetch(composite="median")
    assert read(layer).shape == TRUE.shape
    assert is_true(read(layer))
    assert fetch.log.warnings == []
    assert gdal.Open(str(layer)).GetRasterBand(4).GetDescription() == "B08 nir"


@pytest.mark.parametrize("composite", ["none", "median"])
def test_landsat_is_signed_and_its_token_is_renewed_and_kept_secret(stac, fetch, layer, composite):
    def expire(request):
        stac.token = "SECRET2" if "red.tif" in request.path else stac.token

    stac.landsat("2024-05-01"), stac.landsat("2024-06-01", cloud=EVERYWHERE)
    stac.token, stac.fault = "SECRET1", expire
    options = {"collection": "landsat-c2-l2", "composite": composite}
    assert fetch(catalog=f"{stac.url}/api/stac/v1/", **options) == ["2024-05-01"]
    assert is_true(read(layer), TRUE[:, ::3, ::3])
    assert sum("/api/sas/v1/token/landsat-c2-l2" in r.path for r in stac.server.requests) == 2
    assert "SECRET" not in str(vars(fetch.log))
    assert not any(b"SECRET" in f.read_bytes() for f in layer.parent.rglob("*") if f.is_file())


@pytest.mark.parametrize("method", ["GET", "POST"])
def test_pages_are_followed_and_filtered_here(stac, fetch, method):
    stac.page, stac.method = 2, method
    stac.sentinel("2023-12-31"), stac.landsat("2024-03-01"), stac.sentinel("2024-01-01")
    stac.sentinel("2024-04-01")["bbox"] = [20, 45, 21, 46]
    stac.sentinel("2024-12-31"), stac.items.append({"id": "no item"})
    assert fetch() == ["2024-01-01", "2024-12-31"]
    assert fetch.log.warnings == ["Items left out as not valid STAC: 1."]
    assert [r.command for r in stac.server.requests if "search" in r.path] == ["GET", *[method] * 3]


def test_a_loop_of_pages_ends(stac, fetch):
    stac.sentinel("2024-05-01")
    page = json.dumps({"features": stac.items, "links": [{"rel": "next", "href": "search?again"}]})
    stac.fault = lambda request: "search" in request.path and not request.send(page.encode())
    assert fetch() == ["2024-05-01"]


@pytest.mark.parametrize("status", [429, 503])
def test_a_busy_service_is_asked_again(stac, fetch, layer, status):
    def busy_at_first(request):
        times = sum(each.path == request.path for each in stac.server.requests)
        return times < 3 and not request.send(status=status)

    stac.sentinel("2024-05-01")
    stac.fault = busy_at_first
    fetch()
    assert is_true(read(layer))


@pytest.mark.parametrize(
    "damage", ["gone", "cut off", "a VRT", "a path", "a file URL", "GDAL's", "odd"]
)
def test_a_bad_link_costs_its_date_and_another_is_taken(stac, fetch, layer, damage):
    red, file = stac.sentinel("2024-05-01")["assets"]["red"], stac.folder / "item0/B04.tif"
    stac.sentinel("2024-05-06", cloud=np.s_[:26])
    if damage == "gone":
        file.unlink()
    elif damage == "cut off":
        file.write_bytes(file.read_bytes()[:5000])
    elif damage == "a VRT":
        gdal.Translate(str(file), str(shutil.copy(file, stac.folder / "private.tif")), format="VRT")
    else:
        links = {"a path": file, "a file URL": file.as_uri(), "GDAL's": f"/vsicurl/{red['href']}"}
        red["href"] = str(links.get(damage, f"{stac.url}/files/é a.tif"))
    assert fetch(max_dates=1) == ["2024-05-06"]
    assert fetch.log.warnings[0].startswith("Could not fetch the scene of 2024-05-01.")
    assert list(layer.parent.rglob("*.part")) == []


def test_a_catalogues_words_never_become_paths(stac, fetch, layer, tmp_path):
    stac.sentinel("2024-05-01", tile="../../escaped")["id"] = "../../../escaped"
    fetch()
    assert is_true(read(layer))
    assert list(tmp_path.rglob("*escaped*")) == []
    assert sorted(each.name for each in tmp_path.iterdir()) == ["service", "work"]


def test_a_run_after_a_cancel_fetches_only_what_is_missing(stac, fetch, layer):
    stac.sentinel("2024-05-01")
    cancelling = Log()
    cancelling.is_canceled = lambda: any(layer.parent.rglob("*SCL.tif"))
    with pytest.raises(CanceledError):
        fetch(feedback=cancelling)
    assert not layer.exists()
    fetch()
    assert any("Files fetched: 5. Already there: 1." in line for line in fetch.log.lines)
    stac.server.requests.clear()
    fetch()
    assert stac.file_requests == []


def test_every_request_goes_through_the_proxy(stac, fetch, monkeypatch):
    stac.sentinel("2024-05-01")
    monkeypatch.setenv("http_proxy", stac.url)
    monkeypatch.delenv("no_proxy", raising=False), monkeypatch.delenv("NO_PROXY", raising=False)
    fetch()
    assert len(stac.server.requests) > 6
    assert all(each.path.startswith(stac.url) for each in stac.server.requests)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"start": "2024-13-01"}, "is not a date"),
        ({"start": "2025-01-01"}, "ends before it starts"),
        ({"extent": Extent(10, 40, 20, 50)}, "the limit is 20,000"),
        ({"extent": Extent(500000, 4999000, 501000, 5000000)}, "no place on Earth"),
        ({"catalog": "Earth Engine"}, "is not a catalogue"),
        ({"max_dates": 0}, "max_dates cannot be 0"),
    ],
)
def test_bad_settings_are_refused_before_any_request(stac, fetch, options, message):
    with pytest.raises(SemilabelError, match=message):
        fetch(**options)
    assert stac.server.requests == []


def test_too_much_is_refused_before_any_pixel(stac, fetch):
    for month in range(1, 7):
        stac.sentinel(f"2024-0{month}-01")
    with pytest.raises(SemilabelError, match="the limit is 5,000 MB"):
        fetch(Extent(14.2, 44.5, 15.8, 45.8))
    assert stac.file_requests == []


def test_each_dead_end_says_what_to_do_and_keeps_the_earlier_layer(stac, fetch, layer):
    def refusal(**options):
        with pytest.raises(SemilabelError) as raised:
            fetch(**options)
        assert layer.read_text() == "earlier"
        return str(raised.value)

    layer.write_text("earlier")
    assert "has no scene" in refusal()
    stac.sentinel("2024-05-01", cloud=EVERYWHERE)
    assert "No day in this period shows clear ground" in refusal()
    for asset in stac.landsat("2024-05-01")["assets"].values():
        asset |= {"href": "s3://bucket/file.tif", "storage:requester_pays": True}
    assert "or Planetary Computer for Landsat" in refusal(collection="landsat-c2-l2")
    stac.sentinel("2023-05-01"), setattr(stac, "token", "unknown")
    assert "wants an account" in refusal(start="2023-01-01", end="2023-12-31")
    stac.fault = lambda request: not request.send(b"<html>")
    assert "did not answer as a STAC API does" in refusal()
    stac.fault = lambda request: not request.send(status=500)
    assert "Try again later" in refusal()
    stac.server.shutdown(), stac.server.server_close()
    assert "Cannot reach 127.0.0.1" in refusal()


def test_a_service_that_does_not_answer_times_out(stac, fetch, monkeypatch):
    monkeypatch.setattr(network, "_TIMEOUT_SECONDS", 0.05)
    stac.delay = 1
    with pytest.raises(SemilabelError, match="timed out"):
        fetch()


@pytest.mark.parametrize("is_local", [True, False])
def test_saved_items_are_an_input(stac, layer, is_local):
    stac.sentinel("2024-05-01", **TAKEN_OFF), stac.sentinel("2024-07-01", cloud=LEFT, by_code=True)
    text = json.dumps({"type": "FeatureCollection", "features": stac.items})
    saved = stac.folder / "items.json"
    saved.write_text(text.replace(f"{stac.url}/files/", "./") if is_local else text)
    names = open_imagery(saved, layer)
    assert (names[0], names[-1]) == ("2024-05-01 B02 blue", "2024-07-01 B11 swir16")
    values = read(layer)[:, 24:-24, 24:-24]
    assert is_true(values[:5])
    assert np.isnan(values[5:, :, :36]).all()
    assert bool(stac.file_requests) != is_local


def test_a_saved_item_is_a_catalogue(stac, fetch, tmp_path):
    (tmp_path / "item.json").write_text(json.dumps(stac.landsat("2024-05-01")))
    assert fetch(catalog=tmp_path / "item.json") == ["2024-05-01"]


def test_the_finest_copy_of_a_band_is_taken_and_a_bucket_is_read_without_keys():
    keys = ("B05_60m", "B05_20m", "B01_60m", "TCI_10m", "SCL_20m")
    assets = {key: {"href": f"s3://open/{key}.jp2"} for key in keys}
    properties = {"datetime": "2020-03-22T07:46:09Z", "platform": "sentinel-2b"}
    properties |= {"processing:version": "05.00", "grid:code": "MGRS-36NYH"}
    item = item_of({"id": "a", "properties": properties, "assets": assets})
    assert [(each.name, each.url) for each in item.bands] == [
        ("Sentinel-2_2020-03-22_36NYH_B05.tif", "https://open.s3.amazonaws.com/B05_20m.jp2")
    ]


@pytest.mark.parametrize(
    "name", ["Planetary Computer", " planetary-computer", "PLANETARY_COMPUTER"]
)
def test_a_preset_is_found_in_any_spelling(name):
    assert Catalogue.named(name).root.endswith("microsoft.com/api/stac/v1")


def test_a_site_may_cross_the_antimeridian():
    site = Site.of(Extent(815_000, 8_140_000, 825_000, 8_150_000, "EPSG:32760"))
    assert site.square_kilometres == pytest.approx(100, rel=0.1)
    assert site.meets((179.5, -17, -179.5, -16))
    assert site.meets((-180, -17, -179, -16))
    assert not site.meets((0, -17, 170, -16))


@pytest.mark.filterwarnings("ignore:All-NaN")
@given(arrays(np.float32, (5, 4, 3), elements=st.sampled_from([np.nan, 0.0, 0.25, 0.5, 2.0])))
def test_the_median_is_numpys(values):
    assert np.array_equal(median(values), np.nanmedian(values, axis=0), equal_nan=True)


@given(arrays(bool, (8, 6)), st.integers(1, 8))
def test_no_ground_is_left_out_while_dates_are_to_spare(clear, most):
    days = [Day(datetime.date(2024, 1 + at, 1), (), each) for at, each in enumerate(clear)]
    chosen = choose_days(days, most)
    shown = np.any([np.zeros(6, bool), *(day.clear for day in chosen)], axis=0)
    assert len(chosen) <= most
    assert len(chosen) == most or np.array_equal(shown, clear.any(axis=0))


def test_no_file_is_asked_for_whole(stac, fetch):
    stac.sentinel("2024-05-01")
    fetch()
    assert {bool(r.headers["Range"]) for r in stac.file_requests if r.command == "GET"} == {True}


@pytest.mark.parametrize("name", ["SCL", "B04"])
def test_a_fetched_file_that_was_cut_off_is_fetched_again(stac, fetch, layer, name):
    stac.sentinel("2024-05-01")
    fetch()
    (file,) = layer.parent.rglob(f"*{name}.tif")
    file.write_bytes(file.read_bytes()[:-60])
    fetch()
    assert "Files fetched: 1." in fetch.log.lines[3]
    assert is_true(read(layer))
