"""Chooses what makes one image: layers, a folder, or both."""

from __future__ import annotations

from pathlib import Path

from qgis.core import QgsProject
from qgis.gui import QgsCheckableComboBox, QgsFileWidget, QgsMapLayerComboBox
from qgis.PyQt.QtCore import Qt, pyqtSignal
from qgis.PyQt.QtWidgets import QCheckBox, QFormLayout, QPushButton, QVBoxLayout, QWidget

from ..algorithms.compat import RASTER_FILTER
from ..algorithms.layers.rasters import describe_raster
from ..algorithms.parameters import csv_filter
from ..core import Raster
from ..core.mapping.recipe import Imagery, Source
from ..core.runtime.sources import same_file
from ..core.runtime.translation import tr
from .widgets import narrow


class ImageChooser(QWidget):
    """Offers one layer or, after a tick, several layers, a folder and a band table."""

    changed = pyqtSignal()
    fetch_wanted = pyqtSignal()

    def __init__(self, project: QgsProject) -> None:
        super().__init__()
        self._project = project
        self.layer = QgsMapLayerComboBox()
        self.more = QCheckBox(tr("Several layers, or a folder"))
        self.layer.setFilters(RASTER_FILTER)
        narrow(self.layer)
        self.layer.setExcludedProviders(["wms", "arcgismapserver"])
        self.layers = QgsCheckableComboBox()
        self.folder = QgsFileWidget()
        self.table = QgsFileWidget()
        self.folder.setStorageMode(QgsFileWidget.StorageMode.GetDirectory)
        self.table.setFilter(csv_filter())
        self.fetch = QPushButton(tr("Fetch imagery for this view…"))
        self.fetch.clicked.connect(self.fetch_wanted)
        self._details = QWidget()
        form = QFormLayout(self._details)
        form.setContentsMargins(0, 0, 0, 0)
        form.setRowWrapPolicy(QFormLayout.RowWrapPolicy.WrapLongRows)
        form.addRow(tr("Layers"), self.layers)
        form.addRow(tr("Folder"), self.folder)
        form.addRow(tr("Band table"), self.table)
        page = QVBoxLayout(self)
        page.setContentsMargins(0, 0, 0, 0)
        for widget in (self.layer, self._details, self.more, self.fetch):
            page.addWidget(widget)
        self.more.toggled.connect(self._show_details)
        for signal in (
            self.layer.layerChanged,
            self.layers.checkedItemsChanged,
            self.folder.fileChanged,
        ):
            signal.connect(self.changed)
        self.layer.model().rowsInserted.connect(self._list_layers)
        self.layer.model().rowsRemoved.connect(self._list_layers)
        self._show_details(False)

    def imagery(self) -> Imagery:
        """What is chosen, which may be nothing."""
        is_several = self.more.isChecked()
        folder = self.folder.filePath()
        ticked = [self._project.mapLayer(each) for each in self.layers.checkedItemsData()]
        layers = filter(None, ticked if is_several else [self.layer.currentLayer()])
        sources = [Source(describe_raster(layer), layer.id()) for layer in layers]
        if is_several and folder:
            sources.append(Source(Raster(folder, Path(folder).name)))
        return Imagery(tuple(sources), self.table.filePath() if is_several else "")

    def choose(self, imagery: Imagery) -> None:
        """Shows `imagery`, as far as the project still has its layers."""
        ids = [each.layer_id for each in imagery.sources]
        is_several = len(ids) != 1 or not ids[0] or bool(imagery.bands_from)
        self.more.setChecked(is_several)
        self._list_layers(ticked=ids)
        folders = (str(each.raster.path) for each in imagery.sources if not each.layer_id)
        self.folder.setFilePath(next(folders, ""))
        self.table.setFilePath(imagery.bands_from)
        if not is_several and (layer := self._project.mapLayer(ids[0])) is not None:
            self.layer.setLayer(layer)

    def clear(self) -> None:
        """Forgets all that was chosen."""
        self.more.setChecked(False)
        self.folder.setFilePath("")
        self.table.setFilePath("")

    def choose_result(self, succeeded: bool, results: dict[str, str]) -> None:
        """Shows the layer that a toolbox entry has added to the project, if it has."""
        for layer in self._project.mapLayers().values():
            if succeeded and same_file(layer.source(), results["OUTPUT"]):
                self.more.setChecked(False)
                self.layer.setLayer(layer)

    def _show_details(self, is_several: bool) -> None:
        self._list_layers()
        self.layer.setVisible(not is_several)
        self._details.setVisible(is_several)
        self.changed.emit()

    def _list_layers(self, *_: object, ticked: list[str] | None = None) -> None:
        if ticked is None:
            ticked = self.layers.checkedItemsData()
        self.layers.clear()
        for layer in filter(None, map(self.layer.layer, range(self.layer.count()))):
            state = Qt.CheckState.Checked if layer.id() in ticked else Qt.CheckState.Unchecked
            self.layers.addItemWithCheckState(layer.name(), state, layer.id())
