"""How a job talks to whoever started it: messages, progress and cancelling."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path

from .errors import CanceledError
from .translation import tr

_log = logging.getLogger("semilabel")


class Feedback:
    """Sends messages to the `semilabel` logger. Subclass it to show progress or to cancel."""

    def info(self, message: str) -> None:
        """Hears a message."""
        _log.info(message)

    def warn(self, message: str) -> None:
        """Hears a message that the user should act on."""
        _log.warning(message)

    def progress(self, fraction: float) -> None:
        """Hears how much of the job is done, from 0 to 1."""

    def is_canceled(self) -> bool:
        """Whether the job should stop."""
        return False

    def released(self, files: Sequence[Path]) -> AbstractContextManager[None]:
        """A block in which `files` are replaced. A host closes those that it has open."""
        return nullcontext()


@dataclass(frozen=True)
class Progress:
    """One step's stretch of the progress bar. Keeps the warnings, which reports repeat."""

    feedback: Feedback = field(default_factory=Feedback)
    start: float = 0.0
    end: float = 1.0
    warnings: list[str] = field(default_factory=list)

    def info(self, message: str) -> None:
        """Logs a message."""
        self.feedback.info(message)

    def warn(self, message: str) -> None:
        """Logs a warning."""
        self.warnings.append(message)
        self.feedback.warn(message)

    def check(self) -> None:
        """Raises `CanceledError` if the user has cancelled."""
        if self.feedback.is_canceled():
            raise CanceledError(tr("Canceled. No file was written or replaced."))

    def advance(self, fraction: float) -> None:
        """Reports the share of this step that is done, and checks for a cancel."""
        self.check()
        self.show(fraction)

    def show(self, fraction: float) -> bool:
        """Reports progress, and returns whether to go on. For callbacks that cannot raise."""
        self.feedback.progress(self._at(fraction))
        return not self.feedback.is_canceled()

    def split(self, *efforts: float) -> list[Progress]:
        """Consecutive stretches, each as long as its share of the effort."""
        total = sum(efforts)
        bounds = [self._at(sum(efforts[:step]) / total) for step in range(len(efforts) + 1)]
        return [replace(self, start=start, end=end) for start, end in zip(bounds, bounds[1:])]

    def _at(self, fraction: float) -> float:
        return min(self.start + fraction * (self.end - self.start), self.end)
