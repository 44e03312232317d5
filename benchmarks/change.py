"""The F1 of “changed” on real pairs of dates, without labels and from 10 + 10 points."""

import tempfile
from functools import cache
from pathlib import Path

import numpy as np
from change_peers import forest_maps, unlabelled_maps
from osgeo import gdal
from scenes import Scene, arguments, means, over_draws, print_table, read, scene_folders

from semilabel.core import ChangeSettings, Image, detect_change

SHIFT = 3


@cache
def load_pair(folder):
    return Scene(folder, "before.tif")


def f1(scene, is_changed, where):
    truth, found = scene.truth[where] == 2, is_changed[where]
    return 200 * (truth & found).sum() / (truth.sum() + found.sum())


def ours(folder, labels, seed, encoder="auto", shift=0):
    with tempfile.TemporaryDirectory() as work:
        after, path = folder / "after.tif", Path(work, "change.tif")
        if shift:
            moved = gdal.Translate(str(Path(work, "after.tif")), str(after))
            padding = [(0, 0)] * (moved.RasterCount > 1) + [(shift, 0)] * 2
            moved.WriteArray(np.pad(read(after), padding, "edge")[..., :-shift, :-shift])
            moved.FlushCache()
            after = Path(work, "after.tif")
        dates = Image([folder / "before.tif"]), Image([after])
        detect_change(*dates, labels, path, ChangeSettings(encoder=encoder, seed=seed), threads=1)
        return read(path) == 2


def our_maps(folder, labels, seed):
    return {
        "Semilabel": ours(folder, labels, seed),
        "Without the encoder": ours(folder, labels, seed, "off"),
        f"Shifted by {SHIFT}": ours(folder, labels, seed, shift=SHIFT),
    }


def unlabelled_trial(folder, seed):
    scene, maps = load_pair(folder), unlabelled_maps(folder) | our_maps(folder, None, seed)
    return {name: f1(scene, each, scene.truth > 0) for name, each in maps.items()}


def labelled_trial(folder, seed):
    scene = load_pair(folder)
    draw = scene.per_class(10, np.random.default_rng(seed))
    maps = forest_maps(folder, draw, seed) | our_maps(folder, draw.labels, seed)
    return {name: f1(scene, each, scene.tested(draw.pixels)) for name, each in maps.items()}


def main():
    options = arguments(__doc__).parse_args()
    for title, trial in (("No labels", unlabelled_trial), ("10 + 10 points", labelled_trial)):
        results = over_draws(trial, scene_folders(options), options)
        print_table(title, {**results, "mean": means(results)})


if __name__ == "__main__":
    main()
