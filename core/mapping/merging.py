"""Joins and renames the classes of a legend."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from ..labels.class_values import class_key
from ..legend import Legend, complete_colors, tidy
from ..runtime.errors import SettingError
from ..runtime.translation import tr


def renamed(legend: Legend, names: Mapping[str | int, str]) -> Legend:
    """`legend` with a new name for each class whose code or name is a key of `names`."""
    classes = list(legend)
    for old, new in names.items():
        by_name = [at for at, each in enumerate(legend) if class_key(each.name) == class_key(old)]
        found = by_name or [at for at, each in enumerate(legend) if each.code == class_key(old)]
        if not found or not tidy(new):
            raise SettingError(
                tr(
                    "Cannot rename “{old}” to “{new}”. Give a name, and a class among: {known}."
                ).format(old=old, new=new, known=", ".join(f"{c.code} {c.name}" for c in legend))
            )
        for at in found:
            classes[at] = replace(legend[at], name=tidy(new))
    return replace(legend, classes=tuple(classes))


def as_final(merged: Legend, stored: Legend) -> Legend:
    """The legend to write for `merged` classes, where the map's file had `stored`.

    A class that is no longer what the file says loses its label, and a cluster's arbitrary colour
    gives way to the usual one of its new name.
    """
    before = {each.code: each for each in stored}
    is_new = [each.code not in before or before[each.code].name != each.name for each in merged]
    recolored = [
        new and stored.clusters and each.color == before.get(each.code, each).color
        for each, new in zip(merged, is_new)
    ]
    kept_colors = ["" if is_reset else each.color for each, is_reset in zip(merged, recolored)]
    colors = complete_colors([each.name for each in merged], kept_colors)
    classes = tuple(
        replace(each, color=color, label="" if new else each.label, joined=())
        for each, color, new in zip(merged, colors, is_new)
    )
    return replace(merged, classes=classes, clusters=merged.clusters and not all(is_new))
