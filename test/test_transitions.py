import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scenery import TRUTH, Listener, read, records, write_raster

from semilabel.core import Image as Imagery
from semilabel.core import SemilabelError, classify_by_bkm_svm, find_transitions

LATER = TRUTH.copy()
LATER[:10, :20] = 2
LATER[50:, :10] = 1
NAMES = ["forest", "urban", "water"]


def class_map(path, codes, names=(), **options):
    def name_them(dataset):
        dataset.GetRasterBand(1).SetCategoryNames(["", *names])

    return write_raster(path, codes.astype(np.uint8), edit=name_them if names else None, **options)


def moves(found):
    return {
        (found.classes[a].name, found.classes[b].name): found.areas[a, b]
        for a, b in np.argwhere(found.moves)
    }


def test_classes_are_matched_by_name_whatever_their_codes(tmp_path):
    before, listener = class_map(tmp_path / "a.tif", TRUTH, NAMES), Listener()
    after = class_map(tmp_path / "b.tif", 4 - LATER, ["Water ", "URBAN", "forest"])
    legend, found = find_transitions(before, after, tmp_path / "out.tif", feedback=listener)
    assert [c.name for c in legend] == ["no change", "forest → urban", "water → forest"]
    assert moves(found) == {("forest", "urban"): 2, ("water", "forest"): 1}
    assert np.array_equal(read(tmp_path / "out.tif") == 1, TRUTH == LATER)
    assert "Every error of either map counts as change" in listener.log


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ((), (), {("1", "2"), ("3", "1")}),
        ((), NAMES, {("forest", "urban"), ("water", "forest")}),
        (NAMES, ["Wald", "Stadt", "Wasser"], {("forest", "urban"), ("water", "forest")}),
        (
            NAMES,
            ["forest", "mine", "water"],
            {("forest", "mine"), ("urban", "mine"), ("water", "forest")},
        ),
    ],
)
def test_or_else_by_code(tmp_path, first, second, expected):
    maps = class_map(tmp_path / "a.tif", TRUTH, first), class_map(tmp_path / "b.tif", LATER, second)
    assert set(moves(find_transitions(*maps, tmp_path / "out.tif")[1])) == expected


@given(st.integers(0, 99), st.integers(2, 20))
def test_every_pixel_with_data_is_counted_once(tmp_path_factory, seed, count):
    folder, rng = tmp_path_factory.mktemp("maps"), np.random.default_rng(seed)
    before, after = rng.integers(0, count + 1, (2, 40, 40))
    marks = rng.integers(0, 2, (40, 40))
    maps = [
        class_map(folder / f"{at}.tif", each, nodata=0) for at, each in enumerate((before, after))
    ]
    change = class_map(folder / "change.tif", marks)
    found = find_transitions(*maps, folder / "out.tif", change=change)[1]
    valid = (before > 0) & (after > 0)
    assert found.areas.sum(axis=1) == pytest.approx(np.bincount(before[valid])[1:] / 100)
    assert np.array_equal(read(folder / "out.tif") > 1, valid & (before != after) & (marks == 1))
    assert np.array_equal(read(folder / "out.tif") > 0, valid)


def test_a_coarser_map_of_a_part(tmp_path):
    before = class_map(tmp_path / "a.tif", TRUTH, NAMES)
    coarse = (500000, 20, 0, 5000000, 0, -20)
    after = class_map(tmp_path / "b.tif", LATER[:30:2, ::2], NAMES, geotransform=coarse)
    found = find_transitions(before, after, tmp_path / "out.tif")[1]
    assert (moves(found), read(tmp_path / "out.tif").shape) == ({("forest", "urban"): 2}, (30, 72))


def test_what_is_refused(tmp_path):
    before, after = class_map(tmp_path / "a.tif", TRUTH), class_map(tmp_path / "b.tif", LATER)
    far = class_map(tmp_path / "far.tif", LATER, geotransform=(0, 10, 0, 0, 0, -10))
    lone = class_map(tmp_path / "lone.tif", TRUTH != LATER, nodata=0)
    classify_by_bkm_svm(Imagery([write_raster(tmp_path / "image.tif")]), None, tmp_path / "k.tif")
    for message, second, change in (
        ("same map", before, None),
        ("do not overlap", far, None),
        ("do not overlap", after, far),
        ("holds clusters", tmp_path / "k.tif", None),
        ("takes 0 for nodata", after, lone),
    ):
        with pytest.raises(SemilabelError, match=message):
            find_transitions(before, second, tmp_path / "out.tif", change=change)


def test_in_the_toolbox_only_marked_change_counts(toolbox):
    names = ["<b>forest", "=urban", "water"]
    marks = np.where(np.arange(60)[:, None] < 20, 1, 2) + 0 * TRUTH
    run = toolbox.run(
        "transitions",
        BEFORE=class_map(toolbox.path("a.tif"), TRUTH, names),
        AFTER=class_map(toolbox.path("b.tif"), LATER, names),
        CHANGE=class_map(toolbox.path("c.tif"), marks, ["cleared", "No change"]),
        OUTPUT=toolbox.path("out.tif"),
        TABLE=toolbox.path("matrix.csv"),
        REPORT=toolbox.path("report.html"),
    )
    assert [name for _, name, _ in run.legend] == ["no change", "<b>forest → =urban"]
    forest, urban, _ = records(run["TABLE"])
    assert (float(forest["to =urban"]), urban["from"]) == (2, "'=urban")
    assert "12.4 ha are marked as change, but have one class" in run.log
    assert "<b>" not in (toolbox.folder / "report.html").read_text(encoding="utf-8")
