"""Turns the values of a class field, as people type them, into a legend."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from ..inputs import LabelFeature, Labels
from ..legend import Legend, MapClass, complete_colors, name_key, parse_color, tidy
from ..runtime.feedback import Progress
from ..runtime.translation import tr
from ..runtime.wording import first_few
from ..settings import check_type
from .class_values import ClassKey, alike_names, class_key, strays
from .field_checks import refuse_garbled_text, refuse_other_data

_MOST_FEATURES_NAMED = 10


@dataclass(frozen=True)
class Label:
    """A feature that has a geometry and a class."""

    feature: LabelFeature
    layer: int  # position among the layers
    key: ClassKey


@dataclass(frozen=True)
class SortedLabels:
    """The usable features of one or more `layers`. `classes` has each one's place in `legend`."""

    layers: Sequence[Labels]
    legend: Legend
    labels: Sequence[Label]
    classes: Sequence[int]

    @property
    def name(self) -> str:
        """The layers' names, for messages."""
        return ", ".join(layer.name for layer in self.layers)

    @property
    def field(self) -> str:
        """The class field's name."""
        return self.layers[0].field

    def describe(self, positions: Iterable[int]) -> str:
        """Names the first few of the labels at `positions`, so that the user can find them."""
        return _describe([self.labels[position] for position in positions], self.layers)


def sort_into_classes(
    given: Labels | Sequence[Labels], progress: Progress, trusted: Collection[str] = ()
) -> SortedLabels:
    """Finds the classes in the layers' class field, and tells `progress` what was skipped.

    `trusted` are names that are known to be classes, such as those of the map being assessed.
    """
    layers = list(given) if isinstance(given, Sequence) else [given]
    if not layers:
        return SortedLabels([], Legend(()), [], [])
    for layer in layers:
        check_type("labels", layer, Labels)
    labels = [label for i in range(len(layers)) for label in _labelled(layers, i, progress)]
    labels = _without_strays(labels, layers, trusted, progress)
    numeric = all(isinstance(label.key, int) for label in labels)
    members: dict[ClassKey, list[Label]] = defaultdict(list)
    for label in labels:
        members[label.key if numeric else str(label.key)].append(label)
    refuse_other_data(layers[0], members, [label.feature for label in labels], progress)

    keys = sorted(members)
    for pair in alike_names([str(key) for key in keys]):
        rarer, commoner = sorted((members[name] for name in pair), key=len)
        progress.warn(
            tr(
                "“{rarer}” and “{commoner}” are spelt alike, and are kept as two classes. If they "
                "are one, correct {features}."
            ).format(
                rarer=tidy(rarer[0].feature.value),
                commoner=tidy(commoner[0].feature.value),
                features=_describe(rarer, layers),
            )
        )
    # Where layers style a class differently, the first that has the class decides.
    styled = [
        [label.feature for label in members[key] if label.layer == members[key][0].layer]
        for key in keys
    ]
    classes = []
    for position, (key, color) in enumerate(zip(keys, _colors(styled, progress))):
        code = key if isinstance(key, int) else position + 1
        text = "" if numeric else _spelling([label.feature for label in members[key]], progress)
        name = _name(styled[position], text or str(code), numeric, progress)
        classes.append(MapClass(code, name, color, text))
    colors = complete_colors([each.name for each in classes], [each.color for each in classes])
    classes = [replace(each, color=color) for each, color in zip(classes, colors)]
    return SortedLabels(
        layers,
        Legend(tuple(classes)),
        [label for key in keys for label in members[key]],
        [position for position, key in enumerate(keys) for _ in members[key]],
    )


def _labelled(layers: Sequence[Labels], index: int, progress: Progress) -> list[Label]:
    layer = layers[index]
    refuse_garbled_text(layer)
    located = [feature for feature in layer.features if feature.geometry]
    keyed = [(feature, class_key(feature.value)) for feature in located]
    labels = [Label(feature, index, key) for feature, key in keyed if key is not None]
    if len(labels) < len(layer.features):
        marks = _commonest(tidy(feature.value) for feature, key in keyed if key is None)
        progress.warn(
            tr(
                "“{layer}”: skipped {unlabelled} feature(s) with no label{marks} "
                "and {unlocated} with no geometry."
            ).format(
                layer=layer.name,
                unlabelled=len(located) - len(labels),
                marks=f" (“{'”, “'.join(marks)}”)" if marks else "",
                unlocated=len(layer.features) - len(located),
            )
        )
    return labels


def _without_strays(
    labels: Sequence[Label], layers: Sequence[Labels], trusted: Collection[str], progress: Progress
) -> list[Label]:
    names = {str(class_key(name)) for name in trusted}
    slips = strays([label.key for label in labels], names, layers[0].field)
    for key in slips:
        holders = [label for label in labels if label.key == key]
        progress.warn(
            tr(
                "“{value}” is not a class code, so it was skipped in {features}. "
                "Correct it or, if it is a class of its own, give it a code."
            ).format(value=tidy(holders[0].feature.value), features=_describe(holders, layers))
        )
    return [label for label in labels if label.key not in slips]


def _describe(labels: Sequence[Label], layers: Sequence[Labels]) -> str:
    pattern = tr("feature {id} of “{layer}”") if len(layers) > 1 else tr("feature {id}")
    named = sorted(labels, key=lambda label: (label.layer, label.feature.id))
    texts = [pattern.format(id=each.feature.id, layer=layers[each.layer].name) for each in named]
    return first_few(texts, _MOST_FEATURES_NAMED)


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
    """Each class's colour: its style's if no other shares that, else its colour field's, or ""."""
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
    return chosen
