"""Small helpers for messages."""

from __future__ import annotations

from collections.abc import Sequence


def first_few(texts: Sequence[str], most: int, separator: str = ", ") -> str:
    """Joins the first `most` of the `texts`, with an ellipsis if there are more."""
    shown = separator.join(texts[:most])
    return f"{shown}{separator}…" if len(texts) > most else shown
