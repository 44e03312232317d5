"""The few array operations that prediction is made of."""

from __future__ import annotations

from typing import Callable

import numpy as np

Advance = Callable[[float], None]

_PIECE_VALUES = 2**19
_WIDEST_PRODUCT = 256
# OpenBLAS starts its own threads above this many multiplications, and they would fight ours.
_SINGLE_THREAD_PRODUCT = 2**18


def ignore_progress(fraction: float) -> None:
    """The `Advance` of a caller that shows no progress."""


def piece_size(layers: int) -> int:
    """How many pixels to work on at a time, so that an array of `layers` stays in the cache."""
    return _WIDEST_PRODUCT * min(max(_PIECE_VALUES // layers // _WIDEST_PRODUCT, 1), 64)


def multiply(matrix: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    """`matrix @ pixels` in float32, as many products too small for BLAS to start threads."""
    features, count = pixels.shape
    if count % _WIDEST_PRODUCT:
        padded = np.pad(pixels, ((0, 0), (0, -count % _WIDEST_PRODUCT)))
        return multiply(matrix, padded)[:, :count]
    width = _WIDEST_PRODUCT
    while width > 16 and matrix.size * width > _SINGLE_THREAD_PRODUCT:
        width //= 2
    result = np.empty((len(matrix), count), np.float32)
    np.matmul(
        matrix.astype(np.float32, copy=False),
        pixels.astype(np.float32, copy=False).reshape(features, -1, width).swapaxes(0, 1),
        out=result.reshape(len(matrix), -1, width).swapaxes(0, 1),
    )
    return result


def affine(weights: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    """Like `multiply`, with the last column of `weights` as a bias."""
    if len(weights) > len(pixels):  # a row of ones then costs less than adding the bias
        return multiply(weights, np.vstack([pixels, np.ones((1, pixels.shape[1]), np.float32)]))
    result = multiply(weights[:, :-1], pixels)
    result += weights[:, -1:]
    return result


def clip_below(values: np.ndarray, floor: float) -> np.ndarray:
    """Clips from below, in place. numpy is three times faster with a row than with a scalar."""
    return np.maximum(values, np.full(values.shape[-1], floor, values.dtype), out=values)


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


def distances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Euclidean distances between the rows of two (samples, features) arrays."""
    squared = first @ (-2 * second.T)
    squared += np.einsum("ij,ij->i", first, first)[:, None]
    squared += np.einsum("ij,ij->i", second, second)
    return np.sqrt(clip_below(squared, 0), out=squared)


def places_in_group(groups: np.ndarray) -> np.ndarray:
    """For each item, how many earlier items belong to its group."""
    order = np.argsort(groups, kind="stable")
    ordered = groups[order]
    places = np.empty(len(groups), int)
    places[order] = np.arange(len(groups)) - np.searchsorted(ordered, ordered)
    return places


def spread_evenly(
    classes: np.ndarray, groups: np.ndarray, count: int, rng: np.random.Generator
) -> np.ndarray:
    """Indices of at most `count` samples, taking turns between classes and between groups."""
    order = rng.permutation(len(classes))
    order = order[np.argsort(places_in_group(groups[order]), kind="stable")]
    order = order[np.argsort(places_in_group(classes[order]), kind="stable")]
    return np.sort(order[:count])


def apportion(sizes: np.ndarray, total: int, minimum: int) -> np.ndarray:
    """Shares `total` in proportion to `sizes`, with at least `minimum` each, whatever the total."""
    at_minimum = np.zeros(len(sizes), bool)
    while not at_minimum.all():
        rest = total - minimum * at_minimum.sum()
        exact = np.where(at_minimum, minimum, rest * sizes / sizes[~at_minimum].sum())
        if (exact >= minimum).all():
            shares = exact.astype(int)
            shares[np.argsort(shares - exact, kind="stable")[: total - shares.sum()]] += 1
            return shares
        at_minimum |= exact < minimum
    return np.full(len(sizes), minimum)
