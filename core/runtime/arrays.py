"""The few array operations that prediction is made of."""

from __future__ import annotations

from typing import Callable

import numpy as np

Advance = Callable[[float], None]

_PIECE_VALUES = 2**19
_PIXEL_MULTIPLE = 256


def ignore_progress(fraction: float) -> None:
    """The `Advance` of a caller that shows no progress."""


def piece_size(layers: int) -> int:
    """How many pixels to work on at a time, so that an array of `layers` stays in the cache."""
    return _PIXEL_MULTIPLE * min(max(_PIECE_VALUES // layers // _PIXEL_MULTIPLE, 1), 256)


def multiply(matrix: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    """`matrix @ pixels` in float32, unless the pixels are in float64."""
    precision = np.float64 if pixels.dtype == np.float64 else np.float32
    return matrix.astype(precision, copy=False) @ pixels.astype(precision, copy=False)


def affine(weights: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    """`weights[:, :-1] @ pixels`, plus the last column of `weights` as a bias."""
    if len(weights) > len(pixels):  # a row of ones then costs less than adding the bias
        return multiply(weights, np.vstack([pixels, np.ones((1, pixels.shape[1]), np.float32)]))
    result = multiply(weights[:, :-1], pixels)
    result += weights[:, -1:]
    return result


def clip_below(values: np.ndarray, floor: float) -> np.ndarray:
    """Clips from below, in place. numpy is three times faster with a row than with a scalar."""
    return np.maximum(values, np.full(values.shape[-1], floor, values.dtype), out=values)


def clip(values: np.ndarray, floor: float, ceiling: float) -> np.ndarray:
    """Clips `values` between `floor` and `ceiling`, in place."""
    row = np.full(values.shape[-1], ceiling, values.dtype)
    return np.minimum(clip_below(values, floor), row, out=values)


def softmax(scores: np.ndarray) -> np.ndarray:
    """Posteriors from (classes, pixels) scores."""
    odds = np.exp(clip_below(scores - scores.max(axis=0), -60))
    odds /= odds.sum(axis=0)
    return odds


def winners(scores: np.ndarray) -> np.ndarray:
    """`scores.argmax(axis=0)` for up to 255 classes, several times faster."""
    countdown = np.arange(len(scores), 0, -1, dtype=np.uint8)[:, None]
    first_best = ((scores == scores.max(axis=0)) * countdown).max(axis=0)
    return len(scores) - np.maximum(first_best, 1)


def squared_length(vectors: np.ndarray) -> np.ndarray:
    """(pixels,): the squared length of each column of (channels, pixels) `vectors`."""
    return np.einsum("ij,ij->j", vectors, vectors)


def distances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Euclidean distances between the rows of two (samples, features) arrays."""
    squared = first @ (-2 * second.T)
    squared += squared_length(first.T)[:, None]
    squared += squared_length(second.T)
    return np.sqrt(clip_below(squared, 0), out=squared)
