"""How two dates become one image. A model of change stores it."""

from __future__ import annotations

from dataclasses import dataclass

ALIGNMENTS = ("field", "constant", "off")
MATCHINGS = ("unchanged", "majority")


@dataclass(frozen=True)
class PairTransform:
    """The choices by which two dates are joined. Each pair fits its own shift and brightness.

    Attributes:
        logarithms: for the earlier and the later date, a choice of LOGARITHM.
        alignment: whether the later date is moved by a shift that may vary, by one, or not at all.
        matching: whether brightness is matched on the ground that is found to be unchanged, or on
            the four fifths that differ least.
    """

    logarithms: tuple[str, str]
    alignment: str = "field"
    matching: str = "unchanged"
