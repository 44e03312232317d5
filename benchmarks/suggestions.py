"""Learning curves: suggested labels against random ones, from 2 labels per class."""

import tempfile
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from osgeo import gdal
from scenes import arguments, load, means, over_draws, print_table, scene_folders

from semilabel.core import Raster, classify_by_bagging, suggest_labels

ROUNDS, BATCH = 4, 10
ADDED = range(0, ROUNDS * BATCH + 1, BATCH)
# The share of valid pixels with a known class, above which a scene can answer any suggestion.
DENSE = 0.25


def trial(folder, seed):
    scene, rng = load(folder), np.random.default_rng(seed)
    start = list(scene.per_class(2, rng).pixels)
    others = np.setdiff1d(np.flatnonzero(scene.truth), start)
    chosen = {"random": start + list(rng.choice(others, ADDED[-1], replace=False))}
    chosen["suggested"] = list(start)
    with tempfile.TemporaryDirectory() as temporary:
        # Both may only ask about pixels that have an answer. The mask holds no class.
        answerable = Path(temporary, "answerable.tif")
        gdal.Translate(
            str(answerable),
            str(folder / "truth.tif"),
            scaleParams=[[0, 1, 0, 255]],
            outputType=gdal.GDT_Byte,
        )
        for _ in range(ROUNDS):
            labels = scene.points(chosen["suggested"]).labels
            table = suggest_labels(
                scene.image, labels, BATCH, candidates=Raster(answerable), threads=1
            )
            inverse = gdal.InvGeoTransform(scene.geotransform)
            for point in table.points:
                column, row = gdal.ApplyGeoTransform(inverse, *point)
                chosen["suggested"].append(int(row) * scene.truth.shape[1] + int(column))
    excluded, figures = chosen["random"] + chosen["suggested"], {}
    for name, pixels in chosen.items():
        for added in ADDED:
            labels = scene.points(pixels[: len(start) + added]).labels
            classes, _ = scene.classify(classify_by_bagging, labels)
            figures[name, added] = scene.accuracy(classes, excluded)
    return figures


def draw_curves(results, path):
    figure = Figure(figsize=(2.4 * len(results), 2.6), constrained_layout=True)
    for axes, (scene, figures) in zip(figure.subplots(1, len(results)), results.items()):
        for name, color in (("suggested", "#0077aa"), ("random", "#ee9900")):
            axes.plot(ADDED, [figures[name, added] for added in ADDED], "o-", c=color, label=name)
        axes.set(title=scene, xlabel="Labels added")
    figure.axes[0].set_ylabel("Overall accuracy (%)")
    figure.axes[-1].legend()
    figure.savefig(path, dpi=80)


def main():
    parser = arguments(__doc__)
    parser.add_argument("--chart", type=Path, help="a PNG to draw the curves in")
    options = parser.parse_args()
    folders = [
        f for f in scene_folders(options) if (load(f).truth > 0).sum() > DENSE * load(f).valid.sum()
    ]
    results = over_draws(trial, folders, options)
    results["mean"] = means(results)
    last = ADDED[-1]
    rows = {
        scene: {
            "Start": figures["random", 0],
            f"{last} random": figures["random", last],
            f"{last} suggested": figures["suggested", last],
            "Gain": figures["suggested", last] - figures["random", last],
        }
        for scene, figures in results.items()
    }
    print_table("Scene", rows)
    if options.chart:
        draw_curves(results, options.chart)


if __name__ == "__main__":
    main()
