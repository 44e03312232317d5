"""What a file's name, its folders and a band's description hint at. No other module reads names."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime

from ...legend import tidy
from ...runtime.translation import tr
from .paths import name_parts
from .product import PANCHROMATIC, SENSORS, SPECTRUM, THERMAL, Sensor

# The words by which a quality band is known. CLOUD says nothing of its scheme.
SCL, QA_PIXEL, FMASK, QA60, FLAG, CLOUD = "SCL", "QA_PIXEL", "Fmask", "QA60", "flag", "cloud"

_YEAR = r"(?P<Y>(?:19|20)\d\d)"
_DATES = (
    rf"(?<!\d){_YEAR}(?P<mark>[-_.]?)(?P<m>\d\d)(?P=mark)(?P<d>\d\d)(?:t?\d{{6}})?(?!\d)",
    rf"(?<![a-z0-9])(?:doy|a)?{_YEAR}(?P<j>\d{{3}})(?:t\d{{6}})?(?![a-z0-9])",
    rf"(?<![^/]){_YEAR}/(?P<m>\d\d?)/(?P<d>\d\d?)(?![^/])",
)
_CODE = r"(?:s[rt]_)?(?:b|band_?)0?(?P<number>[1-9]\d?a?)"
# What download services and GIS tools append to a name.
_ENDINGS = r"(_(\d+m|aid\d+|\d\d?[ns]|raw|clip|clipped|subset|crop|cropped|harmonized))+$"
_COMMON_NAMES = {
    **{name: name for name in (*SPECTRUM, PANCHROMATIC, THERMAL, "vv", "vh", "hh", "hv")},
    **{name: name for name in ("ndvi", "evi", "ndwi", "ndmi", "nbr", "savi")},
    "coastal_aerosol": "coastal", "coastal_blue": "coastal", "green_i": "green05",
    "red_edge": "rededge", "red_edge1": "rededge1", "red_edge2": "rededge2",
    "red_edge3": "rededge3", "near_infrared": "nir", "nir_broad": "nir", "nir_narrow": "nir08",
    "nir1": "nir08", "swir1": "swir16", "swir2": "swir22", "lwir11": THERMAL, "lwir12": THERMAL,
}  # fmt: skip
_QUALITY_WORDS = {
    SCL: r"scl|scene_classification(_map)?",
    QA_PIXEL: r"qa_pixel",
    FMASK: r"c?fmask",
    QA60: r"qa60$",
    FLAG: r"(msk_)?classi(_b00|_opaque|_cirrus)$|msk_classi$|clm_(r1|r2|xs)$|udm2$",
    CLOUD: r"clouds?(_?mask)?$",
}
# The bands of a file of several that mark cloud, cirrus, shadow and heavy haze.
_FLAG_BANDS = {"udm2": (3, 5, 6), "classi": (1, 2)}
_ANGLES = r"[sv][az]a|(sun|solar|view|sensor)_?(azimuth|zenith)\w*|incidence(_angle)?|^angle"
_OTHER_QUALITY = (
    r"qa\d*|bqa|qc|qa_[a-z]+|pixel_reliability|vi_quality|(msk|detfoo|qualit)_\w+|udm"
    r"|data_?mask|aot|wvp|cld|snw|(cld|snw)prb|cdist|cloud_distance"
    r"|st_(atran|drad|emis|emsd|trad|urad)|atmos_opacity"
    r"|(atb|edg|mg2|sat|iab|iao|dfp|dtf)_(r1|r2|xs)|clearob|totalob|provenance"
)
_PREVIEWS = (
    r"tci(_[rgb])?|pvi|qkl_all|preview|thumbnail|thumb_(small|large)|browse|visual"
    r"|(true|false)_colou?r(_urban)?"
)
_TILE = r"t(\d\d[a-z]{3})|(\d\d?[c-x][a-z]{2})|(\d{6})(?=_\d{8})|tiles/(\d\d?/[a-z]/[a-z]{2})"
_LEVELS = {1: r"(msi)?l1(c|tp|gt|gs)|toa", 2: r"(msi)?l2(a|sp|sr)?|sr|hls\w*"}
# The AWS bucket keeps a band this far below its date and tile.
_MOST_FOLDERS = 9


@dataclass(frozen=True)
class Clues:
    """Each is empty where the names say nothing.

    Attributes:
        code: a band's code as it is written, and `plain_code` in one spelling, such as B4.
        name: a common name, or else the plain code.
        quality: the word by which it seems to be a quality band.
        flag_bands: those of a quality file's bands that mask.
        auxiliary: why it is nothing to learn from.
        level: of processing: 1 before the atmosphere is corrected for, and 2 after.
        baseline: Sentinel-2's processing baseline, such as 509.
        product: the name of the download that it is part of.
        is_rescaled: whether a service has stretched its values to fit their type.
    """

    date: date | None = None
    code: str = ""
    plain_code: str = ""
    name: str = ""
    quality: str = ""
    flag_bands: tuple[int, ...] = ()
    auxiliary: str = ""
    is_preview: bool = False
    sensor: Sensor | None = None
    level: int = 0
    tile: str = ""
    baseline: int = 0
    product: str = ""
    is_rescaled: bool = False


def file_clues(path: str) -> Clues:
    """From a file's name and, for what that leaves open, its nearest folders."""
    *folders, stem = name_parts(path)
    clues = _band_clues(stem)
    # Only a file that is named as a part of something looks far for the rest of its name.
    is_part = clues.name or clues.quality or clues.auxiliary
    folders = folders[-_MOST_FOLDERS:] if is_part else folders[-1:]
    texts = [text.lower() for text in (stem, *folders[::-1], "/".join(folders))]
    sensor = next((s for text in texts for s in SENSORS if _word(s.pattern, text)), None)
    about = [text for text in texts if sensor and _word(sensor.pattern, text)]
    baseline = _word(r"n(0\d{3})", " ".join(about))
    tile = _word(_TILE, " ".join(about))
    products = [text for text in about if text in texts[1:-1] and date_in(text)]
    clues = replace(
        clues,
        date=next(filter(None, map(date_in, texts)), None),
        sensor=sensor,
        level=next((n for t in (texts[0], *about) for n in _LEVELS if _word(_LEVELS[n], t)), 0),
        tile=next(filter(None, tile.groups())).upper().replace("/", "") if tile else "",
        # Theia's scenes, and harmonized ones, are stored as the first baselines were.
        baseline=int(baseline[1]) if baseline else int(bool(_word("[fs]re|harmonized", texts[0]))),
        product=products[0].partition(".safe")[0] if products else "",
        is_rescaled="(raw)" in texts[0],
    )
    return _named_by(sensor, clues)


