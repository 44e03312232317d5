"""What each part of semilabeled bagging gains: the accuracy with it, less that without."""

from contextlib import nullcontext
from functools import partial
from unittest.mock import patch

import numpy as np
from accuracy import DRAWS, POINTS, POLYGONS
from scenes import arguments, load, means, over_draws, print_table, scene_folders

from semilabel.core import BaggingSettings, classify_by_bagging
from semilabel.core.methods.bagging import chain, first_map, fit

# Designs are tuned on these, and judged on the other scenes.
TUNED_ON = (
    "harvey_flood",
    "indian_pines",
    "nc_landsat7",
    "oem_houston",
    "rstoolbox_lsat5",
    "san_francisco_airsar",
    "uzbekistan_ndvi_fields",
    "zurich_lakeside",
)
# For each part, the settings that leave it out, or a function and its idle stand-in.
WITHOUT = {
    "Surroundings": BaggingSettings(context="off"),
    "Weighing the views": (
        first_map,
        "weigh_views",
        lambda views, _: np.ones(len(views)) / len(views),
    ),
    "Semilabeled pixels": BaggingSettings(ratio=0),
    "Nearness": (first_map, "nearness_scores", lambda *_: 0.0),
    "Anchors": (fit, "fit_anchors", lambda *_: None),
    "Weight for doubted labels": (chain, "_reweighted", lambda labelled, _: labelled),
    "kernel, against mlp": BaggingSettings(learner="mlp"),
    "kernel, against svm": BaggingSettings(learner="svm"),
}


def trial(design, folder, seed):
    scene = load(folder)
    draw = DRAWS[design](scene, np.random.default_rng(seed))

    def figures(change):
        is_setting = isinstance(change, BaggingSettings)
        with nullcontext() if is_setting else patch.object(*change):
            found, _ = scene.classify(
                classify_by_bagging, draw.labels, change if is_setting else None
            )
        return np.array(
            [scene.accuracy(found, draw.pixels), scene.class_f1(found, scene.tested(draw.pixels))]
        )

    whole = figures(BaggingSettings())
    return {
        (part, score): gain
        for part, change in WITHOUT.items()
        for score, gain in zip(("overall", "class F1"), whole - figures(change))
    }


def main():
    parser = arguments(__doc__)
    parser.add_argument("--tuned-on", action="store_true", help="those scenes, and not the others")
    options, rows = parser.parse_args(), {}
    folders = [f for f in scene_folders(options) if (f.name in TUNED_ON) == options.tuned_on]
    for name, design in (("Points", POINTS), ("Polygons", POLYGONS)):
        for (part, score), gain in means(
            over_draws(partial(trial, design), folders, options)
        ).items():
            rows.setdefault(part, {})[f"{name}, {score}"] = gain
    print_table("Gain", rows)


if __name__ == "__main__":
    main()
