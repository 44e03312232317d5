"""Perona–Malik diffusion: smoothing that stops at edges."""

from __future__ import annotations

import numpy as np

from ..runtime.arrays import squared_length
from .flat_tiles import pairs

# With this share of their difference, a pixel and two like neighbours end at their mean.
_RATE = np.float32(1 / 3)


# So sensitive that any difference is an edge.
SEALED = np.finfo(np.float32).max


def diffuse(
    channels: np.ndarray, sensitivity: np.ndarray, width: int, length: int, edge: float
) -> None:
    """One step, in place: mixes each pixel with like ones, along rows and then along columns.

    Args:
        channels: (channels, pixels), a flattened tile.
        sensitivity: (pixels,). A SEALED pixel does not mix at all.
        width: the tile's columns.
        length: how many pixels apart the two are.
        edge: two pixels mix at half strength where their squared difference, times the greater
            of their sensitivities, is this.
    """
    squared_edge = np.float32(edge * edge)
    for step in (length, length * width):
        # A piece's flow waits until the next piece has read the values that it changes.
        waiting: list[tuple[slice, slice, np.ndarray]] = []
        for here, there in pairs(len(sensitivity), step):
            flow = channels[:, there] - channels[:, here]
            contrast = squared_length(flow)
            with np.errstate(over="ignore"):
                contrast *= np.maximum(sensitivity[here], sensitivity[there])
                # Perona and Malik's conductance 1 / (1 + x²), with x the contrast over the edge.
                resistance = np.square(contrast, out=contrast)
            resistance += squared_edge
            flow *= np.divide(_RATE * squared_edge, resistance, out=resistance)
            if waiting:
                _exchange(channels, *waiting.pop())
            waiting.append((here, there, flow))
        if waiting:
            _exchange(channels, *waiting.pop())


def _exchange(channels: np.ndarray, here: slice, there: slice, flow: np.ndarray) -> None:
    channels[:, there] -= flow
    channels[:, here] += flow
