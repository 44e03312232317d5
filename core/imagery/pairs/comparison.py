"""How each pixel differs between two dates, once their brightness is matched."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...runtime.arrays import affine, clip_below, piece_size, squared_length
from ..sampling.sampled_windows import ImageSample
from .smoothing import smoothed
from .unchanged import Finding, SampledDates, canonical_pairs, find_unchanged

# Unless much has changed, all is fitted to this share of the pixels, which changed least.
_UNCHANGED_SHARE = 0.8
# Rounds of the reweighted MAD.
_ROUNDS = 10
# No direction of the bands counts as steadier than this, in their variance.
_LEAST_NOISE = 1e-3
# The MAD variates beyond so many are dropped.
_MOST_VARIATES = 8
# The logarithm starts this far below a band's darkest value, in its distance from the median.
_LOG_MARGIN = 0.3
# For a band that is a logarithm already, it starts so many margins lower still.
_LINEAR_MARGINS = 100
# The fit takes no more pixels, and no more values, than these.
_FITTED_PIXELS = 20_000
_FITTED_VALUES = 2**20


@dataclass(frozen=True)
class Comparison:
    """Fitted measures of change. Each matrix acts on both dates' bands, and has a bias last.

    Attributes:
        residuals: each later band, less what the earlier date predicts, in its standard deviations.
        variates: the MAD variates (Nielsen 2007), whose variance on unchanged ground is 1 at most.
        log_variates: the logarithms' MAD variates, in which radar's speckle and shade are even.
        darkest, margins: a logarithm is taken of the value over `darkest`, plus the margin.
        finding: what is known of the unchanged ground, on which all those were fitted.
    """

    residuals: np.ndarray
    variates: np.ndarray
    log_variates: np.ndarray
    darkest: np.ndarray
    margins: np.ndarray
    finding: Finding

    def layers(self, values: np.ndarray, valid: np.ndarray) -> np.ndarray:
        """The residuals and then the magnitude of change, from finite (bands, rows, columns)."""
        pixels = values.reshape(len(values), -1)
        layers = np.empty((len(self.residuals) + 1, valid.size), np.float32)
        step = piece_size(2 * len(pixels))
        for start in range(0, valid.size, step):
            piece = slice(start, start + step)
            own = pixels[:, piece]
            layers[:-1, piece] = affine(self.residuals, own)
            plain = affine(self.variates, own)
            logged = affine(self.log_variates, _logarithms(own, self.darkest, self.margins))
            layers[-1, piece] = np.sqrt(np.sqrt(_mean_square(plain) * _mean_square(logged)))
        shaped = layers.reshape(-1, *valid.shape)
        shaped[-1:] = smoothed(shaped[-1:], valid)
        return shaped


def fit_comparison(
    sample: ImageSample, earlier: int, is_logged: np.ndarray, matching: str
) -> Comparison:
    """Fits the comparison to a `sample` whose first `earlier` bands are the earlier date's.

    `is_logged` tells the bands that are logarithms already, and `PairTransform` explains the
    `matching`.
    """
    windows = sample.values
    valid = sample.valid
    count = min(_FITTED_PIXELS, _FITTED_VALUES // len(windows[0]))
    area = sum(int(each.sum()) for each in valid)
    step = area // count + 1

    def drawn(window: np.ndarray, is_valid: np.ndarray) -> np.ndarray:
        return window.reshape(len(window), -1)[:, np.flatnonzero(is_valid)[::step]]

    pixels = np.hstack([*map(drawn, windows, valid)])
    darkest, median = np.percentile(pixels, [0.1, 50], axis=1).astype(np.float32)
    margins = _LOG_MARGIN * np.maximum(median - darkest, 0.1 * _spreads(pixels)).astype(np.float32)
    # So far below the values, a second logarithm is a straight line.
    darkest -= np.where(is_logged, _LINEAR_MARGINS * margins, 0).astype(np.float32)
    smoothed_windows = [*map(smoothed, windows, valid)]
    smoothed_pixels = np.hstack([*map(drawn, smoothed_windows, valid)])
    logged = _logarithms(pixels, darkest, margins)

    variates, is_unchanged = _reweighted_mad(pixels, earlier)
    finding = Finding()
    if matching == "unchanged":
        dates = SampledDates(pixels, smoothed_pixels, earlier, is_logged)
        likeness = [
            dates.likeness_of_detail(*each) for each in zip(windows, smoothed_windows, valid)
        ]
        (drawn_likeness,) = np.hstack([*map(drawn, likeness, valid)])
        finding = find_unchanged(dates, drawn_likeness, is_unchanged, area)
    if finding.pixels is None:
        log_variates = _reweighted_mad(logged, earlier)[0]
    else:
        is_unchanged = finding.pixels
        variates, log_variates = (_mad(each, earlier, is_unchanged) for each in (pixels, logged))
    # Noise would flatten a regression, and leave some of the landscape in its residuals.
    residuals = _residuals(smoothed_pixels[:, is_unchanged], earlier)
    residuals = residuals / _spreads(pixels)[earlier:, None]
    return Comparison(
        residuals.astype(np.float32),
        variates.astype(np.float32),
        log_variates.astype(np.float32),
        darkest,
        margins,
        finding,
    )


def _reweighted_mad(pixels: np.ndarray, earlier: int) -> tuple[np.ndarray, np.ndarray]:
    """The MAD variates, refitted to the pixels that changed least, and a mask of those pixels."""
    is_unchanged = np.ones(pixels.shape[1], bool)
    for _ in range(_ROUNDS):
        variates = _mad(pixels, earlier, is_unchanged)
        lengths = _mean_square(variates[:, :-1] @ pixels + variates[:, -1:])
        is_unchanged = lengths <= np.quantile(lengths, _UNCHANGED_SHARE)
    return variates, is_unchanged


def _mad(pixels: np.ndarray, earlier: int, is_unchanged: np.ndarray) -> np.ndarray:
    """The (variates, bands + 1) differences of the canonical variates of unchanged pixels."""
    spreads = _spreads(pixels)
    scores = pixels[:, is_unchanged] / spreads[:, None]
    covariance = np.cov(scores, bias=True) + _LEAST_NOISE * np.eye(len(scores))
    before, correlations, after = canonical_pairs(covariance, earlier)
    weights = np.hstack([-before, after]) / np.sqrt(2 * (1 - correlations))[:, None]
    weights = weights[:_MOST_VARIATES]
    return np.hstack([weights / spreads, -weights @ scores.mean(axis=1, keepdims=True)])


def _residuals(pixels: np.ndarray, earlier: int) -> np.ndarray:
    mean = pixels.mean(axis=1, keepdims=True, dtype=float)
    spreads = _spreads(pixels)
    covariance = np.cov(pixels / spreads[:, None], bias=True) + _LEAST_NOISE * np.eye(len(pixels))
    slopes = np.linalg.solve(covariance[:earlier, :earlier], covariance[:earlier, earlier:]).T
    weights = np.hstack([-slopes, np.eye(len(slopes))]) * spreads[earlier:, None] / spreads
    return np.hstack([weights, -weights @ mean])


def _logarithms(pixels: np.ndarray, darkest: np.ndarray, margins: np.ndarray) -> np.ndarray:
    lifted = clip_below(pixels - darkest[:, None], 0)
    lifted += margins[:, None]
    return np.log(lifted, out=lifted)


def _spreads(pixels: np.ndarray) -> np.ndarray:
    spreads = pixels.std(axis=1, dtype=float)
    return np.where(spreads > 0, spreads, 1)


def _mean_square(variates: np.ndarray) -> np.ndarray:
    return squared_length(variates) / len(variates)
