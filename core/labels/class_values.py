"""Which class a typed value means, and which values are no class at all."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Sequence
from difflib import get_close_matches
from typing import Union

from ..legend import MapClass, name_key
from ..runtime.errors import LabelError, SettingError
from ..runtime.translation import tr
from .fields import MISSING

ClassKey = Union[int, str]

_LOOSE_MARKS = " .,;:'\"“”‘’`"
# Such as 4a or 3.1, in a legend with levels.
_SUBCODE = re.compile(r"[+-]?\d+([.,_-]\d+)*[a-z]?")
# A word that more of the features hold is not a slip among codes, but a second way of labelling.
_MOST_STRAYS = 0.2
# By difflib's measure. One letter in five may differ.
_ALIKE = 0.8


def class_key(value: object) -> ClassKey | None:
    """A whole number or a folded name, equal for all spellings of a class. None if missing."""
    if isinstance(value, float) and value.is_integer():
        return int(value)
    text = name_key(value).strip(_LOOSE_MARKS)
    if whole := re.fullmatch(r"([+-]?\d{1,30})(?:[.,]0{1,2}|\.0*)?", text):
        return int(whole[1])
    is_spreadsheet_error = re.fullmatch(r"#[^\W\d][\w/]*[!?]|err:\d+", text)
    if text in MISSING or is_spreadsheet_error or not text.strip("?"):
        return None
    return text


def strays(keys: Sequence[ClassKey], trusted: Collection[str], field: str) -> list[str]:
    """The words among class codes, such as "unsure", which are no classes.

    `keys` has an entry for each labelled feature. A `trusted` name is never a stray.
    """
    counts = Counter(keys)
    words = [
        key
        for key, count in counts.items()
        if isinstance(key, str) and not (count > 1 and _SUBCODE.fullmatch(key))
    ]
    if sum(counts[word] for word in words) >= len(keys) / 2:
        return []
    untrusted = [word for word in words if word not in trusted]
    for word in untrusted:
        if counts[word] > max(_MOST_STRAYS * len(keys), 1):
            raise LabelError(
                tr(
                    "Field “{field}” mixes class codes with names such as “{name}”. "
                    "Use codes alone or names alone, and leave it empty where you are unsure."
                ).format(field=field, name=word)
            )
    return untrusted


def alike_names(names: Sequence[str]) -> list[tuple[str, str]]:
    """The pairs of class names that are spelt nearly the same, and not just numbered."""
    words = [name for name in names if name.replace(" ", "").isalpha()]
    return [
        (name, other)
        for at, name in enumerate(words)
        for other in get_close_matches(name, words[at + 1 :], 1, _ALIKE)
        if abs(len(name) - len(other)) <= 1
    ]


def class_named(name: str | int, classes: Sequence[MapClass], parameter: str) -> MapClass:
    """The class whose code or name a user typed in that `parameter`."""
    key = class_key(name)
    fitting = [each for each in classes if key in (each.code, class_key(each.label))]
    fitting += [each for each in classes if key == class_key(each.name)]
    if key is not None and fitting:
        return fitting[0]
    problem = tr("{parameter} names “{name}”, which is no class of the map. Choose from: {names}.")
    names = ", ".join(dict.fromkeys(each.name for each in classes))
    raise SettingError(problem.format(parameter=parameter, name=name, names=names))
