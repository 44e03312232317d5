"""How ragged the borders are, from 15 points a class, on scenes whose truth is dense."""

import numpy as np
from scenes import arguments, load, over_draws, print_table, scene_folders
from scipy import ndimage

from semilabel.core import classify_by_bagging

POINTS, DENSE = 15, 0.6


def border_pixels(classes):
    """How many pixels differ from their neighbour below or to the right."""
    differs = np.zeros(classes.shape, bool)
    differs[:-1] |= classes[:-1] != classes[1:]
    differs[:, :-1] |= classes[:, :-1] != classes[:, 1:]
    return differs.sum()


def figures(scene, found, pixels):
    return {
        "Labelled, %": 100 * (scene.truth > 0).mean(),
        "Border length": border_pixels(found) / border_pixels(scene.truth),
        "Patches": sum(ndimage.label(found == code)[1] for code in scene.codes),
        "Overall accuracy": scene.accuracy(found, pixels),
    }


def trial(folder, seed):
    scene = load(folder)
    draw = scene.per_class(POINTS, np.random.default_rng(seed))
    return figures(scene, scene.classify(classify_by_bagging, draw.labels)[0], draw.pixels)


def main():
    options = arguments(__doc__).parse_args()
    dense = [each for each in scene_folders(options) if (load(each).truth > 0).mean() > DENSE]
    results = over_draws(trial, dense, options)
    columns = next(iter(results.values()))
    medians = {name: np.median([row[name] for row in results.values()]) for name in columns}
    print_table("Borders", {**results, "median": medians}, digits=2)


if __name__ == "__main__":
    main()
