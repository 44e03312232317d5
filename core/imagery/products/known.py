"""The products that are known, and which of them a file or a band belongs to."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from .alphaearth import ALPHAEARTH
from .aster import ASTER
from .hls import HLS_L30, HLS_S30
from .landsat import LANDSAT_4, LANDSAT_8
from .layer import BAND_CODE, COMMON_NAMES, PREVIEW, Layer
from .modis import MODIS
from .names import date_in, whole_words, without_date, words_of
from .paths import is_picture, name_parts
from .plain import plain_description, plain_file
from .planet import PLANETSCOPE
from .pleiades import PLEIADES
from .product import MGRS_TILE, Identity, Origin, Product, date_of_scene
from .sentinel1 import SENTINEL_1
from .sentinel2 import SENTINEL_2
from .theia import THEIA
from .worldview import WORLDVIEW

# The first that recognises a name owns it. Those of HLS and Theia also mention Sentinel-2.
PRODUCTS = (
    HLS_S30, HLS_L30, THEIA, SENTINEL_1, MODIS, ASTER, PLEIADES, WORLDVIEW, LANDSAT_8, LANDSAT_4,
    SENTINEL_2, PLANETSCOPE, ALPHAEARTH,
)  # fmt: skip
# An export keeps its product's band names as descriptions, and says no more of where it is from.
_EXPORTED = (SENTINEL_2, LANDSAT_8, MODIS)
# Earth Engine writes each band to a file of this name, followed by the band's own.
_EXPORTED_BAND = "download."
# The AWS bucket keeps a band this far below its date and tile.
_MOST_FOLDERS = 9


def identify(path: str) -> Identity:
    """What a file is, by its name and, for what that leaves open, by its folders."""
    *folders, stem = name_parts(path)
    far = _names(stem, folders[-_MOST_FOLDERS:])
    near = _names(stem, folders[-1:])
    for name in far:
        for product in (each for each in PRODUCTS if each.scene_in(name)):
            layer = product.layer(stem)
            # Only a file that is named as a layer looks far for its scene.
            names = far if layer.is_known else near
            if name in names:
                is_preview = is_picture(path) and name == far[0]
                return Identity(
                    _origin(product, names), Layer(extra=PREVIEW) if is_preview else layer
                )
    layer = plain_file(stem)
    if stem.startswith(_EXPORTED_BAND):
        layer = described_layer(stem.removeprefix(_EXPORTED_BAND))
    dates = map(date_in, far if layer.is_known else near)
    return Identity(Origin(date=next(filter(None, dates), None)), layer)


def product_of_bands(descriptions: Sequence[str]) -> Product | None:
    """The product that alone has bands of these `descriptions`."""
    return next((p for p in PRODUCTS if p.signature and p.signature(descriptions)), None)


def described_layer(description: str, product: Product | None = None) -> Layer:
    """The layer that a band's description names. A longer one, such as "B4 median", names none."""
    text = without_date(description).lower()
    product = next((each for each in PRODUCTS if each.scene_in(text)), product)
    plain = plain_description(description)
    own = product.layer(description) if product else plain
    exported = [] if own.code else [each.layer(description) for each in _EXPORTED]
    for layer in (own, plain, *exported):
        if layer.mask or layer.extra:
            return layer
    patterns = (product.code, *product.scenes) if product else (BAND_CODE,)
    for pattern in (*patterns, MGRS_TILE):
        text = re.sub(whole_words(pattern), "", text)
    rest = words_of(text)
    return own if not rest or rest in COMMON_NAMES else replace(own, name="")


def _names(stem: str, folders: Sequence[str]) -> list[str]:
    """In lower case: the `stem`, each folder from the nearest on, and the folders as one path."""
    return [name.lower() for name in (stem, *folders[::-1], "/".join(folders))]


def _origin(product: Product, names: Sequence[str]) -> Origin:
    scenes = {}
    for name in names:
        if scene := product.scene_in(name):
            scenes[name] = scene
    dates = [*map(date_of_scene, scenes.values()), *map(date_in, names)]
    downloads = [name for name in names[1:-1] if name in scenes and date_in(name)]
    origin = Origin(
        product,
        next(filter(None, dates), None),
        product.tile_in(" ".join(scenes)),
        product.level_in([names[0], *scenes]),
        downloads[0].partition(".safe")[0] if downloads else "",
    )
    return product.in_names(origin, " ".join([names[0], *scenes])) if product.in_names else origin
