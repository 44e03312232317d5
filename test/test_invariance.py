"""The map depends on the data and the seed, and on nothing else."""

from dataclasses import replace
from functools import cache
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scenery import TRUTH, box, labels, paint, points, read, write_raster

from semilabel.core import (
    BaggingSettings,
    BkmSvmSettings,
    Image,
    MapFiles,
    classify_by_bagging,
    classify_by_bkm_svm,
)
from semilabel.core.features import flat_tiles
from semilabel.core.imagery.reading import pieces, stack
from semilabel.core.imagery.sampling import sampled_windows

VALUES = paint(np.pad(TRUTH, ((0, 30), (0, 40)), mode="reflect"), noise=30).astype(np.float32)
VALUES[1, 30:34, 10:70] = np.nan
LABELS = labels(
    [
        *points(),
        (box(1, 1, 25, 25), "forest"),
        (box(10, 10, 28, 38), "forest"),
        (box(2, 37, 20, 60), "urban"),
    ]
)
METHODS = {
    "auto": (classify_by_bagging, BaggingSettings(members=5)),
    "off": (classify_by_bagging, BaggingSettings(members=3, context="off", voting="majority")),
    "bkm": (classify_by_bkm_svm, BkmSvmSettings(sample_count=20)),
}


@cache
def result(method, sampled, tile_size=512, threads=1, order=None, cuts=(), piece=32768):
    function, chosen = METHODS[method]
    features = [LABELS.features[index] for index in order or range(len(LABELS.features))]
    with (
        TemporaryDirectory() as folder,
        patch.object(stack, "_TILE_SIZES", (tile_size,)),
        patch.object(flat_tiles, "_PIECE", piece),
        patch.object(pieces, "_PIECE_VALUES", 10 * piece),
        patch.object(sampled_windows, "_SAMPLE_PIXELS", sampled),
    ):
        parts = np.split(VALUES, cuts)
        image = Image([write_raster(f"{folder}/{i}.tif", part) for i, part in enumerate(parts)])
        files = MapFiles(f"{folder}/map.tif", probabilities=f"{folder}/p.tif")
        function(image, replace(LABELS, features=features), files, chosen, threads=threads)
        return np.vstack([[read(files.map)], read(files.probabilities)])


@settings(max_examples=25)
@given(
    method=st.sampled_from(list(METHODS)),
    sampled=st.sampled_from([4000, 600_000]),
    tile_size=st.sampled_from([16, 32, 48, 80, 256]),
    piece=st.sampled_from([700, 32768]),
    threads=st.integers(1, 4),
    order=st.permutations(range(len(LABELS.features))).map(tuple),
    cuts=st.sets(st.integers(1, 3)).map(lambda cuts: tuple(sorted(cuts))),
)
def test_tiles_threads_feature_order_and_files_change_nothing(method, sampled, **variation):
    # The first layer is the map. BLAS may round a probability to the next step that is stored.
    assert np.allclose(result(method, sampled, **variation), result(method, sampled), atol=2e-5)
