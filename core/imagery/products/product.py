"""What the publishers' documents say of each sensor's band codes, and of how they store values."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from ..table.quality import HLS_FMASK, QA_PIXEL, SCL, Scheme

# STAC's common names, by wavelength.
SPECTRUM = (
    "coastal", "blue", "green05", "green", "yellow", "red", "rededge", "rededge1", "rededge2",
    "rededge3", "nir", "nir08", "nir09", "cirrus", "swir16", "swir22",
)  # fmt: skip
THERMAL, PANCHROMATIC = "lwir", "pan"


@dataclass(frozen=True)
class Sensor:
    """Surface reflectance is `stored * scale + offset`, and `fill` is stored where there is none.

    `pattern` finds the sensor in a name in lower case, and `bands` are keyed by plain codes.
    """

    name: str
    pattern: str
    bands: Mapping[str, str]
    scale: float
    offset: float
    fill: float
    quality: Scheme | None = None


def _numbered(*names: str) -> dict[str, str]:
    return {f"B{number}": name for number, name in enumerate(names, 1)}


_VISIBLE = ("blue", "green", "red")
_MSI = _numbered(
    "coastal", *_VISIBLE, "rededge1", "rededge2", "rededge3", "nir", "nir09", "cirrus", "swir16",
    "swir22",
) | {"B8A": "nir08"}  # fmt: skip
_OLI = _numbered(
    "coastal", *_VISIBLE, "nir08", "swir16", "swir22", PANCHROMATIC, "cirrus", THERMAL, THERMAL
)
_TM = _numbered(*_VISIBLE, "nir08", "swir16", THERMAL, "swir22", PANCHROMATIC)

SENTINEL_2 = Sensor(
    "Sentinel-2",
    r"sentinel.?2[a-d]?|s2[a-d]|s2_(sr|harmonized)|sentinel-s2|msil(1c|2a)"
    r"|t\d\d[a-z]{3}_\d{8}t\d{6}|tiles/\d\d?/[a-z]/[a-z]{2}",
    _MSI,
    1e-4,
    0,  # and what its processing baseline adds
    0,
    SCL,
)
PLANETSCOPE = Sensor("PlanetScope", r"analytic(ms)?_sr|3b_analytic(ms)?|udm2", {}, 1e-4, 0, 0)
# An HLS name also has a Sentinel-2 tile and time, so it comes first.
SENSORS = (
    Sensor("HLS S30", r"hls[._]?s30", _MSI, 1e-4, 0, -9999, HLS_FMASK),
    Sensor("HLS L30", r"hls[._]?l30", _OLI, 1e-4, 0, -9999, HLS_FMASK),
    Sensor("Landsat 8-9", r"l[cot]?0[89]|landsat.?[89]", _OLI, 2.75e-5, -0.2, 0, QA_PIXEL),
    Sensor("Landsat 4-7", r"l[te]?0[457]|landsat.?[457]", _TM, 2.75e-5, -0.2, 0, QA_PIXEL),
    SENTINEL_2,
    PLANETSCOPE,
)
# A PlanetScope file holds all its bands, and older ones do not describe them.
PLANETSCOPE_BANDS = {
    4: (*_VISIBLE, "nir"),
    8: ("coastal", "blue", "green05", "green", "yellow", "red", "rededge", "nir"),
}
