"""Examples of change so stark that it counts, though no sampled window holds its kind."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from ...features.space import FeatureSpace, sampled_features
from ...imagery.pairs.pair import Pair
from ...imagery.sampling.sampled_windows import ImageSample, PixelSample
from ...imagery.sampling.scene import Scene
from ...runtime.feedback import Progress

# The sides, in pixels, of the window and of each painted patch.
_SIDE = 84
_PATCH = 7
_EXAMPLES = 36
# The later date of each patch is moved by so many of its bands' standard deviations.
_LEAST_MOVE = 1.5
_MOST_MOVE = 20.0
# An example's magnitude is at least so many times the threshold.
_STARK = 2.0


def stark_change(
    pair: Pair, scene: Scene, space: FeatureSpace, threshold: float, progress: Progress
) -> np.ndarray:
    """Made-up (channels, examples) of change, from patches painted on one window's later date."""
    sample = scene.sample
    rng = np.random.default_rng(0)
    fullest = int(np.argmax([valid[:_SIDE, :_SIDE].sum() for valid in sample.valid]))
    valid = sample.valid[fullest][:_SIDE, :_SIDE]
    window = replace(sample.windows[fullest], rows=len(valid), columns=valid.shape[1])
    dates = sample.values[fullest][: pair.differences.start, :_SIDE, :_SIDE]
    spreads = np.nanstd(scene.pixels[pair.dates.earlier : len(dates)], axis=1)
    middle = _PATCH // 2
    spacing = 2 * _PATCH
    corners = np.argwhere(valid[middle::spacing, middle::spacing]) * spacing
    rows, columns = (corners + middle).T

    copies = []
    picks = []
    rounds = math.ceil(_EXAMPLES / len(corners)) if len(corners) else 0
    for _ in range(rounds):
        painted = _painted(dates, corners, spreads, rng)
        values = np.vstack([painted, pair.comparison.layers(painted, valid)])
        is_stark = values[-1, rows, columns] > _STARK * threshold
        if is_stark.any():
            copies.append(values)
            picks.append((rows[is_stark], columns[is_stark]))
    if not copies:
        return space.pool_features.channels[:, :0]
    made_up = ImageSample([window] * len(copies), copies, [valid] * len(copies))
    return sampled_features(scene, PixelSample(made_up, picks), space.extractor, progress).channels


def _painted(
    dates: np.ndarray, corners: np.ndarray, spreads: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """The last bands, whose `spreads` are given, are moved in a patch at each of the `corners`."""
    painted = dates.copy()
    for row, column in corners:
        direction = rng.normal(size=len(spreads))
        length = np.exp(rng.uniform(np.log(_LEAST_MOVE), np.log(_MOST_MOVE)))
        move = length * spreads * direction / np.sqrt(np.mean(direction**2))
        patch = painted[-len(spreads) :, row : row + _PATCH, column : column + _PATCH]
        patch += move[:, None, None]
    return painted
