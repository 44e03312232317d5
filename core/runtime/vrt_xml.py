"""The XML of a virtual raster, through GDAL's own parser."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from osgeo import gdal

# A node is its type, its name or text, and then its children.
Node = list[Any]


def tree_of(dataset: gdal.Dataset) -> Node:
    """The parsed XML of `dataset`, which is empty unless that is a virtual raster."""
    xml = (dataset.GetMetadata("xml:VRT") or [""])[0]
    # GDAL gives bytes where a file's metadata is not UTF-8.
    text = xml.decode(errors="replace") if isinstance(xml, bytes) else xml
    return list(gdal.ParseXMLString(text)) if text else []


def named(node: Node, *names: str) -> Iterator[Node]:
    """The elements and attributes under `node`, at any depth, that have one of `names`."""
    for child in node[2:]:
        if child[0] != gdal.CXT_Text and child[1] in names:
            yield child
        yield from named(child, *names)


def text_of(node: Node) -> str:
    """The text of an element or an attribute."""
    return "".join(child[1] for child in node[2:] if child[0] == gdal.CXT_Text)


def set_text(node: Node, text: str) -> None:
    """Replaces the text of an element or an attribute."""
    node[2:] = [*(child for child in node[2:] if child[0] != gdal.CXT_Text), [gdal.CXT_Text, text]]
