"""The classes of a change map."""

from __future__ import annotations

import re
from dataclasses import replace
from itertools import count

from ...labels.class_values import class_key
from ...labels.classes import SortedLabels
from ...legend import Legend, MapClass, name_key, spare_colors
from ...runtime.errors import LabelError
from ...runtime.feedback import Progress
from ...runtime.translation import tr
from ...settings import ChangeSettings
from ...usual_colors import UNCHANGED_COLOR

_UNCHANGED_NAMES = re.compile(r"(no|not|un)[ _-]?changed?")
_CHANGE_COLOR = "#cc0077"


def change_legend(names: list[str]) -> Legend:
    """Code 1 is no change, and the `names` follow."""
    colors = spare_colors() if len(names) > 1 else [_CHANGE_COLOR]
    unchanged = MapClass(1, tr("no change"), UNCHANGED_COLOR)
    return Legend((unchanged, *map(MapClass, count(2), names, colors)))


def unchanged_class(legend: Legend, wanted: str | int | None, title: str) -> int:
    """The place of the class `wanted`, else of one named so, else of the lowest of bare codes."""
    spellings = [(each.label, each.name, "" if each.label else each.code) for each in legend]
    if wanted is not None and class_key(wanted) is not None:
        places = [
            at for at, own in enumerate(spellings) if class_key(wanted) in map(class_key, own)
        ]
    else:
        places = [at for at, own in enumerate(spellings) if any(map(means_unchanged, own))]
        places += [0] * (not legend[0].label)
    if not places:
        raise LabelError(
            tr(
                "“{layer}” has no class for unchanged ground, only {names}. Label some places "
                "“no change”, or name that class in UNCHANGED_CLASS."
            ).format(layer=title, names=", ".join(f"“{each.name}”" for each in legend))
        )
    return places[0]


def sort_change_labels(
    labels: SortedLabels, settings: ChangeSettings, progress: Progress
) -> tuple[SortedLabels, int]:
    """The `labels`, and their code for no change. That is 1, unless they hold other numbers."""
    if not labels.labels or (settings.corrects and not labels.legend[0].label):
        return labels, 1
    unchanged = labels.legend[unchanged_class(labels.legend, settings.unchanged_class, labels.name)]
    progress.info(tr("The class “{name}” stands for no change.").format(name=unchanged.name))
    return (_with_first(labels, unchanged), 1) if unchanged.label else (labels, unchanged.code)


def _with_first(labels: SortedLabels, unchanged: MapClass) -> SortedLabels:
    order = sorted(range(len(labels.legend)), key=lambda at: labels.legend[at] != unchanged)
    classes = tuple(replace(labels.legend[at], code=code) for code, at in enumerate(order, 1))
    return replace(
        labels,
        legend=replace(labels.legend, classes=classes),
        classes=[order.index(at) for at in labels.classes],
    )


def means_unchanged(name: object) -> bool:
    """Whether a class of this `name` is taken for no change."""
    return bool(_UNCHANGED_NAMES.fullmatch(name_key(name))) or name_key(name) == tr("no change")
