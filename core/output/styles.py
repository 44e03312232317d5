"""QGIS styles for the rasters that are written, as the text of a .qml file."""

from __future__ import annotations

from collections.abc import Sequence
from html import escape

import numpy as np

from ..legend import Legend
from ..usual_colors import UNCHANGED_COLOR

_VIRIDIS = ("#440154", "#3b528b", "#21918c", "#5ec962", "#fde725")
# Unchanged ground has a magnitude of about 1.
HIGHEST_MAGNITUDE = 6

COLOURS = ("red", "green", "blue")


def class_style(legend: Legend) -> str:
    """A style that shows each class in its colour, under its name. No change is transparent."""
    entries = "".join(
        f'<paletteEntry value="{each.code}" color="{each.color}" '
        f'alpha="{0 if each.color == UNCHANGED_COLOR else 255}" label="{escape(each.name)}"/>\n'
        for each in legend
    )
    return _document("paletted", "", f"<colorPalette>\n{entries}</colorPalette>")


def ramp_style(highest: float = 1) -> str:
    """A style that shows the first band on a colour ramp from 0 to `highest`."""
    stops = "".join(
        f'<item value="{value}" color="{color}" alpha="255" label="{value}"/>\n'
        for value, color in zip(np.linspace(0, highest, len(_VIRIDIS)).tolist(), _VIRIDIS)
    )
    return _ramp(stops, highest)


def _ramp(stops: str, highest: float = 1) -> str:
    return _document(
        "singlebandpseudocolor",
        f' classificationMin="0" classificationMax="{highest}"',
        '<rastershader><colorrampshader colorRampType="INTERPOLATED" minimumValue="0" '
        f'maximumValue="{highest}" labelPrecision="1">\n{stops}</colorrampshader></rastershader>',
    )


def uncertainty_style() -> str:
    """Dims the image where the map is sure, so that yellow uncertainty shows over any colours."""
    return _ramp(
        '<item value="0" color="#000000" alpha="150" label="0"/>'
        '<item value="0.2" color="#552200" alpha="170" label="0.2"/>'
        '<item value="0.6" color="#ffee00" alpha="255" label="0.6"/>'
    )


def ndvi_style() -> str:
    """A style for NDVI, from blue water through brown soil to dense green."""
    stops = (
        (-0.2, "#2b5fa8"),
        (0.0, "#b59a7a"),
        (0.25, "#efe6b0"),
        (0.55, "#6cb04e"),
        (0.9, "#064d1e"),
    )
    return _ramp(
        "".join(f'<item value="{v}" color="{c}" alpha="255" label="{v}"/>' for v, c in stops)
    )


def colour_style(numbers: Sequence[int], ranges: Sequence[Sequence[float]]) -> str:
    """Shows the three bands of those `numbers` as red, green and blue, each over its range."""
    stretches = "".join(
        f"<{colour}ContrastEnhancement><minValue>{low:g}</minValue><maxValue>{high:g}</maxValue>"
        f"<algorithm>StretchToMinimumMaximum</algorithm></{colour}ContrastEnhancement>"
        for colour, (low, high) in zip(COLOURS, ranges)
    )
    bands = "".join(f' {colour}Band="{number}"' for colour, number in zip(COLOURS, numbers))
    return _document("multibandcolor", bands, stretches)


def _document(renderer: str, attributes: str, body: str) -> str:
    return (
        '<qgis version="3.22.0" styleCategories="Symbology">\n<pipe>\n'
        f'<rasterrenderer type="{renderer}" band="1" opacity="1" alphaBand="-1"{attributes}>\n'
        f"{body}\n</rasterrenderer>\n</pipe>\n</qgis>\n"
    )
