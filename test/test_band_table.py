"""What an image is taken for, how that is shown, and how a user or the labels overrule it."""

import csv
import re
import shutil

import numpy as np
import pytest
from downloads import CLEAR, cloud, ground, landsat, save, sentinel
from hypothesis import given
from hypothesis import strategies as st
from scenery import TRUTH, VALUES, Listener, box, labels, paint, point, points, read, write_raster

from semilabel.core import (
    BaggingSettings,
    Image,
    LiveMap,
    MapFiles,
    Raster,
    SemilabelError,
    apply_model,
    classify_by_bagging,
    open_imagery,
)
from semilabel.core.imagery.description import describe_stack
from semilabel.core.imagery.opening import open_image
from semilabel.core.runtime.feedback import Progress

ROWS, COLUMNS = np.indices(TRUTH.shape)
CORNER, PATCH = ROWS + COLUMNS < 25, (abs(ROWS - 20) < 5) & (abs(COLUMNS - 50) < 8)
SIGNED = VALUES.astype(int)
QUICK = BaggingSettings(members=2)


def opened(*rasters, **options):
    """The values, and the log."""
    progress = Progress(Listener())
    stack = open_image(Image(rasters, **options), progress)
    describe_stack(stack, progress)
    return stack.read(stack.grid.window).values, progress.feedback.log


def same(found, expected):
    return found.shape == expected.shape and np.allclose(found, expected, atol=1e-6, equal_nan=True)


def part(path, values, left, right, names=(), top=0):
    def name_bands(dataset):
        for number, name in enumerate(names, 1):
            dataset.GetRasterBand(number).SetDescription(name)

    path.parent.mkdir(parents=True, exist_ok=True)
    grid = (500000 + 10 * left, 10, 0, 5000000 - 10 * top, 0, -10)
    return write_raster(path, values[..., left:right].copy(), geotransform=grid, edit=name_bands)


def loose_tile(folder, tile, values, left, right):
    for name, band in zip(("B02", "B03", "B04", "B08"), values):
        part(folder / f"T{tile}_20200520T100000_{name}_10m.tif", np.uint16(band), left, right)


# Layout


@given(st.integers(20, 70), st.integers(1, 20), st.sampled_from(["uint8", "float32"]))
def test_tiles_are_joined_however_much_they_overlap(tmp_path, west_ends, east_starts, dtype):
    west = part(tmp_path / "w.tif", VALUES, 0, west_ends)
    east = part(tmp_path / "e.tif", VALUES.astype(dtype), east_starts, 72)
    assert same(opened(west, east)[0], VALUES)


@given(st.permutations(range(4)))
def test_tiles_join_by_their_bands_names(tmp_path, order):
    names = np.array(["blue", "B3", "my index", "NIR"])
    west = part(tmp_path / "w.tif", VALUES, 0, 40, names)
    east = part(tmp_path / "e.tif", VALUES[order], 36, 72, np.char.upper(names[order]))
    assert same(opened(west, east)[0], VALUES)


def test_tiles_of_single_bands_join_by_their_files_names(tmp_path):
    spans = {"west": (0, 40), "east": (36, 72)}
    given = [("dem", "west", 0), ("slope", "west", 1), ("slope", "east", 1), ("dem", "east", 0)]
    files = [part(tmp_path / f"{n}_{side}.tif", VALUES[b], *spans[side]) for n, side, b in given]
    assert same(opened(*files)[0], VALUES[:2])


@pytest.mark.parametrize("names", [(), ("B2", "B3", "B4", "B8")])
def test_two_images_of_one_place_are_stacked_and_a_copy_is_named(tmp_path, names):
    later = paint(seed=1)
    files = [part(tmp_path / f"{n}.tif", v, 0, 72, names) for n, v in (("a", VALUES), ("b", later))]
    clip = part(tmp_path / "clip.tif", VALUES, 10, 40, names)
    values, log = opened(clip, *files)
    assert same(values, np.vstack([VALUES, later]))
    assert "second copy of “a.tif”" in log
    assert "clip.tif" in log


