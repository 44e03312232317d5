"""Which class a typed value means, and which values are no class at all."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import Union

from ..legend import MAX_CLASSES, name_key
from ..runtime.errors import LabelError
from ..runtime.translation import tr
from .fields import MISSING

ClassKey = Union[int, str]

_LOOSE_MARKS = " .,;:'\"“”‘’`"
# Such as 4a or 3.1, in a legend with levels.
_SUBCODE = re.compile(r"[+-]?\d+([.,_-]\d+)*[a-z]?")
# A word that more of the features hold is not a slip among codes, but a second way of labelling.
_MOST_STRAYS = 0.2
# Shorter names, such as "oak" and "oat", differ by one letter too often.
_SHORTEST_MISSPELT = 5
_TYPO_RARITY = 3


def class_key(value: object) -> ClassKey | None:
    """A whole number or a folded name, equal for all spellings of a class. None for a gap."""
    if isinstance(value, float) and value.is_integer():
        return int(value)
    text = name_key(value).strip(_LOOSE_MARKS)
    if whole := re.fullmatch(r"([+-]?\d{1,30})(?:[.,]0{1,2}|\.0*)?", text):
        return int(whole[1])
    is_spreadsheet_error = re.fullmatch(r"#[^\W\d][\w/]*[!?]|err:\d+", text)
    return None if text in MISSING or is_spreadsheet_error or not text.strip("?") else text


def strays(keys: Sequence[ClassKey], trusted: Collection[str], field: str) -> dict[ClassKey, str]:
    """The keys that are slips of the hand and not classes, each with what it seems to be.

    `keys` has an entry for each labelled feature. A `trusted` name is never a slip.
    """
    counts = Counter(keys)
    words = [
        key
        for key, count in counts.items()
        if isinstance(key, str) and not (count > 1 and _SUBCODE.fullmatch(key))
    ]
    doubtful = [word for word in words if word not in trusted]
    if sum(counts[word] for word in words) >= len(keys) / 2:
        if len(words) > MAX_CLASSES:
            return {}
        return {
            word: tr("looks like a typo of “{name}”").format(name=name)
            for word in doubtful
            for name in words
            if counts[name] >= _TYPO_RARITY * counts[word] and _one_slip_apart(word, name)
        }
    for word in doubtful:
        if counts[word] > max(_MOST_STRAYS * len(keys), 1):
            raise LabelError(
                tr(
                    "Field “{field}” mixes class codes with names such as “{name}”. "
                    "Use codes alone or names alone, and leave it empty where you are unsure."
                ).format(field=field, name=word)
            )
    return dict.fromkeys(doubtful, tr("is not a class code"))


def _one_slip_apart(first: str, second: str) -> bool:
    """Whether one letter within a long word was added, dropped, changed or swapped."""
    differing = [(a, b) for a, b in zip(first.split(), second.split()) if a != b]
    if first.replace(" ", "") == second.replace(" ", ""):
        return True
    if len(first.split()) != len(second.split()) or len(differing) != 1:
        return False
    a, b = differing[0]
    if max(len(a), len(b)) < _SHORTEST_MISSPELT or not (a + b).isalpha():
        return False
    start = next((i for i, pair in enumerate(zip(a, b)) if pair[0] != pair[1]), min(len(a), len(b)))
    a, b = a[start:], b[start:]
    return a[1:] == b or a == b[1:] or a[1:] == b[1:] or a[1::-1] + a[2:] == b
