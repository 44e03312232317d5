"""Sentinel-1 with radiometric terrain correction, from HyP3, OPERA and Planetary Computer."""

from __future__ import annotations

from dataclasses import replace

from ..table.band_table import AMPLITUDE, RADAR
from .layer import ANGLE, OBSERVATION, PREVIEW
from .names import find_words
from .product import Origin, Product

_HYP3 = r"s1[a-d]_\w\w_\d{8}t\d{6}_[ds][vh][pro]_rtc\d\d"


def _in_names(origin: Origin, names: str) -> Origin:
    """Notes amplitude, which only HyP3's name shows. Power and decibels show in the values."""
    is_amplitude = find_words(rf"{_HYP3}_g_[gs]a[a-z]{{4}}", names)
    return replace(origin, unit=AMPLITUDE) if is_amplitude else origin


SENTINEL_1 = Product(
    "Sentinel-1 RTC",
    credit="Contains modified Copernicus Sentinel data {years}.",
    scenes=(_HYP3, r"opera_l2_rtc-s1", r"s1[a-d]_iw_grdh_1s[ds][vh]_\w+_rtc"),
    tile=r"(t\d{3}-\d{6}-iw\d)",
    kind=RADAR,
    extras={
        r"inc_map|incidence_angle": ANGLE,
        r"ls_map|area|mask|dem|number_of_looks|rtc_anf\w*": OBSERVATION,
        r"rgb|browse": PREVIEW,
    },
    fill=0,
    in_names=_in_names,
)