def test_a_date_that_covers_a_part_is_a_gap(tmp_path):
    later = paint(seed=1)
    files = (
        part(tmp_path / "2023-05-01.tif", VALUES, 0, 72),
        part(tmp_path / "2023-06-01.tif", later, 0, 20),
    )
    assert same(opened(*files)[0], np.vstack([VALUES, np.where(COLUMNS < 20, later, np.nan)]))


@pytest.mark.parametrize("second_date", ["2023-05-08", "2023-09-01"])
def test_neighbours_that_share_no_date_are_joined(tmp_path, second_date):
    west = part(tmp_path / "w_2023-05-01.tif", VALUES, 0, 40)
    assert same(opened(west, part(tmp_path / f"e_{second_date}.tif", VALUES, 36, 72))[0], VALUES)


def test_one_model_maps_two_sites(tmp_path):
    sites = (
        part(tmp_path / "a.tif", VALUES, 0, 72),
        part(tmp_path / "b.tif", VALUES, 0, 72, top=5000),
    )
    classify_by_bagging(Image(sites), labels(points()), tmp_path / "map.tif", QUICK)
    classes = read(tmp_path / "map.tif")
    assert np.array_equal(classes[:60], classes[5000:])
    assert (classes[:60] == TRUTH).mean() > 0.98
    assert not classes[60:5000].any()


def test_sites_too_far_apart_are_refused(tmp_path):
    far = write_raster(tmp_path / "b.tif", geotransform=(3.5e6, 10, 0, 2e6, 0, -10))
    with pytest.raises(SemilabelError, match="too far apart"):
        opened(write_raster(tmp_path / "a.tif"), far)


def test_tiles_that_disagree_are_named_or_refused(tmp_path):
    west = part(tmp_path / "w.tif", VALUES, 0, 40)
    assert (
        "differ where they overlap"
        in opened(west, part(tmp_path / "e.tif", VALUES + 50, 30, 72))[1]
    )
    with pytest.raises(SemilabelError, match="different units"):
        opened(west, part(tmp_path / "e.tif", VALUES * 1e-4, 40, 72))


def test_lone_bands_that_differ_where_they_mostly_overlap_are_stacked(tmp_path):
    dem, slope = (
        part(tmp_path / "dem.tif", VALUES[0], 0, 62),
        part(tmp_path / "slope.tif", VALUES[1], 10, 72),
    )
    assert same(opened(dem, slope)[0], VALUES[:2, :, 10:62])


def test_tiles_that_are_named_like_bands(tmp_path):
    names = {"A1": 0, "B1": 24, "B2": 48}
    tiles = [
        part(tmp_path / f"dem_{name}.tif", VALUES[0], at, at + 24) for name, at in names.items()
    ]
    assert same(opened(*tiles)[0], VALUES[:1])


def test_tiles_of_two_dates_join_beside_a_layer_of_a_third(tmp_path):
    files = [
        part(tmp_path / "w_20230501.tif", VALUES[:3], 0, 36),
        part(tmp_path / "e_20230701.tif", VALUES[:3], 36, 72),
        part(tmp_path / "dem_20190304.tif", VALUES[3], 0, 72),
    ]
    assert same(opened(*files)[0], VALUES)


def test_layers_beside_other_inputs_follow_the_same_rule_and_keep_their_corrections(tmp_path):
    for name, left in (("w", 0), ("e", 36)):
        tile = part(tmp_path / name / "tile.tif", VALUES, left, left + 36)
        rows = table_of(tmp_path / name, tile)
        table = saved(tmp_path / name, [rows[0] | {"scale": "2"}, *rows[1:]])
        open_imagery(Image([tile], bands_from=table), tmp_path / f"{name}.vrt")
    assert same(
        opened(tmp_path / "w.vrt", tmp_path / "e.vrt")[0], np.vstack([VALUES[:1] * 2, VALUES[1:]])
    )


# Nothing is dropped unsaid


