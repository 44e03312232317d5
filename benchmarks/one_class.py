"""The F1 of each class that covers over 2% of a scene's truth, from 10 presences alone."""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from scenes import arguments, load, means, over_draws, print_table, read, scene_folders

from semilabel.core import Image, find_class

PRESENCES, LEAST_SHARE = 10, 0.02


def trial(folder, seed):
    scene = load(folder)
    draw, scores = scene.per_class(PRESENCES, np.random.default_rng(seed)), []
    tested = scene.tested(draw.pixels)
    for code in scene.codes:
        if (scene.truth == code).sum() > LEAST_SHARE * (scene.truth > 0).sum():
            own = [each for each in draw.labels.features if each.value == code]
            with tempfile.TemporaryDirectory() as work:
                path, presence = Path(work, "map.tif"), replace(draw.labels, features=own)
                find_class(Image([folder / "scene.tif"]), presence, path, threads=1)
                found, true = (read(path) == 1)[tested], (scene.truth == code)[tested]
            scores.append(200 * (found & true).sum() / (found.sum() + true.sum()))
    return {"F1": np.mean(scores)}


if __name__ == "__main__":
    options = arguments(__doc__).parse_args()
    results = over_draws(trial, scene_folders(options), options)
    print_table("One class", {**results, "mean": means(results)})
