"""The files that a saved STAC item or item collection stands for."""

from __future__ import annotations

import os

from osgeo import gdal

from ...runtime.errors import ImageError
from ...runtime.gdal_errors import gdal_failures
from ...runtime.network import gdal_source
from ...runtime.translation import tr
from ..products.paths import normalised
from ..products.stac import MALFORMED, SAFE_DRIVERS, Asset, item_of, saved_features


def files_of_items(path: str) -> dict[str, Asset]:
    """Each file's source, and what the item says of it. Nothing if `path` has no items."""
    features = saved_features(path) if path.lower().endswith((".json", ".geojson")) else []
    try:
        assets = [asset for each in features for asset in item_of(each).assets]
    except MALFORMED:
        assets = []
    if features and not assets:
        raise ImageError(
            tr(
                "“{path}” has no STAC item with a date and a file for each band. "
                "Choose the image's files instead."
            ).format(path=path)
        )
    return {_source(asset, path): asset for asset in assets}


def _source(asset: Asset, path: str) -> str:
    local = os.path.join(os.path.dirname(path), asset.href)
    source = gdal_source(asset.url) if asset.url else normalised(local)
    # A token would be written into layers, and soon expire.
    if (asset.url and not asset.needs_account and "?" not in asset.url) or os.path.isfile(source):
        with gdal_failures():
            if gdal.OpenEx(source, gdal.OF_RASTER, allowed_drivers=list(SAFE_DRIVERS)):
                return source
    raise ImageError(
        tr(
            "“{path}” links to {band}, which is signed or does not open as GeoTIFF or JPEG "
            "2000. Check the link, or give this file as the catalogue in “Fetch imagery”."
        ).format(path=path, band=asset.name)
    )