def test_a_folder_without_a_product_gives_all_its_rasters(tmp_path):
    for name, values in (("a_ortho", VALUES[:2]), ("b_dem", VALUES[2]), ("ndvi", VALUES[3])):
        part(tmp_path / f"{name}.tif", values, 0, 72)
    assert same(opened(tmp_path)[0], VALUES)


def test_a_word_in_the_name_of_a_chosen_image_does_not_drop_it(tmp_path):
    heights = np.float32(VALUES[3] + COLUMNS / 100)
    picture = part(tmp_path / "S2_true_color.tif", np.uint8(VALUES[:3]), 0, 72)
    values, _ = opened(picture, part(tmp_path / "chm_from_point_cloud.tif", heights, 0, 72))
    assert same(values, np.vstack([VALUES[:3], [heights]]))


def test_broken_stray_and_own_files_in_a_folder_are_named(tmp_path):
    root, expected = landsat(tmp_path / "in", 5, cloud(12, 18))
    archive = shutil.make_archive(tmp_path / "in" / "second", "zip", landsat(tmp_path, 25)[0])
    with open(archive, "r+b") as file:
        file.truncate(5000)
    (root / "third.zip.part").write_bytes(b"PK")
    save(root / "sketch.tif", np.uint8(ground(1, 1) % 200))
    values, log = opened(tmp_path / "in")
    assert same(values, expected)
    for name in ("second.zip", "third.zip.part", "sketch.tif", "ST_B10", "QA_RADSAT"):
        assert name in log
    assert "2023-06-05, Landsat 8-9, 190028: 8% cloud, by QA_PIXEL" in log


def test_a_result_in_a_folder_of_tiles_is_no_band_and_can_be_replaced(tmp_path):
    tiles = [part(tmp_path / f"{left}.tif", VALUES, left, left + 36) for left in (0, 36)]
    files = MapFiles(tmp_path / "map.tif", tmp_path / "confidence.tif")
    for _ in range(2):
        found = classify_by_bagging(Image([tmp_path]), labels(points()), files, QUICK)
        assert found.model.band_count == 4
    with pytest.raises(SemilabelError, match="also an input"):
        classify_by_bagging(Image([tmp_path]), labels(points()), tiles[0], QUICK)


def test_an_index_named_after_its_scene_is_a_band(tmp_path):
    root, expected = landsat(tmp_path, 5)
    save(root / f"{root.name}_NDVI.TIF", np.float32(expected[4] - expected[3]))
    assert same(opened(root)[0], np.vstack([expected, expected[4:5] - expected[3:4]]))


def test_the_report_shows_the_table(tmp_path):
    image = part(tmp_path / "i.tif", np.vstack([VALUES, VALUES[:1]]), 0, 72, ["<b>", *"abc", "SZA"])
    files = MapFiles(tmp_path / "m.tif", report=tmp_path / "r.html")
    classify_by_bagging(Image([image]), labels(points()), files, QUICK)
    page = files.report.read_text("utf-8")
    assert "<td>&lt;b&gt;, a, b, c [declared]</td>" in page
    assert "Ignored, because it is an angle" in page


# The pixels check the names


