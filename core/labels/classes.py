"""Turns the values of a class field, as people type them, into a legend."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ..inputs import LabelFeature, Labels
from ..legend import MAX_CLASSES, Legend, MapClass, name_key, parse_color, spare_colors, tidy
from ..runtime.errors import LabelError
from ..runtime.feedback import Progress
from ..runtime.translation import tr
from .fields import MISSING

_FEATURE_IDS = {"fid", "ogc_fid", "objectid"}
_SEVERAL_CLASSES, _MANY_CLASSES = 9, 20
_LARGEST_CODE = 2**31 - 2


@dataclass(frozen=True)
class SortedLabels:
    """The usable features of `source`, each with its position in `legend`."""

    source: Labels
    legend: Legend
    features: Sequence[LabelFeature]
    classes: Sequence[int]


def sort_into_classes(labels: Labels, progress: Progress) -> SortedLabels:
    located = [feature for feature in labels.features if feature.geometry]
    keys = [_class_key(feature.value) for feature in located]
    numeric = all(isinstance(key, int) or key in MISSING for key in keys)
    members: dict[int | str, list[LabelFeature]] = defaultdict(list)
    for feature, key in zip(located, keys):
        if key not in MISSING:
            members[key if numeric else str(key)].append(feature)

    usable = sum(map(len, members.values()))
    if usable < len(labels.features):
        progress.warn(
            tr(
                "“{layer}”: skipped {unlabelled} feature(s) with no label "
                "and {unlocated} with no geometry."
            ).format(
                layer=labels.name,
                unlabelled=len(located) - usable,
                unlocated=len(labels.features) - len(located),
            )
        )
    _refuse_garbled_text(labels, located)
    _refuse_other_data(labels, members)
    if len(members) == usable >= _SEVERAL_CLASSES:
        progress.warn(
            tr(
                "Every feature of “{layer}” is a class of its own. Is “{field}” the right field?"
            ).format(layer=labels.name, field=labels.field)
        )
    ordered = sorted(members)
    groups = [members[key] for key in ordered]
    classes = []
    for position, (key, color) in enumerate(zip(ordered, _colors(groups, progress))):
        code = key if isinstance(key, int) else position + 1
        label = "" if numeric else _spelling(groups[position], progress)
        name = _name(groups[position], label or str(code), numeric, progress)
        classes.append(MapClass(code, name, color, label))
    return SortedLabels(
        labels,
        Legend(tuple(classes)),
        [feature for group in groups for feature in group],
        [position for position, group in enumerate(groups) for _ in group],
    )


def _class_key(value: object) -> int | str:
    if isinstance(value, float) and value.is_integer():
        return int(value)
    text = name_key(value)
    whole = re.fullmatch(r"([+-]?\d{1,30})(?:[.,]0{1,2}|\.0*)?", text)
    return int(whole[1]) if whole else text


def _refuse_garbled_text(labels: Labels, features: Sequence[LabelFeature]) -> None:
    """Names read in the wrong encoding lose their letters, and different ones become equal."""
    for feature in features:
        if isinstance(feature.value, bytes) or re.search(
            "[\ufffd\udc80-\udcff]", str(feature.value)
        ):
            raise LabelError(
                tr(
                    "Field “{field}” of “{layer}” has unreadable letters in feature {id}. Save the "
                    "file as UTF-8, or set its encoding in the layer's properties."
                ).format(field=labels.field, layer=labels.name, id=feature.id)
            )


def _refuse_other_data(labels: Labels, members: dict[int | str, list[LabelFeature]]) -> None:
    features = [feature for group in members.values() for feature in group]
    texts = [key for key in members if not re.fullmatch(r"[+-]?\d+", str(key))]
    fractions = [key for key in texts if re.fullmatch(r"[+-]?\d*[.,]\d+(e[+-]?\d+)?", str(key))]
    numbered = all(re.search(r"\d", str(key)) for key in members)
    mostly_differ = len(members) >= 0.8 * len(features) > 0
    field = name_key(labels.field)
    named_as_id = field in _FEATURE_IDS or (
        re.search(r"(^|_)id$", field) and numbered and len(members) >= _SEVERAL_CLASSES
    )
    # As text, "3.1" may be a class of a hierarchical legend; but then features would share it.
    is_real_field = any(isinstance(feature.value, float) for feature in features)
    if fractions and len(fractions) == len(texts) and (is_real_field or mostly_differ):
        problem = tr("holds measurements such as {value}").format(value=fractions[0])
    elif mostly_differ and (named_as_id or (numbered and len(members) >= _MANY_CLASSES)):
        problem = tr(
            "looks like unique ids or measurements: {values} values in {features} features"
        ).format(values=len(members), features=len(features))
    elif len(members) > MAX_CLASSES:
        problem = tr("has {values} classes, and the limit is {limit}").format(
            values=len(members), limit=MAX_CLASSES
        )
    elif any(isinstance(key, int) and abs(key) > _LARGEST_CODE for key in members):
        problem = tr("holds numbers beyond ±{limit}").format(limit=_LARGEST_CODE)
    else:
        return
    raise LabelError(
        tr(
            "Field “{field}” of “{layer}” {problem}. Choose a field in which the features of "
            "one class share a name or a whole number."
        ).format(field=labels.field, layer=labels.name, problem=problem)
    )


def _commonest(texts: Iterable[str]) -> list[str]:
    """The distinct texts that are not empty, in an order that the features' order cannot change."""
    counts = Counter(text for text in texts if text)
    return sorted(counts, key=lambda text: (-counts[text], text))


def _spelling(group: Sequence[LabelFeature], progress: Progress) -> str:
    chosen = _commonest(tidy(feature.value) for feature in group)[0]
    typed = _commonest(str(feature.value) for feature in group)
    if len(typed) > 1:
        progress.info(
            tr("{spellings} are taken as one class, “{name}”.").format(
                spellings=", ".join(f"“{each}”" for each in typed), name=chosen
            )
        )
    return chosen


def _name(group: Sequence[LabelFeature], label: str, numeric: bool, progress: Progress) -> str:
    names = _commonest(tidy(feature.name) for feature in group)
    if len(set(map(name_key, names))) > 1:
        progress.warn(
            tr("Class {label} has more than one name: {names}. The map uses “{name}”.").format(
                label=label, names=", ".join(f"“{name}”" for name in names), name=names[0]
            )
        )
    if not names and numeric and _has_own_symbol(group):
        names = _commonest(tidy(feature.style_name) for feature in group)
    return names[0] if names else label


def _has_own_symbol(group: Sequence[LabelFeature]) -> bool:
    return len({(feature.style_name, feature.style_color) for feature in group}) == 1


def _colors(groups: Sequence[Sequence[LabelFeature]], progress: Progress) -> list[str]:
    """From the style where it tells a class from the others, else the colour field, else ours."""
    styled = [_commonest(feature.style_color for feature in group) for group in groups]
    uses = Counter(color for colors in styled for color in colors)
    chosen = []
    for group, own in zip(groups, styled):
        typed = _commonest(tidy(feature.color) for feature in group)
        if len(own) == 1 and uses[own[0]] == 1:
            chosen.append(own[0])
            continue
        chosen.append(next(filter(None, map(parse_color, typed)), ""))
        if typed and not chosen[-1]:
            progress.warn(
                tr("“{text}” is not a colour. Write it as #228b22 or 34,139,34.").format(
                    text=typed[0]
                )
            )
    spare = spare_colors(chosen)
    return [color or next(spare) for color in chosen]
