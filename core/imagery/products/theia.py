"""Sentinel-2 as Theia corrects it, with MAJA."""

from __future__ import annotations

import posixpath

from ..table.band_table import REFLECTANCE
from .layer import FLAG, OBSERVATION, PREVIEW, Layer
from .product import MGRS_TILE, Product
from .sentinel2 import MSI_BANDS


def _mask_folders(band_file: str) -> list[str]:
    folder = posixpath.dirname(band_file)
    return [folder, f"{folder}/MASKS"]


THEIA = Product(
    "Theia Sentinel-2",
    credit="Contains modified Copernicus Sentinel data {years}.",
    scenes=(r"sentinel2[a-dx]_\d{8}-\d{6}-\d{3}_l[23]a_t\d\d[a-z]{3}_[cd]_v\d-\d",),
    tile=MGRS_TILE,
    bands=MSI_BANDS,
    masks={r"clm_(r1|r2|xs)$": Layer(mask=FLAG, mask_bands=(1,))},
    extras={r"(atb|edg|mg2|sat|iab|iao|dfp|dtf|flg)_(r1|r2|xs)": OBSERVATION, "qkl_all": PREVIEW},
    scale=1e-4,
    fill=-10000,
    units={0: REFLECTANCE},
    mask_folders=_mask_folders,
)
