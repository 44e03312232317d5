"""The bands that a user chooses with BANDS."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ..legend import name_key
from ..runtime.errors import SettingError
from ..runtime.translation import tr
from ..runtime.wording import first_few
from .band import Band


def choose_bands(bands: Sequence[Band], wanted: Sequence[str | int]) -> list[Band]:
    """Those of `bands` that `wanted` selects, in the image's order. All, if it is empty.

    An item is a number from 1, a range such as "2-5", a name, a code, a date, or a word of a name.
    After "not ", it removes bands.
    """
    items = [name_key(item) for item in wanted if name_key(item)]
    chosen = [_matching(bands, item) for item in items if not item.startswith("not ")]
    removed = [_matching(bands, item[4:]) for item in items if item.startswith("not ")]
    if not chosen:
        chosen = [range(len(bands))]
    kept = set().union(*chosen) - set().union(*removed)
    if not kept:
        raise SettingError(tr("BANDS leaves no band. Choose at least one."))
    return [bands[at] for at in sorted(kept)]


def _matching(bands: Sequence[Band], item: str) -> Sequence[int]:
    span = re.fullmatch(r"(\d+)(?: ?- ?(\d+))?", item)
    if span:
        first = int(span[1])
        last = int(span[2] or span[1])
        if 1 <= first <= last <= len(bands):
            return range(first - 1, last)
    names = [[*map(name_key, (b.name, b.common_name, b.code, b.own_name))] for b in bands]
    is_word = re.compile(rf"(?<![^\W_]){re.escape(item)}(?![^\W_])").search
    found = [at for at, own in enumerate(names) if item in own]
    if not found:
        found = [at for at, own in enumerate(names) if any(map(is_word, own))]
    if not found or (span and len(item) < 4):
        raise SettingError(
            tr(
                "The image has no band “{item}”. Choose from 1 to {count}, or among: {names}."
            ).format(
                item=item,
                count=len(bands),
                names=first_few([band.name for band in bands], 30),
            )
        )
    return found
