"""What the encoder adds to both methods, beside the best peer on fine imagery."""

from functools import partial

import numpy as np
from peers import filters, peer_map
from scenes import arguments, load, means, over_draws, print_table, scene_folders
from sklearn.ensemble import RandomForestClassifier

from semilabel.core import BaggingSettings, BkmSvmSettings, classify_by_bagging, classify_by_bkm_svm

DRAWS = {
    "points": lambda scene, rng: scene.per_class(5, rng),
    "strokes": lambda scene, rng: scene.strokes(3, rng),
    "polygons": lambda scene, rng: scene.polygons(3, rng),
}


def bagging_trial(design, folder, seed):
    scene = load(folder)
    draw = DRAWS[design](scene, np.random.default_rng(seed))
    forest = RandomForestClassifier(100, random_state=seed)
    maps = {"forest": peer_map(scene, draw, forest, filters(scene))}
    for encoder in ("off", "on"):
        settings = BaggingSettings(encoder=encoder)
        maps[encoder] = scene.classify(classify_by_bagging, draw.labels, settings)[0]
    tested, new_ground = scene.tested(draw.pixels), scene.new_ground(draw.pixels)
    scores = {
        "Overall": lambda classes: scene.accuracy(classes, draw.pixels, tested),
        "New ground": lambda classes: scene.accuracy(classes, draw.pixels, new_ground),
        "Class F1": lambda classes: scene.class_f1(classes, tested),
    }
    return {f"{title}, {name}": scores[title](maps[name]) for title in scores for name in maps}


def clustering_trial(folder, seed):
    scene, figures = load(folder), {}
    draw = DRAWS["points"](scene, np.random.default_rng(seed))
    for encoder in ("off", "on"):
        settings = BkmSvmSettings(len(scene.codes), seed=seed, encoder=encoder)
        clusters = scene.classify(classify_by_bkm_svm, None, settings)[0]
        figures[f"No labels, {encoder}"] = scene.cluster_accuracy(clusters)
        settings = BkmSvmSettings(seed=seed, encoder=encoder)
        classes = scene.classify(classify_by_bkm_svm, draw.labels, settings)[0]
        figures[f"Points, {encoder}"] = scene.accuracy(classes, draw.pixels)
    return figures


def main():
    parser = arguments(__doc__)
    parser.add_argument("--trials", nargs="+", choices=[*DRAWS, "bkmsvm"], default=["points"])
    options = parser.parse_args()
    for name in options.trials:
        trial = clustering_trial if name == "bkmsvm" else partial(bagging_trial, name)
        results = over_draws(trial, scene_folders(options), options)
        print_table(name, {**results, "mean": means(results)})


if __name__ == "__main__":
    main()
