"""What every toolbox entry shares: its two phases, errors, feedback, icon and help."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from html import escape
from pathlib import Path
from typing import Any, Callable

from qgis.core import (
    QgsApplication,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
)
from qgis.PyQt.QtGui import QIcon

from ..core import Feedback, SemilabelError
from ..core.labels.vector_files import open_labels
from ..core.runtime.redaction import without_secrets
from ..core.runtime.translation import tr
from .layers.placement import name_results
from .layers.refreshing import refresh_layers
from .layers.releasing import Releaser
from .layers.sources import is_in_project, is_temporary, layer_file, layer_title
from .request import Request

ICONS = Path(__file__).resolve().parents[1] / "icons"
_LABEL_PARAMETERS = (
    "TRAINING",
    "MORE_TRAINING",
    "VALIDATION",
    "REFERENCE",
    "EDITS",
    "PRESENCE",
    "ABSENCE",
    "PARCELS",
)
# In the order of the work.
_GROUPS = {
    "imagery": ("loadsample", "fetchimagery", "openimagery", "downloadencoder"),
    "map": (
        "bagging",
        "findclass",
        "classifyparcels",
        "bkmsvm",
        "detectchange",
        "applymodel",
        "runrecipe",
    ),
    "improve": ("suggestlabels", "mergeclasses", "sieve"),
    "assess": ("referencesample", "accuracy"),
    "deliver": ("polygons", "transitions"),
}

Results = dict[str, Any]
Work = Callable[[Request, Feedback], Results]


class QgisFeedback(Feedback):
    """Passes a job's messages and progress to Processing, and its cancel back."""

    def __init__(self, feedback: QgsProcessingFeedback, releaser: Releaser | None) -> None:
        self._feedback = feedback
        self._releaser = releaser

    def info(self, message: str) -> None:
        self._feedback.pushInfo(message)

    def warn(self, message: str) -> None:
        self._feedback.pushWarning(message)

    def progress(self, fraction: float) -> None:
        self._feedback.setProgress(100 * fraction)

    def is_canceled(self) -> bool:
        return bool(self._feedback.isCanceled())

    def released(self, files: Sequence[Path]) -> AbstractContextManager[None]:
        return self._releaser.released(files) if self._releaser and files else nullcontext()


def thread_count() -> int | None:
    """QGIS's "max cores to use" setting, or None for all of them."""
    limit = int(QgsApplication.maxThreads())
    return limit if limit > 0 else None


def _subject(request: Request) -> str:
    """The name of the image or map that a run is about. A model's earlier step has none."""
    given = [name for name in ("INPUT", "AFTER", "MAP", "FOLDER") if request.has(name)]
    first = request.layers_or_paths(given[0])[0] if given else ""
    file = first if isinstance(first, str) else layer_file(first)
    if not isinstance(first, str) and is_in_project(request.context, first):
        return layer_title(first)
    return "" if is_temporary(file) else Path(file).stem


class Entry(QgsProcessingAlgorithm):
    """A toolbox entry. `plan` copies from the layers on the main thread, and returns the work."""

    def plan(self, request: Request) -> Work:
        raise NotImplementedError

    def help_paragraphs(self) -> Sequence[str]:
        raise NotImplementedError

    def add(self, *parameters: Any) -> None:
        for parameter in parameters:
            self.addParameter(parameter)

    def groupId(self) -> str:
        return next(key for key, names in _GROUPS.items() if self.name() in names)

    def group(self) -> str:
        """The group's title, with a number first, since QGIS sorts the groups by name."""
        titles = {
            "imagery": tr("Get ready"),
            "map": tr("Make a map"),
            "improve": tr("Improve it"),
            "assess": tr("Assess it"),
            "deliver": tr("Deliver it"),
        }
        return f"{list(_GROUPS).index(self.groupId()) + 1} {titles[self.groupId()]}"

    def createInstance(self) -> Entry:
        return type(self)()

    def svgIconPath(self) -> str:
        return str(ICONS / f"{self.name()}.svg")

    def icon(self) -> QIcon:
        return QIcon(self.svgIconPath())

    def shortHelpString(self) -> str:
        return "".join(f"<p>{escape(text, quote=False)}</p>" for text in self.help_paragraphs())

    def checkParameterValues(
        self, parameters: Results, context: QgsProcessingContext
    ) -> tuple[bool, str]:
        """Says why a file cannot be used as labels, where QGIS would only say "not found"."""
        accepted, message = super().checkParameterValues(parameters, context)
        if accepted:
            return accepted, without_secrets(message)
        for name in _LABEL_PARAMETERS:
            given = parameters.get(name)
            paths = given if isinstance(given, list) else [given]
            for path in paths:
                if isinstance(path, str) and os.path.isfile(path):
                    try:
                        open_labels(path)
                    except SemilabelError as error:
                        return False, str(error)
        return accepted, without_secrets(message)

    def prepareAlgorithm(
        self, parameters: Results, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> bool:
        self._work: Work | SemilabelError
        self._results: Results = {}
        self._releaser = Releaser(context.project()) if context.project() else None
        try:
            request = Request(self, parameters, context)
            self._work = self.plan(request)
            self._subject = _subject(request)
        except SemilabelError as error:
            # Raised here, it would reach scripts and models without its message.
            self._work = error
        return True

    def processAlgorithm(
        self, parameters: Results, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> Results:
        try:
            if isinstance(self._work, SemilabelError):
                raise self._work
            request = Request(self, parameters, context)
            self._results = self._work(request, QgisFeedback(feedback, self._releaser))
        except SemilabelError as error:
            raise QgsProcessingException(str(error)) from None
        return self._results

    def postProcessAlgorithm(
        self, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> Results:
        sources = [each for each in self._results.values() if isinstance(each, str)]
        refresh_layers(context.project(), sources)
        name_results(context, sources, self._subject)
        return self._results
