"""Runs one toolbox entry at a time in the background."""

from __future__ import annotations

import time
from typing import Any, Callable

from qgis.core import (
    QgsApplication,
    QgsProcessingAlgRunnerTask,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProject,
)
from qgis.PyQt.QtCore import QEventLoop, QObject, pyqtSignal

# A task uses its context and feedback until it ends, even if the panel has gone by then.
_in_use: list[tuple[object, ...]] = []


class _Feedback(QgsProcessingFeedback):
    def __init__(self) -> None:
        super().__init__()
        self.error = ""

    def reportError(self, error: str, fatalError: bool = False) -> None:
        self.error = self.error or error


class Runner(QObject):
    """Runs entries. `progressed` gives percents, and `failed` a message, or "" after a cancel."""

    progressed = pyqtSignal(float)
    failed = pyqtSignal(str)

    def __init__(self, project: QgsProject, parent: QObject) -> None:
        super().__init__(parent)
        self._project = project
        self._task: QgsProcessingAlgRunnerTask | None = None

    @property
    def is_busy(self) -> bool:
        """Whether an entry is running."""
        return self._task is not None

    def run(
        self, entry: str, parameters: dict[str, Any], then: Callable[[dict[str, Any]], None]
    ) -> None:
        """Starts `semilabel:entry`, and calls `then` with its results if it succeeds."""
        algorithm = QgsApplication.processingRegistry().algorithmById(f"semilabel:{entry}")
        context = QgsProcessingContext()
        feedback = _Feedback()
        context.setProject(self._project)
        task = QgsProcessingAlgRunnerTask(algorithm, parameters, context, feedback)
        self._task = task
        parts = task, context, feedback
        _in_use.append(parts)

        def finish(succeeded: bool, results: dict[str, Any]) -> None:
            _in_use.remove(parts)
            if task is self._task:
                self._task = None
                if succeeded:
                    then(results)
                else:
                    self.failed.emit("" if feedback.isCanceled() else feedback.error)

        task.executed.connect(finish)
        task.progressChanged.connect(self.progressed)
        QgsApplication.taskManager().addTask(task)

    def cancel(self) -> None:
        """Stops the entry that is running. Nothing is heard of it any more."""
        task = self._task
        self._task = None
        if task is not None:
            task.cancel()


def wait_for_runs() -> None:
    """Returns once every entry that a runner started has ended."""
    while _in_use:
        QgsApplication.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
        time.sleep(0.01)
