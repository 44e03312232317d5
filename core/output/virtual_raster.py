"""Saves a virtual raster so that it survives a move of the folder that holds it and its sources."""

from __future__ import annotations

import re
from html import escape, unescape
from pathlib import Path

from osgeo import gdal

from ..inputs import FilePath
from ..runtime.sources import path_near

_ABSOLUTE_SOURCE = re.compile(r'<SourceFilename relativeToVRT="0"([^>]*)>([^<]*)<')


def save_virtual_raster(dataset: gdal.Dataset, staged: Path, target: FilePath) -> None:
    """Writes an in-memory VRT to `staged`, with relative paths for sources near `target`."""

    def relative(source: re.Match[str]) -> str:
        if not (name := escape(path_near(unescape(source[2]), target), quote=False)):
            return source[0]
        return f'<SourceFilename relativeToVRT="1"{source[1]}>{name}<'

    xml = dataset.GetMetadata("xml:VRT")[0]
    staged.write_text(_ABSOLUTE_SOURCE.sub(relative, xml), encoding="utf-8")
