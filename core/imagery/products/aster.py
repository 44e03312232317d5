"""ASTER surface reflectance (AST_07, AST_07XT) and terrain-corrected radiance (AST_L1T)."""

from ..table.band_table import REFLECTANCE
from .layer import OBSERVATION, PREVIEW, THERMAL, UNUSED_BAND
from .product import Product

ASTER = Product(
    "ASTER",
    scenes=(r"ast_(07|07xt|l1t)_00\d(?P<m>\d\d)(?P<d>\d\d)(?P<Y>\d{4})\d{6}",),
    levels={1: "l1t", 2: "ast_07(xt)?"},
    code=r"(?:b|band_?)0?(?P<number>[1-9]\d?n?)",
    bands={
        "B1": "green",
        "B2": "red",
        "B3N": "nir08",
        "B4": "swir16",
        "B6": "swir22",
        **{code: code for code in ("B5", "B7", "B8", "B9")},
        **{f"B{number}": THERMAL for number in range(10, 15)},
    },
    extras={r"(b|band_?)0?3b": UNUSED_BAND, r"qa\w*": OBSERVATION, r"v|t|br\w*": PREVIEW},
    scale=1e-3,
    fill=0,
    units={2: REFLECTANCE},
)
