"""Dates and words in the name of a file or a band."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import date, datetime

from ...legend import tidy

_YEAR = r"(?P<Y>(?:19|20)\d\d)"
_DATES = (
    rf"(?<!\d){_YEAR}(?P<mark>[-_.]?)(?P<m>\d\d)(?P=mark)(?P<d>\d\d)(?:t?\d{{6}})?(?!\d)",
    rf"(?<![a-z0-9])(?:doy|a)?{_YEAR}(?P<j>\d{{3}})(?:t\d{{6}})?(?![a-z0-9])",
    rf"(?<![^/]){_YEAR}/(?P<m>\d\d?)/(?P<d>\d\d?)(?![^/])",
)
# What download services and GIS tools append to a name.
_ENDINGS = r"(_(\d+m|aid\d+|\d\d?[ns]|raw|rtc|clip|clipped|subset|crop|cropped|harmonized))+$"


def date_in(text: str) -> date | None:
    """The first date in `text`, by month and day or by the day of the year."""
    return next((day for pattern in _DATES for _, day in _dates(pattern, text)), None)


def without_date(text: str) -> str:
    """`text` without its dates and times."""
    for pattern in _DATES:
        for found, _ in reversed(_dates(pattern, text)):
            text = f"{text[: found.start()].rstrip('_-.')} {text[found.end() :].lstrip('_-.')}"
    return tidy(text).strip(" _-.")


def words_of(text: str) -> str:
    """The words of `text` in lower case, joined by underscores."""
    return "_".join(re.findall(r"[^\W_]+", text.lower()))


def telling_words(name: str) -> str:
    """The words of a `name`, without its date and without endings such as "_10m"."""
    return re.sub(_ENDINGS, "", words_of(without_date(name)))


def whole_words(pattern: str) -> str:
    """A pattern that matches no mere part of a word."""
    return rf"(?<![^\W_])(?:{pattern})(?![^\W_])"


def find_words(pattern: str, text: str) -> re.Match[str] | None:
    """The first match of `pattern` that is made of whole words."""
    return re.search(whole_words(pattern), text)


def shared_words(first: str, second: str) -> int:
    """How many words two names have in common."""
    return len({*words_of(first).split("_")} & {*words_of(second).split("_")})


def is_mere_number(description: str) -> bool:
    """Whether a description is one that a program made up, such as "Band_3"."""
    return bool(re.fullmatch(r"(?i)(band|layer)?[ _]?\d*", description))


def _dates(pattern: str, text: str) -> list[tuple[re.Match[str], date]]:
    dates = []
    for found in re.finditer(pattern, text, re.IGNORECASE):
        parts = {f"%{key}": value for key, value in found.groupdict().items() if key != "mark"}
        with suppress(ValueError):
            day = datetime.strptime(" ".join(parts.values()), " ".join(parts))
            dates.append((found, day.date()))
    return dates
