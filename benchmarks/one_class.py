"""The F1 of each class that covers over 2% of a scene's truth, from presences alone.

It also adds a first absence to 20 presences: at random, and on a pixel that was wrongly found.
"""

import numpy as np
from scenes import arguments, load, means, over_draws, print_table, scene_folders

from semilabel.core import LiveMap, OneClassSettings

LEAST_SHARE = 0.02


def trial(folder, seed):
    scene, rng = load(folder), np.random.default_rng(seed)
    draws, scores = {count: scene.per_class(count, rng) for count in (10, 20)}, {}
    with LiveMap(scene.image, OneClassSettings(), threads=1) as live:

        def score(name, code, draw, absences=()):
            presences = draw.pixels[draw.classes == code]
            pixels = np.array([*presences, *absences])
            values = [1] * len(presences) + [2] * len(absences)
            live.update(scene.points(pixels, values).labels)
            found = live.read(0, 0, *scene.truth.shape) == 1
            tested = scene.tested(pixels)
            mapped, true = found[tested], (scene.truth == code)[tested]
            scores.setdefault(name, []).append(
                200 * (mapped & true).sum() / (mapped.sum() + true.sum())
            )
            return found

        for code in scene.codes:
            if (scene.truth == code).sum() > LEAST_SHARE * (scene.truth > 0).sum():
                score("10 presences", code, draws[10])
                found = score("20 presences", code, draws[20])
                others = (scene.truth > 0) & (scene.truth != code)
                wrong = others & found if (others & found).any() else others
                for name, places in (("and any absence", others), ("or one on an error", wrong)):
                    score(name, code, draws[20], [rng.choice(np.flatnonzero(places))])
    return {name: np.mean(each) for name, each in scores.items()}


if __name__ == "__main__":
    options = arguments(__doc__).parse_args()
    results = over_draws(trial, scene_folders(options), options)
    print_table("One class", {**results, "mean": means(results)})
