"""An old map is updated: it keeps what is right, loses what is wrong, and gives way to labels."""

import numpy as np
import pytest
from scenery import TRUTH, UTM, VALUES, Listener, box, labels, point, read, write_raster

from semilabel.core import Image, MapFiles, SemilabelError, classify_by_bagging

CODES = np.array([0, 10, 40, 80], np.uint8)
WRONG = np.zeros(TRUTH.shape, bool)
WRONG[42:52, 10:22] = True
OLD = np.where(WRONG, np.where(TRUTH == 1, 40, 10), CODES[TRUTH]).astype(np.uint8)


@pytest.fixture
def update(tmp_path):
    image = Image([write_raster(tmp_path / "image.tif")])

    def run(old, known=None, **place):
        if isinstance(old, np.ndarray):
            old = write_raster(tmp_path / "old.tif", old, 0, **place)
        files = MapFiles(tmp_path / "map.tif", difference=tmp_path / "difference.tif")
        run.legend = classify_by_bagging(image, known, files, old_map=old).model.legend
        return read(files.map), read(files.difference)

    return run


def test_it_keeps_its_codes_and_the_difference_shows_what_was_mended(update):
    found, difference = update(OLD)
    assert (found == CODES[TRUTH]).mean() > 0.99
    assert np.array_equal(difference > 0, found != OLD)
    assert np.median(difference[WRONG]) > 0.5


def test_it_may_be_coarser_and_cover_only_a_part(update):
    coarse = OLD[::2, :56:2].copy()
    found, difference = update(coarse, geotransform=(5e5, 20, 0, 5e6, 0, -20), crs=UTM)
    assert (found == CODES[TRUTH]).mean() > 0.97
    assert not difference[:, 56:].any()


def test_labels_add_a_class_that_it_lacks(update):
    places = np.argwhere(TRUTH == 3)[100::200][:5]
    found, _ = update(np.minimum(CODES[TRUTH], 40), labels([(point(*at), 5) for at in places]))
    assert (found == np.array([0, 10, 40, 5])[TRUTH]).mean() > 0.95


def test_named_labels_take_the_codes_of_polygons(update):
    old = labels([(box(0, 0, 30, 72), "north"), (box(30, 0, 60, 72), "south")])
    found, _ = update(old, labels([(point(50, 50), "North"), (point(5, 5), "lake")]))
    assert [(each.code, each.name) for each in update.legend] == [
        (1, "north"),
        (2, "south"),
        (3, "lake"),
    ]
    assert (found[50, 50], found[5, 5]) == (1, 3)


def test_what_is_no_old_map_of_this_place_is_refused(update, tmp_path):
    with pytest.raises(SemilabelError, match="no class on the image"):
        update(OLD, geotransform=(6e5, 10, 0, 5e6, 0, -10))
    for measurements in (
        np.float32(VALUES[0] / 7),
        np.uint8(np.arange(OLD.size).reshape(OLD.shape) % 200),
    ):
        with pytest.raises(SemilabelError, match="holds measurements"):
            update(measurements)
    with pytest.raises(SemilabelError, match="only codes"):
        update(OLD, labels([(point(5, 5), "lake")]))
    assert not (tmp_path / "map.tif").exists()


def test_the_toolbox_needs_no_labels_with_an_old_map(toolbox, clean):
    outputs = {"OUTPUT": toolbox.path("new.tif"), "DIFFERENCE": toolbox.path("difference.tif")}
    outputs["REPORT"] = toolbox.path("report.html")
    run = toolbox.run("bagging", INPUT=[toolbox.image], OLD_MAP=clean["OUTPUT"], **outputs)
    assert run.legend == clean.legend
    assert (read(run["DIFFERENCE"]) > 0).mean() < 0.01


def test_polygons_that_cover_the_ground_train_by_their_area(tmp_path):
    """Many slivers, which only look like forest, must not outvote the forest itself."""
    slivers = [(row, column) for row in range(1, 28, 3) for column in range(1, 34, 3)]
    ring = ", ".join(box(r, c, r + 1, c + 1)[9:-1] for r, c in slivers)
    forest = f"{box(0, 0, 30, 36)[:-1]}, {ring})"
    polygons = [
        (forest, 1),
        (box(30, 0, 40, 72), 1),
        (box(0, 36, 30, 72), 2),
        (box(40, 0, 60, 72), 3),
    ]
    polygons += [(box(r, c, r + 1, c + 1), 2) for r, c in slivers]
    image, heard = Image([write_raster(tmp_path / "image.tif")]), Listener()
    classify_by_bagging(image, labels(polygons), tmp_path / "map.tif", feedback=heard)
    assert (read(tmp_path / "map.tif") == TRUTH).mean() > 0.95
    assert "drawn by area" in heard.log
    assert "gave no pixel" not in heard.log


def test_a_rare_class_is_held_more_firmly_and_its_loss_is_told(tmp_path):
    old = CODES[TRUTH]
    old[4:10, 4:10] = 99  # looks just like the ground around it
    heard = Listener()
    model = classify_by_bagging(
        Image([write_raster(tmp_path / "image.tif")]),
        None,
        tmp_path / "map.tif",
        old_map=write_raster(tmp_path / "old.tif", old, 0),
        feedback=heard,
    ).model
    *common, rare = model.old_classes.leads
    assert rare > max(common) + 2
    kept = (read(tmp_path / "map.tif")[old == 99] == 99).mean()
    assert f"99 {kept:.0%}" in heard.log
    assert "looks like another class: 99." in heard.log
