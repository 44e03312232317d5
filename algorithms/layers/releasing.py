"""Lets go of the files that a run replaces, since Windows cannot replace one that is open."""

from __future__ import annotations

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Callable

from qgis.core import QgsDataProvider, QgsProject, QgsRasterLayer
from qgis.PyQt.QtCore import QObject, pyqtSignal

from ...core.mapping.preview_file import EMPTY_RASTER
from ...core.runtime.sources import same_file
from .sources import layer_file

# The main thread may be waiting for this very run, as when QGIS quits.
_PATIENCE_SECONDS = 5


class Releaser(QObject):
    """Make it on the main thread. Any thread can then use it."""

    _called = pyqtSignal(object)

    def __init__(self, project: QgsProject) -> None:
        super().__init__()
        self._project = project
        self._sources: dict[str, str] = {}
        self._called.connect(self._run)

    @contextmanager
    def released(self, files: Sequence[Path]) -> Iterator[None]:
        """Within this block, no raster layer of the project has one of `files` open."""
        self._on_main_thread(lambda: self._release(files))
        try:
            yield
        finally:
            self._on_main_thread(self._restore)

    def _on_main_thread(self, action: Callable[[], None]) -> None:
        done = threading.Event()
        self._called.emit((action, done))
        done.wait(_PATIENCE_SECONDS)

    def _run(self, call: tuple[Callable[[], None], threading.Event]) -> None:
        action, done = call
        action()
        done.set()

    def _release(self, files: Sequence[Path]) -> None:
        for layer in self._project.mapLayers().values():
            is_raster = isinstance(layer, QgsRasterLayer)
            if is_raster and any(same_file(layer_file(layer), each) for each in files):
                self._sources[layer.id()] = layer.source()
                _open(layer, EMPTY_RASTER)

    def _restore(self) -> None:
        while self._sources:
            layer_id, source = self._sources.popitem()
            if (layer := self._project.mapLayer(layer_id)) is not None:
                _open(layer, source)


def _open(layer: QgsRasterLayer, source: str) -> None:
    renderer, crs = layer.renderer() and layer.renderer().clone(), layer.crs()
    layer.setDataSource(source, layer.name(), "gdal", QgsDataProvider.ProviderOptions())
    layer.setCrs(crs)
    if renderer:
        layer.setRenderer(renderer)
