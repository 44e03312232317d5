"""The colours that people expect of common classes."""

from __future__ import annotations

import re

# Styles leave ground of this colour clear, so that the image shows through.
UNCHANGED_COLOR = "#e6e6e6"
CHANGE_COLOR = "#cc0077"
_LOSS = "loss|lost|cleared|clearing|clearcut|felled|logged|cut|removed|burne?[dt]|dead|former|gone"
# The first entry with a word of the name wins, so the more particular words come first.
_USUAL_COLORS = (
    ("wetlands?|marsh|swamp|bog|mangroves?|reeds?", "#44bbaa"),
    ("water|lakes?|rivers?|sea|ocean|ponds?|reservoirs?", "#2b83d6"),
    ("shrubs?|shrubland|scrub|bush|bushes|heath", "#a3a052"),
    ("grass|grassland|pastures?|meadows?|herbaceous|lawn", "#a8db6e"),
    ("forests?|trees?|woods?|woodland", "#1a7332"),
    ("crops?|cropland|agriculture|agricultural|arable|farmland|fields?", "#eecf4f"),
    ("roads?|pavement|asphalt", "#555555"),
    ("urban|built|developed|town|city|village|buildings?|settlements?|roofs?", "#cc3333"),
    ("bare|barren|soil|sand|rock|sediment", "#c9a27e"),
    ("snow|ice|glaciers?", "#e3f4ff"),
    ("clouds?", "#cccccc"),
    ("shadows?", "#222222"),
)


def usual_color(name: str) -> str:
    """The colour of a class with this English `name`, or "" if it has no usual one."""
    words = re.findall(r"[a-z]+", name.lower())
    if "".join(words) in ("nochange", "unchanged"):
        return UNCHANGED_COLOR
    if {"non", "not", "no"} & set(words):
        return ""
    if any(re.fullmatch(_LOSS, word) for word in words):
        return CHANGE_COLOR
    for pattern, color in _USUAL_COLORS:
        if any(re.fullmatch(pattern, word) for word in words):
            return color
    return ""
