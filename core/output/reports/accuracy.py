"""The report of an accuracy assessment."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...assessment.assessment import Assessment
from ...assessment.confusion import Confusion
from ...geometry.ground_area import SQUARE_METRES_PER_HECTARE
from ...imagery.reading.stack import Stack
from ...inputs import Labels
from ...intervals import accuracy_range
from ...legend import Legend
from ...mapping.class_map import ClassMap
from ...runtime.feedback import Progress
from ...runtime.translation import tr
from .opening import opening_figure, report_title, whereabouts
from .page import (
    Html,
    Page,
    hectare_decimals,
    number,
    paragraphs,
    percent,
    section,
    swatch,
    table,
    write_page,
)


def summary(assessment: Assessment) -> list[str]:
    """The assessment's main figures, in words."""
    confusion = assessment.confusion
    interval = assessment.estimates.overall_interval if assessment.has_intervals else None
    figures = tr(
        "Overall accuracy: {adjusted} area-adjusted, {plain} plain, from {count:,} reference "
        "pixels. Kappa: {kappa:.3f}."
    ).format(
        adjusted=_accuracy(assessment.overall_accuracy, interval, confusion.matrix.sum()),
        plain=percent(confusion.overall),
        count=confusion.matrix.sum(),
        kappa=confusion.kappa,
    )
    difference = tr(
        "The two differ because the plain figure counts every sample alike, while the adjusted one "
        "weights each by the area that it stands for, and so describes the map."
    )
    if assessment.has_intervals:
        caveat = tr(
            "The 95% intervals, in brackets, hold only if the points are a probability sample: "
            "random over the map or within strata, and not used in training."
        )
    else:
        caveat = tr(
            "No intervals are given: the pixels of a polygon or line are not independent samples, "
            "and figures from them usually flatter. For intervals, label a reference sample."
        )
    return [figures, difference, caveat]


def write_report(
    path: Path,
    assessment: Assessment,
    class_map: ClassMap,
    legend: Legend,
    reference: Labels,
    images: Sequence[Stack],
    progress: Progress,
) -> None:
    """Writes the page of an assessment. The `images` are shown beside the map."""
    made = class_map.stored.provenance
    inputs = [
        (tr("Map"), class_map.title),
        (tr("Reference"), f"{reference.name} ({reference.field})"),
    ]
    made = replace(
        made,
        methods=f"{made.methods} {_methods(assessment)}".strip(),
        papers=[*made.papers, "accuracy", "strata"],
        settings=[*made.settings, *inputs],
    )
    figures, *explanations = summary(assessment)
    results = [
        opening_figure(class_map, legend, images, progress),
        section(tr("Class areas"), _area_table(assessment)),
        section(
            tr("Accuracy"),
            paragraphs([figures]),
            paragraphs(explanations, "note"),
            _accuracy_table(assessment),
        ),
    ]
    matrix = section(tr("Confusion matrix"), confusion_table(assessment.confusion))
    title = report_title(class_map)
    subtitle = whereabouts(class_map.grid)
    write_page(path, Page(title, subtitle, results, made, progress.warnings, [matrix]))


def _methods(assessment: Assessment) -> str:
    sentence = tr(
        "Its accuracy and class areas were estimated from {count:,} reference pixels, each "
        "weighted by the area that it stands for (Olofsson et al. 2014; Stehman 2014)."
    ).format(count=assessment.confusion.matrix.sum())
    if assessment.has_intervals:
        sentence += " " + tr("Intervals are at 95% confidence.")
    return sentence


def confusion_table(confusion: Confusion) -> str:
    """A confusion matrix, as HTML."""
    names = [swatch(each.color, each.name) for each in confusion.classes]
    rows: list[Sequence[object]] = []
    for row, counts in enumerate(confusion.matrix):
        cells: list[object] = [f"{count:,}" for count in counts]
        cells[row] = Html(f"<b>{cells[row]}</b>")
        rows.append((names[row], *cells, f"{counts.sum():,}", percent(confusion.users[row])))
    totals = [*confusion.matrix.sum(axis=0), confusion.matrix.sum()]
    rows.append((tr("Total"), *(f"{total:,}" for total in totals), ""))
    rows.append((tr("Producer's"), *map(percent, confusion.producers), "", ""))
    rows.append(("F1", *map(percent, confusion.f1), "", ""))
    note = tr(
        "Rows are the map's classes and columns the reference's. The shares are plain counts."
    )
    return paragraphs([note]) + table(("", *names, tr("Total"), tr("User's")), rows)


def _area_table(assessment: Assessment) -> str:
    records: list[dict[str, Any]] = assessment.class_table().records()
    decimals = hectare_decimals(assessment.mapped_areas.sum() / SQUARE_METRES_PER_HECTARE)
    rows = [
        (
            swatch(each.color, each.name),
            number(
                record["area_ha"],
                (record["area_low_ha"], record["area_high_ha"]),
                decimals=decimals,
            ),
            percent(record["area_share"]),
            number(record["mapped_area_ha"], decimals=decimals),
        )
        for each, record in zip(assessment.confusion.classes, records)
    ]
    header = tr("Class"), tr("Estimated area (ha)"), tr("Estimated share"), tr("Mapped area (ha)")
    note = tr("Quote the estimated areas, which are corrected for the map's errors.")
    if assessment.has_intervals:
        note += " " + tr("Their 95% intervals are in brackets.")
    return table(header, rows) + paragraphs([note], "note")


def _accuracy_table(assessment: Assessment) -> str:
    records: list[dict[str, Any]] = assessment.class_table().records()
    rows = [
        (
            swatch(each.color, each.name),
            _accuracy(record["users_accuracy"], record["users_ci95"], record["map_samples"]),
            _accuracy(
                record["producers_accuracy"], record["producers_ci95"], record["reference_samples"]
            ),
            percent(record["f1"]),
        )
        for each, record in zip(assessment.confusion.classes, records)
    ]
    note = tr(
        "User's accuracy is how much of a mapped class really is that class. "
        "Producer's accuracy is how much of a real class the map found."
    )
    return table((tr("Class"), tr("User's"), tr("Producer's"), "F1"), rows) + paragraphs(
        [note], "note"
    )


def _accuracy(share: float | None, half_width: float | None, samples: int) -> str:
    if share is None or half_width is None:
        return percent(share)
    return percent(share, accuracy_range(share, half_width, samples))