def cloudy_scene(folder, name, land, water, shadow, cloud, fill):
    values = np.where(PATCH, 250 + VALUES, np.where(ROWS > 55, VALUES // 4, VALUES)) * ~CORNER
    codes = np.select([CORNER, PATCH, ROWS > 55, TRUTH == 3], [fill, cloud, shadow, water], land)
    image = write_raster(folder / "scene.tif", np.uint16(values), 0)
    return image, write_raster(folder / name, np.uint16(codes))


@pytest.mark.parametrize(
    ("name", "codes"),
    [
        ("scene_Fmask.tif", (64, 96, 72, 66, 255)),
        ("scene_Fmask.tif", (0, 1, 2, 4, 255)),
        ("scene_Fmask.tif", (0, 1, 2, 4, 0)),
        ("scene_Fmask.tif", (1, 5, 3, 2, 0)),
        ("scene_Fmask.tif", (1, 1, 3, 2, 0)),
        ("scene_cloud_mask.tif", (4, 6, 3, 9, 0)),
        ("scene_cloud_mask.tif", (21824, 21952, 23888, 22280, 1)),
        ("scene_cloud_mask.tif", (0, 1, 2, 4, 255)),
    ],
)
def test_a_quality_bands_scheme_is_told_by_its_pixels(tmp_path, name, codes):
    image, quality = cloudy_scene(tmp_path, name, *codes)
    for values, _ in (opened(image, quality), opened(image, mask=Raster(quality))):
        assert np.array_equal(np.isnan(values).all(axis=0), CORNER | PATCH | (ROWS > 55))
        assert len(values) == 4


@pytest.mark.parametrize("name", ["fmask.tif", "SCL.tif", "QA_PIXEL.tif", "cloud_mask.tif"])
def test_a_mask_of_0_and_1_is_one_whatever_its_name(tmp_path, name):
    image, mask = cloudy_scene(tmp_path, name, 1, 1, 1, 0, 0)
    assert np.array_equal(np.isnan(opened(image, mask=Raster(mask))[0][0]), CORNER | PATCH)
    for clear in (0, 1):
        image, quality = cloudy_scene(tmp_path, name, clear, clear, clear, 1 - clear, clear)
        assert np.array_equal(np.isnan(opened(image, quality)[0][0]), CORNER | PATCH)


@pytest.mark.parametrize("day", ["", "20230601"])
def test_one_quality_file_masks_all_the_files_that_it_covers(tmp_path, day):
    spans = (
        [(VALUES[:2], 0, 72), (VALUES[2:], 0, 72)] if day else [(VALUES, 0, 50), (VALUES, 50, 72)]
    )
    files = [part(tmp_path / f"{day}_{at}.tif", *span) for at, span in enumerate(spans)]
    quality = write_raster(tmp_path / f"{day}_SCL.tif", np.uint8(np.where(PATCH, 9, 4)))
    assert same(opened(*files, quality)[0], np.where(PATCH, np.nan, VALUES))


def test_stacked_sentinel_tiles_of_two_baselines(tmp_path):
    names = ("B2", "B3", "B4", "B8")
    west = part(tmp_path / "S2A_MSIL2A_20210601_N0300_T33TWK.tif", VALUES * 10, 0, 36, names)
    east = part(
        tmp_path / "S2A_MSIL2A_20220601_N0400_T33TXK.tif", VALUES * 10 + 1000, 36, 72, names
    )
    assert same(opened(west, east)[0], VALUES / 1e3)


def test_a_quality_band_of_fractions_masks_nothing_and_is_no_band(tmp_path):
    values = np.float32([*VALUES, np.where(PATCH, 9, 4)]) / 1e4
    found, log = opened(part(tmp_path / "i.tif", values, 0, 72, [*"abcd", "SCL"]))
    assert same(found, values[:4])
    assert "not the codes of a cloud mask" in log
    assert "no cloud mask" in log


def test_labels_under_a_wrong_cloud_mask_are_told_the_remedy(tmp_path):
    quality = write_raster(tmp_path / "SCL.tif", np.uint8(np.where(TRUTH == 2, 8, 4)))
    image, log = Image([write_raster(tmp_path / "i.tif"), quality]), Listener()
    classify_by_bagging(image, labels(points()), MapFiles(), QUICK, feedback=log)
    assert "CLOUDS=keep" in log.log


def answered(folder, offsets, *rasters):
    """The table, with each question mark replaced by the offset of a word in its file's path."""
    rows = table_of(folder, *rasters)
    for row in (row for row in rows if row["offset"] == "?"):
        row["offset"] = next(offsets[word] for word in offsets if word in row["file"])
    return saved(folder, rows)


@pytest.mark.parametrize("brightness", [0, 1800])
@pytest.mark.parametrize("added", [(0, 1000), (1000, 0)])
def test_tiles_of_two_baselines_without_metadata_stop_the_run(tmp_path, added, brightness):
    values, folder = VALUES * 10 + brightness, tmp_path / "in"
    loose_tile(folder, "33TWK", values + added[0], 0, 40)
    loose_tile(folder, "33TXK", values + added[1], 30, 72)
    with pytest.raises(SemilabelError, match=r"differs by 0.10.*-0.1 if.*0 if not"):
        opened(folder)
    table = answered(tmp_path, {"33TWK": -added[0] / 1e4, "33TXK": -added[1] / 1e4}, folder)
    assert same(opened(folder, bands_from=table)[0], values / 1e4)


def test_no_offset_is_invented_for_bright_ground(tmp_path):
    path = part(
        tmp_path / "S2_SR_20190601.tif", VALUES * 10 + 1100, 0, 72, ("B2", "B3", "B4", "B8")
    )
    assert same(opened(path)[0], VALUES / 1e3 + 0.11)


def test_a_stated_offset_that_the_pixels_contradict_stops_the_run(tmp_path):
    name = "S2A_MSIL2A_20220601_N0400_T33TXK.tif"
    path = part(tmp_path / name, VALUES * 10, 0, 72, ("B2", "B3", "B4", "B8"))
    with pytest.raises(SemilabelError, match=r"states an offset of -0.1.*too dark"):
        opened(path)
    assert same(opened(path, bands_from=answered(tmp_path, {name: 0}, path))[0], VALUES / 1e3)


def test_the_one_date_of_a_series_that_is_an_offset_away_is_asked_about(tmp_path):
    files = []
    for seed, (month, added) in enumerate([(5, 1000), (6, 0), (7, 1000)]):
        path = tmp_path / f"S2A_MSIL2A_20230{month}01_N0509_T33TXK.tif"
        files.append(
            part(path, paint(seed=seed) * 10 + 1500 + added, 0, 72, ("B2", "B3", "B4", "B8"))
        )
    asked = {row["date"] for row in table_of(tmp_path, *files) if row["offset"] == "?"}
    assert asked == {"2023-06-01"}


def test_a_recent_scene_from_which_the_offset_was_taken(tmp_path):
    root = tmp_path / "S2B_33TWK_20250302_0_L2A"
    for name, band in zip(("B02", "B03", "B04", "B08"), VALUES):
        part(root / f"{name}.tif", band * 10, 0, 72)
    assert same(opened(root)[0], VALUES / 1e3)


@given(st.sampled_from([-10000, -9998, -3000, -999, 32767]), st.booleans())
def test_any_value_that_lies_far_from_the_rest_is_fill(tmp_path, fill, is_scattered):
    where = (ROWS * 7 + COLUMNS * 3) % 50 == 0 if is_scattered else CORNER
    values, log = opened(
        write_raster(tmp_path / "i.tif", np.int16(np.where(where, fill, SIGNED[0])))
    )
    assert np.array_equal(np.isnan(values[0]), where)
    assert f"look like fill, by how they lie: {fill}" in log


def test_a_usual_fill_value_among_the_others_is_data(tmp_path):
    depths = np.int16(-10030 + SIGNED[0])
    assert (depths == -9999).any()
    assert same(opened(write_raster(tmp_path / "depths.tif", depths))[0][0], depths)


def test_a_lake_that_is_clipped_to_zero_in_many_bands_is_data(tmp_path):
    bands = np.vstack([VALUES, paint(seed=1), paint(seed=2)])
    bands[4:, TRUTH == 3] = 0
    bands[4:, 39] //= 8  # its shore
    bands[2:4, (TRUTH == 3) & (VALUES[0] > 55)] = 0
    assert same(opened(write_raster(tmp_path / "i.tif", bands))[0], bands)


def test_an_island_of_data_that_the_first_probe_misses(tmp_path, monkeypatch):
    monkeypatch.setattr("semilabel.core.imagery.table.pixel_checks._PROBED_VALUES", 1)
    values = np.pad(VALUES[:, :20, :20], ((0, 0), (430, 550), (610, 370)))
    assert np.isfinite(opened(write_raster(tmp_path / "i.tif", values))[0][0]).sum() == 400


# Labels overrule guesses


@pytest.fixture
def photograph(tmp_path):
    return Image(
        [write_raster(tmp_path / "photo.tif", np.uint8(np.where(CORNER, 255, VALUES[:3])))]
    )


def test_a_class_on_guessed_fill_shows_that_it_is_data(tmp_path, photograph):
    rows = [*points()[1:], (point(3, 3), "snow"), (point(9, 2), "snow")]
    files = MapFiles(tmp_path / "map.tif", model=tmp_path / "model.json")
    classify_by_bagging(photograph, labels(rows), files, QUICK)
    assert (read(files.map)[CORNER] == 2).mean() > 0.95
    apply_model(photograph, files.model, tmp_path / "again.tif")
    assert np.array_equal(read(tmp_path / "again.tif"), read(files.map))
    live = LiveMap(photograph, QUICK)
    live.update(labels(rows))
    assert np.array_equal(live.read(0, 0, 60, 72), read(files.map))
    live.update(labels(rows[:-2]))
    assert not live.read(0, 0, 60, 72)[CORNER].any()


def test_a_class_that_alone_lies_on_zeros_of_some_bands_shows_that_they_are_data(tmp_path):
    heights = write_raster(tmp_path / "lidar.tif", paint(seed=1) * (TRUTH != 2))
    image = Image([write_raster(tmp_path / "i.tif"), heights])
    assert classify_by_bagging(image, labels(points()), MapFiles(), QUICK).model.real_values == (0,)
    rows = [*points(), (point(28, 60), "forest")]
    assert not classify_by_bagging(image, labels(rows), MapFiles(), QUICK).model.real_values


def test_a_stray_label_or_a_polygons_edge_on_the_collar_shows_nothing(tmp_path, photograph):
    rows = [*points(), (box(0, 0, 16, 16), "meadow")]
    classify_by_bagging(photograph, labels(rows), tmp_path / "map.tif", QUICK)
    assert np.array_equal(read(tmp_path / "map.tif") == 0, CORNER)


# The user overrules guesses


def table_of(folder, *rasters):
    open_imagery(Image(rasters), folder / "layer.vrt", band_table=folder / "bands.csv")
    with (folder / "bands.csv").open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def saved(folder, rows, delimiter=",", encoding="utf-8"):
    with (folder / "mine.csv").open("w", newline="", encoding=encoding) as file:
        writer = csv.DictWriter(file, [*rows[0]], delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)
    return folder / "mine.csv"


def test_a_table_has_every_band_and_changes_nothing_when_it_comes_back(tmp_path):
    root, expected = sentinel(tmp_path / "in", 5, cloud(12, 18))
    rows = table_of(tmp_path, root)
    assert {row["file"] for row in rows} == {
        str(p.relative_to(tmp_path)) for p in root.rglob("*.jp2")
    }
    red = next(row for row in rows if (row["name"], row["role"]) == ("red", "data"))
    assert [red[key] for key in ("date", "scale", "unit")] == [
        "2023-06-05",
        "0.0001",
        "reflectance",
    ]
    assert "offset: declared" in red["known_by"]
    assert all(row["reason"] for row in rows if row["role"] == "ignored")
    for given_as in (root, tmp_path / "layer.vrt"):
        values, log = opened(given_as, bands_from=tmp_path / "bands.csv")
        assert same(values, expected)
        assert "[user]" not in log


def test_each_kind_of_cell_can_be_corrected(tmp_path):
    image = part(tmp_path / "i.tif", np.vstack([VALUES * ~CORNER, [np.uint16(PATCH)]]), 0, 72)
    rows = table_of(tmp_path, image)
    rows[0] |= {"role": " Ignored"}
    rows[1] |= {"scale": "0,5", "offset": "-1", "name": "Red", "date": "31.05.2024", "fill": ""}
    rows[2] |= {"fill": "0 and 40"}
    rows[4] |= {"role": "QUALITY", "scheme": "0 is clear"}
    values, log = opened(image, bands_from=saved(tmp_path, rows, ";", "utf-8-sig"))
    expected = np.where(CORNER, np.nan, VALUES[1:])
    expected[0] = VALUES[1] * ~CORNER / 2 - 1
    expected[1][expected[1] == 40] = np.nan
    assert same(values, np.where(PATCH, np.nan, expected))
    assert "2024-05-31 [user]: Red [user]" in log


def test_a_row_that_is_taken_in_gets_its_checks_and_a_date_can_be_left_out(tmp_path):
    _, expected = landsat(tmp_path / "in", 5)
    landsat(tmp_path / "in", 25)
    heights = np.float32(np.where(cloud(0, 0), -9999, ground(1, 1)))
    save(tmp_path / "in" / "dem.tif", heights)
    rows = table_of(tmp_path, tmp_path / "in")
    for row in rows:
        row["role"] = "data" if "dem" in row["file"] else row["role"]
        row["role"] = (
            "ignored" if (row["date"], row["role"]) == ("2023-06-25", "data") else row["role"]
        )
    values, _ = opened(tmp_path / "in", bands_from=saved(tmp_path, rows))
    assert same(values, np.vstack([expected, [np.where(cloud(0, 0), np.nan, heights)]]))


def test_a_mark_that_may_be_for_thousands_is_refused(tmp_path):
    image = write_raster(tmp_path / "i.tif")
    rows = table_of(tmp_path, image)
    with pytest.raises(SemilabelError, match="mark for thousands"):
        opened(image, bands_from=saved(tmp_path, [rows[0] | {"fill": "-9.999"}], ";"))


def test_what_stays_ambiguous_stops_the_run_until_the_table_settles_it(tmp_path):
    files = cloudy_scene(tmp_path, "fmask.tif", 1, 1, 1, 4, 1)
    with pytest.raises(SemilabelError, match=r"“Fmask 4” or as “python-fmask”.*BANDS_FROM"):
        opened(*files)
    rows = table_of(tmp_path, *files)
    for unsettled in ({}, {"bands_from": tmp_path / "bands.csv"}):
        with pytest.raises(SemilabelError, match="python-fmask"):
            opened(tmp_path / "layer.vrt", **unsettled)
    assert rows[4]["scheme"] == "?"
    rows[4]["scheme"] = "fmask 4"
    values, _ = opened(*files, bands_from=saved(tmp_path, rows))
    assert np.array_equal(np.isnan(values[0]), CORNER | PATCH)


def test_a_bright_tile_with_no_evidence_of_its_baseline_stops_the_run(tmp_path):
    loose_tile(tmp_path, "33TWK", VALUES * 10, 0, 36)
    loose_tile(tmp_path, "33TXK", VALUES * 10 + 2000, 36, 72)
    with pytest.raises(SemilabelError, match=r"33TXK.*-0.1 if.*0 if not"):
        opened(tmp_path)


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ({"role": "maybe"}, "Line 2.*role “maybe”.*data, quality, ignored"),
        ({"role": "quality"}, "Line 2.*scheme.*SCL"),
        ({"date": "01/02/2024"}, "Line 2.*year-month-day"),
        ({"offset": "-1,000"}, "Line 2.*plain number"),
        ({"scale": "0"}, "Line 2.*Write 1"),
        ({"fill": "0 (middle)"}, "Line 2.*all bands"),
        ({"name": "Band 2"}, "calls two bands"),
        ({"band": "2", "role": "ignored"}, "several lines for one band: 2, 3"),
    ],
)
def test_a_cell_that_cannot_be_read_is_named(tmp_path, cell, message):
    image = write_raster(tmp_path / "i.tif")
    rows = table_of(tmp_path, image)
    rows[0] |= cell
    with pytest.raises(SemilabelError, match=message):
        opened(image, bands_from=saved(tmp_path, rows))


