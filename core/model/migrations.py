"""Brings the JSON document of an earlier release up to today's format, a version at a time."""

from __future__ import annotations

from typing import Any

Document = dict[str, Any]

VERSION = 2


def migrate(document: Document) -> Document:
    """`document` as it would be written today, giving the same maps as before."""
    for version in range(document["version"], VERSION):
        document = _STEPS[version](document)
    return document


def _from_version_1(document: Document) -> Document:
    document["legend"]["trained_on"] = {"crs": "", "step": 1, "digests": []}
    percentiles = [[band[key] for key in ("low", "median", "high")] for band in document["bands"]]
    document["appearance"] = {"levels": [1, 50, 99], "percentiles": percentiles, "prototypes": None}
    document |= {"gaps": None, "refinement": None, "pixel_metres": None, "reads_as_stored": True}
    return document


_STEPS = {1: _from_version_1}
