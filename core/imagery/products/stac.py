"""Reads a STAC item into what a publisher's file names would say, so that one reader serves both.

An item is untrusted. Only its date, and codes that match a fixed pattern, reach a name.
"""

from __future__ import annotations

import datetime
import json
import math
import re
import string
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ..table.quality import QA_PIXEL, SCL
from .names import file_clues
from .product import SPECTRUM, Sensor

# What a reply of the wrong shape raises when it is read.
MALFORMED = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)
# Not VRT, nor any other format that can point to further files.
SAFE_DRIVERS = ("GTiff", "JP2OpenJPEG")
# These see the air more than the ground, and not every Landsat has them.
_ATMOSPHERIC = ("coastal", "nir09", "cirrus")
_BUCKETS = {"s3": "https://{}.s3.amazonaws.com/{}", "gs": "https://storage.googleapis.com/{}/{}"}
_LANDSAT_LETTERS = {"4": "T", "5": "T", "7": "E", "8": "C", "9": "C"}

Json = Mapping[str, Any]


@dataclass(frozen=True)
class Asset:
    """One band's file. `name` is what its publisher might have called it.

    `scaling` is the stated scale and offset. A known sensor has none, as its pixels settle that.
    """

    name: str
    href: str
    metres: float
    nodata: float | None
    needs_account: bool
    scaling: tuple[float, float] | None

    @property
    def url(self) -> str:
        """Its web address, or "" if it has none. A bucket is read without anyone's keys."""
        url = quote(self.href, safe=string.punctuation)
        if found := re.fullmatch(r"(s3|gs)://([\w.-]+)/(.+)", url):
            url = _BUCKETS[found[1]].format(found[2], found[3])
        return url if is_web_address(url) else ""


@dataclass(frozen=True)
class Item:
    """One tile on one day. Of a day's duplicates, that with the highest `version` is the newest."""

    id: str
    collection: str
    product: str  # how its assets' names begin
    date: datetime.date
    bbox: tuple[float, ...]  # west, south, east, north
    version: tuple[str, ...]
    bands: tuple[Asset, ...]
    quality: Asset | None

    @property
    def assets(self) -> list[Asset]:
        """Its quality band if it has one, and then the others."""
        return [*filter(None, [self.quality]), *self.bands]


def is_web_address(text: str) -> bool:
    """Whether it is http or https, to a host and without a password."""
    return bool(re.match(r"(?ia)https?://[\w-]{1,63}(\.[\w-]{1,63})*(:\d{1,5})?([/?]|$)", text))


def saved_features(path: str) -> list[Json]:
    """The items in a saved item or item collection. Nothing if the file is something else."""
    try:
        content = json.loads(Path(path).read_bytes())
        return [each for each in content.get("features", [content]) if each["assets"]]
    except (OSError, *MALFORMED):
        return []


