"""Landsat 4 to 9, Collection 2, at Levels 1 and 2."""

from __future__ import annotations

from dataclasses import replace

from ..table import quality
from ..table.band_table import REFLECTANCE
from .layer import ANGLE, CLOUD, FMASK, OBSERVATION, PANCHROMATIC, PREVIEW, QA_PIXEL, THERMAL, Layer
from .product import Json, Origin, Product, first_property, numbered_bands

OLI_BANDS = numbered_bands(
    "coastal", "blue", "green", "red", "nir08", "swir16", "swir22", PANCHROMATIC, "cirrus", THERMAL,
    THERMAL,
)  # fmt: skip
_TM_BANDS = numbered_bands(
    "blue", "green", "red", "nir08", "swir16", THERMAL, "swir22", PANCHROMATIC
)


def _in_item(origin: Origin, properties: Json) -> Origin:
    path = first_property(properties, ["landsat:wrs_path"], r"^\d{3}$")
    row = first_property(properties, ["landsat:wrs_row"], r"^\d{3}$")
    return replace(origin, tile=path + row)


LANDSAT_8 = Product(
    "Landsat 8-9",
    credit="Landsat imagery courtesy of the U.S. Geological Survey.",
    scenes=(r"l[cot]?0[89]", r"landsat.?[89]"),
    collections=r"landsat.?[89]",
    tile=r"(\d{6})(?=_\d{8})",
    levels={1: r"l1(tp|gt|gs)?|toa", 2: r"l2(sp|sr)?|sr"},
    level_names={1: "Level 1"},
    bands=OLI_BANDS,
    masks={
        "qa_pixel": Layer(mask=QA_PIXEL),
        "c?fmask": Layer(mask=FMASK),
        "cloud$": Layer(mask=CLOUD),
    },
    scheme=quality.QA_PIXEL,
    extras={
        r"[sv][az]a": ANGLE,
        r"b?qa|qa_[a-z]+|cdist|cloud_distance|st_(atran|drad|emis|emsd|trad|urad)": OBSERVATION,
        r"atmos_opacity": OBSERVATION,
        r"thumb_(small|large)": PREVIEW,
    },
    scale=2.75e-5,
    offset=-0.2,
    fill=0,
    units={2: REFLECTANCE},
    in_item=_in_item,
)
LANDSAT_4 = replace(
    LANDSAT_8,
    name="Landsat 4-7",
    scenes=(r"l[te]?0[457]", r"landsat.?[457]"),
    collections=r"landsat.?[457]",
    bands=_TM_BANDS,
)
