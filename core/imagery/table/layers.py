"""The band table inside an imagery layer, by which Semilabel reads the layer's files itself."""

from __future__ import annotations

import json
import os
from dataclasses import asdict
from datetime import date
from pathlib import Path
from typing import Any

from osgeo import gdal

from ...inputs import FilePath, Raster
from ...runtime.errors import ImageError
from ...runtime.gdal_errors import gdal_failures
from ...runtime.sources import path_near
from ...runtime.translation import tr
from ..products.paths import normalised, read_text
from .band_table import BandSource, BandTable, Fill

_TABLE_KEY = "SEMILABEL_BANDS"
# The tables of 0.3.0 state no version, and are version 1.
_VERSION = 2
# A layer of version 0.2.0 only lists its files.
_FILES_KEY = "SEMILABEL_PRODUCTS"


def store_table(dataset: gdal.Dataset, table: BandTable, target: FilePath) -> None:
    """Puts `table` in the metadata of the virtual raster that will be saved as `target`."""
    content = {"version": _VERSION, "fingerprint": _fingerprint(dataset), **asdict(table)}
    for raster in (row["raster"] for row in content["rows"]):
        raster["near"] = path_near(raster["path"], target) if target else ""
    dataset.SetMetadataItem(_TABLE_KEY, json.dumps(content, default=str))


def table_of_layer(path: str) -> BandTable | None:
    """The table that `store_table` put there, if any."""
    if not (content := _content(path, _TABLE_KEY)):
        return None
    if content.get("version", 1) > _VERSION:
        raise ImageError(
            tr("The layer “{path}” was written by a newer Semilabel. Update the plugin.").format(
                path=path
            )
        )
    for raster in (row["raster"] for row in content["rows"]):
        # Files in the layer's folder move with it.
        near = Path(os.path.realpath(path)).parent / raster.pop("near", "")
        if near.is_file() and not os.path.exists(raster["path"]):
            raster["path"] = normalised(str(near))
    rows = tuple(map(_row, content["rows"]))
    return BandTable(rows, tuple(content["warnings"]), tuple(content["real_values"]))


def files_of_earlier_layer(path: str) -> list[str]:
    """The files that a layer without a table lists, if any."""
    return list(_content(path, _FILES_KEY).get("files", ()))


def is_ours(dataset: gdal.Dataset) -> bool:
    """Whether it is a layer, or a result of a run: a map with a legend, or probabilities."""
    keys = dataset.GetMetadata()
    band = dataset.GetRasterBand(1)
    is_result = keys.get("TIFFTAG_SOFTWARE") == "Semilabel" or band.GetCategoryNames()
    return bool(is_result or _TABLE_KEY in keys or _FILES_KEY in keys)


def _content(path: str, key: str) -> dict[str, Any]:
    with gdal_failures():
        dataset = _without_sources(path) if path.lower().endswith(".vrt") else None
        content = json.loads((dataset and dataset.GetMetadataItem(key)) or "{}")
        if content and content["fingerprint"] == _fingerprint(dataset):
            return dict(content)
    return {}


def _without_sources(path: str) -> gdal.Dataset | None:
    """Opens a VRT with empty bands, since GDAL 3.3 cannot open one whose masks have moved."""
    status = gdal.VSIStatL(path)
    header, *bands = read_text(path, status.size if status else 0).split("<VRTRasterBand")
    if not bands or "subClass=" in header:  # a warped copy is no layer of ours
        return None
    return gdal.Open(f"{header}{'<VRTRasterBand/>' * len(bands)}</VRTDataset>")


def _fingerprint(dataset: gdal.Dataset) -> list[float]:
    """Tells a virtual raster from a cropped or resampled copy, which has the same metadata."""
    size = [dataset.RasterCount, dataset.RasterXSize, dataset.RasterYSize]
    return [*size, *(round(each, 6) for each in dataset.GetGeoTransform())]


def _row(stored: dict[str, Any]) -> BandSource:
    typed: dict[str, Any] = {
        "raster": Raster.of(stored["raster"]),
        "date": stored["date"] and date.fromisoformat(stored["date"]),
        "fill": tuple(Fill(**fill) for fill in stored["fill"]),
        "usual_range": tuple(stored.get("usual_range") or ()) or None,
    }
    return BandSource(**stored | typed)
