"""The classifiers that dzetsaka, SCP and EnMAP-Box offer, as scikit-learn has them."""

from functools import lru_cache

import numpy as np
from scipy import ndimage
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.svm import SVC

# Only whole polygons reach this, and an SVM would take minutes on all their pixels.
MAX_PIXELS_PER_CLASS = 500


def peer_maps(scene, draw, seed):
    forest = RandomForestClassifier(100, random_state=seed)
    return {
        "Forest + majority": majority_filter(peer_map(scene, draw, forest), scene.codes),
        "SVM + majority": majority_filter(peer_map(scene, draw, svm()), scene.codes),
        "Forest on filters": peer_map(scene, draw, forest, filters(scene)),
    }


@lru_cache(1)
def filters(scene):
    """After ilastik: the bands, two Gaussian blurs, and the local standard deviation."""
    bands = standardised(scene, scene.values)
    base = bands
    if bands.shape[1] > 16:
        base = PCA(16, random_state=0).fit(bands[scene.valid.ravel()]).transform(bands)
    layers = base.T.reshape(-1, *scene.truth.shape)

    def blurred(values, sigma):
        weights = ndimage.gaussian_filter(scene.valid.astype(np.float32), sigma)
        return ndimage.gaussian_filter(values * scene.valid, (0, sigma, sigma)) / (weights + 1e-6)

    near = blurred(layers, 1.5)
    spread = np.sqrt(np.maximum(blurred(layers**2, 1.5) - near**2, 0))
    filtered = np.vstack([near, blurred(layers, 5), spread]).reshape(3 * len(layers), -1).T
    return np.hstack([base if bands.shape[1] > 30 else bands, filtered])


def standardised(scene, values):
    known = values[scene.valid.ravel()]
    return (values - known.mean(axis=0)) / np.maximum(known.std(axis=0), 1e-9)


def svm():
    return SVC(C=100)


def peer_map(scene, draw, learner, features=None):
    x = standardised(scene, scene.values) if features is None else features
    order = np.random.default_rng(0).permutation(len(draw.pixels))
    kept = np.concatenate(
        [order[draw.classes[order] == code][:MAX_PIXELS_PER_CLASS] for code in scene.codes]
    )
    learner.fit(x[draw.pixels[kept]], draw.classes[kept])
    classes = np.zeros_like(scene.truth)
    classes[scene.valid] = learner.predict(x[scene.valid.ravel()])
    return classes


def majority_filter(classes, codes):
    window = np.ones((5, 5), int)
    votes = [ndimage.convolve((classes == code).astype(int), window) for code in codes]
    return codes[np.argmax(votes, axis=0)]
