"""Harmonized Landsat and Sentinel-2, from NASA, AppEEARS and Planetary Computer."""

from __future__ import annotations

from dataclasses import replace

from ..table import quality
from ..table.band_table import REFLECTANCE
from .landsat import OLI_BANDS
from .layer import ANGLE, CLOUD, FMASK, Layer
from .product import MGRS_TILE, Product
from .sentinel2 import MSI_BANDS

HLS_S30 = Product(
    "HLS S30",
    credit="Harmonized Landsat and Sentinel-2 data courtesy of NASA.",
    scenes=(r"hls[._]?s30",),
    collections=r"hls2?[-._]?s30",
    tile=MGRS_TILE,
    bands=MSI_BANDS,
    masks={"fmask": Layer(mask=FMASK), "cloud$": Layer(mask=CLOUD)},
    scheme=quality.HLS_FMASK,
    extras={r"[sv][az]a": ANGLE},
    scale=1e-4,
    fill=-9999,
    units={0: REFLECTANCE, 2: REFLECTANCE},
)
HLS_L30 = replace(
    HLS_S30,
    name="HLS L30",
    scenes=(r"hls[._]?l30",),
    collections=r"hls2?[-._]?l30",
    bands=OLI_BANDS,
)
