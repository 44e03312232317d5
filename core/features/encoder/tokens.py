"""The network's tokens for one window, each computed only once."""

from __future__ import annotations

import hashlib
from typing import NamedTuple

import numpy as np

from .dinov2 import PATCH, WIDTH, bicubic
from .token_cache import TokenCache
from .weights import SHA256, load_network

PATCHES = 20  # along a window's side
# A token's largest possible value fills a byte, and the square root keeps the small ones precise.
_BYTE_PER_ROOT = np.float32(127 / WIDTH**0.25)
# Change the number with anything that changes the tokens of the same pixels.
_RECIPE = f"{SHA256} 1".encode()


class Picture(NamedTuple):
    """A window's (3, rows, columns) bytes, which are 0 where a pixel is not `valid`."""

    colours: np.ndarray
    valid: np.ndarray
    is_turned: bool


def tokens_of(picture: Picture, cache: TokenCache) -> np.ndarray:
    """The `picture`'s (rows, columns, WIDTH) tokens, which are 0 in a patch with no valid pixel."""
    if not picture.valid.any():
        return np.zeros((PATCHES, PATCHES, WIDTH), np.float32)
    digest = hashlib.sha256(_RECIPE + bytes([picture.is_turned]))
    digest.update(picture.colours.tobytes() + np.packbits(picture.valid).tobytes())
    stored = cache.get(digest.hexdigest(), PATCHES**2 * WIDTH)
    if stored is None:
        tokens = _encoded(picture)
        signed_roots = np.sign(tokens) * np.sqrt(np.abs(tokens))
        stored = np.round(signed_roots * _BYTE_PER_ROOT).astype(np.int8)
        cache.put(digest.hexdigest(), stored)
    roots = stored.reshape(PATCHES, PATCHES, WIDTH) / _BYTE_PER_ROOT
    return roots * np.abs(roots)


def square_sums(values: np.ndarray, count: int) -> np.ndarray:
    """The sums over `count` by `count` squares of the last two axes."""
    rows = values.reshape(*values.shape[:-2], count, -1, values.shape[-1]).sum(-2, np.float32)
    return rows.reshape(*rows.shape[:-1], count, -1).sum(-1)


def _encoded(picture: Picture) -> np.ndarray:
    """Runs the network. A missing pixel takes its patch's mean colour, so it shows as no edge."""
    order = slice(None, None, -1 if picture.is_turned else 1)
    colours = picture.colours[:, order, order]
    valid = picture.valid[order, order]
    counts = square_sums(valid, PATCHES)
    side = len(valid) // PATCHES
    means = square_sums(colours, PATCHES) / np.maximum(counts, 1)
    means[:, counts == 0] = means[:, counts > 0].mean(axis=1, keepdims=True)
    imputed = np.where(valid, colours, means.repeat(side, axis=1).repeat(side, axis=2)) / 255
    resizing = bicubic(len(valid), PATCHES * PATCH)
    tokens = np.zeros((PATCHES, PATCHES, WIDTH), np.float32)
    tokens[counts > 0] = load_network().encode(resizing @ imputed @ resizing.T, counts > 0)
    return tokens[order, order]
