"""Lets go of the files that a run replaces, since Windows cannot replace one that is open."""

from __future__ import annotations

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Callable

from qgis.core import QgsDataProvider, QgsMapLayer, QgsMapLayerStyle, QgsProject
from qgis.PyQt.QtCore import QObject, pyqtSignal

from ...core.mapping.preview_file import EMPTY_RASTER
from ...core.runtime.sources import files_behind, same_file
from .sources import layer_file

# The main thread may be waiting for this very run, as when QGIS quits.
_PATIENCE_SECONDS = 5
# For each provider that opens files, a source that needs none.
_NO_FILE = {"gdal": EMPTY_RASTER, "ogr": ""}


class Releaser(QObject):
    """Closes layers' files for a while. Make it on the main thread; any thread can then use it."""

    _called = pyqtSignal(object)

    def __init__(self, project: QgsProject) -> None:
        super().__init__()
        self._project = project
        self._released: dict[str, tuple[str, QgsMapLayerStyle]] = {}
        self._called.connect(self._run)

    @contextmanager
    def released(self, files: Sequence[Path]) -> Iterator[None]:
        """Within this block, no layer of the project has one of `files` open."""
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
            # Closing a layer that is being edited would lose the edits.
            if layer.providerType() in _NO_FILE and not layer.isEditable() and _reads(layer, files):
                style = QgsMapLayerStyle()
                style.readFromLayer(layer)
                self._released[layer.id()] = layer.source(), style
                layer.reload()  # which closes the spare connections that QGIS keeps
                _open(layer, _NO_FILE[layer.providerType()])

    def _restore(self) -> None:
        while self._released:
            layer_id, (source, style) = self._released.popitem()
            if (layer := self._project.mapLayer(layer_id)) is not None:
                _open(layer, source)
                style.writeToLayer(layer)


def _reads(layer: QgsMapLayer, files: Sequence[Path]) -> bool:
    """Whether it has one of `files` open: its own, a side file, or a virtual raster's source."""
    own = Path(layer_file(layer))
    is_virtual = own.suffix.lower() == ".vrt"
    if not (is_virtual or any(each.name.startswith(own.stem) for each in files)):
        return False
    return any(same_file(first, second) for first in files_behind([str(own)]) for second in files)


def _open(layer: QgsMapLayer, source: str) -> None:
    crs = layer.crs()
    options = QgsDataProvider.ProviderOptions()
    layer.setDataSource(source, layer.name(), layer.providerType(), options)
    layer.setCrs(crs)
