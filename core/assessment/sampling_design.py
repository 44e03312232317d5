"""A stratified random sample of a class map."""

from __future__ import annotations

import numpy as np

from ..labels.grouping import apportion, places_in_group
from ..mapping.class_map import Census, ClassMap
from ..runtime.feedback import Progress


def allocate(areas: np.ndarray, pixels: np.ndarray, count: int, minimum: int) -> np.ndarray:
    """Each class's number of points: by area, above the `minimum`, and at most its `pixels`."""
    quotas = pixels.copy()
    full = pixels == 0
    while not full.all():
        quotas[~full] = apportion(areas[~full], max(count - quotas[full].sum(), 0), minimum)
        if (quotas <= pixels).all():
            break
        full |= quotas > pixels
        quotas = np.minimum(quotas, pixels)
    return quotas


def draw_pixels(
    source: ClassMap,
    census: Census,
    quotas: np.ndarray,
    rng: np.random.Generator,
    progress: Progress,
) -> np.ndarray:
    """Draws each class's quota of pixels, as (3, points): row, column and class.

    Every pixel gets a random key, and the smallest keys win. Larger pixels get smaller keys.
    """
    keys = np.empty(0)
    drawn = np.empty((3, 0), int)
    to_beat = np.where(quotas > 0, np.inf, 0)
    for window, values in source.chunks(progress):
        new_keys = (rng.standard_exponential(window.shape) / source.ground_area.of(window)).ravel()
        places = np.flatnonzero(~np.isnan(values))
        classes = census.positions(values.ravel()[places])
        promising = new_keys[places] < to_beat[classes]
        places = places[promising]
        classes = classes[promising]
        rows, columns = np.divmod(places, window.columns)
        keys = np.append(keys, new_keys[places])
        drawn = np.hstack([drawn, [rows + window.row, columns + window.column, classes]])
        order = np.argsort(keys)
        ranks = places_in_group(drawn[2, order])
        limits = quotas[drawn[2, order]]
        last = order[ranks == limits - 1]
        to_beat[drawn[2, last]] = keys[last]
        keys = keys[order[ranks < limits]]
        drawn = drawn[:, order[ranks < limits]]
    return drawn
