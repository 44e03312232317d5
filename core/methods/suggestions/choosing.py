"""Chooses the pixels whose labels would tell most."""

from __future__ import annotations

import numpy as np

from ...runtime.arrays import Advance, clip_below, distances, ignore_progress

# Keeps a share of attention on pixels that the model is sure of, and may be wrong about.
LEAST_UNCERTAINTY = 0.05
# A pixel with twice the usual contrast is half as clear. The power makes that nearly a threshold.
UNCLEAR_CONTRAST = 2.0
CLARITY_STEEPNESS = 8


def uncertainty(posteriors: np.ndarray) -> np.ndarray:
    """One minus the winner's lead over the runner-up, from (classes, pixels)."""
    runner_up, winner = np.sort(posteriors, axis=0)[-2:]
    return 1 - (winner - runner_up) + LEAST_UNCERTAINTY


def contrast(neighbourhoods: np.ndarray, valid: np.ndarray) -> np.ndarray:
    """How much the image changes across each pixel, or the pixel stands out; infinite by nodata.

    `neighbourhoods` is (bands, pixels, 3, 3), and `valid` is (pixels, 3, 3).
    """
    rows, columns = neighbourhoods.mean(axis=3), neighbourhoods.mean(axis=2)
    changes = (
        rows[..., 2] - rows[..., 0],
        columns[..., 2] - columns[..., 0],
        neighbourhoods[..., 1, 1] - rows.mean(axis=2),
    )
    return np.where(valid.all(axis=(1, 2)), np.sqrt(np.square(changes).sum(axis=(0, 1))), np.inf)


def clarity(contrasts: np.ndarray, usual: float) -> np.ndarray:
    """How clear each pixel's class is to a person: near 1 in an even patch, near 0 on an edge."""
    return 1 / (1 + (contrasts / (UNCLEAR_CONTRAST * usual)) ** CLARITY_STEEPNESS) + 1e-6


def facility_location(
    candidates: np.ndarray,
    merit: np.ndarray,
    image: np.ndarray,
    demand: np.ndarray,
    known: np.ndarray,
    count: int,
    advance: Advance = ignore_progress,
) -> list[int]:
    """Indices of up to `count` candidates, best first. Feature arrays are (samples, features).

    Each greedy pick brings a label closest to the most `image` pixels, which count
    by their `demand`. Pixels near a `known` label, or an earlier pick, have little to gain.
    """
    gaps = distances(candidates, image)
    nearest = distances(image, known).min(axis=1) if len(known) else gaps.max(axis=0)
    demand = demand.astype(np.float32)
    chosen: list[int] = []
    while len(chosen) < min(count, len(candidates)):
        gains = (clip_below(nearest - gaps, 0) @ demand + 1e-6) * merit
        gains[chosen] = -1
        chosen.append(int(gains.argmax()))
        nearest = np.minimum(nearest, gaps[chosen[-1]])
        advance(len(chosen) / count)
    return chosen
