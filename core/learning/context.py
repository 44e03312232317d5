"""Views of each pixel in its surroundings, from the pixel alone to about a field's width."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from .arrays import affine, multiply, piece_size
from .diffusion import STRUCTURE_REACH, coherence, contrasts, roughness, smooth
from .scaling import FEATURE_SPREAD, BandScaling, robust_scores

COMPONENTS = 16
DISTANCES = (1, 2, 4, 8, 12, 3)
# Each view: how many smoothing steps, and whether it sees noise-fraction or principal components.
VIEWS = ((0, False), (1, False), (3, False), (3, True), (6, True))
# An edge is this many times the usual contrast of neighbours, and less as the noise is smoothed.
_FIRST_EDGE, _EDGE_DECLINE = 5.0, 0.65
# In a busy image that would erase roads. So where change is coherent, this contrast is an edge
# in any case. For scale, the components' variances add up to 2.
_LINE_COHERENCE, _LINE_EDGE = 0.4, 0.7
_TEXTURE_SPREAD = 0.3
_PRINCIPAL_WHITENING, _NOISE_FRACTION_WHITENING = 0.2, 0.4
_TINY = 1e-4


@dataclass(frozen=True)
class View:
    steps: int
    projection: np.ndarray  # (features, channels + 1)


@dataclass(frozen=True)
class Context:
    """Bands become channels (components and one of texture), which are smoothed step by step."""

    scaling: BandScaling
    components: np.ndarray  # (channels - 1, bands + 1)
    texture_floor: float
    texture_gain: float
    distances: tuple[int, ...]
    edges: tuple[float, ...]
    line_coherence: float
    line_sensitivity: float
    scales: tuple[View, ...]

    @property
    def halo(self) -> int:
        return self.reach(max(view.steps for view in self.scales)) + STRUCTURE_REACH

    def reach(self, steps: int) -> int:
        return sum(self.distances[:steps])

    def views(self, values: np.ndarray, valid: np.ndarray) -> list[np.ndarray]:
        """From (bands, rows, columns) with a halo, (features, pixels) inside it for each view."""
        rows, width = valid.shape
        valid, inner = valid.ravel(), slice(self.halo, -self.halo)
        channels, sensitivity = self._channels(values.reshape(len(values), -1), valid, width)
        done, views = 0, []
        for view in self.scales:
            for step in range(done, view.steps):
                smooth(channels, valid, sensitivity, width, self.distances[step], self.edges[step])
            done = view.steps
            views.append(_projected(view, channels.reshape(-1, rows, width)[:, inner, inner]))
        return views

    def _channels(
        self, pixels: np.ndarray, valid: np.ndarray, width: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """The unsmoothed channels, and each pixel's sensitivity to keep an edge."""
        channels = np.empty((len(self.components) + 1, len(valid)), np.float32)
        components, step = channels[:-1], piece_size(len(pixels))
        for start in range(0, len(valid), step):
            piece = slice(start, start + step)
            components[:, piece] = affine(
                self.components, _compressed(self.scaling, pixels[:, piece])
            )
        found = contrasts(components, valid, width)
        texture = np.log(roughness(found, valid, width) + np.float32(self.texture_floor))
        channels[-1] = texture * np.float32(self.texture_gain)
        lines = np.square(
            np.square(coherence(found, valid, width, self.edges[0]) / self.line_coherence)
        )
        return channels, 1 + self.line_sensitivity * lines / (1 + lines)

    def unsmoothed(self) -> Context:
        """The same views of the pixel alone."""
        return replace(self, scales=tuple(View(0, view.projection) for view in self.scales))

    def standardised(self, samples: Sequence[np.ndarray]) -> tuple[Context, list[np.ndarray]]:
        """Centres and scales each view on its (samples, features), and returns those as well."""
        scales, standard = [], []
        for view, x in zip(self.scales, samples):
            mean = x.mean(axis=0, dtype=float)
            gain = FEATURE_SPREAD / max(np.sqrt(x.var(axis=0, dtype=float).sum()), _TINY)
            projection = view.projection.astype(float)
            projection[:, -1] -= mean
            scales.append(View(view.steps, (projection * gain).astype(np.float32)))
            standard.append(((x - mean) * gain).astype(np.float32))
        return replace(self, scales=tuple(scales)), standard


