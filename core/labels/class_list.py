"""The classes on the panel's buttons."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Union

from ..legend import MAX_CLASSES, complete_colors, tidy
from ..runtime.errors import LabelError
from ..runtime.translation import tr
from .class_values import class_key

Value = Union[int, str]


@dataclass(frozen=True)
class LabelClass:
    """`value` is what the class field holds: the `name` itself, or a code."""

    value: Value
    name: str
    color: str


def with_class(classes: Sequence[LabelClass], name: str, uses_codes: bool) -> list[LabelClass]:
    """`classes` and a new one of that `name`, with the next code if the field `uses_codes`."""
    name = checked_name(classes, name)
    if len(classes) >= MAX_CLASSES:
        raise LabelError(tr("A map can have {limit} classes at most.").format(limit=MAX_CLASSES))
    codes = [each.value for each in classes if isinstance(each.value, int)]
    color = complete_colors([*(c.name for c in classes), name], [*(c.color for c in classes), ""])[
        -1
    ]
    return [*classes, LabelClass(max(codes, default=0) + 1 if uses_codes else name, name, color)]


def with_classes(classes: Sequence[LabelClass], names: Sequence[str]) -> list[LabelClass]:
    """`classes` and those of the typed `names` that are new."""
    found, uses_codes = list(classes), any(isinstance(each.value, int) for each in classes)
    for name in names:
        if name.strip() and class_key(name) not in (class_key(each.name) for each in found):
            found = with_class(found, name, uses_codes)
    # Chosen together, so that no early class takes a colour like a later one's usual colour.
    chosen = [each.color if each in classes else "" for each in found]
    colors = complete_colors([each.name for each in found], chosen)
    return [replace(each, color=color) for each, color in zip(found, colors)]


def checked_name(others: Sequence[LabelClass], name: str) -> str:
    """`name`, tidied, unless it is no name or is that of one of the `others`."""
    if class_key(name) is None:
        raise LabelError(tr("“{name}” cannot be the name of a class.").format(name=name))
    if class_key(name) in (class_key(each.name) for each in others):
        raise LabelError(tr("There is a class “{name}” already.").format(name=tidy(name)))
    return tidy(name)
