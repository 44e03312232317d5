"""The parts of a report that say what the image is, and how much each band and date matters."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from ...imagery.description import folded_header, folded_table, ignored_notes, layout_notes
from ...imagery.reading.stack import Stack
from ...imagery.sampling.scene import Scene
from ...labels.grouping import touching_groups
from ...labels.labelled_pixels import LabelledPixels
from ...methods.band_importance import band_importance
from ...runtime.feedback import Progress
from ...runtime.translation import tr
from .page import paragraphs, percent, section, table

_MOST_ROWS = 40


def image_section(title: str, stack: Stack, progress: Progress) -> str:
    """The band table folded by date, and what was left out."""
    key = tr("In square brackets is how each thing is known.")
    notes = [key, *layout_notes(stack, progress), *(note for _, note in ignored_notes(stack))]
    lines = folded_table(stack, progress)
    return section(title, table(folded_header(), lines, "text"), paragraphs(notes))


def bands_section(scene: Scene, pixels: LabelledPixels) -> str:
    """The HTML tables of how much each band matters, and each date if there are several."""
    names = [band.name for band in scene.stack.bands]
    dates = _positions([str(band.date or tr("no date")) for band in scene.stack.bands])
    kinds = _positions(
        [band.common_name for band in scene.stack.bands] if len(dates) > 1 else names
    )
    if len(kinds) > _MOST_ROWS:
        runs = np.array_split(np.arange(len(names)), _MOST_ROWS // 2)
        kinds = {f"{names[run[0]]} … {names[run[-1]]}": run.tolist() for run in runs}
    tables = [
        _table(heading, sets, scene, pixels)
        for heading, sets in ((tr("Date"), dates), (tr("Band"), kinds))
        if len(sets) > 1
    ]
    note = tr(
        "A quick classifier of single pixels predicts each label from the others. “Alone” is its "
        "accuracy from that row's bands only, and “Adds” what it loses without them. If that is "
        "clearly below 0, try BANDS with “not” and the name. Few labels make these figures rough."
    )
    return section(tr("Which bands matter"), paragraphs([note]), *tables) if tables else ""


def _positions(keys: Sequence[str]) -> dict[str, list[int]]:
    found = defaultdict(list)
    for position, key in enumerate(keys):
        found[key].append(position)
    return found


def _table(
    heading: str, sets: Mapping[str, list[int]], scene: Scene, pixels: LabelledPixels
) -> str:
    groups = touching_groups(pixels.rows, pixels.columns, pixels.classes, pixels.shapes)
    alone, adds = band_importance(pixels.values, pixels.classes, groups, [*sets.values()])
    rows = [
        (name, percent(np.isnan(scene.pixels[bands]).mean()), percent(own), f"{100 * gain:+.1f}")
        for (name, bands), own, gain in zip(sets.items(), alone, adds)
    ]
    return table((heading, tr("Cloud or nodata"), tr("Alone"), tr("Adds (points)")), rows)
