"""Charts as embedded images. Class names stay in the HTML, where every script has a font."""

from __future__ import annotations

import base64
import io
from collections.abc import Iterable, Sequence
from html import escape
from typing import Any

import numpy as np

from ..legend import Legend
from .page import swatch


def new_chart(panels: int = 1, height: float = 3.4) -> tuple[Any, list[Any]]:
    # Not pyplot, which is global and expects the main thread.
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, height), dpi=100, constrained_layout=True)
    return figure, list(figure.subplots(1, panels, squeeze=False)[0])


def embed(figure: Any, description: str) -> str:
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=130, bbox_inches="tight")
    data = base64.b64encode(png.getvalue()).decode("ascii")
    return f'<p><img alt="{escape(description)}" src="data:image/png;base64,{data}"></p>\n'


def color_key(classes: Iterable[Any]) -> str:
    return "<p>" + " &emsp;".join(swatch(c.color, c.name).markup for c in classes) + "</p>\n"


def draw_classes(axes: Any, codes: np.ndarray, legend: Legend, alpha: int = 255) -> None:
    pixels = np.zeros((*codes.shape, 4), np.uint8)
    for each in legend:
        pixels[codes == each.code] = (*each.rgb, alpha)
    axes.imshow(pixels, interpolation="nearest")
    axes.set_axis_off()


def draw_lines(
    axes: Any, x: Sequence[int], lines: Iterable[np.ndarray], colors: Iterable[str]
) -> None:
    from matplotlib.patheffects import withStroke
    from matplotlib.ticker import MaxNLocator

    outline = [withStroke(linewidth=2.8, foreground="#888")]  # pale classes show too
    for line, color in zip(lines, colors):
        axes.plot(x, line, color=color, marker="." * (len(x) < 30), path_effects=outline)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.grid(color="#eee")


def map_preview(codes: np.ndarray, legend: Legend, description: str) -> str:
    figure, (axes,) = new_chart(height=5.2)
    draw_classes(axes, codes, legend)
    return embed(figure, description)
