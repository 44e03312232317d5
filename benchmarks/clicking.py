"""The map as the panel is used: 30 times, one click on its worst error, with the true class."""

from functools import partial
from pathlib import Path

import numpy as np
from change import f1, load_pair
from matplotlib.figure import Figure
from peers import filters, peer_map
from scenes import arguments, load, means, over_draws, print_table, scene_folders
from scipy import ndimage
from sklearn.ensemble import RandomForestClassifier

from semilabel.core import ChangeSettings, Image, LiveMap

CLICKS, FIRST_POINTS = 30, 2
# On a larger image, errors are looked for at every third row and column.
LARGE_IMAGE = 250_000


def worst_error(truth, found, rng):
    """The flat index of about the deepest pixel in a wrongly mapped part of a class, or None."""
    step = 3 if truth.size > LARGE_IMAGE else 1
    wrong = np.where(found != truth, truth, 0)[::step, ::step]
    depths = np.zeros(wrong.shape)
    for code in np.unique(wrong[wrong > 0]):
        depths += ndimage.distance_transform_edt(np.pad(wrong == code, 1))[1:-1, 1:-1]
    if not depths.any():
        return None
    row, column = divmod((depths * rng.uniform(0.7, 1, depths.shape)).argmax(), depths.shape[1])
    return step * (row * truth.shape[1] + column)


def curve(scene, make_map, score, seed):
    """The score before any click, and after each."""
    rng, clicks, scores = np.random.default_rng(seed), [], []
    while len(scores) <= CLICKS:
        found = make_map(clicks)
        scores.append(score(found))
        click = worst_error(scene.truth, found, rng)
        if click is None:
            break
        clicks.append(click)
    return np.pad(scores, (0, CLICKS + 1 - len(scores)), "edge")


def live_map(live, scene, batch, clicks):
    live.update(scene.clicked(batch, clicks))
    return live.read(0, 0, *scene.truth.shape)


def forest_map(scene, batch, seed, clicks):
    forest = RandomForestClassifier(100, random_state=seed)
    return peer_map(scene, scene.points([*batch, *clicks]), forest, filters(scene))


def trial(with_forest, folder, seed):
    if (folder / "after.tif").exists():
        scene, settings = load_pair(folder), ChangeSettings(unchanged_class=1)
        with LiveMap(scene.image, settings, after=Image([folder / "after.tif"]), threads=1) as live:
            mapped = partial(live_map, live, scene, [])
            return {"Semilabel": curve(scene, mapped, partial(change_score, scene), seed)}
    scene = load(folder)
    batch = scene.per_class(FIRST_POINTS, np.random.default_rng(seed)).pixels
    score = partial(scene.accuracy, pixels=None, where=scene.truth > 0)
    with LiveMap(scene.image, threads=1) as live:
        curves = {"Semilabel": curve(scene, partial(live_map, live, scene, batch), score, seed)}
    if with_forest:
        mapped = partial(forest_map, scene, batch, seed)
        curves["Forest on filters"] = curve(scene, mapped, score, seed)
    return curves


def change_score(scene, found):
    return f1(scene, found == 2, scene.truth > 0)


def figures(curves):
    """Of (runs, clicks + 1) scores."""
    gains = np.diff(curves)
    return {
        "Mean": curves.mean(),
        "End": curves[:, -1].mean(),
        "Setbacks, %": 100 * (gains < -1).mean(),
        "Worst click": np.minimum(gains.min(axis=1), 0).mean(),
    }


def draw_curves(curves, path):
    figure = Figure(figsize=(6, 3.2), constrained_layout=True)
    axes = figure.subplots()
    for (method, curve), color in zip(curves.items(), ("#0077aa", "#ee9900")):
        axes.plot(curve, ".-", c=color, label=method)
    axes.set(xlabel="Clicks on the worst error", ylabel="Overall accuracy (%)")
    axes.legend()
    figure.savefig(path, dpi=100)


def main():
    parser = arguments(__doc__)
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument("--chart", type=Path, help="a PNG to draw the mean curves in")
    options = parser.parse_args()
    run = partial(trial, not options.no_peers)
    results = over_draws(run, scene_folders(options), options, np.array)
    mean_curves = {}
    for method in next(iter(results.values())):
        rows = {scene: figures(curves[method]) for scene, curves in results.items()}
        print_table(method, {**rows, "mean": means(rows)})
        all_runs = np.vstack([curves[method] for curves in results.values()])
        mean_curves[method] = all_runs.mean(axis=0)
    if options.chart:
        draw_curves(mean_curves, options.chart)


if __name__ == "__main__":
    main()
