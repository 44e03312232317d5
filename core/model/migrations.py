"""Brings the JSON document of an earlier release up to today's format, a version at a time."""

from __future__ import annotations

import re
from collections import Counter
from typing import Any

from ..imagery.band_table import REFLECTANCE
from ..imagery.sources.clues import description_clues, file_clues, is_mere_number, without_date
from ..imagery.sources.keys import numbered
from ..imagery.sources.paths import stem_of
from ..imagery.sources.sensors import SPECTRUM

Document = dict[str, Any]

VERSION = 3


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
    for band in document["bands"] if not -0.02 < darkest < 0.1 else ():
        band["unit"] = ""
    return document | {
        "real_values": [],
        "encoder": None,
        "raw_bands": [],
        "is_of_change": False,
        **_vote_of_version_2(document),
    }


def _vote_of_version_2(document: Document) -> Document:
    """Its views see the channels of all stages, and its priors and anchors become a member."""
    features, refinement = document["features"], document["refinement"] or {}
    scales, members = features.get("scales", []), document["ensemble"]["members"]
    stages = features["stages"] = sorted({scale["steps"] for scale in scales})

    def widened(projection: list[list[float]], steps: int) -> list[list[float]]:
        width, at = len(projection[0]) - 1, stages.index(steps)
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
        calibration, priors = refinement["calibration"], refinement["priors"]
        centres = calibration["examples"][:1]
        none = {
            "view": calibration["view"],
            "centres": centres,
            "widths": [1],
            "bonuses": [[0]] * len(priors),
        }
        anchors = refinement["anchors"] or none
        output = [[*row, prior] for row, prior in zip(anchors["bonuses"], priors)]
        scorer = anchors | {"kind": "radial", "falloff": "gaussian", "output": output}
        members.append({"view": anchors["view"], "weight": 1, "scorer": scorer})
    return {
        "ensemble": document["ensemble"]
        | {"views": views if scales else [None], "members": members},
        "calibration": refinement.get("calibration"),
        "objects": objects,
    }


def _band_from_its_name(band: Document, taken: Counter[object]) -> Document:
    """Version 2 has only a name: a product's date, code and colour, a description, or a title."""
    own_name = "" if is_mere_number(band["name"]) else stem_of(band["name"])
    clues = description_clues(own_name)
    clues = clues if clues.name else file_clues(own_name)
    is_product = re.fullmatch(r"\d{4}-\d\d-\d\d \w+ \w+", own_name) and clues.name in SPECTRUM
    name = clues.name or without_date(own_name) or band["name"]
    return {
        "index": band["index"],
        "name": numbered(name, clues.date, taken),
        "date": clues.date and clues.date.isoformat(),
        "code": clues.code,
        "own_name": own_name,
        "is_named": bool(clues.name),
        "unit": REFLECTANCE if is_product else "",
        "fill": [],
    }


_STEPS = {1: _from_version_1, 2: _from_version_2}