def fit_context(pixels: np.ndarray, neighbourhoods: np.ndarray, valid: np.ndarray) -> Context:
    """`pixels` is (bands, n). `neighbourhoods` is (bands, n, 3, 3) and `valid` is (n, 3, 3)."""
    scaling = robust_scores(pixels)
    compressed = _compressed(scaling, pixels).astype(float)
    mean, spread = compressed.mean(axis=1), np.maximum(compressed.std(axis=1), _TINY)
    flat, flat_valid = neighbourhoods.reshape(len(pixels), -1), valid.ravel()
    noise = _neighbour_differences(_compressed(scaling, flat), valid) / spread[:, None]
    standard = (compressed - mean[:, None]) / spread[:, None]
    principal, noise_fraction = _components(standard, noise)

    # One set of channels carries both kinds of component, so both are smoothed at the cost of one.
    mixing, strengths, axes = np.linalg.svd(np.vstack([principal, noise_fraction]), False)
    signs = _signs(axes)
    weights = signs * strengths[:, None] * axes / spread
    components = np.column_stack([weights, -weights @ mean]).astype(np.float32)
    by_kind = np.split(mixing * signs.T, 2)

    channels = multiply(components[:, :-1], _compressed(scaling, flat))
    rough = roughness(contrasts(channels, flat_valid, 3), flat_valid, 3)[4::9]
    floor = 0.1 * _usual(rough)
    gain = _TEXTURE_SPREAD / max(float(np.log(rough + floor).std()), 0.5)
    # Neighbours differ in texture too, by about a third of its variance.
    contrast = _usual((_neighbour_differences(channels, valid) ** 2).sum(axis=0))
    contrast += _TEXTURE_SPREAD**2 / 8
    edges = tuple(_FIRST_EDGE * contrast * _EDGE_DECLINE**step for step in range(len(DISTANCES)))
    scales = tuple(View(steps, _with_texture(by_kind[kind])) for steps, kind in VIEWS)
    sensitivity = max(edges[0] / _LINE_EDGE - 1, 0.0)
    return Context(
        scaling, components, floor, gain, DISTANCES, edges, _LINE_COHERENCE, sensitivity, scales
    )


def _projected(view: View, channels: np.ndarray) -> np.ndarray:
    count, rows, width = channels.shape
    features = np.empty((len(view.projection), rows * width), np.float32)
    step = max(piece_size(count) // width, 1)
    for top in range(0, rows, step):
        piece = channels[:, top : top + step].reshape(count, -1)
        features[:, top * width : (top + step) * width] = affine(view.projection, piece)
    return features


def _compressed(scaling: BandScaling, pixels: np.ndarray) -> np.ndarray:
    """Pulls in long tails, so that bright roofs and clouds do not dominate every distance."""
    scores = scaling.apply(pixels)
    divisor = np.abs(scores)
    divisor += 2
    scores /= np.sqrt(divisor, out=divisor)
    return scores


def _neighbour_differences(flat: np.ndarray, valid: np.ndarray) -> np.ndarray:
    """Each neighbourhood's centre minus its valid right and lower neighbours."""
    cells, paired = flat.reshape(len(flat), -1, 9), valid.reshape(-1, 9)
    return np.hstack([(cells[:, :, 4] - cells[:, :, side])[:, paired[:, side]] for side in (5, 7)])


def _components(standard: np.ndarray, differences: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Principal and minimum-noise-fraction components, each (components, bands)."""
    covariance = standard @ standard.T / standard.shape[1]
    noise = differences @ differences.T / max(2 * differences.shape[1], 1)
    noise_variances, noise_axes = np.linalg.eigh(noise)
    whitener = (noise_axes / np.sqrt(np.maximum(noise_variances, 0) + 1e-6)) @ noise_axes.T

    def leading(transform: np.ndarray, whitening: float) -> np.ndarray:
        variances, axes = np.linalg.eigh(transform @ covariance @ transform)
        variances, axes = variances[::-1][:COMPONENTS], axes.T[::-1][:COMPONENTS]
        variances = np.maximum(variances, 1e-6 * variances[0] + 1e-12)
        weights = variances[:, None] ** (-whitening / 2) * _signs(axes) * axes @ transform
        return weights / np.sqrt((variances ** (1 - whitening)).sum())

    return (
        leading(np.eye(len(covariance)), _PRINCIPAL_WHITENING),
        leading(whitener, _NOISE_FRACTION_WHITENING),
    )


def _signs(axes: np.ndarray) -> np.ndarray:
    """LAPACK's signs are arbitrary. These make each row's largest entry positive."""
    return np.sign(np.take_along_axis(axes, np.abs(axes).argmax(axis=1)[:, None], axis=1))


def _usual(values: np.ndarray) -> float:
    """The median, leaving out the exact repeats of an upsampled image."""
    positive = values[values > 0]
    return float(np.median(positive)) if len(positive) > 0.2 * len(values) else _TINY


def _with_texture(mixing: np.ndarray) -> np.ndarray:
    projection = np.zeros((len(mixing) + 1, mixing.shape[1] + 2), np.float32)
    projection[:-1, :-2] = mixing
    projection[-1, -2] = 1
    return projection
