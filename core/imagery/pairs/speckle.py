"""Tells radar by its speckle, which grows with the signal until a logarithm evens it out."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..sampling.scene import Scene

# The usual log ratio of nearby pixels is 0.25 or more in four-look radar, and under 0.15 in photos.
_LEAST_SPECKLE = 0.2
_DRAWN_PIXELS = 2000
# Noise would rule the logarithm of dark water, so this share of the median is added.
_FLOOR = 0.1


def log_floors(dates: Sequence[Scene], settings: Sequence[str]) -> list[np.ndarray | None]:
    """For each date, what to add to its bands before their logarithm is taken, or None for none.

    Dates with the same bands are of one sensor, and are treated alike.
    """
    floors, speckle = zip(*map(_floors_and_speckle, dates))
    if len({tuple(band.common_name for band in each.stack.bands) for each in dates}) == 1:
        speckle = (np.mean(speckle),) * len(dates)
    least = {"auto": _LEAST_SPECKLE, "on": -1, "off": np.inf}
    is_taken = [strength > least[setting] for strength, setting in zip(speckle, settings)]
    return [own if taken else None for own, taken in zip(floors, is_taken)]


def logarithms(values: np.ndarray, floors: np.ndarray) -> np.ndarray:
    """The logarithms of (bands, rows, columns), after each band's floor is added."""
    return np.log(np.maximum(values, 0) + floors[:, None, None])


def _floors_and_speckle(date: Scene) -> tuple[np.ndarray | None, float]:
    """Each band's floor, or None if there can be no logarithm, and the strength of the speckle."""
    blocks, valid = date.sample.draw(_DRAWN_PIXELS).neighbourhoods()
    darkest, median = np.percentile(blocks[:, :, 1, 1], [1, 50], axis=1)
    if (darkest < 0).any() or (median <= 0).any():  # such as decibels, which are logarithms
        return None, 0
    floors = (_FLOOR * median).astype(np.float32)
    # Other noise fades in bright places, so those are where to look.
    brightness = (blocks / median[:, None, None, None]).mean(axis=(0, 2, 3))
    is_bright = valid.all(axis=(1, 2)) & (brightness >= np.quantile(brightness, 0.8))
    ratios = np.abs(np.diff(logarithms(blocks[:, is_bright][:, :, [0, 2], [0, 2]], floors)))
    return floors, float(np.median(ratios)) if ratios.size else 0
