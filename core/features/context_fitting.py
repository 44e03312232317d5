"""Fits the context features to an image, from a sample of its pixels."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..imagery.sampling.sampled_windows import PixelSample
from ..runtime.arrays import squared_length
from .context import ContextFeatures, DiffusionStep
from .scaling import FEATURE_SPREAD, compress_tails, robust_scores
from .views import View

# Further components of a hyperspectral image hold little but noise.
COMPONENTS = 16
# The weakest channels, which together hold this share of the variance, cost time and add nothing.
NEGLIGIBLE_VARIANCE = 0.04
# 0 keeps each component's variance and 1 makes all equal. A little lets weak components count.
PRINCIPAL_WHITENING = 0.1
NOISE_FRACTION_WHITENING = 0.2
# The texture channel's standard deviation. The components' variances add up to 2.
TEXTURE_SPREAD = 0.3

# How far apart the pixels are that each step mixes. Long strides reach far in few steps.
STEP_LENGTHS = (1, 2, 4, 12)
# An edge is this many times the usual squared difference of neighbours, so that noise is not one.
FIRST_EDGE = 3.5
# Each step removes noise, so a smaller difference is an edge in the next.
EDGE_DECLINE = 0.65
# In a busy image that would erase roads. So where change is at least this coherent, the squared
# difference LINE_EDGE is an edge in any case.
LINE_COHERENCE = 0.3
LINE_EDGE = 0.35
# Stands in for a spread or a contrast of 0.
_TINY = 1e-4
# Where some bands are sums of others, whitening would otherwise blow up their rounding errors.
_LEAST_NOISE = 1e-4
# Right, below, left and above.
_NEIGHBOURS = ((0, 1), (1, 0), (0, -1), (-1, 0))


class ViewPlan(NamedTuple):
    """A view after so many `steps`, of one kind of `components`, with a weight for `texture`."""

    steps: int
    components: str
    texture: float = 1.0


def fit_context(
    pixels: PixelSample, views: Sequence[ViewPlan], weights: np.ndarray, is_embedding: np.ndarray
) -> tuple[ContextFeatures, list[View]]:
    """Context features, and `views` of them, from the narrowest, that are not yet `standardised`.

    `weights` say how much each band counts. The bands of an embedding keep their proportions.
    """
    scaling = robust_scores(pixels.values).alike_in(is_embedding)
    if is_embedding.any():
        spreads = pixels.values[is_embedding].std(axis=1)
        weights = weights.copy()
        weights[is_embedding] *= spreads / np.sqrt(np.mean(spreads**2))
    scores = compress_tails(scaling.apply(pixels.values))
    differences = []
    paired = []
    for offset in _NEIGHBOURS:
        values, valid = pixels.beside(*offset)
        differences.append(scores - compress_tails(scaling.apply(values)))
        paired.append(valid)
    # Green et al. (1988): the differences between neighbours stand in for the noise.
    noise = np.hstack([each[:, valid] for each, valid in zip(differences[:2], paired)])
    components, mixings = _fit_components(scores, noise, weights)

    distances = [squared_length(components[:, :-1] @ each) for each in differences]
    rough = np.sum(np.multiply(distances, paired), axis=0) / np.maximum(np.sum(paired, axis=0), 1)
    texture_floor = 0.1 * _positive_median(rough)
    texture_gain = TEXTURE_SPREAD / max(float(np.log(rough + texture_floor).std()), 0.5)

    # Neighbours differ in texture too, by about a third of its spread.
    contrast = _positive_median(np.array(distances)[np.array(paired)]) + TEXTURE_SPREAD**2 / 8
    first_edge = FIRST_EDGE * contrast
    steps = tuple(
        DiffusionStep(length, first_edge * EDGE_DECLINE**number)
        for number, length in enumerate(STEP_LENGTHS[: views[-1].steps])
    )
    stages = tuple(sorted({view.steps for view in views}))
    context = ContextFeatures(
        scaling,
        components,
        texture_floor,
        texture_gain,
        steps,
        LINE_COHERENCE,
        max(first_edge / LINE_EDGE - 1, 0.0),
        stages,
    )
    fitted_views = []
    for plan in views:
        stage = stages.index(plan.steps)
        projection = _on_stage(mixings[plan.components], plan.texture, stage, len(stages))
        fitted_views.append(View(projection, context.reach(plan.steps)))
    return context, fitted_views


def standardised(view: View, sample: np.ndarray) -> View:
    """`view`, centred on a `sample` of (channels, pixels), and scaled as learners expect."""
    features = view.of(sample)
    spread = np.sqrt(features.var(axis=1, dtype=float).sum())
    projection = view.matrix(len(sample)).astype(float)
    projection[:, -1] -= features.mean(axis=1, dtype=float)
    projection *= FEATURE_SPREAD / max(spread, _TINY)
    return replace(view, projection=projection.astype(np.float32))


def _fit_components(
    scores: np.ndarray, noise: np.ndarray, band_weights: np.ndarray
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """The (components, bands + 1) rotation, and the mixing that gives each kind of component."""
    mean = scores.mean(axis=1, dtype=float)
    covariance = np.atleast_2d(np.cov(scores, bias=True))
    with np.errstate(divide="ignore"):  # a band of no weight gets no say
        spread = np.maximum(np.sqrt(np.diag(covariance)), _TINY) / band_weights
    covariance /= np.outer(spread, spread)

    noise = noise / spread[:, None]
    variances, axes = np.linalg.eigh(noise @ noise.T / max(2 * noise.shape[1], 1))
    noise_whitener = (axes / np.sqrt(np.maximum(variances, 0) + _LEAST_NOISE)) @ axes.T
    principal = _leading_components(covariance, np.eye(len(covariance)), PRINCIPAL_WHITENING)
    noise_fraction = _leading_components(covariance, noise_whitener, NOISE_FRACTION_WHITENING)

    # One set of channels carries both kinds of component, so both are smoothed at the cost of one.
    both = np.vstack([principal, noise_fraction])
    variances, axes = np.linalg.eigh(both @ covariance @ both.T)
    is_kept = np.cumsum(variances) > NEGLIGIBLE_VARIANCE * variances.sum()
    axes = axes.T[is_kept][::-1]
    axes = axes * _signs(axes)
    weights = axes @ both / spread
    components = np.column_stack([weights, -weights @ mean]).astype(np.float32)
    # The axes are orthonormal, so their transpose turns the channels back into both kinds.
    return components, dict(zip(("principal", "noise fraction"), np.split(axes.T, 2)))


def _leading_components(
    covariance: np.ndarray, transform: np.ndarray, whitening: float
) -> np.ndarray:
    """(components, bands): the principal axes after `transform`, with a total variance of 1."""
    variances, axes = np.linalg.eigh(transform @ covariance @ transform)
    variances = variances[::-1][:COMPONENTS]
    axes = axes.T[::-1][:COMPONENTS]
    variances = np.maximum(variances, 1e-6 * variances[0] + 1e-12)
    weights = variances[:, None] ** (-whitening / 2) * _signs(axes) * axes @ transform
    return weights / np.sqrt((variances ** (1 - whitening)).sum())


def _signs(axes: np.ndarray) -> np.ndarray:
    """The signs that make each row's largest entry positive, since LAPACK's are arbitrary."""
    return np.sign(np.take_along_axis(axes, np.abs(axes).argmax(axis=1)[:, None], axis=1))


def _positive_median(values: np.ndarray) -> float:
    """The median, leaving out the exact repeats of an upsampled image."""
    positive = values[values > 0]
    return float(np.median(positive)) if len(positive) > 0.2 * len(values) else _TINY


def _on_stage(mixing: np.ndarray, texture: float, stage: int, stages: int) -> np.ndarray:
    """A projection that mixes one stage's components, and passes its texture on with a weight."""
    own = np.pad(mixing, ((0, 1), (0, 1)))
    own[-1, -1] = texture
    width = own.shape[1]
    before = stage * width
    after = (stages - stage - 1) * width + 1  # the later stages, and the bias
    return np.pad(own, ((0, 0), (before, after))).astype(np.float32)
