"""Adds the provider to the Processing toolbox, and removes it again."""

from __future__ import annotations

from qgis.core import QgsApplication

# First, since QGIS's reload keeps the subpackages, and Python would then start inside one of them.
from . import core  # noqa: F401
from .algorithms.provider import SemilabelProvider
from .core.runtime.translation import use_language


class SemilabelPlugin:
    def __init__(self) -> None:
        self._provider: SemilabelProvider | None = None

    def initProcessing(self) -> None:
        if self._provider is None:
            use_language(QgsApplication.locale())
            self._provider = SemilabelProvider()
            QgsApplication.processingRegistry().addProvider(self._provider)

    def initGui(self) -> None:
        self.initProcessing()

    def unload(self) -> None:
        if self._provider is not None:
            QgsApplication.processingRegistry().removeProvider(self._provider)
            self._provider = None
