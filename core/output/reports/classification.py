"""The report of a classification."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from ...assessment.confusion import Confusion
from ...geometry.ground_area import SQUARE_METRES_PER_HECTARE
from ...imagery.mappable import Mappable
from ...legend import Legend
from ...mapping.class_map import Census, ClassMap
from ...model.model import Model
from ...runtime.feedback import Progress
from ...runtime.translation import tr
from .accuracy import confusion_table
from .bands import image_section
from .charts import color_key, line_chart, side_by_side
from .opening import opening_figure, report_title, whereabouts
from .page import (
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


def write_report(
    path: Path, class_map: ClassMap, image: Mappable, details: Sequence[str], progress: Progress
) -> None:
    """Writes the page of a classification. The `details` are HTML for its appendix."""
    counting, drawing = progress.split(1, 3)
    census = class_map.census(counting)
    figure = opening_figure(class_map, census.legend, image.parts, drawing)
    titles = [tr("The image")]
    if len(image.parts) > 1:
        titles = [tr("The earlier date"), tr("The later date")]
    images = [image_section(title, part, progress) for title, part in zip(titles, image.parts)]
    if image.notes:
        images.append(section(tr("How the image was adjusted"), paragraphs(image.notes)))
    page = Page(
        report_title(class_map),
        whereabouts(class_map.grid),
        [figure, _areas_section(census)],
        class_map.stored.provenance,
        progress.warnings,
        [*images, *details],
    )
    write_page(path, page)


def _areas_section(census: Census) -> str:
    hectares = census.areas / SQUARE_METRES_PER_HECTARE
    decimals = hectare_decimals(hectares.sum())
    rows = [
        (
            swatch(each.color, each.name),
            each.code,
            f"{pixels:,}",
            number(area if census.has_area else None, decimals=decimals),
            percent(area / hectares.sum()),
        )
        for each, pixels, area in zip(census.legend, census.pixels, hectares)
    ]
    note = tr(
        "The map has not been assessed. These areas count its pixels, errors and all. A reference "
        "sample corrects them, and gives each an interval."
    )
    return section(
        tr("Class areas"),
        table((tr("Class"), tr("Code"), tr("Pixels"), tr("Area (ha)"), tr("Share")), rows),
        paragraphs([note], "note"),
    )


def labels_section(legend: Legend, counts: Sequence[tuple[int, int]]) -> str:
    """The HTML table of how many features and pixels each class's labels gave."""
    rows = [(swatch(each.color, each.name), *count) for each, count in zip(legend, counts)]
    return section(tr("Labels used"), table((tr("Class"), tr("Features"), tr("Pixels")), rows))


def notes_section(notes: Sequence[str]) -> str:
    """The HTML that repeats what the log said of the fit."""
    return section(tr("How the classifier learned"), paragraphs(notes))


def signatures_section(model: Model, values: np.ndarray, classes: np.ndarray) -> str:
    """The HTML that charts each class's band values."""
    members = classes == np.arange(len(model.legend))[:, None]
    sizes = members.sum(axis=1, keepdims=True)
    means = members @ values.astype(float) / np.where(sizes, sizes, np.nan)
    low, high = model.appearance.percentiles[:, [0, -1]].T
    views = {
        tr("Mean value"): means,
        tr("Within the band's usual range"): (means - low) / np.where(high > low, high - low, 1),
    }
    numbers = [band.index + 1 for band in model.bands]
    colors = [c.color for c in model.legend]
    charts = [line_chart(title, tr("Band"), numbers, y, colors) for title, y in views.items()]
    return section(tr("Spectral signatures"), side_by_side(*charts), color_key(model.legend))


def validation_section(by_members: Mapping[int, Confusion], trained_on: int) -> str:
    """The HTML that scores the model on the validation labels."""
    final = by_members[max(by_members)]
    note = tr(
        "{accuracy:.1%} of {count:,} validation pixels are right, and kappa is {kappa:.3f}. "
        "Another {trained_on:,} were left out because they are also training labels. "
        "These figures describe the validation pixels, not the map's area."
    ).format(
        accuracy=final.overall, count=final.matrix.sum(), kappa=final.kappa, trained_on=trained_on
    )
    curves = _member_curves(by_members) if len(by_members) > 1 else ""
    return section(tr("Validation"), paragraphs([note]), confusion_table(final), curves)


def _member_curves(by_members: Mapping[int, Confusion]) -> str:
    """Charts of accuracy by number of members, as in figures 2 and 3 of Chi and Bruzzone."""
    confusions = list(by_members.values())
    colors = [each.color for each in confusions[0].classes]
    panels = (
        (tr("Overall accuracy (%)"), [[each.overall] for each in confusions], ["#222222"]),
        (tr("User's accuracy (%)"), [each.users for each in confusions], colors),
        (tr("Producer's accuracy (%)"), [each.producers for each in confusions], colors),
    )
    charts = [
        line_chart(title, tr("Members"), list(by_members), 100 * np.array(shares).T, line_colors)
        for title, shares, line_colors in panels
    ]
    caption = paragraphs([tr("Accuracy against the number of members:")])
    return caption + side_by_side(*charts) + color_key(confusions[0].classes)
