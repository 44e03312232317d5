"""What a STAC item says of its files. It is untrusted, so only checked values are taken."""

from __future__ import annotations

import datetime
import json
import math
import re
import string
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ..table.band_table import DECLARED
from .known import PRODUCTS, described_layer
from .layer import FMASK, QA_PIXEL, SCL, SPECTRUM, Layer
from .names import find_words
from .product import Identity, Json, Origin, Product
from .sentinel2 import baseline_of_item

# What a reply of the wrong shape raises when it is read.
MALFORMED = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)
# Not VRT, nor any other format that can point to further files.
SAFE_DRIVERS = ("GTiff", "JP2OpenJPEG")
# These see the air more than the ground, and not every Landsat has them.
_ATMOSPHERIC = ("coastal", "nir09", "cirrus")
_BUCKETS = {"s3": "https://{}.s3.amazonaws.com/{}", "gs": "https://storage.googleapis.com/{}/{}"}
_MASKS = (SCL, QA_PIXEL, FMASK)


@dataclass(frozen=True)
class Asset:
    """One band's file. `scaling` is its stated scale and offset, unless its product says those."""

    identity: Identity
    href: str
    metres: float
    nodata: float | None
    needs_account: bool
    scaling: tuple[float, float] | None

    @property
    def name(self) -> str:
        """Its file name, in messages and for its copy on disk."""
        layer = self.identity.layer
        return f"{_title(self.identity.origin)}_{layer.mask or layer.code or layer.name}.tif"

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
    title: str
    date: datetime.date
    bbox: tuple[float, ...]  # west, south, east, north
    version: tuple[str, ...]
    bands: tuple[Asset, ...]
    quality: Asset | None

    @property
    def assets(self) -> list[Asset]:
        """Its quality band if it has one, and then the others."""
        return [self.quality, *self.bands] if self.quality else list(self.bands)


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
    """The item that `feature` describes. Raises one of `MALFORMED` if it is not an item."""
    properties = feature["properties"]
    assets = feature["assets"]
    day = datetime.date.fromisoformat((properties["datetime"] or properties["start_datetime"])[:10])
    origin = _origin(feature, day)
    found: dict[str, Asset] = {}
    for key in sorted(assets):  # of a band's copies, B04_10m comes before B04_20m
        layer = _layer(key, assets[key], origin.product)
        if layer is None:
            continue
        name = layer.mask or layer.name
        if name not in found:
            found[name] = _asset(Identity(origin, layer), assets[key], feature)
    box = [float(each) for each in feature.get("bbox") or (-180, -90, 180, 90)]
    return Item(
        str(feature["id"]),
        str(feature.get("collection", "")),
        _title(origin),
        day,
        (box[0], box[1], box[len(box) // 2], box[len(box) // 2 + 1]),
        (baseline_of_item(properties), str(properties.get("created", "")), str(feature["id"])),
        tuple(found[kind] for kind in SPECTRUM if kind in found),
        next((found[mask] for mask in _MASKS if mask in found), None),
    )


def _origin(feature: Json, day: datetime.date) -> Origin:
    properties = feature["properties"]
    about = f"{feature['id']} {feature.get('collection')} {properties.get('platform')}".lower()
    known = (each for each in PRODUCTS if each.collections and find_words(each.collections, about))
    product = next(known, None)
    origin = Origin(product, day, download=str(feature["id"]), basis=DECLARED)
    if product is None:
        return origin
    level = 1 if product.level_in([about]) == 1 else 2
    origin = replace(origin, tile=product.tile_in(about), level=level)
    return product.in_item(origin, properties) if product.in_item else origin


def _title(origin: Origin) -> str:
    parts = (origin.product.name if origin.product else "scene", str(origin.date), origin.tile)
    return "_".join(filter(None, parts)).replace(" ", "_")


def _layer(key: str, asset: Json, product: Product | None) -> Layer | None:
    """The band or the mask that an asset holds, or None if it is not used."""
    layer = product.layer(key) if product else described_layer(key)
    described = asset.get("eo:bands") or asset.get("bands") or [{}]
    if layer.mask or layer.extra or len(described) > 1:
        return layer if layer.mask in _MASKS else None
    common = described[0].get("common_name") or described[0].get("eo:common_name")
    # Sentinel-2's three red-edge bands share one common name, so the key comes first.
    name = next((each for each in (layer.name, common) if each in SPECTRUM), "")
    if not name or name in _ATMOSPHERIC:
        return None
    codes = [code for code, own in product.bands.items() if own == name] if product else []
    return Layer(name, f"B{codes[0][1:]:0>2}" if codes else "")


def _asset(identity: Identity, asset: Json, feature: Json) -> Asset:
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
    metres = float(next(filter(None, sizes), 10))
    nodata = _stated(asset, "nodata")
    if not 0 < metres < math.inf:
        raise ValueError(metres)
    nodata = None if nodata is None else float(nodata)
    scale = None if identity.origin.product else _stated(asset, "scale")
    scaling = (float(scale), float(_stated(asset, "offset") or 0)) if scale else None
    return Asset(identity, str(link["href"]), metres, nodata, needs_account(link), scaling)


def _stated(asset: Json, field: str) -> Any:
    """A raster `field` of an asset. STAC 1.0 has it on the asset's band, and 1.1 on the asset."""
    bands = asset.get("raster:bands") or [{}]
    fields = {**asset, **bands[0]}
    return fields.get(field, asset.get(f"raster:{field}"))