def item_of(feature: Json) -> Item:
    """Raises one of `MALFORMED` unless the feature is an item."""
    properties, assets = feature["properties"], feature["assets"]
    day = datetime.date.fromisoformat((properties["datetime"] or properties["start_datetime"])[:10])
    prefix = _product_name(feature, day)
    sensor = file_clues(f"{prefix}.tif").sensor
    found: dict[str, Asset] = {}
    for key in sorted(assets):  # of a band's copies, B04_10m comes before B04_20m
        kind = _kind(key, assets[key], prefix)
        if kind and kind not in found:
            found[kind] = _asset(
                f"{prefix}_{_code(kind, sensor, prefix)}.tif", assets[key], feature
            )
    box = [float(each) for each in feature.get("bbox") or (-180, -90, 180, 90)]
    return Item(
        str(feature["id"]),
        str(feature.get("collection", "")),
        prefix,
        day,
        (box[0], box[1], box[len(box) // 2], box[len(box) // 2 + 1]),
        (_baseline(properties), str(properties.get("created", "")), str(feature["id"])),
        tuple(found[kind] for kind in SPECTRUM if kind in found),
        found.get(SCL.name) or found.get(QA_PIXEL.name),
    )


def _product_name(feature: Json, day: datetime.date) -> str:
    properties = feature["properties"]
    platform = str(properties.get("platform", "")).lower()
    about = f"{feature['id']} {feature.get('collection')}".lower()
    is_level_1 = re.search(r"l1(c|tp|g[ts])|-l1$", about)
    if "hls" in about:  # it has both platforms, but stores its numbers otherwise
        platform = ""
    if found := re.fullmatch(r"sentinel.?2([a-d])", platform):
        tile = _first(properties, ("grid:code", "s2:mgrs_tile"), r"\d\d[A-Z]{3}$")
        # The offset that Earth Search states is wrong where it has this flag.
        is_harmonized = properties.get("earthsearch:boa_offset_applied") is True
        baseline = _baseline(properties)
        parts = [
            f"S2{found[1].upper()}_MSI{'L1C' if is_level_1 else 'L2A'}_{day:%Y%m%d}",
            tile and f"T{tile}",
            "harmonized" if is_harmonized else baseline and f"N{baseline}",
        ]
        return "_".join(filter(None, parts))
    if found := re.fullmatch(r"landsat.?([45789])", platform):
        path, row = (_first(properties, [f"landsat:wrs_{k}"], r"^\d{3}$") for k in ("path", "row"))
        parts = [f"L{_LANDSAT_LETTERS[found[1]]}0{found[1]}", "L1TP" if is_level_1 else "L2SP"]
        return "_".join(filter(None, [*parts, path + row, f"{day:%Y%m%d}"]))
    return f"scene_{day:%Y%m%d}"


def _baseline(properties: Json) -> str:
    keys = ("s2:processing_baseline", "processing:version")
    return _first(properties, keys, r"^0\d\.\d\d$").replace(".", "")


def _first(properties: Json, keys: Sequence[str], pattern: str) -> str:
    found = (re.search(pattern, str(properties.get(key, "")), re.ASCII) for key in keys)
    return next((each[0] for each in found if each), "")


def _kind(key: str, asset: Json, prefix: str) -> str:
    """A band's common name, a quality scheme's, or "" for an asset that is not used."""
    clues = file_clues(f"{prefix}_{re.sub(r'[^A-Za-z0-9]', '_', key)}.tif")
    described = asset.get("eo:bands") or asset.get("bands") or [{}]
    if clues.quality or clues.auxiliary or len(described) > 1:
        return clues.quality if clues.quality in (SCL.name, QA_PIXEL.name) else ""
    common = described[0].get("common_name") or described[0].get("eo:common_name")
    # Sentinel-2's three red-edge bands share one common name.
    kinds = (clues.name, common if common != "rededge" or not clues.sensor else "")
    kind = next((each for each in kinds if each in SPECTRUM), "")
    return "" if kind in _ATMOSPHERIC else str(kind)


def _code(kind: str, sensor: Sensor | None, prefix: str) -> str:
    code = next((code for code in sensor.bands if sensor.bands[code] == kind), "") if sensor else ""
    if code and prefix.startswith("S2"):
        return f"B{code[1:]:0>2}"
    return f"SR_{code}" if code and "L2SP" in prefix else code or kind


def _asset(name: str, asset: Json, feature: Json) -> Asset:
    def needs_account(link: Json) -> bool:
        stated = {**feature["properties"], **link}
        is_billed = stated.get("storage:requester_pays") and not is_web_address(link["href"])
        return bool(is_billed or stated.get("auth:refs"))

    link = min([asset, *asset.get("alternate", {}).values()], key=needs_account)
    sizes = (
        _stated(asset, "spatial_resolution"),
        asset.get("gsd"),
        feature["properties"].get("gsd"),
    )
    metres, nodata = float(next(filter(None, sizes), 10)), _stated(asset, "nodata")
    if not 0 < metres < math.inf:
        raise ValueError(metres)
    nodata = None if nodata is None else float(nodata)
    scale = None if file_clues(name).sensor else _stated(asset, "scale")
    scaling = (float(scale), float(_stated(asset, "offset") or 0)) if scale else None
    return Asset(name, str(link["href"]), metres, nodata, needs_account(link), scaling)


def _stated(asset: Json, field: str) -> Any:
    """STAC 1.0 has it on the asset's band, and 1.1 on the asset."""
    return {**asset, **(asset.get("raster:bands") or [{}])[0]}.get(
        field, asset.get(f"raster:{field}")
    )
