import os
import tempfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scenery import TRUTH, Listener, box, labels, paint, pixel, point, points, read, write_raster

from semilabel.core import (
    CanceledError,
    Image,
    LiveMap,
    MapFiles,
    SemilabelError,
    classify_by_bagging,
)
from semilabel.core.imagery.reading.bounded_cache import BoundedCache
from semilabel.core.mapping import feature_cache
from semilabel.core.runtime.scratch_ring import ScratchRing

# Large enough for several of the live map's cells.
WIDE = np.tile(TRUTH, (5, 8))
ROWS = [*points(), (box(42, 2, 50, 12), "water")]


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    values = paint(WIDE, noise=25)
    values[:, 250:262, 250:262] = 0
    return Image([write_raster(tmp_path_factory.mktemp("live") / "image.tif", values, nodata=0)])


@pytest.fixture(scope="module")
def live(image):
    live = LiveMap(image)
    for count in (7, 12, len(ROWS)):
        live.update(labels(ROWS[:count]))
    return live


@pytest.fixture(scope="module")
def whole(image, tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    files = MapFiles(folder / "map.tif", confidence=folder / "confidence.tif")
    classify_by_bagging(image, labels(ROWS), files)
    return read(files.map), read(files.confidence)


@given(st.integers(0, 299), st.integers(0, 575), st.integers(1, 300), st.integers(1, 300))
def test_any_window_is_that_of_the_whole_map(live, whole, row, column, rows, columns):
    expected = np.pad(whole[0], (0, 300))[row : row + rows, column : column + columns]
    assert np.array_equal(live.read(row, column, rows, columns), expected)


def test_confidence_is_that_of_the_whole_map(live, whole):
    found, has_data = live.read_confidence(0, 0, *WIDE.shape), whole[0] > 0
    assert found[has_data] == pytest.approx(whole[1][has_data], abs=2e-3)
    assert np.isnan(found[~has_data]).all()


def test_one_class_gives_no_map_yet_but_a_suggestion(image):
    live = LiveMap(image)
    live.update(labels(ROWS[:3]))
    with pytest.raises(SemilabelError, match="two classes"):
        live.read(0, 0, 5, 5)
    first = live.suggest()
    assert WIDE[pixel(*first)] != 1
    assert live.suggest([first]) != first


def test_a_cancelled_update_changes_nothing(live):
    model = live.model
    with pytest.raises(CanceledError):
        live.update(labels([*ROWS, (point(1, 1), "roads")]), feedback=Listener(cancel_at=0.6))
    assert live.model is model


@given(st.lists(st.integers(1, 12), max_size=30))
def test_the_cache_keeps_the_newest_within_its_budget(sizes):
    cache = BoundedCache(20)
    for key, size in enumerate(sizes):
        cache.put(key, size, size)
    kept = [key for key in range(len(sizes)) if key in cache]
    assert kept == [key for key in range(len(sizes)) if sum(sizes[key:]) <= 20]


def test_a_file_that_is_replaced_is_read_anew(tmp_path):
    later = TRUTH.copy()
    later[14:22, 26:34] = 3
    with LiveMap(Image([write_raster(tmp_path / "image.tif")])) as live:
        live.update(labels(points()))
        assert (live.read(16, 28, 4, 4) == 1).all()
        os.replace(write_raster(tmp_path / "new.tif", paint(later)), tmp_path / "image.tif")
        assert (live.read(16, 28, 4, 4) == 3).all()


@given(st.lists(st.integers(0, 9), max_size=30))
def test_a_scratch_ring_gives_back_each_entry_that_it_holds(lengths):
    ring = ScratchRing()
    ring.size = 200
    entries = [(np.full((n, 2), key, np.float32), np.array([key])) for key, n in enumerate(lengths)]
    for newest, arrays in enumerate(entries):
        ring.put(newest, *arrays)
        assert newest in ring
        for key in filter(ring.__contains__, range(newest + 1)):
            assert all(map(np.array_equal, ring.get(key), entries[key]))


def test_panning_past_the_room_for_features_gives_the_same_map(image, whole, monkeypatch):
    monkeypatch.setattr(feature_cache, "_CELL", 64)
    monkeypatch.setattr(feature_cache, "_LEAST_BYTES", 0)
    with LiveMap(image) as live:
        live.update(labels(ROWS))
        for column in [*range(0, 520, 32), 440, 0, 200]:
            expected = whole[0][200:240, column : column + 40]
            assert np.array_equal(live.read(200, column, 40, 40), expected)


def test_a_live_map_needs_no_room_on_the_disk(image, whole, monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    with LiveMap(image) as live:
        live.update(labels(ROWS))
        for _ in range(2):
            assert np.array_equal(live.read(0, 0, *WIDE.shape), whole[0])
