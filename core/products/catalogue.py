"""One entry for each product that is recognised. A new product needs only an entry here."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class QualityBand:
    """A band that marks cloud, shadow, cirrus and fill: by any of `codes`, or by any of `bits`.

    `numbers` are the bands of its file to look at.
    """

    name: str
    codes: tuple[int, ...] = ()
    bits: int = 0
    numbers: tuple[int, ...] = (1,)
    fill: int | None = None

    def is_bad(self, values: np.ndarray) -> np.ndarray:
        """Which of the band's `values` hide the ground. NaN does."""
        codes = np.nan_to_num(values).astype(np.int32)
        bad = np.isnan(values) | (codes & self.bits != 0)
        for code in self.codes:
            bad |= codes == code
        return bad


# No data, saturated or defective, cloud shadow, cloud of medium and high probability, thin cirrus.
SCL = QualityBand("SCL", codes=(0, 1, 3, 8, 9, 10), fill=0)
# Its first band marks opaque cloud, and its second cirrus.
MSK_CLASSI = QualityBand("MSK_CLASSI", bits=0xFF, numbers=(1, 2))
# Bits 0 to 4: fill, dilated cloud, cirrus, cloud, cloud shadow.
QA_PIXEL = QualityBand("QA_PIXEL", bits=0b11111, fill=1)
# Bits 0 to 3: cirrus, cloud, next to cloud or shadow, cloud shadow. Fill is 255.
FMASK = QualityBand("Fmask", bits=0b1111, fill=255)
QUALITY_BANDS = (SCL, MSK_CLASSI, QA_PIXEL, FMASK)

# Bands that describe the observation and not the ground, as exports of these products name them.
AUXILIARY = re.compile(r"(?i)(AOT|WVP|CLD|SNW|TCI(_[RGB])?|QA\d\d|(SR_|ST_)?QA(_\w+)?|MSK_\w+)")


@dataclass(frozen=True)
class Product:
    """How a product names and stores its bands.

    Attributes:
        name: for the log.
        files: matches the name of each of its files. Groups: `scene`, `tile`, `date` and `band`,
            and `metres` where a band comes in several sizes.
        date_format: how to read `date`.
        bands: its reflectance bands in spectral order, each with a name that sensors share.
        scale, offset: reflectance is `stored * scale + offset`.
        fill: the stored value where there is no data.
        quality: its cloud mask.
    """

    name: str
    files: str
    date_format: str
    bands: Mapping[str, str]
    scale: float
    offset: float
    fill: int
    quality: QualityBand


_MSI = {
    "B01": "coastal", "B02": "blue", "B03": "green", "B04": "red",
    "B05": "rededge1", "B06": "rededge2", "B07": "rededge3", "B08": "nir", "B8A": "nir08",
    "B09": "nir09", "B10": "cirrus", "B11": "swir16", "B12": "swir22",
}  # fmt: skip
_OLI = ("coastal", "blue", "green", "red", "nir08", "swir16", "swir22")
_SENTINEL = r"(?P<scene>T(?P<tile>\d\d[A-Z]{3})_(?P<date>\d{8})T\d{6})_(?P<band>[A-Z0-9]{3})"
_LANDSAT = (
    r"(?P<scene>L[A-Z]0[%s]_L2S[PR]_(?P<tile>\d{6})_(?P<date>\d{8})_\d{8}_02_(?:T1|T2|RT))"
    r"_?(?P<band>\w*)\.[\w.]+"
)
_HLS = (
    r"(?P<scene>HLS\.%s\.T(?P<tile>\w{5})\.(?P<date>\d{7})T\d{6}\.v2\.\d)"
    r"[._]?(?P<band>\w*)\.[\w.]+"
)

SENTINEL_L2A = Product(
    name="Sentinel-2 L2A",
    files=rf"(?:L2A_)?{_SENTINEL}_(?P<metres>\d\d)m\.[\w.]+",
    date_format="%Y%m%d",
    bands=_MSI,
    scale=1e-4,
    offset=0,  # and what the product's metadata adds
    fill=0,
    quality=SCL,
)
SENTINEL_L1C = Product(
    name="Sentinel-2 L1C",
    files=rf"{_SENTINEL}\.[\w.]+",
    date_format="%Y%m%d",
    bands=_MSI,
    scale=1e-4,
    offset=0,  # likewise
    fill=0,
    quality=MSK_CLASSI,
)
PRODUCTS = (
    SENTINEL_L2A,
    SENTINEL_L1C,
    Product(
        name="Landsat 8-9 Level 2",
        files=_LANDSAT % "89",
        date_format="%Y%m%d",
        bands={f"SR_B{number}": name for number, name in enumerate(_OLI, 1)},
        scale=2.75e-5,
        offset=-0.2,
        fill=0,
        quality=QA_PIXEL,
    ),
    Product(
        name="Landsat 4-7 Level 2",
        files=_LANDSAT % "457",
        date_format="%Y%m%d",
        bands={f"SR_B{number}": name for number, name in zip((1, 2, 3, 4, 5, 7), _OLI[1:])},
        scale=2.75e-5,
        offset=-0.2,
        fill=0,
        quality=QA_PIXEL,
    ),
    Product(
        name="HLS S30",
        files=_HLS % "S30",
        date_format="%Y%j",
        bands=_MSI,
        scale=1e-4,
        offset=0,
        fill=-9999,
        quality=FMASK,
    ),
    Product(
        name="HLS L30",
        files=_HLS % "L30",
        date_format="%Y%j",
        bands=dict(
            zip(
                ("B01", "B02", "B03", "B04", "B05", "B09", "B06", "B07"),
                (*_OLI[:5], "cirrus", *_OLI[5:]),
            )
        ),
        scale=1e-4,
        offset=0,
        fill=-9999,
        quality=FMASK,
    ),
)


def recognise(file_name: str) -> tuple[Product, re.Match[str]] | None:
    """The product that has a file of this name, and the name's parts."""
    for product in PRODUCTS:
        if parts := re.fullmatch(product.files, file_name, re.IGNORECASE):
            return product, parts
    return None


def quality_band_named(name: str) -> QualityBand | None:
    """The quality band whose name is a word of a file's or a band's `name`."""
    named = (q for q in QUALITY_BANDS if re.search(rf"(?i)(?<![a-z0-9]){q.name}(?![a-z0-9])", name))
    return next(named, None)


def is_product_band(file_name: str) -> bool:
    """Whether a file of this name is a product's reflectance band or cloud mask."""
    found = recognise(file_name)
    return bool(
        found
        and found[1]["band"].upper() in map(str.upper, (*found[0].bands, found[0].quality.name))
    )
