"""Saves a virtual raster so that it survives a move of the folder that holds it and its sources."""

from __future__ import annotations

from pathlib import Path

from osgeo import gdal

from ..inputs import FilePath
from ..runtime.sources import path_near
from ..runtime.vrt_xml import named, set_text, text_of, tree_of


def save_virtual_raster(dataset: gdal.Dataset, staged: Path, target: FilePath) -> None:
    """Writes an in-memory VRT to `staged`, with relative paths for sources near `target`."""
    tree = tree_of(dataset)
    for source in named(tree, "SourceFilename"):
        for is_relative in named(source, "relativeToVRT"):
            if text_of(is_relative) == "0" and (name := path_near(text_of(source), target)):
                set_text(source, name)
                set_text(is_relative, "1")
    staged.write_text(gdal.SerializeXMLTree(tree), encoding="utf-8")
