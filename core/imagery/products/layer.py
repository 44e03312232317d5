"""What one band of a file holds, and the common names by which any source may say so."""

from __future__ import annotations

import re
from dataclasses import dataclass

from ...runtime.translation import tr
from ..table.band_table import HEIGHT, OPTICAL, OTHER, RADAR
from .names import find_words, whole_words

# STAC's common names, by wavelength. It has none for MODIS's band at 1240 nm.
SPECTRUM = (
    "coastal", "blue", "green05", "green", "yellow", "red", "rededge", "rededge1", "rededge2",
    "rededge3", "nir", "nir08", "nir09", "swir12", "cirrus", "swir16", "swir22",
)  # fmt: skip
THERMAL = "lwir"
PANCHROMATIC = "pan"
POLARISATIONS = ("vv", "vh", "hh", "hv")
_INDICES = ("ndvi", "evi", "ndwi", "ndmi", "nbr", "savi")
COMMON_NAMES = {
    **{name: name for name in (*SPECTRUM, PANCHROMATIC, THERMAL, *POLARISATIONS, *_INDICES)},
    "coastal_aerosol": "coastal", "coastal_blue": "coastal", "green_i": "green05",
    "red_edge": "rededge", "red_edge1": "rededge1", "red_edge2": "rededge2",
    "red_edge3": "rededge3", "near_infrared": "nir", "nir_broad": "nir", "nir_narrow": "nir08",
    "nir1": "nir08", "swir1": "swir16", "swir2": "swir22", "lwir11": THERMAL, "lwir12": THERMAL,
}  # fmt: skip
BAND_CODE = r"(?:s[rt]_)?(?:b|band_?)0?(?P<number>[1-9]\d?a?)"
_SIDE_LAYERS = {
    HEIGHT: r"n?d[est]m|chm|srtm|height|elevation|altitude",
    OTHER: r"slope|aspect|twi",
}

# The families of cloud masks. CLOUD says nothing of its scheme, and FLAG is 0 where it is clear.
SCL = "SCL"
QA_PIXEL = "QA_PIXEL"
FMASK = "Fmask"
QA60 = "QA60"
FLAG = "flag"
CLOUD = "cloud"
STATE = "MODIS state"
# The extras of a product, which are not learned from.
ANGLE = "angle"
OBSERVATION = "observation"
PREVIEW = "preview"
UNUSED_BAND = "unused band"


@dataclass(frozen=True)
class Layer:
    """What one band holds. Each field is empty where it is not known.

    Attributes:
        name: a common name, or else the plain code.
        code: the band's code as it is written, and `plain_code` in one spelling, such as B4.
        mask: the family of cloud mask that it is.
        mask_bands: in a mask of several bands, those that mark cloud.
        extra: the sort of extra that it is.
    """

    name: str = ""
    code: str = ""
    plain_code: str = ""
    mask: str = ""
    mask_bands: tuple[int, ...] = ()
    extra: str = ""

    @property
    def is_known(self) -> bool:
        """Whether anything is known of it."""
        return bool(self.name or self.mask or self.extra)


def band_layer(words: str, code: str = BAND_CODE) -> Layer:
    """The band that `words` name: by a `code` anywhere in them, or a common name at their end."""
    endings = [name for name in COMMON_NAMES if find_words(f"{name}$", words)]
    name = COMMON_NAMES[max(endings, key=len)] if endings else ""
    codes = list(re.finditer(whole_words(code), words))
    if not codes:
        return Layer(name)
    written = codes[-1][0].upper()
    plain_code = f"B{codes[-1]['number'].upper()}"
    if written.startswith("ST_"):
        name = THERMAL
    return Layer(name or plain_code, written, plain_code)


def kind_by_name(name: str, words: str) -> str:
    """The kind that a common `name` or other `words` show, or ""."""
    if name:
        return RADAR if name in POLARISATIONS else OPTICAL
    return next((kind for kind, known in _SIDE_LAYERS.items() if find_words(known, words)), "")


def reason_to_ignore(extra: str) -> str:
    """Why the band table leaves out this sort of `extra`."""
    return {
        ANGLE: tr("it is an angle"),
        OBSERVATION: tr("it describes the observation, and not the ground"),
        PREVIEW: tr("it is a preview"),
        UNUSED_BAND: tr("it is a thermal, panchromatic or backward-looking band"),
    }[extra]