def test_the_table_of_another_image_is_refused_but_a_moved_images_is_not(tmp_path):
    for folder in "ab":
        part(tmp_path / folder / "i.tif", VALUES, 0, 72)
    rows = table_of(tmp_path, tmp_path / "a/i.tif")
    table = saved(tmp_path, [rows[0] | {"role": "ignored"}, *rows[1:]])
    with pytest.raises(SemilabelError, match="none of the image's files"):
        opened(tmp_path / "b/i.tif", bands_from=table)
    shutil.rmtree(tmp_path / "a")
    assert same(opened(tmp_path / "b/i.tif", bands_from=table)[0], VALUES[1:])


def test_a_truncated_band_is_refused_until_the_table_leaves_it_out(tmp_path):
    root, expected = landsat(tmp_path / "in", 5, CLEAR)
    rows, broken = table_of(tmp_path, root), next(root.glob("*B1.TIF"))
    broken.write_bytes(broken.read_bytes()[:9000])
    with pytest.raises(SemilabelError, match=r"B1\.TIF”(?! \(\)).*truncated"):
        opened(root)
    rows[0]["role"] = "ignored"
    assert same(opened(root, bands_from=saved(tmp_path, rows))[0], expected[1:])


def test_the_layer_shows_other_programs_the_same_values(tmp_path):
    values = np.float32(np.where(CORNER, -9999, np.where(PATCH, -1, SIGNED)))
    west = write_raster(tmp_path / "w.tif", values[:, :, :40].copy(), -1)
    east = write_raster(
        tmp_path / "e.tif", values[:, :, 36:].copy(), -1, (500360, 10, 0, 5e6, 0, -10)
    )
    table_of(tmp_path, west, east)
    assert same(read(tmp_path / "layer.vrt"), np.where(CORNER | PATCH, np.nan, VALUES))


