"""What the band names of a version 2 model say.

These rules are part of that format. They stay as they are, whatever the readers of imagery learn.
"""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import date, datetime
from typing import NamedTuple

_EXTENSION = r"(?i)\.(?!b\d|[sv][az]a$|scl$|ndvi$|fmask$)[a-z][a-z0-9]{1,4}$"
_YEAR = r"(?P<Y>(?:19|20)\d\d)"
_DATES = (
    rf"(?i)(?<!\d){_YEAR}(?P<mark>[-_.]?)(?P<m>\d\d)(?P=mark)(?P<d>\d\d)(?:t?\d{{6}})?(?!\d)",
    rf"(?i)(?<![a-z0-9])(?:doy|a)?{_YEAR}(?P<j>\d{{3}})(?:t\d{{6}})?(?![a-z0-9])",
)
_CODE = r"(?<![^_])(?:s[rt]_)?(?:b|band_?)0?([1-9]\d?a?)(?![^_])"
_ENDINGS = r"(_(\d+m|aid\d+|\d\d?[ns]|raw|clip|clipped|subset|crop|cropped|harmonized))+$"
_SPECTRUM = (
    "coastal", "blue", "green05", "green", "yellow", "red", "rededge", "rededge1", "rededge2",
    "rededge3", "nir", "nir08", "nir09", "cirrus", "swir16", "swir22",
)  # fmt: skip
_OTHERS = ("pan", "lwir", "vv", "vh", "hh", "hv", "ndvi", "evi", "ndwi", "ndmi", "nbr", "savi")
_COMMON_NAMES = {
    **{name: name for name in (*_SPECTRUM, *_OTHERS)},
    "coastal_aerosol": "coastal", "coastal_blue": "coastal", "green_i": "green05",
    "red_edge": "rededge", "red_edge1": "rededge1", "red_edge2": "rededge2",
    "red_edge3": "rededge3", "near_infrared": "nir", "nir_broad": "nir", "nir_narrow": "nir08",
    "nir1": "nir08", "swir1": "swir16", "swir2": "swir22", "lwir11": "lwir", "lwir12": "lwir",
}  # fmt: skip
_MSI = "coastal blue green red rededge1 rededge2 rededge3 nir nir09 cirrus swir16 swir22"
_OLI = "coastal blue green red nir08 swir16 swir22 pan cirrus lwir lwir"
_TM = "blue green red nir08 swir16 lwir swir22 pan"
# The first pattern that a name holds gives the meaning of B1, B2 and so on.
_SENSORS = (
    (r"hls[._]?s30", _MSI),
    (r"hls[._]?l30|l[cot]?0[89]|landsat.?[89]", _OLI),
    (r"l[te]?0[457]|landsat.?[457]", _TM),
    (r"sentinel.?2[a-d]?|s2[a-d]|s2_(sr|harmonized)|msil(1c|2a)|t\d\d[a-z]{3}_\d{8}t\d{6}", _MSI),
)


class BandName(NamedTuple):
    """What a band's name says. `is_named` is false if it tells nothing of what the band holds."""

    name: str
    own_name: str
    date: date | None
    code: str
    is_named: bool
    is_reflectance: bool


def read_band_name(text: str) -> BandName:
    """Reads a product's date, code and colour, a band's description, or a file's title."""
    is_made_up = re.fullmatch(r"(?i)(band|layer)?[ _]?\d*", text)
    own_name = "" if is_made_up else re.sub(_EXTENSION, "", text)
    day, undated = _split_date(own_name)
    words = re.sub(_ENDINGS, "", "_".join(re.findall(r"[^\W_]+", undated.lower())))
    endings = [each for each in _COMMON_NAMES if f"_{words}".endswith(f"_{each}")]
    name = _COMMON_NAMES[max(endings, key=len)] if endings else ""
    code = ""
    if codes := list(re.finditer(_CODE, words)):
        code = codes[-1][0].upper()
        number = codes[-1][1].upper()
        if code.startswith("ST_"):
            name = "lwir"
        else:
            name = _sensor_bands(own_name).get(number) or name or f"B{number}"
    is_product = re.fullmatch(r"\d{4}-\d\d-\d\d \w+ \w+", own_name) and name in _SPECTRUM
    return BandName(name or undated or text, own_name, day, code, bool(name), bool(is_product))


def _split_date(text: str) -> tuple[date | None, str]:
    """The first date in `text`, and the text without any."""
    days = []
    for pattern in _DATES:
        for found in list(re.finditer(pattern, text)):
            parts = {f"%{key}": value for key, value in found.groupdict().items() if key != "mark"}
            with suppress(ValueError):
                days.append(datetime.strptime(" ".join(parts.values()), " ".join(parts)).date())
                before, _, after = text.partition(found[0])
                text = f"{before.rstrip('_-.')} {after.lstrip('_-.')}"
    return days[0] if days else None, " ".join(text.split()).strip(" _-.")


def _sensor_bands(text: str) -> dict[str, str]:
    for pattern, names in _SENSORS:
        if re.search(rf"(?<![^\W_])(?:{pattern})(?![^\W_])", text.lower()):
            bands = {str(number): name for number, name in enumerate(names.split(), 1)}
            return bands | {"8A": "nir08"} if names == _MSI else bands
    return {}
