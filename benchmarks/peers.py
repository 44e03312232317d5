"""The classifiers that dzetsaka, SCP and EnMAP-Box offer, as scikit-learn has them."""

import numpy as np
from scipy import ndimage
from sklearn.ensemble import RandomForestClassifier
from sklearn.svm import SVC

# Only whole polygons reach this, and an SVM would take minutes on all their pixels.
MAX_PIXELS_PER_CLASS = 500


def peer_maps(scene, draw, seed):
    maps = {}
    for name, learner in (("RF", RandomForestClassifier(100, random_state=seed)), ("SVM", svm())):
        maps[name] = peer_map(scene, draw, learner)
        maps[f"{name} + majority"] = majority_filter(maps[name], scene.codes)
    return maps


def svm():
    return SVC(C=100)


def peer_map(scene, draw, learner):
    x = scene.values[scene.valid.ravel()]
    mean, spread = x.mean(axis=0), x.std(axis=0)
    order = np.random.default_rng(0).permutation(len(draw.pixels))
    kept = np.concatenate(
        [order[draw.classes[order] == code][:MAX_PIXELS_PER_CLASS] for code in scene.codes]
    )
    learner.fit((scene.values[draw.pixels[kept]] - mean) / spread, draw.classes[kept])
    classes = np.zeros_like(scene.truth)
    classes[scene.valid] = learner.predict((x - mean) / spread)
    return classes


def majority_filter(classes, codes):
    window = np.ones((5, 5), int)
    votes = [ndimage.convolve((classes == code).astype(int), window) for code in codes]
    return codes[np.argmax(votes, axis=0)]
