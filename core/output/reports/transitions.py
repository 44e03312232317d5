"""The report of the transitions between two maps."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from ...legend import Legend, Provenance
from ...mapping.class_map import ClassMap
from ...mapping.transitions import Transitions
from ...runtime.translation import tr
from ...runtime.version import version
from .charts import captioned, color_key, side_by_side
from .opening import map_picture, whereabouts
from .page import Page, number, paragraphs, section, swatch, table, write_page


def write_report(
    path: Path,
    maps: Sequence[tuple[ClassMap, Legend]],
    found: Transitions,
    change_title: str,
    warnings: Sequence[str],
) -> None:
    """Writes the page of a comparison. `maps` are those of before, after and the transitions."""
    titles = (tr("Before"), tr("After"), tr("Change"))
    unit = tr("ha") if found.has_area else tr("pixels")
    pictures = [
        captioned(title, map_picture(each, legend, title) + color_key(legend))
        for title, (each, legend) in zip(titles, maps)
    ]
    names = [swatch(each.color, each.name) for each in found.classes]
    lost = found.moves.sum(axis=1)
    gained = found.moves.sum(axis=0)
    balances = zip(found.areas.sum(axis=1), lost, gained, gained - lost, found.areas.sum(axis=0))
    note = tr(
        "These areas count the maps' pixels, errors and all. A reference sample on the map of "
        "change corrects them, and gives each an interval."
    )
    sections = [
        side_by_side(*pictures),
        section(
            tr("Gains and losses ({unit})").format(unit=unit),
            table(
                (tr("Class"), tr("Before"), tr("Lost"), tr("Gained"), tr("Net"), tr("After")),
                [(name, *map(number, row)) for name, row in zip(names, balances)],
            ),
            paragraphs([note]),
        ),
        section(
            tr("From the row's class to the column's ({unit})").format(unit=unit),
            table(
                ("", *names), [(name, *map(number, row)) for name, row in zip(names, found.areas)]
            ),
        ),
    ]
    inputs = {"BEFORE": maps[0][0].title, "AFTER": maps[1][0].title, "CHANGE": change_title or "—"}
    title = f"{tr('Transitions')}: {maps[0][0].title} → {maps[1][0].title}"
    methods = tr("The two maps were compared pixel by pixel with Semilabel {version}.").format(
        version=version()
    )
    if change_title:
        methods += " " + tr("A transition counted only where a map of change showed one.")
    made = Provenance(methods=methods, settings=[*inputs.items()])
    write_page(path, Page(title, whereabouts(maps[2][0].grid), sections, made, warnings))
