"""The usual ways to detect change, on standardised bands, with Otsu's threshold."""

from functools import lru_cache

import numpy as np
from scenes import read
from scipy import linalg, ndimage, stats
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier

from semilabel.core.methods.change.confident_pixels import otsu_threshold

# The peers are told which pair is radar, and take its logarithm.
RADAR = ("bern",)


@lru_cache(1)
def dates(folder):
    found = []
    for name in ("before.tif", "after.tif"):
        values = read(folder / name).astype(np.float32)
        values = values.reshape(-1, *values.shape[-2:])
        values = np.log1p(values) if folder.name in RADAR else values
        found.append(
            (values - values.mean((1, 2), keepdims=True)) / values.std((1, 2), keepdims=True)
        )
    return found


def differences(before, after):
    if len(before) != len(after):
        before, after = (each.mean(axis=0, keepdims=True) for each in (before, after))
        before, after = before / before.std(), after / after.std()
    return after - before


def ir_mad(before, after):
    """Nielsen (2007): the root of the chi-square of the reweighted MAD variates."""
    pixels, count = np.vstack([before, after]).reshape(len(before) + len(after), -1), len(before)
    weights = np.ones(pixels.shape[1])
    for _ in range(20):
        centred = pixels - np.average(pixels, 1, weights)[:, None]
        covariance = (centred * weights) @ centred.T / weights.sum() + 1e-6 * np.eye(len(pixels))
        first, second = (
            linalg.inv(linalg.sqrtm(each).real)
            for each in (covariance[:count, :count], covariance[count:, count:])
        )
        left, rho, right = linalg.svd(first @ covariance[:count, count:] @ second, False)
        variates = left.T @ first @ centred[:count] - right @ second @ centred[count:]
        chi_square = (variates**2 / (2 * (1 - rho))[:, None]).sum(axis=0)
        weights = stats.chi2.sf(chi_square, len(rho))
    return np.sqrt(chi_square).reshape(before.shape[1:])


def pca_kmeans(magnitude, side=5):
    """Celik (2009): two clusters of each pixel's neighbourhood in the difference image."""
    padded = np.pad(magnitude, side // 2, "reflect")
    blocks = np.lib.stride_tricks.sliding_window_view(padded, (side, side)).reshape(-1, side**2)
    x = PCA(3, random_state=0).fit(blocks[::7]).transform(blocks)
    clusters = KMeans(2, n_init=3, random_state=0).fit(x[::7]).predict(x).reshape(magnitude.shape)
    return clusters == np.argmax([magnitude[clusters == each].mean() for each in (0, 1)])


@lru_cache(1)
def magnitudes(folder):
    return np.linalg.norm(differences(*dates(folder)), axis=0), ir_mad(*dates(folder))


@lru_cache(1)
def unlabelled_maps(folder):
    vector, mad = magnitudes(folder)
    measures = {
        "Change vector, blurred": ndimage.gaussian_filter(vector, 2),
        "IR-MAD": mad,
        "IR-MAD, blurred": ndimage.gaussian_filter(mad, 2),
    }
    maps = {name: each > otsu_threshold(each.ravel()) for name, each in measures.items()}
    return maps | {"PCA and k-means": pca_kmeans(vector)}


def filters(layers):
    near, far = (ndimage.gaussian_filter(layers, (0, sigma, sigma)) for sigma in (1.5, 5))
    spread = np.sqrt((ndimage.gaussian_filter(layers**2, (0, 1.5, 1.5)) - near**2).clip(0))
    return np.vstack([layers, near, far, spread]).reshape(4 * len(layers), -1).T


@lru_cache(1)
def forest_features(folder):
    both = np.vstack(dates(folder))
    changes = np.vstack([both, differences(*dates(folder)), magnitudes(folder)], dtype=np.float32)
    return {"Forest on filters": filters(both), "With change features": filters(changes)}


def forest_maps(folder, draw, seed):
    forest, shape = RandomForestClassifier(100, random_state=seed), dates(folder)[0].shape[1:]
    return {
        name: forest.fit(x[draw.pixels], draw.classes).predict(x).reshape(shape) == 2
        for name, x in forest_features(folder).items()
    }
