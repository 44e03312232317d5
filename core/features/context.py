"""Context features: each pixel in its surroundings, from the pixel alone to a field's width.

1. The bands are scaled, and their long tails pulled in.
2. They are rotated to a few components, and a channel of texture joins them.
3. Steps of Perona–Malik diffusion smooth the channels within fields, ever further.
4. The channels are kept as they are after some numbers of steps, one stage after another.

`context_fitting.py` finds the numbers that these steps need.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..runtime.arrays import affine, piece_size
from .diffusion import SEALED, diffuse
from .scaling import BandScaling, compress_tails
from .structure import STRUCTURE_REACH, coherence, contrasts, roughness


@dataclass(frozen=True)
class DiffusionStep:
    """Mixes pixels that are `length` apart, unless their squared difference nears `edge`."""

    length: int
    edge: float


@dataclass(frozen=True)
class ContextFeatures:
    """The `Features` of `CONTEXT=auto`.

    Attributes:
        scaling: brings the bands to a common scale.
        components: (components, bands + 1), with a bias last.
        texture_floor, texture_gain: texture is `gain * log(floor + roughness)`.
        steps: the diffusion's steps, in order.
        line_coherence: the coherence at which a pixel counts as half on a line.
        line_sensitivity: how much more sensitive to edges a pixel on a line is.
        stages: after how many steps the channels are kept, in rising order.
    """

    scaling: BandScaling
    components: np.ndarray
    texture_floor: float
    texture_gain: float
    steps: tuple[DiffusionStep, ...]
    line_coherence: float
    line_sensitivity: float
    stages: tuple[int, ...]

    @property
    def halo(self) -> int:
        """How many pixels a tile needs on each side."""
        return self.reach(self.stages[-1]) + STRUCTURE_REACH

    @property
    def channel_count(self) -> int:
        """How many channels a pixel gets: the components and the texture, at each stage."""
        return len(self.stages) * (len(self.components) + 1)

    def reach(self, steps: int) -> int:
        """How many pixels away the first `steps` steps look."""
        return sum(step.length for step in self.steps[:steps])

    def of_pixels(self, pixels: np.ndarray) -> np.ndarray:
        """The (components + 1, pixels) layers, with the last row left empty for the texture."""
        channels = np.empty((len(self.components) + 1, pixels.shape[1]), np.float32)
        step = piece_size(len(pixels))
        for start in range(0, pixels.shape[1], step):
            piece = slice(start, start + step)
            scores = compress_tails(self.scaling.apply(pixels[:, piece]))
            channels[:-1, piece] = affine(self.components, scores)
        return channels

    def channels(self, layers: np.ndarray, valid: np.ndarray) -> np.ndarray:
        """The channels of every stage, inside the halo. The `layers` are smoothed in place."""
        channels = layers
        rows, width = valid.shape
        valid = valid.ravel()
        inner = slice(self.halo, -self.halo)
        differences = contrasts(channels[:-1], valid, width)
        channels[-1] = self._texture(roughness(differences, valid, width))
        sensitivity = self._sensitivity(coherence(differences, valid, width, self.steps[0].edge))
        sensitivity[~valid] = SEALED
        del differences  # before the stages take their memory

        stages = np.empty(
            (len(self.stages), len(channels), rows - 2 * self.halo, width - 2 * self.halo),
            np.float32,
        )
        for stage, done, wanted in zip(stages, (0, *self.stages), self.stages):
            for number, step in enumerate(self.steps[done:wanted], done):
                # The outer rows that earlier steps have spoiled are of no more use.
                spoiled = (STRUCTURE_REACH + self.reach(number)) * width
                kept = slice(spoiled, len(valid) - spoiled)
                diffuse(channels[:, kept], sensitivity[kept], width, step.length, step.edge)
            stage[:] = channels.reshape(-1, rows, width)[:, inner, inner]
        return stages.reshape(len(stages) * len(channels), -1)

    def _texture(self, rough: np.ndarray) -> np.ndarray:
        return np.log(rough + np.float32(self.texture_floor)) * np.float32(self.texture_gain)

    def _sensitivity(self, coherent: np.ndarray) -> np.ndarray:
        """1 where the image changes alike in all directions, and more beside a road or river."""
        odds_of_a_line = np.square(np.square(coherent / self.line_coherence))
        return 1 + self.line_sensitivity * odds_of_a_line / (1 + odds_of_a_line)
