"""A list of classes that owns their codes, names and colours, whatever the labels hold."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Union

from ..inputs import LabelFeature, Labels
from ..legend import MAX_CLASSES, Legend, MapClass, complete_colors, tidy
from ..runtime.errors import LabelError
from ..runtime.feedback import Progress
from ..runtime.translation import tr
from .class_values import class_key
from .classes import sort_into_classes

Value = Union[int, str]
HIGHEST_CODE = 65_534


@dataclass(frozen=True)
class LabelClass:
    """A class whose `value` is in the labels' class field, and whose `code` is in the map.

    A layer that is only read keeps its `brought_values` when the class is renamed or merged.
    A `bias` above 0 gives the map more of the class.
    """

    value: Value
    name: str
    color: str
    code: int
    brought_values: tuple[Value, ...] = ()
    bias: float = 0.0


def with_class(
    classes: Sequence[LabelClass], name: str, uses_codes: bool, color: str = "", code: int = -1
) -> list[LabelClass]:
    """`classes` and a new one, with that `code` if it is free.

    `uses_codes` says whether the labels' class field holds codes, and not names.
    """
    name = checked_name(classes, name)
    if len(classes) >= MAX_CLASSES:
        raise LabelError(tr("A map can have {limit} classes at most.").format(limit=MAX_CLASSES))
    taken = {n for each in classes for n in (each.code, each.value) if isinstance(n, int)}
    if code < 0 or code in taken:
        code = max(taken, default=0) + 1
    colors = complete_colors(
        [*(c.name for c in classes), name], [*(c.color for c in classes), color]
    )
    return [*classes, LabelClass(code if uses_codes else name, name, colors[-1], code)]


def with_classes(
    classes: Sequence[LabelClass], others: Iterable[MapClass], uses_codes: bool
) -> list[LabelClass]:
    """`classes`, and those of the `others` whose names are new."""
    found = list(classes)
    chosen = [each.color for each in classes]
    for other in others:
        if class_key(other.name) not in (None, *(class_key(each.name) for each in found)):
            found = with_class(found, other.name, uses_codes, other.color, other.code)
            chosen.append(other.color)
    # Chosen together, so that no early class takes a colour like a later one's usual colour.
    colors = complete_colors([each.name for each in found], chosen)
    return [replace(each, color=color) for each, color in zip(found, colors)]


def with_classes_in(classes: Sequence[LabelClass], layers: Sequence[Labels]) -> list[LabelClass]:
    """`classes`, and any other that the `layers` hold, with the name and colour of its style."""
    known = {class_key(each.value) for each in classes}
    found = list(classes)

    def with_only_new_classes(layer: Labels) -> Labels:
        new = [each for each in layer.features if class_key(each.value) not in (None, *known)]
        return replace(layer, features=new)

    layers = [with_only_new_classes(layer) for layer in layers]
    if any(each.features for each in layers):
        for each in sort_into_classes(layers, Progress()).legend:
            is_taken = class_key(each.name) in (class_key(other.name) for other in found)
            name = f"{each.name} ({each.label or each.code})" if is_taken else each.name
            found = with_class(found, name, False, each.color, -1 if each.label else each.code)
            found[-1] = replace(found[-1], value=each.label or each.code)
    return found


def with_old_classes(
    classes: Sequence[LabelClass], old: Sequence[MapClass], uses_codes: bool
) -> list[LabelClass]:
    """`classes`, in which the `old` ones have their codes. A class of the same name becomes one."""
    found = list(classes)
    settled = set()
    spare_codes = count(max([c.code for c in classes] + [c.code for c in old]) + 1)
    for each in old:
        keys = each.code, class_key(each.name)
        same = [c for c in found if c.code not in settled and class_key(c.value) in keys]
        others = [c for c in found if c not in same[:1]]
        found = [replace(c, code=next(spare_codes)) if c.code == each.code else c for c in others]
        is_taken = class_key(each.name) in (None, *(class_key(c.name) for c in found))
        name = f"{each.name} ({each.code})" if is_taken else each.name
        new = LabelClass(each.code if uses_codes else name, name, each.color, each.code)
        if same:
            new = replace(new, value=same[0].value, brought_values=same[0].brought_values)
        found.append(new)
        settled.add(each.code)
    return sorted(found, key=lambda each: each.code)


def coded(layer: Labels, classes: Sequence[LabelClass]) -> Labels:
    """`layer`, with the code, name and colour that `classes` give each feature's value."""
    by_value = {class_key(each.value): each for each in classes}

    def recoded(feature: LabelFeature) -> LabelFeature:
        own = by_value.get(class_key(feature.value))
        if own is None:
            return feature
        return LabelFeature(
            feature.id, feature.geometry, own.code, own.name, own.color, step=feature.step
        )

    return replace(layer, features=[*map(recoded, layer.features)], field_type=int)


def legend_of(classes: Sequence[LabelClass]) -> Legend:
    """The legend of a map of these `classes`."""
    ordered = sorted(classes, key=lambda each: each.code)
    return Legend(tuple(MapClass(each.code, each.name, each.color) for each in ordered))


def checked_name(others: Sequence[LabelClass], name: str) -> str:
    """`name`, tidied, unless it is no name or is that of one of the `others`."""
    if class_key(name) is None:
        raise LabelError(tr("“{name}” cannot be the name of a class.").format(name=name))
    if class_key(name) in (class_key(each.name) for each in others):
        raise LabelError(tr("There is a class “{name}” already.").format(name=tidy(name)))
    return tidy(name)
