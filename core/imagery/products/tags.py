"""A file that Semilabel fetched declares what it is in its metadata, so its name need not."""

from __future__ import annotations

import datetime
import json
from contextlib import suppress

from osgeo import gdal

from ..table.band_table import DECLARED
from .known import PRODUCTS
from .layer import Layer
from .product import Identity, Origin

_KEY = "SEMILABEL_BAND"


def write_tag(dataset: gdal.Dataset, identity: Identity) -> None:
    """Stores `identity` in the metadata of a file of one band."""
    origin = identity.origin
    layer = identity.layer
    content = {
        "version": 1,
        "product": origin.product and origin.product.name,
        "date": origin.date and origin.date.isoformat(),
        "tile": origin.tile,
        "level": origin.level,
        "scene": origin.download,
        "offset": origin.offset,
        "name": layer.name,
        "code": layer.code,
        "mask": layer.mask,
    }
    dataset.SetMetadataItem(_KEY, json.dumps(content))


def read_tag(dataset: gdal.Dataset) -> Identity | None:
    """The identity in a file's tag. None without a tag, or if bands have since been added."""
    if dataset.RasterCount == 1:
        with suppress(LookupError, TypeError, ValueError):
            tag = json.loads(dataset.GetMetadataItem(_KEY))
            origin = Origin(
                next((each for each in PRODUCTS if each.name == tag["product"]), None),
                tag["date"] and datetime.date.fromisoformat(tag["date"]),
                str(tag["tile"]),
                int(tag["level"]),
                str(tag["scene"]),
                None if tag["offset"] is None else float(tag["offset"]),
                DECLARED,
            )
            return Identity(origin, Layer(str(tag["name"]), str(tag["code"]), mask=tag["mask"]))
    return None
