"""How each pixel differs between two dates, once their brightness is matched."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...runtime.arrays import affine, clip_below, squared_length

_SIGMA, REACH = 1.6, 5
# Everything is fitted to this share of the pixels: those that changed least.
_UNCHANGED_SHARE, _ROUNDS = 0.8, 10
# No direction of the bands counts as steadier than this, in their variance.
_LEAST_NOISE = 1e-3
_MOST_VARIATES = 8
# The logarithm starts this far below a band's darkest value, in its distance from the median.
_LOG_MARGIN, _STRAIGHT = 0.3, 100
_FITTED_PIXELS, _FITTED_VALUES = 20_000, 2**20


@dataclass(frozen=True)
class Comparison:
    """Each matrix acts on both dates' bands, and has a bias last.

    Attributes:
        residuals: each later band, less what the earlier date predicts, in its standard deviations.
        variates: the MAD variates (Nielsen 2007), whose variance on unchanged ground is 1 at most.
        log_variates: those of the logarithms, in which radar's speckle and shade are even.
        darkest, margins: a logarithm is taken of the value over `darkest`, plus the margin.
    """

    residuals: np.ndarray
    variates: np.ndarray
    log_variates: np.ndarray
    darkest: np.ndarray
    margins: np.ndarray

    def layers(self, values: np.ndarray, valid: np.ndarray) -> np.ndarray:
        """The residuals and then the magnitude of change, from finite (bands, rows, columns)."""
        pixels = values.reshape(len(values), -1)
        plain = affine(self.variates, pixels)
        logged = affine(self.log_variates, _logarithms(pixels, self.darkest, self.margins))
        lengths = np.sqrt(np.sqrt(_mean_square(plain) * _mean_square(logged)))
        magnitude = smoothed(lengths.reshape(1, *valid.shape), valid)
        return np.vstack([affine(self.residuals, pixels).reshape(-1, *valid.shape), magnitude])


def fit_comparison(
    windows: Sequence[np.ndarray], valid: Sequence[np.ndarray], earlier: int, is_logged: np.ndarray
) -> Comparison:
    """From (bands, rows, columns) `windows`, whose first bands are the `earlier` date's.

    `is_logged` tells the bands that are logarithms already.
    """
    count = min(_FITTED_PIXELS, _FITTED_VALUES // len(windows[0]))
    step = sum(int(each.sum()) for each in valid) // count + 1

    def drawn(window: np.ndarray, is_valid: np.ndarray) -> np.ndarray:
        return window.reshape(len(window), -1)[:, np.flatnonzero(is_valid)[::step]]

    pixels = np.hstack([*map(drawn, windows, valid)])
    darkest, median = np.percentile(pixels, [0.1, 50], axis=1).astype(np.float32)
    margins = _LOG_MARGIN * np.maximum(median - darkest, 0.1 * _spreads(pixels)).astype(np.float32)
    # So far below the values, a second logarithm is a straight line.
    darkest -= np.where(is_logged, _STRAIGHT * margins, 0).astype(np.float32)
    variates, is_unchanged = _reweighted_mad(pixels, earlier)
    log_variates = _reweighted_mad(_logarithms(pixels, darkest, margins), earlier)[0]
    # Noise would flatten a regression, and leave some of the landscape in its residuals.
    calm = np.hstack([drawn(smoothed(*each), each[1]) for each in zip(windows, valid)])
    residuals = _residuals(calm[:, is_unchanged], earlier) / _spreads(pixels)[earlier:, None]
    return Comparison(residuals.astype(np.float32), variates, log_variates, darkest, margins)


def smoothed(layers: np.ndarray, valid: np.ndarray) -> np.ndarray:
    """A Gaussian mean of the `valid` pixels within REACH, for (layers, rows, columns)."""
    from scipy.ndimage import gaussian_filter

    def blurred(values: np.ndarray) -> np.ndarray:
        return gaussian_filter(
            values, (0, _SIGMA, _SIGMA), mode="constant", truncate=REACH / _SIGMA
        )

    weights = blurred(valid[None].astype(np.float32))
    return blurred(np.where(valid, layers, np.float32(0))) / np.maximum(weights, 1e-6)


def _reweighted_mad(pixels: np.ndarray, earlier: int) -> tuple[np.ndarray, np.ndarray]:
    """Fits the variates again and again, to the pixels that changed least. Also gives those."""
    spreads = _spreads(pixels)
    scores, is_unchanged = pixels / spreads[:, None], np.ones(pixels.shape[1], bool)
    first, second = slice(earlier), slice(earlier, None)
    for _ in range(_ROUNDS):
        mean = scores[:, is_unchanged].mean(axis=1, keepdims=True)
        covariance = np.cov(scores[:, is_unchanged], bias=True) + _LEAST_NOISE * np.eye(len(scores))
        before, after = (_whitener(covariance[date, date]) for date in (first, second))
        left, correlations, right = np.linalg.svd(
            before @ covariance[first, second] @ after, full_matrices=False
        )
        weights = np.hstack([-left.T @ before, right @ after])
        weights = (weights / np.sqrt(2 * (1 - correlations))[:, None])[:_MOST_VARIATES]
        lengths = _mean_square(weights @ (scores - mean))
        is_unchanged = lengths <= np.quantile(lengths, _UNCHANGED_SHARE)
    return np.hstack([weights / spreads, -weights @ mean]).astype(np.float32), is_unchanged


def _residuals(pixels: np.ndarray, earlier: int) -> np.ndarray:
    mean, spreads = pixels.mean(axis=1, keepdims=True, dtype=float), _spreads(pixels)
    covariance = np.cov(pixels / spreads[:, None], bias=True) + _LEAST_NOISE * np.eye(len(pixels))
    slopes = np.linalg.solve(covariance[:earlier, :earlier], covariance[:earlier, earlier:]).T
    weights = np.hstack([-slopes, np.eye(len(slopes))]) * spreads[earlier:, None] / spreads
    return np.hstack([weights, -weights @ mean])


def _logarithms(pixels: np.ndarray, darkest: np.ndarray, margins: np.ndarray) -> np.ndarray:
    lifted = clip_below(pixels - darkest[:, None], 0)
    lifted += margins[:, None]
    return np.log(lifted, out=lifted)


def _whitener(covariance: np.ndarray) -> np.ndarray:
    variances, axes = np.linalg.eigh(covariance)
    return axes / np.sqrt(variances) @ axes.T


def _spreads(pixels: np.ndarray) -> np.ndarray:
    spreads = pixels.std(axis=1, dtype=float)
    return np.where(spreads > 0, spreads, 1)


def _mean_square(variates: np.ndarray) -> np.ndarray:
    return squared_length(variates) / len(variates)
