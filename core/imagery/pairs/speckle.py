"""Tells radar by its speckle, which grows with the signal until a logarithm evens it out."""

from __future__ import annotations

import numpy as np

from ..sampling import ImageSample

# The usual log ratio of nearby pixels is 0.25 or more in four-look radar, and under 0.15 in photos.
_LEAST_SPECKLE = 0.2
_DRAWN_PIXELS = 2000
# Zero has no logarithm, so this share of the median is added.
_FLOOR = 0.01


def log_floors(sample: ImageSample, setting: str) -> np.ndarray | None:
    """What to add to each band before its logarithm is taken, or None to leave it as it is."""
    if setting == "off":
        return None
    blocks, valid = sample.draw(_DRAWN_PIXELS).neighbourhoods()
    darkest, median = np.percentile(blocks[:, :, 1, 1], [1, 50], axis=1)
    if (darkest < 0).any() or (median <= 0).any():  # such as decibels, which are logarithms
        return None
    floors = (_FLOOR * median).astype(np.float32)
    # Other noise fades in bright places, so those are where to look.
    brightness = (blocks / median[:, None, None, None]).mean(axis=(0, 2, 3))
    is_bright = valid.all(axis=(1, 2)) & (brightness >= np.quantile(brightness, 0.8))
    ratios = np.abs(np.diff(logarithms(blocks[:, is_bright][:, :, [0, 2], [0, 2]], floors)))
    is_speckled = bool(ratios.size) and np.median(ratios) > _LEAST_SPECKLE
    return floors if is_speckled or setting == "on" else None


def logarithms(values: np.ndarray, floors: np.ndarray) -> np.ndarray:
    """Of (bands, rows, columns)."""
    return np.log(np.maximum(values, 0) + floors[:, None, None])
