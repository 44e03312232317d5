"""Lets a label count for more on the pixels that lie near it on the map.

A label says much of its own field, and a class labelled in one corner may be rare elsewhere.
This guides the first guesses for unlabelled pixels, and so reaches further than the anchors do.
"""

from __future__ import annotations

import numpy as np

from ...model.kernel import kernel, mutual_kernel
from ...runtime.arrays import distances
from ..samples import Samples
from .kernel_ridge import label_noise, solve

# A label keeps this share of its say far away.
_FAR_SHARE = 0.5
# It loses the rest over so many of the usual gaps between labels.
_REACH = 6


def nearness_scores(
    labelled: Samples, places: np.ndarray, pool: np.ndarray, pool_places: np.ndarray
) -> np.ndarray:
    """(classes, pool): how a regression's scores change once near labels count for more.

    `places` and `pool_places` are the (samples, 2) rows and columns of the pixels.
    """
    places = places.astype(float)
    apart = distances(places, places)
    groups = labelled.groups
    usual_gap = np.median(np.where(groups[:, None] == groups, np.inf, apart).min(axis=1))

    def spatial_kernel(pixels_apart: np.ndarray) -> np.ndarray:
        return _FAR_SHARE + (1 - _FAR_SHARE) * np.exp(-pixels_apart / (_REACH * usual_gap))

    def scores(among_labels: np.ndarray, with_pool: np.ndarray) -> np.ndarray:
        return solve(among_labels, label_noise(labelled), labelled.targets) @ (with_pool + 1)

    among_labels = mutual_kernel(labelled.x)
    with_pool = kernel(labelled.x, pool)
    pool_nearness = spatial_kernel(distances(places, pool_places.astype(float)))
    with_nearness = scores(among_labels * spatial_kernel(apart), with_pool * pool_nearness)
    return with_nearness - scores(among_labels, with_pool)
