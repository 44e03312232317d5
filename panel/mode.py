"""What a click on the canvas, or a class's key, does."""

from __future__ import annotations

from enum import Enum, auto


class Mode(Enum):
    """The user draws in TEACH and EDIT. In the others, a walk asks for a class at each stop."""

    TEACH = auto()
    EDIT = auto()
    SUGGESTIONS = auto()
    SUSPECTS = auto()
    REFERENCE = auto()

    @property
    def is_walk(self) -> bool:
        """Whether the panel leads from place to place."""
        return self not in (Mode.TEACH, Mode.EDIT)
