"""Charts as inline SVG. Not matplotlib, which starts a program to list the system's fonts."""

from __future__ import annotations

import base64
import secrets
from collections.abc import Iterable, Sequence
from html import escape
from typing import Any

import numpy as np
from osgeo import gdal, gdal_array

from ...legend import Legend
from .page import swatch

PREVIEW_SIZE = 800
_WIDTH, _HEIGHT = 440, 290
_LEFT = 58
_RIGHT = 12
_TOP = 28
_BOTTOM = 42


def color_key(classes: Iterable[Any]) -> str:
    """A line of swatches for anything with a `color` and a `name`."""
    return (
        "<p>"
        + " ".join(f'<span class="key">{swatch(c.color, c.name).markup}</span>' for c in classes)
        + "</p>\n"
    )


def side_by_side(*charts: str) -> str:
    """Charts in one row, which wraps on a narrow page."""
    return f'<div class="charts">{"".join(charts)}</div>\n'


def class_picture(
    codes: np.ndarray, legend: Legend, description: str, alpha: int = 255, overlay: str = ""
) -> str:
    """A map of `codes`. `overlay` is SVG on top, in (column, row) coordinates."""
    pixels = np.zeros((4, *codes.shape), np.uint8)
    for each in legend:
        for part in (each, *each.joined):
            pixels[:, codes == part.code] = np.array([*each.rgb, alpha])[:, None]
    return colour_picture(pixels, description, overlay)


def captioned(caption: str, picture: str) -> str:
    """A `picture` under its `caption`, for `side_by_side`."""
    return f"<figure><figcaption>{escape(caption)}</figcaption>{picture}</figure>"


def colour_picture(pixels: np.ndarray, description: str, overlay: str = "") -> str:
    """An SVG picture of (4, rows, columns) bytes of red, green, blue and opacity."""
    rows, columns = pixels.shape[1:]
    image = f'<image width="{columns}" height="{rows}" xlink:href="{_png(pixels)}"/>'
    return _svg(f"0 0 {columns} {rows}", description, image + overlay, "map")


def line_chart(
    title: str, x_title: str, x: Sequence[int], lines: np.ndarray, colors: Iterable[str]
) -> str:
    """An SVG chart of `lines`, which is (lines, len(x)) with NaN for a gap."""
    known = lines[np.isfinite(lines)]
    y_ticks = _ticks(known.min(initial=np.inf), known.max(initial=-np.inf))
    across = np.interp(x, [min(x), max(max(x), min(x) + 1)], [_LEFT + 8, _WIDTH - _RIGHT - 8])

    def down(values: np.ndarray) -> np.ndarray:
        return np.interp(values, y_ticks[[0, -1]], [_HEIGHT - _BOTTOM, _TOP])

    parts = [_text(_WIDTH / 2, 16, title), _text(_WIDTH / 2, _HEIGHT - 6, x_title)]
    for tick, y in zip(y_ticks, down(y_ticks)):
        parts.append(f'<path d="M{_LEFT} {y:.1f}H{_WIDTH - _RIGHT}" stroke="#ddd"/>')
        parts.append(_text(_LEFT - 6, y + 4, f"{tick:.6g}", "end"))
    for index in range(0, len(x), len(x) // 12 + 1):
        parts.append(_text(across[index], _HEIGHT - _BOTTOM + 17, str(x[index])))
    for line, color in zip(lines, colors):
        points = " ".join(f"{a:.1f},{b:.1f}" for a, b in zip(across, down(line)) if np.isfinite(b))
        # The grey edge lets pale classes show too.
        for stroke, width in (("#888", 3.2), (escape(color), 2)):
            parts.append(
                f'<polyline points="{points} {points.rpartition(" ")[2]}" fill="none" '
                f'stroke="{stroke}" stroke-width="{width}" stroke-linecap="round"/>'
            )
    return _svg(f"0 0 {_WIDTH} {_HEIGHT}", title, "".join(parts), "chart")


def _ticks(low: float, high: float) -> np.ndarray:
    """Round numbers from at most `low` to at least `high`."""
    if not high > low:
        low, high = (low - 1, high + 1) if np.isfinite(low) else (0, 1)
    power = 10 ** np.floor(np.log10((high - low) / 6))
    step = next(power * m for m in (1, 2, 5, 10) if power * m >= (high - low) / 6)
    return np.arange(np.floor(low / step), np.ceil(high / step) + 1) * step


def _text(x: float, y: float, text: str, anchor: str = "middle") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(text)}</text>'


def _svg(view_box: str, description: str, body: str, style: str) -> str:
    title = f"<title>{escape(description)}</title>"
    return f'<svg class="{style}" role="img" viewBox="{view_box}">{title}{body}</svg>\n'


def _png(pixels: np.ndarray) -> str:
    path = f"/vsimem/semilabel-{secrets.token_hex(8)}.png"
    gdal.GetDriverByName("PNG").CreateCopy(path, gdal_array.OpenArray(pixels))
    file = gdal.VSIFOpenL(path, "rb")
    data = gdal.VSIFReadL(1, gdal.VSIStatL(path).size, file)
    gdal.VSIFCloseL(file)
    gdal.Unlink(path)
    return "data:image/png;base64," + base64.b64encode(data).decode("ascii")
