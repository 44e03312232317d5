"""Overall accuracy of the default settings beside the peers, with few labels."""

from functools import partial

import numpy as np
from peers import peer_maps
from scenes import arguments, load, means, over_draws, print_table, scene_folders
from sklearn.metrics import roc_auc_score

from semilabel.core import BaggingSettings, classify_by_bagging, classify_by_bkm_svm

MAIN = "5 a class"
DRAWS = {
    MAIN: lambda scene, rng: scene.per_class(5, rng),
    "2 a class": lambda scene, rng: scene.per_class(2, rng),
    "10 a class": lambda scene, rng: scene.per_class(10, rng),
    "50 a class": lambda scene, rng: scene.per_class(50, rng),
    "30 in class proportion": lambda scene, rng: scene.in_proportion(30, rng),
    "3 whole polygons a class": lambda scene, rng: scene.polygons(3, rng),
    "10 a class, 10% wrong": lambda scene, rng: scene.with_mistakes(
        scene.per_class(10, rng), 0.1, rng
    ),
}
PARTS = {
    "Neither": BaggingSettings(context="off", ratio=0),
    "Semilabeled only": BaggingSettings(context="off"),
    "Context only": BaggingSettings(ratio=0),
}


def trial(design, folder, seed):
    scene = load(folder)
    draw = DRAWS[design](scene, np.random.default_rng(seed))
    maps = peer_maps(scene, draw, seed)
    maps["Semilabel"], confidence = scene.classify(classify_by_bagging, draw.labels)
    figures = {("overall", name): scene.accuracy(each, draw.pixels) for name, each in maps.items()}
    if design != MAIN:
        return figures

    tested = scene.tested(draw.pixels)
    truth = scene.truth[tested]
    for name, classes in maps.items():
        recalls = [(classes[tested][truth == code] == code).mean() for code in np.unique(truth)]
        figures["by class", name] = 100 * np.mean(recalls)
    clustered, _ = scene.classify(classify_by_bkm_svm, draw.labels)
    figures["overall", "BKM-SVM"] = scene.accuracy(clustered, draw.pixels)
    for name, settings in PARTS.items():
        classes, _ = scene.classify(classify_by_bagging, draw.labels, settings)
        figures["parts", name] = scene.accuracy(classes, draw.pixels)
    figures["parts", "Both (default)"] = figures["overall", "Semilabel"]
    right, confidence = maps["Semilabel"][tested] == truth, confidence[tested]
    mixed = not right.all()
    figures["confidence", "Right pixels"] = confidence[right].mean()
    figures["confidence", "Wrong pixels"] = confidence[~right].mean() if mixed else np.nan
    figures["confidence", "AUC"] = roc_auc_score(right, confidence) if mixed else np.nan
    return figures


def part(results, kind):
    rows = {**results, "mean": means(results)}
    return {
        scene: {name: value for (of, name), value in row.items() if of == kind}
        for scene, row in rows.items()
    }


def main():
    parser = arguments(__doc__)
    parser.add_argument("--main-only", action="store_true", help=f"only {MAIN}")
    options = parser.parse_args()
    summary = {}
    for design in [MAIN] if options.main_only else DRAWS:
        results = over_draws(partial(trial, design), scene_folders(options), options)
        overall = part(results, "overall")
        summary[design] = {k: v for k, v in overall["mean"].items() if k != "BKM-SVM"}
        print_table(f"Overall accuracy, {design}", overall)
        if design == MAIN:
            print_table("Average class accuracy", part(results, "by class"))
            print_table("What each part adds", part(results, "parts"))
            print_table("Confidence", part(results, "confidence"), digits=2)
    print_table("Labels", summary)


if __name__ == "__main__":
    main()
