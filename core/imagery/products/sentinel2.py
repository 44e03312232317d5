"""Sentinel-2 from ESA, AWS, Earth Search, Copernicus Browser, Earth Engine and sits."""

from __future__ import annotations

import datetime
import posixpath
import re
from collections.abc import Sequence
from dataclasses import replace

from ..table import quality
from ..table.band_table import REFLECTANCE, TOP_OF_ATMOSPHERE
from .layer import ANGLE, CLOUD, FLAG, OBSERVATION, PREVIEW, QA60, SCL, Layer
from .names import find_words
from .paths import folders_above, read_text
from .product import MGRS_TILE, Json, Origin, Product, first_property, numbered_bands

# From processing baseline 04.00 (_FIRST_BASELINE, since _FIRST_DAY), it stores 1000 more,
# which _OFFSET undoes. Older scenes have been processed again, and some services take the 1000 off.
_OFFSET = -0.1
_FIRST_BASELINE = 400
_FIRST_DAY = datetime.date(2022, 1, 25)

_GRANULE = r"t\d\d[a-z]{3}_\d{8}t\d{6}"
_AWS = r"tiles/\d\d?/[a-z]/[a-z]{2}"
_COLLECTION_1 = rf"s2[a-d]_{_GRANULE}_l2a"
# Services and users put one of these before a band's code.
_MISSION = r"sentinel.?2[a-d]?|sentinel-s2|s2[a-d]|s2_(sr|harmonized)|msil(1c|2a)"

MSI_BANDS = {"B8A": "nir08"} | numbered_bands(
    "coastal", "blue", "green", "red", "rededge1", "rededge2", "rededge3", "nir", "nir09", "cirrus",
    "swir16", "swir22",
)  # fmt: skip
# The order of the metadata's band_id.
_BAND_IDS = ("B1", "B2", "B3", "B4", "B5", "B6", "B7", "B8", "B8A", "B9", "B10", "B11", "B12")
_STATED_OFFSET = re.compile(r'<(?:BOA|RADIO)_ADD_OFFSET band_id="(\d+)">\s*([-\d.]+)')
# The product's own file, or one of the subdatasets that GDAL makes of it.
_METADATA = re.compile(r"(?i)(?:SENTINEL2_\w+:)?(.*)/MTD_MSIL(?:1C|2A)\.xml(?::.*)?")
_DEEPEST_BAND = 5  # X.SAFE/GRANULE/name/IMG_DATA/R10m
# The folders of a product's own layout, out of which a search for its mask may climb.
_INNER_FOLDER = re.compile(r"(?i)R\d\dm|IMG_DATA")


def product_folder(source: str) -> str | None:
    """The folder of the product whose metadata `source` is."""
    found = _METADATA.fullmatch(source)
    return found[1] if found else None


def _offset_of(baseline: str) -> float:
    return _OFFSET if int(baseline) >= _FIRST_BASELINE else 0


def _in_names(origin: Origin, names: str) -> Origin:
    origin = replace(origin, is_rescaled="(raw)" in names)
    if baseline := find_words(r"n(0\d{3})", names):
        return replace(origin, offset=_offset_of(baseline[1]))
    if find_words("harmonized", names):
        return replace(origin, offset=0)
    if find_words(_COLLECTION_1, names):
        return replace(origin, offset=_OFFSET)
    is_recent = origin.date is not None and origin.date >= _FIRST_DAY
    if is_recent and find_words(f"{_GRANULE}|{_AWS}", names):
        return replace(origin, usual_offset=_OFFSET)
    return origin


def baseline_of_item(properties: Json) -> str:
    """A STAC item's processing baseline, such as "0509", or ""."""
    keys = ("s2:processing_baseline", "processing:version")
    return first_property(properties, keys, r"^0\d\.\d\d$").replace(".", "")


def _in_item(origin: Origin, properties: Json) -> Origin:
    tile = first_property(properties, ("grid:code", "s2:mgrs_tile"), r"\d\d[A-Z]{3}$")
    # Where Earth Search has taken the offset off, its assets still state one.
    if properties.get("earthsearch:boa_offset_applied") is True:
        return replace(origin, tile=tile, offset=0)
    baseline = baseline_of_item(properties)
    return replace(origin, tile=tile, offset=_offset_of(baseline) if baseline else None)


def _offsets_beside(band_file: str) -> dict[str, float] | None:
    granule = re.search(_GRANULE, posixpath.basename(band_file), re.IGNORECASE)
    if not granule:
        return None
    for folder in folders_above(band_file)[:_DEEPEST_BAND]:
        for level in ("L2A", "L1C"):
            metadata = read_text(f"{folder}/MTD_MSI{level}.xml")
            if granule[0] in metadata:
                stated = {int(n): float(value) for n, value in _STATED_OFFSET.findall(metadata)}
                return {code: stated.get(n, 0) * 1e-4 for n, code in enumerate(_BAND_IDS)}
    return None


def _mask_folders(band_file: str) -> list[str]:
    folders = []
    for folder in folders_above(band_file):
        folders += [folder, *(f"{folder}/{name}" for name in ("R20m", "R60m", "QI_DATA", "qi"))]
        if not _INNER_FOLDER.fullmatch(posixpath.basename(folder)):
            break
    return folders


def _has_band_8a(descriptions: Sequence[str]) -> bool:
    return any(find_words("b8a", each.lower()) for each in descriptions)


SENTINEL_2 = Product(
    "Sentinel-2",
    credit="Contains modified Copernicus Sentinel data {years}.",
    scenes=(_GRANULE, _AWS, _MISSION),
    signature=_has_band_8a,
    collections=r"sentinel.?2[a-d]",
    tile=rf"{MGRS_TILE}|tiles/(\d\d?/[a-z]/[a-z]{{2}})",
    levels={1: r"(msi)?l1c|toa", 2: r"(msi)?l2a?|sr"},
    level_names={1: "L1C", 2: "L2A"},
    bands=MSI_BANDS,
    masks={
        r"scl|scene_classification(_map)?": Layer(mask=SCL),
        r"qa60$": Layer(mask=QA60),
        r"(msk_)?classi(_b00|_opaque|_cirrus)$|msk_classi$": Layer(mask=FLAG, mask_bands=(1, 2)),
        r"cloud$": Layer(mask=CLOUD),
    },
    scheme=quality.SCL,
    extras={
        r"(sun|view)_?(azimuth|zenith)\w*": ANGLE,
        r"aot|wvp|cld|snw|(cld|snw)prb|qa\d\d|(msk|detfoo|qualit)_\w+|data_?mask": OBSERVATION,
        r"clearob|totalob|provenance": OBSERVATION,
        r"tci(_[rgb])?|pvi|preview|thumbnail|visual|(true|false)_colou?r(_urban)?": PREVIEW,
    },
    scale=1e-4,
    offsets=(0, _OFFSET),
    fill=0,
    units={0: REFLECTANCE, 1: TOP_OF_ATMOSPHERE, 2: REFLECTANCE},
    encodes_stacks=True,
    in_names=_in_names,
    in_item=_in_item,
    offsets_beside=_offsets_beside,
    mask_folders=_mask_folders,
)