def test_the_toolbox_writes_the_table_and_takes_it_back(toolbox):
    outputs = {"OUTPUT": toolbox.path("layer.vrt"), "BAND_TABLE": toolbox.path("bands.csv")}
    run = toolbox.run("openimagery", INPUT=[toolbox.image], **outputs)
    table = toolbox.folder / "bands.csv"
    assert run["BAND_TABLE"] == str(table)
    table.write_text(table.read_text().replace("data", "ignored", 1))
    corrected = toolbox.bagging(INPUT=[run["OUTPUT"]], BANDS_FROM=str(table))
    assert corrected.same_as(toolbox.bagging(BANDS="not 1"))


def test_a_layer_of_a_newer_release_is_refused(tmp_path):
    table_of(tmp_path, write_raster(tmp_path / "i.tif"))
    layer = tmp_path / "layer.vrt"
    layer.write_text(re.sub(r'"version": \d+', '"version": 99', layer.read_text()))
    with pytest.raises(SemilabelError, match="newer Semilabel"):
        opened(layer)


@pytest.mark.parametrize(
    ("names", "has_checksum"),
    [
        (("may", "june"), True),
        (("S2A_33TWK_20210711_0_L2A", "S2A_33TWK_20230716_0_L2A"), False),
    ],
)
def test_the_table_of_another_download_that_is_gone_is_refused(tmp_path, names, has_checksum):
    old, new = (tmp_path / name / "B04.tif" for name in names)
    part(old, VALUES[:1], 0, 72)
    part(new, VALUES[:1] + 1000, 0, 72)
    rows = table_of(tmp_path, old)
    if not has_checksum:
        del rows[0]["checksum"]
    shutil.rmtree(old.parent)
    with pytest.raises(SemilabelError, match=r"another file than.*B04\.tif"):
        opened(new, bands_from=saved(tmp_path, rows))


def test_a_date_is_read_in_the_order_that_the_table_shows_or_refused(tmp_path):
    files = [write_raster(tmp_path / f"a_2024-03-{day:02}.tif", VALUES[0] + day) for day in (5, 25)]
    rows = table_of(tmp_path, *files)
    rows[0]["date"] = "03/05/2024"
    with pytest.raises(SemilabelError, match=r"03/05/2024.*year-month-day"):
        opened(*files, bands_from=saved(tmp_path, rows))
    for other, expected in (("25/03/2024", "2024-05-03"), ("03/25/2024", "2024-03-05")):
        rows[1]["date"] = other
        image = Image(files, bands_from=saved(tmp_path, rows))
        assert open_imagery(image, tmp_path / "corrected.vrt")[0].startswith(expected)
