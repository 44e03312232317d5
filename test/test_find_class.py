"""One class is mapped from its presences alone."""

from pathlib import Path

import numpy as np
import pytest
from scenery import NAMES, TRUTH, labels, point, read, write_raster, xy

from semilabel.core import (
    Image,
    MapFiles,
    SemilabelError,
    assess_accuracy,
    classify_by_bagging,
    find_class,
)


def places(code, count):
    chosen = np.random.default_rng(0).permutation(np.argwhere(code == TRUTH))[:count]
    return labels([(point(*at), None) for at in chosen])


@pytest.fixture
def find(tmp_path):
    image = Image([write_raster(tmp_path / "image.tif")])

    def run(presence, **options):
        files = MapFiles(tmp_path / "map.tif", likeness=tmp_path / "likeness.tif")
        find_class(image, presence, files, **options)
        return read(files.map), read(files.likeness)

    return run


@pytest.mark.parametrize("code", [1, 2, 3])
def test_presences_alone_find_their_class(find, code):
    found, likeness = find(places(code, 10))
    assert (TRUTH[found == 1] == code).mean() > 0.95
    assert (found[code == TRUTH] == 1).mean() > 0.6
    assert np.array_equal(found[likeness != 0.5] == 1, likeness[likeness != 0.5] > 0.5)


def test_a_higher_bias_finds_more_and_one_presence_is_enough(find):
    less, more = (find(places(1, 10), class_bias=bias)[0] == 1 for bias in (-1, 1))
    assert less.sum() < more.sum()
    assert (TRUTH[find(places(2, 1))[0] == 1] == 2).mean() > 0.9


def test_an_absence_does_not_make_the_rest_the_class(find):
    found, _ = find(places(1, 10), absence=places(2, 1))
    assert (found[TRUTH != 1] == 2).mean() > 0.95


def test_mistakes_are_named(find, tmp_path):
    with pytest.raises(SemilabelError, match="valid pixel"):
        find(labels([(point(500, 500), None)]), absence=places(2, 3))
    with pytest.raises(SemilabelError, match="Find one class"):
        classify_by_bagging(
            Image([tmp_path / "image.tif"]), labels([(point(5, 5), "a")]), MapFiles()
        )


def test_the_toolbox_needs_no_field(toolbox):
    path = toolbox.path("mangrove.csv")
    pixels = np.argwhere(TRUTH == 1)[::120].tolist()
    Path(path).write_text("X,Y\n" + "".join("{},{}\n".format(*xy(*at)) for at in pixels))
    outputs = {"OUTPUT": toolbox.path("m.tif"), "LIKENESS": toolbox.path("l.tif")}
    run = toolbox.run("findclass", INPUT=[toolbox.image], PRESENCE=path, **outputs)
    assert "mangrove" in str(run.legend)
    assert (TRUTH[read(run["OUTPUT"]) == 1] == 1).mean() > 0.95


def test_other_classes_of_a_reference_count_as_the_rest(find, tmp_path):
    find(places(1, 10), name="forest")
    chosen = np.random.default_rng(1).permutation(np.argwhere(TRUTH > 0))[:90]
    reference = labels([(point(*at), NAMES[TRUTH[tuple(at)]]) for at in chosen])
    found = assess_accuracy(tmp_path / "map.tif", reference)
    assert found.confusion.matrix.shape == (2, 2)
    assert found.overall_accuracy > 0.85
