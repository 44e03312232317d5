"""The parts of a page. Functions take plain text and escape it; they return HTML."""

from __future__ import annotations

import math
import platform
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from html import escape
from pathlib import Path

from ...legend import Provenance
from ...runtime.translation import tr
from ...runtime.version import version

PAPERS = {
    "bagging": "Chi, M. and Bruzzone, L. (2005). A semilabeled-sample-driven bagging technique for "
    "ill-posed classification problems. IEEE Geoscience and Remote Sensing Letters 2(1). "
    "doi:10.1109/LGRS.2004.841478",
    "bkmsvm": "Bian, X., Zhang, T. and Zhang, X. (2011). Combining clustering and classification "
    "for remote-sensing images using unlabeled data. Chinese Optics Letters 9(1), 011002. "
    "doi:10.3788/COL201109.011002",
    "accuracy": "Olofsson, P., Foody, G. M., Herold, M., Stehman, S. V., Woodcock, C. E. and "
    "Wulder, M. A. (2014). Good practices for estimating area and assessing accuracy of land "
    "change. Remote Sensing of Environment 148, 42-57. doi:10.1016/j.rse.2014.02.015",
    "encoder": "Oquab, M. et al. (2023). DINOv2: learning robust visual features without "
    "supervision. arXiv:2304.07193",
    "strata": "Stehman, S. V. (2014). Estimating area and map accuracy for stratified random "
    "sampling when the strata are different from the map classes. International Journal of Remote "
    "Sensing 35(13), 4923-4939. doi:10.1080/01431161.2014.930207",
}
_LIBRARIES = {
    "numpy": "numpy",
    "scipy": "scipy",
    "scikit-learn": "sklearn",
    "GDAL": "osgeo.gdal",
}
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #222; background: #fff;
       max-width: 62em; margin: 2em auto; padding: 0 1em }
h2 { border-bottom: 1px solid #ccc; margin-top: 1.8em }
.charts { display: flex; flex-wrap: wrap; gap: 1em }
.charts > * { flex: 1 1 17em; max-width: 30em }
svg { font-size: 13px }
.map { max-height: 34em; max-width: 100%; image-rendering: pixelated }
h1 { margin-bottom: .1em; overflow-wrap: anywhere }
.subtitle, figcaption, .note { color: #555; font-size: 14px; margin: .2em 0 }
.charts > figure { margin: 0; flex: 1 1 12em; min-width: 0 }
figure .map { display: block; max-height: none; width: 100%; outline: 1px solid #ccc }
.scale { font-size: 13px; white-space: nowrap }
.scale span { display: inline-block; box-sizing: border-box; height: .5em; margin-right: .4em;
              border: 2px solid #222; border-top: none }
.scroll { overflow-x: auto }
table { font-size: 14px; border-collapse: collapse; margin: .8em 0;
        font-variant-numeric: tabular-nums }
th, td { padding: .2em .5em; text-align: right; border-bottom: 1px solid #e3e3e3 }
th:first-child, td:first-child, .text td, .text th { text-align: left }
th { overflow-wrap: anywhere }
.swatch { display: inline-block; width: .9em; height: .9em; margin-right: .4em;
          border: 1px solid #666; vertical-align: -.1em;
          -webkit-print-color-adjust: exact; print-color-adjust: exact }
.key { display: inline-block; margin-right: 1em }
.warning { border-left: 4px solid #e90; padding-left: .7em }
.appendix { margin-top: 2.5em; break-before: page }
figure, svg, tr { break-inside: avoid }
h2, h3 { break-after: avoid }
@page { margin: 16mm }
@media print {
  body { font-size: 10pt; margin: 0; padding: 0; max-width: none }
  table, .subtitle, figcaption, .note { font-size: 9pt }
  .scroll { overflow: visible }
  h2 { margin-top: 1em }
  section { break-inside: avoid-page }
}
"""


@dataclass(frozen=True)
class Html:
    """A table cell that is markup already."""

    markup: str


def swatch(color: str, name: str) -> Html:
    """A class's colour, as HTML."""
    return Html(f'<span class="swatch" style="background:{escape(color)}"></span>{escape(name)}')


def percent(share: float | None, bounds: Sequence[float | None] | None = None) -> str:
    """A share of 1 as a percentage, with its interval's `bounds` if it has any."""
    return number(share, bounds, "%", 100)


def number(
    value: float | None,
    bounds: Sequence[float | None] | None = None,
    unit: str = "",
    factor: float = 1,
    decimals: int = 1,
) -> str:
    """A figure, or a dash where there is none."""
    if value is None or math.isnan(value):
        return "—"
    ends = [f"{end * factor:,.{decimals}f}" for end in bounds or () if end is not None]
    return f"{value * factor:,.{decimals}f}{unit}" + (f" ({'–'.join(ends)})" if ends else "")


def hectare_decimals(total: float) -> int:
    """How many decimals to show on a map of `total` hectares. A drone's site needs more."""
    if total < 2:
        return 3
    return 2 if total < 20 else 1


def paragraphs(texts: Iterable[str], style: str = "") -> str:
    """Text as HTML paragraphs."""
    return "".join(f'<p class="{style}">{escape(text)}</p>\n' for text in texts)


def table(header: Sequence[object], rows: Iterable[Sequence[object]], style: str = "") -> str:
    """Rows as an HTML table."""

    def line(cells: Sequence[object], tag: str) -> str:
        texts = (cell.markup if isinstance(cell, Html) else escape(str(cell)) for cell in cells)
        return "<tr>" + "".join(f"<{tag}>{text}</{tag}>" for text in texts) + "</tr>\n"

    body = line(header, "th") + "".join(line(row, "td") for row in rows)
    return f'<div class="scroll"><table class="{style}">\n{body}</table></div>\n'


def section(title: str, *parts: str) -> str:
    """HTML under a heading."""
    return f"<section><h2>{escape(title)}</h2>\n{''.join(parts)}</section>\n"


@dataclass(frozen=True)
class Page:
    """A report. Its `results` and `details` are HTML, and all else is plain text.

    The results come first, then the methods and their papers, and then the appendix.
    """

    title: str
    subtitle: str
    results: Sequence[str]
    provenance: Provenance
    warnings: Sequence[str]
    details: Sequence[str] = ()


def write_page(path: Path, page: Page) -> None:
    """Writes a whole page, which needs no other file."""
    made = page.provenance
    title = page.title
    versions = {"Semilabel": version(), "Python": platform.python_version()}
    for library, module in _LIBRARIES.items():
        if module in sys.modules:
            versions[library] = sys.modules[module].__version__
    facts = [*made.settings, (tr("Date"), date.today().isoformat()), *versions.items()]
    papers = sorted({PAPERS[paper] for paper in made.papers})
    methods = paragraphs([f"{made.methods} {made.credits}".strip()]) + paragraphs(papers, "note")
    body = [
        paragraphs([page.subtitle], "subtitle"),
        *page.results,
        section(tr("Methods"), methods),
        section(tr("Warnings"), paragraphs(page.warnings, "warning")) if page.warnings else "",
        f'<h1 class="appendix">{escape(tr("Appendix"))}</h1>\n',
        section(tr("Settings and versions"), table((tr("Item"), tr("Value")), facts, "text")),
        *page.details,
    ]
    path.write_text(
        '<!DOCTYPE html>\n<html><head><meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(title)}</title><style>{_STYLE}</style></head>\n"
        f"<body><h1>{escape(title)}</h1>\n{''.join(body)}</body></html>\n",
        encoding="utf-8",
    )
