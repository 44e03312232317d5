"""Joins maps of one model into a styled virtual raster."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from osgeo import gdal

from ..inputs import FilePath
from ..legend import Legend
from ..maps.stored_legend import write_legend
from ..output.styles import class_style
from ..runtime.errors import OutputError
from ..runtime.gdal_errors import raising
from ..runtime.translation import tr


def write_mosaic(maps: Sequence[FilePath], path: FilePath, legend: Legend) -> None:
    """Written in place, because a VRT names its sources relative to itself."""

    def failure(reason: str) -> OutputError:
        return OutputError(
            tr("Cannot join the maps in “{path}” ({reason}). They must share a CRS.").format(
                path=path, reason=reason
            )
        )

    with raising(failure):
        mosaic = gdal.BuildVRT(
            os.fspath(path), [os.fspath(each) for each in maps], options=["-strict"]
        )
    write_legend(mosaic, legend)
    with raising(failure):
        mosaic.FlushCache()
    Path(path).with_suffix(".qml").write_text(class_style(legend), encoding="utf-8")
