"""The classes of a change map."""

from __future__ import annotations

import re
from dataclasses import replace
from itertools import chain, count

import numpy as np

from ...labels.class_values import class_key
from ...labels.classes import SortedLabels
from ...labels.labelled_pixels import LabelledPixels
from ...legend import Legend, MapClass, name_key, spare_colors
from ...runtime.errors import LabelError
from ...runtime.feedback import Progress
from ...runtime.translation import tr
from ...usual_colors import CHANGE_COLOR, UNCHANGED_COLOR

_UNCHANGED_NAMES = re.compile(r"(no|not|un)[ _-]?changed?")
# None of these is green or blue, as the covers that are lost most often are.
_KIND_COLORS = (CHANGE_COLOR, "#ee9900", "#7755dd", "#eeee77", "#550000", "#dd88ff")


def change_legend(names: list[str]) -> Legend:
    """A legend in which code 1 is no change, and the `names` follow."""
    colors = chain(_KIND_COLORS, spare_colors(_KIND_COLORS))
    unchanged = MapClass(1, tr("no change"), UNCHANGED_COLOR)
    return Legend((unchanged, *map(MapClass, count(2), names, colors)))


def named_unchanged(legend: Legend, wanted: str | int | None) -> MapClass | None:
    """The class `wanted` or, if none is, one whose name says that it is no change."""
    for each in legend:
        spellings = each.label, each.name, "" if each.label else each.code
        if class_key(wanted) is None:
            if any(map(means_unchanged, spellings)):
                return each
        elif class_key(wanted) in map(class_key, spellings):
            return each
    return None


def in_colours_of_change(labels: SortedLabels, unchanged: int) -> list[MapClass]:
    """The classes of the `labels`. Colours that the user chose stay.

    No change is clear, and no kind of change has the colour of the cover that its name mentions.
    """
    pairs = zip(labels.labels, labels.classes)
    chosen = {at for label, at in pairs if label.feature.color or label.feature.style_color}
    taken = [labels.legend[at].color for at in chosen]
    spare = (color for color in _KIND_COLORS if color not in taken)
    classes = []
    for at, each in enumerate(labels.legend):
        if at not in chosen:
            color = UNCHANGED_COLOR if each.code == unchanged else next(spare, each.color)
            each = replace(each, color=color)
        classes.append(each)
    return classes


def unchanged_in_map(legend: Legend, wanted: str | int | None, title: str) -> int:
    """The place of the class `wanted`, else of one named so, else of the lowest of bare codes."""
    if named := named_unchanged(legend, wanted):
        return legend.classes.index(named)
    if legend[0].label or class_key(wanted) is not None:
        raise _no_class_for_unchanged(legend, title)
    return 0


def sort_change_labels(labels: SortedLabels, wanted: str | int | None) -> SortedLabels:
    """Gives the `labels` the codes of a change map.

    Numbers keep their codes. Among names, no change gets code 1, and change the next ones.
    """
    unchanged = named_unchanged(labels.legend, wanted)
    is_numbered = not any(each.label for each in labels.legend)
    if is_numbered and (unchanged or not isinstance(class_key(wanted), str)):
        return labels
    if unchanged is None and (len(labels.legend) > 1 or class_key(wanted) is not None):
        raise _no_class_for_unchanged(labels.legend, labels.name)
    return _with_first(labels, unchanged)


def unchanged_code(
    pixels: LabelledPixels, threshold: float, wanted: str | int | None, progress: Progress
) -> int:
    """The code of no change, for `pixels` of labels that `sort_change_labels` gave.

    Among bare numbers, that is the class whose first batch changed least. A class by itself is
    change if its magnitude is over the `threshold`.
    """
    legend = pixels.labels.legend
    if named := named_unchanged(legend, wanted):
        progress.info(tr("The class “{name}” stands for no change.").format(name=named.name))
        return named.code
    if legend[0].label:
        return 1
    code = class_key(wanted)
    if isinstance(code, int):
        return code
    # Later clicks are on the map's errors, where no change may well look like the greater change.
    batch = pixels.take(np.flatnonzero(pixels.steps == 0))
    magnitudes = {
        code: np.median(batch.values[batch.codes == code, -1]) for code in set(batch.codes.tolist())
    }
    if len(magnitudes) > 1:
        code = min(magnitudes, key=magnitudes.__getitem__)
    elif len(legend) == 1 and magnitudes and magnitudes[legend[0].code] > threshold:
        return 0 if legend[0].code == 1 else 1
    elif len(legend) > 1 or magnitudes:
        code = legend[0].code
    else:
        code = min(legend[0].code, 1)
    note = tr("The class “{name}” stands for no change. UNCHANGED_CLASS can name another.")
    progress.info(note.format(name=code))
    return code


def _no_class_for_unchanged(legend: Legend, title: str) -> LabelError:
    return LabelError(
        tr(
            "“{layer}” has no class for unchanged ground, only {names}. Label some places "
            "“no change”, or name that class in UNCHANGED_CLASS."
        ).format(layer=title, names=", ".join(f"“{each.name}”" for each in legend))
    )


def _with_first(labels: SortedLabels, unchanged: MapClass | None) -> SortedLabels:
    """Renumbers the classes so that `unchanged` has code 1, and the others start at 2."""
    # The sort is stable, so only no change moves, to the front.
    order = sorted(range(len(labels.legend)), key=lambda at: labels.legend[at] != unchanged)
    codes = count(1 if unchanged else 2)
    classes = tuple(replace(labels.legend[at], code=code) for code, at in zip(codes, order))
    return replace(
        labels,
        legend=replace(labels.legend, classes=classes),
        classes=[order.index(at) for at in labels.classes],
    )


def means_unchanged(name: object) -> bool:
    """Whether a class of this `name` is taken for no change."""
    return bool(_UNCHANGED_NAMES.fullmatch(name_key(name))) or name_key(name) == tr("no change")
