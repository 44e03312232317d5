"""Brings the JSON document of an earlier release up to today's format, a version at a time."""

from __future__ import annotations

from collections import Counter
from typing import Any

from .version_2_names import read_band_name

Document = dict[str, Any]

VERSION = 4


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


def _from_version_2(document: Document) -> Document:
    taken = Counter[object]()
    document["bands"] = [_band_from_its_name(band, taken) for band in document["bands"]]
    # Version 2 took a loose Sentinel-2 file's offset from its date. Where that was wrong, the
    # darkest values show it, and they are no true reflectance.
    pairs = zip(document["bands"], document["appearance"]["percentiles"])
    darkest = min((levels[0] for band, levels in pairs if band["unit"]), default=0)
    if not -0.02 < darkest < 0.1:
        for band in document["bands"]:
            band["unit"] = ""
    return document | {
        "real_values": [],
        "encoder": None,
        "raw_bands": [],
        "is_of_change": False,
        **_vote_of_version_2(document),
    }


def _from_version_3(document: Document) -> Document:
    settings = document["settings"]
    pair = None
    if document["is_of_change"]:
        pair = {
            "logarithms": [settings.get("logarithm", "auto")] * 2,
            "alignment": "off" if settings.get("align") == "off" else "constant",
            "matching": "majority",
        }
    return document | {
        "bands": [band | {"kind": ""} for band in document["bands"]],
        "gaps": document["gaps"] and document["gaps"] | {"side_layers": []},
        "categories": [],
        "ground": None,
        "anchors": None,
        "pair": pair,
        "blur": 0,
    }


def _vote_of_version_2(document: Document) -> Document:
    """Widens version 2's views to all stages, and turns its priors and anchors into a member."""
    features = document["features"]
    refinement = document["refinement"] or {}
    scales = features.get("scales", [])
    members = document["ensemble"]["members"]
    stages = features["stages"] = sorted({scale["steps"] for scale in scales})

    def widened(projection: list[list[float]], steps: int) -> list[list[float]]:
        width = len(projection[0]) - 1
        at = stages.index(steps)
        before, after = [0] * (at * width), [0] * ((len(stages) - at - 1) * width)
        return [[*before, *row[:-1], *after, row[-1]] for row in projection]

    views = [widened(scale["projection"], scale["steps"]) for scale in scales]
    members = [member | {"weight": 1 / len(members)} for member in members]
    if objects := refinement.get("objects"):
        last_channel = [0.0] * (len(objects["projection"][0]) - 2) + [1, 0]
        objects |= {
            "view": widened(objects["projection"], 0),
            "texture": widened([last_channel], 0),
        }
    if refinement:
        calibration = refinement["calibration"]
        priors = refinement["priors"]
        centres = calibration["examples"][:1]
        no_anchors = {
            "view": calibration["view"],
            "centres": centres,
            "widths": [1],
            "bonuses": [[0]] * len(priors),
        }
        anchors = refinement["anchors"] or no_anchors
        output = [[*row, prior] for row, prior in zip(anchors["bonuses"], priors)]
        scorer = anchors | {"kind": "radial", "falloff": "gaussian", "output": output}
        members.append({"view": anchors["view"], "weight": 1, "scorer": scorer})
    ensemble = document["ensemble"] | {"views": views if scales else [None], "members": members}
    return {
        "ensemble": ensemble,
        "calibration": refinement.get("calibration"),
        "objects": objects,
    }


def _band_from_its_name(band: Document, taken: Counter[object]) -> Document:
    """A band's entry, read from its name in version 2.

    `taken` counts the uses of each name on a date, since a second use gets a number.
    """
    found = read_band_name(band["name"])
    key = found.date, found.name.casefold()
    taken[key] += 1
    return {
        "index": band["index"],
        "name": found.name if taken[key] == 1 else f"{found.name} ({taken[key]})",
        "date": found.date and found.date.isoformat(),
        "code": found.code,
        "own_name": found.own_name,
        "is_named": found.is_named,
        "unit": "reflectance" if found.is_reflectance else "",
        "fill": [],
    }


_STEPS = {1: _from_version_1, 2: _from_version_2, 3: _from_version_3}
