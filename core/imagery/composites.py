"""The ways to show an image's bands, as colours and as a curve."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..runtime.translation import tr
from .band import Band
from .table.band_table import REFLECTANCE, grouped

_STRETCH_PERCENTILES = (2, 98)


@dataclass(frozen=True)
class Composite:
    """Three `bands` as red, green and blue over their `ranges`, or the NDVI of two: nir and red."""

    name: str
    bands: tuple[Band, ...]
    ranges: Sequence[Sequence[float]]


def composites(bands: Sequence[Band], pixels: np.ndarray) -> list[Composite]:
    """The composites of one date's `bands`, stretched on (bands, pixels) with NaN for gaps."""
    places = _places(bands)
    named = {
        tr("True colour"): ("red", "green", "blue"),
        tr("False colour"): ("nir", "red", "green"),
        tr("SWIR"): ("swir16", "nir", "red"),
        "NDVI": ("nir", "red"),
    }
    chosen = {
        title: [places[name] for name in names]
        for title, names in named.items()
        if set(names) <= set(places)
    }
    if not any(len(each) == 3 for each in chosen.values()):
        unnamed = {}
        for triple in _band_triples(len(bands)):
            title = ", ".join(dict.fromkeys(bands[at].common_name for at in triple))
            unnamed[title] = triple
        chosen = unnamed | chosen
    ranges = stretch(pixels)
    return [
        Composite(title, tuple(bands[at] for at in own), ranges[own].tolist())
        for title, own in chosen.items()
    ]


def stretch(pixels: np.ndarray) -> np.ndarray:
    """(bands, 2): the range that shows each band of (bands, pixels) well."""
    known = (each[~np.isnan(each)] for each in pixels)
    ranges = np.array([np.percentile(e, _STRETCH_PERCENTILES) if len(e) else (0, 1) for e in known])
    is_constant = ranges[:, 1] == ranges[:, 0]
    ranges[is_constant, 1] += 1
    return ranges


def curves(
    bands: Sequence[Band], ranges: np.ndarray, values: np.ndarray
) -> tuple[list[str], np.ndarray]:
    """From (curves, bands) `values`: the season's NDVI if there are dates, or else the spectrum.

    Returns a name for each step, and (curves, steps). Bands of unknown units are shown in `ranges`.
    """
    dates = grouped(range(len(bands)), lambda at: bands[at].date)
    places = [_places([bands[at] for at in own]) for own in dates.values()]
    if len(dates) > 2 and all({"nir", "red"} <= set(each) for each in places):
        nir, red = (
            values[:, [own[each[name]] for own, each in zip(dates.values(), places)]]
            for name in ("nir", "red")
        )
        return [f"NDVI {date}" for date in dates], (nir - red) / np.maximum(nir + red, 1e-6)
    has_several_names = len({band.common_name for band in bands}) > 1
    is_reflectance = all(band.unit.endswith(REFLECTANCE) for band in bands)
    if has_several_names and not is_reflectance:
        values = (values - ranges[:, 0]) / (ranges[:, 1] - ranges[:, 0])
    return [band.name for band in bands], values


def _band_triples(count: int) -> list[list[int]]:
    """Up to six choices of red, green and blue among `count` bands. Under three show as grey."""
    if count < 3:
        return [[at, at, at] for at in range(count)]
    if count == 3:
        return [[0, 1, 2]]
    triples = [[at + 2, at + 1, at] for at in range(count - 2)]
    return triples[:: len(triples) // 6 + 1]


def _places(bands: Sequence[Band]) -> dict[str, int]:
    """The index of each common name. Without a "nir", "nir08" stands for it."""
    places = {band.common_name: at for at, band in enumerate(bands)}
    if "nir08" in places:
        places.setdefault("nir", places["nir08"])
    return places
