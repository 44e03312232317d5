"""What accuracy does not show: small objects, many labels, cloud, and maps without labels."""

import re
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from peers import filters, majority_filter, peer_map, svm
from scenes import arguments, load, means, over_draws, print_table, scene_folders
from scipy import ndimage
from sklearn.ensemble import RandomForestClassifier
from transfer import write

from semilabel.core import (
    BkmSvmSettings,
    Feedback,
    Image,
    LiveMap,
    classify_by_bagging,
    classify_by_bkm_svm,
)

SHAPES = ((5, 5), (3, 14), (5, 5), (14, 3)) * 3
CORRECTIONS, MANY_LABELS = 3, 5000


def small_objects(folder, seed):
    """Pastes objects, of pixels on which all methods agree, into the commonest class."""
    scene, rng = load(folder), np.random.default_rng(seed)
    draw, forest = scene.per_class(5, rng), RandomForestClassifier(100, random_state=seed)
    maps = [peer_map(scene, draw, forest), peer_map(scene, draw, svm())]
    maps.append(scene.classify(classify_by_bagging, draw.labels)[0])
    agreed = np.where((np.array(maps) == scene.truth).all(axis=0), scene.truth, 0)
    commonest = np.bincount(scene.truth[scene.truth > 0]).argmax()
    others = [code for code in scene.codes if code != commonest and (agreed == code).sum() >= 5]
    room = (scene.truth == commonest) & scene.tested(draw.pixels)
    values, pasted = scene.values.copy(), np.zeros_like(scene.truth)
    for shape in SHAPES if others else ():
        fits = ndimage.minimum_filter(room, np.add(shape, 4), mode="constant")
        if fits.any():
            centre, code = rng.choice(np.argwhere(fits)), rng.choice(others)
            block = tuple(slice(at - n // 2, at - n // 2 + n) for at, n in zip(centre, shape))
            pasted[block], room[block] = code, False
    for code in others:
        targets = np.flatnonzero(pasted == code)
        values[targets] = scene.values[rng.choice(np.flatnonzero(agreed == code), len(targets))]
    if not pasted.any():
        return dict.fromkeys(("Semilabel", "Forest + majority", "Forest on filters"), np.nan)
    with tempfile.TemporaryDirectory() as temporary:
        changed = with_pixels(scene, values, Path(temporary))
        maps = {
            "Semilabel": changed.classify(classify_by_bagging, draw.labels)[0],
            "Forest + majority": majority_filter(peer_map(changed, draw, forest), scene.codes),
            "Forest on filters": peer_map(changed, draw, forest, filters(changed)),
        }
    return {name: 100 * (found == pasted)[pasted > 0].mean() for name, found in maps.items()}


def after_many_labels(folder, seed):
    """One click on a wrongly mapped pixel after 5,000 labels, as a later step and in the batch."""
    scene, rng = load(folder), np.random.default_rng(seed)
    known = np.flatnonzero(scene.truth)
    batch = rng.permutation(known)[: min(MANY_LABELS, len(known) // 2)]
    figures = {}
    with LiveMap(scene.image, threads=1) as live:
        live.update(scene.points(batch).labels)
        before = live.read(0, 0, *scene.truth.shape)
        wrong = np.setdiff1d(np.flatnonzero((scene.truth > 0) & (before != scene.truth)), batch)
        for name, step in (("As a click", 1), ("In the batch", 0)):
            mended, changed = [np.nan], [np.nan]
            for pixel in rng.permutation(wrong)[:CORRECTIONS]:
                live.update(scene.clicked(batch, [pixel], step))
                after = live.read(0, 0, *scene.truth.shape)
                mended.append(100 * (after.flat[pixel] == scene.truth.flat[pixel]))
                changed.append(100 * (after != before)[scene.valid].mean())
            figures[f"{name}: pixel mended"] = np.nanmean(mended)
            figures[f"{name}: map changed"] = np.nanmean(changed)
    return figures


def unmasked_cloud(folder, seed):
    """A bright disc that no label touches covers a twentieth of the scene."""
    scene, rng = load(folder), np.random.default_rng(seed)
    centre = rng.choice(np.argwhere(scene.valid))
    apart = np.square(np.indices(scene.valid.shape).T - centre).sum(axis=2).T
    cloud = scene.valid & (apart <= np.percentile(apart[scene.valid], 5))
    values, ground = scene.values.copy(), scene.values[scene.valid.ravel()]
    white = np.percentile(ground, 99, axis=0) + 5 * ground.std(axis=0)
    values[cloud.ravel()] = white * rng.normal(1, 0.02, (cloud.sum(), 1))
    with tempfile.TemporaryDirectory() as temporary:
        changed = with_pixels(scene, values, Path(temporary))
        changed.truth = np.where(ndimage.maximum_filter(cloud, 5), 0, scene.truth)
        draws = {
            "5 points": changed.per_class(5, rng),
            "20 points": changed.per_class(20, rng),
            "polygons": changed.polygons(3, rng),
        }
        figures = {}
        for name, draw in draws.items():
            _, confidence = changed.classify(classify_by_bagging, draw.labels)
            figures[f"In cloud, {name}"] = 100 * np.median(confidence[cloud])
            figures[f"Elsewhere, {name}"] = 100 * np.median(confidence[scene.valid & ~cloud])
    return figures


def with_pixels(scene, values, folder):
    """The scene with other (pixels, bands) values, saved in `folder`."""
    bands = np.where(scene.valid, values.T.reshape(-1, *scene.valid.shape), np.nan)
    write(folder / "changed.tif", bands, [], scene.geotransform)
    return scene.with_values(values, Image([folder / "changed.tif"]))


def without_labels(folder, seed):
    """As many clusters as classes, matched to them one to one."""
    scene = load(folder)
    settings = BkmSvmSettings(len(scene.codes), seed=seed)
    return {
        f"CONTEXT={context}": scene.cluster_accuracy(
            scene.classify(classify_by_bkm_svm, None, replace(settings, context=context))[0]
        )
        for context in ("off", "auto")
    }


def rough_accuracy(folder, seed):
    """Whether the log's range holds the map's accuracy, where it gives one."""
    scene, figures = load(folder), {}
    for name, draw in (("Points", scene.per_class), ("Polygons", scene.polygons)):
        drawn, log = draw(5 if name == "Points" else 3, np.random.default_rng(seed)), Log()
        classes, _ = scene.classify(partial(classify_by_bagging, feedback=log), drawn.labels)
        found = re.search(r"between (\d+)% and (\d+)%", log.text)
        accuracy = round(scene.accuracy(classes, drawn.pixels))
        figures[f"{name}: given"] = 100 * bool(found)
        figures[f"{name}: holds"] = (
            100 * (int(found[1]) <= accuracy <= int(found[2])) if found else np.nan
        )
    return figures


class Log(Feedback):
    text = ""

    def info(self, message):
        self.text += message

    warn = info


TRIALS = {
    "range": rough_accuracy,
    "objects": small_objects,
    "many": after_many_labels,
    "cloud": unmasked_cloud,
    "clusters": without_labels,
}


def main():
    parser = arguments(__doc__)
    parser.add_argument("--only", choices=TRIALS)
    options = parser.parse_args()
    for name in [options.only] if options.only else TRIALS:
        results = over_draws(TRIALS[name], scene_folders(options), options)
        print_table(name.capitalize(), {**results, "mean": means(results)})


if __name__ == "__main__":
    main()