def description_clues(description: str, sensor: Sensor | None = None) -> Clues:
    """From a band's description. One that says more, such as "B4 median", is a name of its own."""
    clues, text = _band_clues(description), without_date(description).lower()
    for pattern in (_CODE, _TILE, *(each.pattern for each in SENSORS)):
        text = re.sub(_bounded(pattern), "", text)
    rest = _words(text)
    if rest in _COMMON_NAMES:
        clues = replace(clues, name=_COMMON_NAMES[rest])
    elif rest:
        clues = replace(clues, name="", plain_code=clues.plain_code if rest[0].isalpha() else "")
    own_sensor = next((s for s in SENSORS if _word(s.pattern, description.lower())), sensor)
    return _named_by(own_sensor, replace(clues, date=date_in(description)))


def is_mere_number(description: str) -> bool:
    """Whether a description is one that a program made up, such as "Band_3"."""
    return bool(re.fullmatch(r"(?i)(band|layer)?[ _]?\d*", description))


def date_in(text: str) -> date | None:
    """The first date in `text`, by month and day or by the day of the year."""
    return next((day for pattern in _DATES for _, day in _dates(pattern, text)), None)


def without_date(text: str) -> str:
    """`text` without its dates and times."""
    for pattern in _DATES:
        for found, _ in reversed(_dates(pattern, text)):
            text = f"{text[: found.start()].rstrip('_-.')} {text[found.end() :].lstrip('_-.')}"
    return tidy(text).strip(" _-.")


def shared_words(first: str, second: str) -> int:
    """How many words two names have in common."""
    return len({*_words(first.lower()).split("_")} & {*_words(second.lower()).split("_")})


def _band_clues(text: str) -> Clues:
    """A band's code counts anywhere in a name, and a word that has other uses only at its end."""
    words = re.sub(_ENDINGS, "", _words(without_date(text).lower()))
    codes = list(re.finditer(_bounded(_CODE), words))
    quality = next((word for word in _QUALITY_WORDS if _word(_QUALITY_WORDS[word], words)), "")
    if quality and (quality == FLAG or not codes):
        bands = next((_FLAG_BANDS[word] for word in _FLAG_BANDS if word in words), (1,))
        return Clues(quality=quality, flag_bands=bands if quality == FLAG else ())
    if _word(f"({_ANGLES})$", words):
        return Clues(auxiliary=tr("it is an angle"))
    if _word(f"({_OTHER_QUALITY})$", words):
        return Clues(auxiliary=tr("it describes the observation, and not the ground"))
    if _word(f"({_PREVIEWS})$", words):
        return Clues(auxiliary=tr("it is a preview"), is_preview=True)
    endings = [name for name in _COMMON_NAMES if _word(f"{name}$", words)]
    name = _COMMON_NAMES[max(endings, key=len)] if endings else ""
    if not codes:
        return Clues(name=name)
    plain_code = f"B{codes[-1]['number'].upper()}"
    name = THERMAL if codes[-1][0].startswith("st_") else name
    return Clues(code=codes[-1][0].upper(), plain_code=plain_code, name=name or plain_code)


def _named_by(sensor: Sensor | None, clues: Clues) -> Clues:
    """A sensor knows its codes better than a word does: Landsat's "NIR" is nir08."""
    if sensor and clues.name not in ("", THERMAL) and clues.plain_code in sensor.bands:
        return replace(clues, name=sensor.bands[clues.plain_code])
    return clues


def _dates(pattern: str, text: str) -> list[tuple[re.Match[str], date]]:
    dates = []
    for found in re.finditer(pattern, text, re.IGNORECASE):
        parts = {f"%{key}": value for key, value in found.groupdict().items() if key != "mark"}
        with suppress(ValueError):
            day = datetime.strptime(" ".join(parts.values()), " ".join(parts))
            dates.append((found, day.date()))
    return dates


def _words(text: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", text))


def _bounded(pattern: str) -> str:
    return rf"(?<![^\W_])(?:{pattern})(?![^\W_])"


def _word(pattern: str, text: str) -> re.Match[str] | None:
    return re.search(_bounded(pattern), text)
