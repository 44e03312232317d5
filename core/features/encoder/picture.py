"""Makes the three colours that the network expects, from any image's bands."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ...imagery.band import Band
from ...runtime.arrays import affine
from ...runtime.translation import tr
from ..scaling import standard_scores

_STRETCH_PERCENTILES = (1, 99)
# The first principal component gives brightness and the next two give hue, as in a photograph.
_COLOURS_OF_COMPONENTS = np.array([[1, -0.4, 0.5], [1, 0.6, 0], [1, -0.4, -0.5]])
# A component with less than this share of the first one's variance is not stretched any further.
_FAINTEST_COMPONENT = 1e-3


def fit_picture(bands: Sequence[Band], pixels: np.ndarray) -> tuple[np.ndarray, str]:
    """The (3, bands + 1) mixing that stretches (bands, pixels) to 0…1, and a phrase for it."""
    if chosen := colour_bands(bands):
        mixing = np.eye(len(bands))[chosen]
        phrase = ", ".join(bands[at].name for at in chosen)
    else:
        mixing = _principal_colours(pixels)
        phrase = tr("the bands' principal components")
    low, high = np.percentile(mixing @ pixels, _STRETCH_PERCENTILES, axis=1)[..., None]
    stretched = np.hstack([mixing, -low]) / np.where(high > low, high - low, 1)
    return stretched.astype(np.float32), phrase


def colour_bands(bands: Sequence[Band]) -> list[int]:
    """The places of true colour, else of false colour, else of the only three bands, or none."""
    places = {band.key: at for at, band in enumerate(bands)}
    for names in (("red", "green", "blue"), ("nir", "red", "green"), ("nir08", "red", "green")):
        for date in dict.fromkeys(band.date for band in bands):
            if all((date, name) in places for name in names):
                return [places[date, name] for name in names]
    return [0, 1, 2] if len(bands) == 3 else []


def paint(mixing: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The (3, rows, columns) colours, from 0 to 1, of finite (bands, rows, columns) `values`."""
    colours = affine(mixing, values.reshape(len(values), -1))
    return np.clip(colours, 0, 1).reshape(len(mixing), *values.shape[1:])


def _principal_colours(pixels: np.ndarray) -> np.ndarray:
    scaling = standard_scores(pixels)
    variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(scaling.apply(pixels))))
    variances = variances[::-1][:3]
    axes = axes.T[::-1][:3]
    signs = np.where(axes.sum(axis=1) < 0, -1, 1)
    spreads = np.sqrt(np.maximum(variances, _FAINTEST_COMPONENT * variances[0] + 1e-12))
    whitened = axes * (signs / spreads)[:, None]
    return _COLOURS_OF_COMPONENTS[:, : len(axes)] @ whitened * scaling.gain
