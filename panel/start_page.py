"""The panel's first page: choose the image, and name the classes or adopt existing labels."""

from __future__ import annotations

import re
from pathlib import Path

from qgis.core import (
    QgsMapLayerProxyModel,
    QgsProject,
    QgsRasterLayer,
    QgsVectorLayer,
)
from qgis.gui import QgsFieldComboBox, QgsFileWidget, QgsMapLayerComboBox
from qgis.PyQt.QtCore import pyqtSignal
from qgis.PyQt.QtGui import QShowEvent
from qgis.PyQt.QtWidgets import QFormLayout, QLineEdit, QPushButton, QWidget

from ..algorithms.layers.rasters import describe_raster
from ..algorithms.layers.sources import is_temporary, layer_file
from ..core.labels.class_list import with_classes
from ..core.runtime.errors import LabelError
from ..core.runtime.translation import tr
from .label_layers import check_writable, classes_in, existing_layers, in_legend_order, read_layers
from .runner import results_stem, unused_path
from .state import State


class StartPage(QWidget):
    """`state` reads the form."""

    started = pyqtSignal()
    sample_wanted = pyqtSignal(str)

    def __init__(self, project: QgsProject) -> None:
        super().__init__()
        self._project = project
        self.image, self.labels = QgsMapLayerComboBox(), QgsMapLayerComboBox()
        self.image.setFilters(QgsMapLayerProxyModel.Filter.RasterLayer)
        self.image.setExcludedProviders(["wms", "arcgismapserver"])
        self.labels.setFilters(QgsMapLayerProxyModel.Filter.HasGeometry)
        self.labels.setAllowEmptyLayer(True, tr("None yet"))
        self.labels.setLayer(None)
        self.field, self.classes, self.file = QgsFieldComboBox(), QLineEdit(), QgsFileWidget()
        self.classes.setPlaceholderText(tr("water, forest, grass, urban"))
        self.file.setStorageMode(QgsFileWidget.StorageMode.SaveFile)
        self.file.setFilter("GeoPackage (*.gpkg)")
        self.file.setConfirmOverwrite(False)
        self.start, self.sample = (
            QPushButton(tr("Start labelling")),
            QPushButton(tr("Try the sample")),
        )
        self.aerial_sample = QPushButton(tr("Try the aerial sample"))
        form = QFormLayout(self)
        form.setRowWrapPolicy(QFormLayout.RowWrapPolicy.WrapAllRows)
        form.addRow(tr("Image"), self.image)
        form.addRow(tr("Classes, with commas between"), self.classes)
        form.addRow(tr("Labels that you have already"), self.labels)
        form.addRow(tr("Their class field"), self.field)
        form.addRow(tr("Save new labels in"), self.file)
        form.addRow(self.start)
        form.addRow(self.sample)
        form.addRow(self.aerial_sample)
        self.image.layerChanged.connect(self._propose_file)
        self.labels.layerChanged.connect(self._offer_fields)
        self.start.clicked.connect(self.started)
        self.classes.returnPressed.connect(self.started)
        self.sample.clicked.connect(lambda: self.sample_wanted.emit("satellite"))
        self.aerial_sample.clicked.connect(lambda: self.sample_wanted.emit("aerial"))
        self._propose_file(self.image.currentLayer())
        self._offer_fields(None)

    def state(self) -> State:
        """A new session for what the form says."""
        image, adopted = self.image.currentLayer(), self.labels.currentLayer()
        if image is None:
            raise LabelError(tr("Add an image to the project first, or try the sample."))
        path = self.file.filePath() or default_path(self._project, image)
        path = path if path.lower().endswith(".gpkg") else f"{path}.gpkg"
        field = self.field.currentField() if adopted is not None else "class"
        state = new_state(self._project, image, adopted, field, path)
        state.classes = with_classes(
            state.classes, self.classes.text().replace(";", ",").split(",")
        )
        if len(state.classes) < 2:
            raise LabelError(tr("Name at least two classes, with commas between them."))
        return state

    def showEvent(self, event: QShowEvent) -> None:
        """The list of images does not tell when its choice is removed from the project."""
        if not self.file.filePath() or self._proposed_for is not self.image.currentLayer():
            self._propose_file(self.image.currentLayer())

    def offer(self, image: QgsRasterLayer, path: str) -> None:
        """Fills in the form so that it would go on with the labels at `path`."""
        self.image.setLayer(image)
        self.file.setFilePath(path)

    def _propose_file(self, image: QgsRasterLayer | None) -> None:
        self._proposed_for = image
        self.file.setFilePath("" if image is None else default_path(self._project, image))

    def _offer_fields(self, layer: QgsVectorLayer | None) -> None:
        self.field.setLayer(layer)
        self.field.setEnabled(layer is not None)
        if layer is not None and layer.fields().lookupField("class") >= 0:
            self.field.setField(layer.fields().at(layer.fields().lookupField("class")).name())


def new_state(
    project: QgsProject,
    image: QgsRasterLayer,
    adopted: QgsVectorLayer | None,
    field: str,
    path: str,
) -> State:
    """A session on `image`, with the `adopted` labels and any that the file at `path` holds."""
    describe_raster(image)  # refuses a web map
    own = existing_layers(project, path)
    layers = own if adopted is None or adopted in own else [adopted, *own]
    for layer in layers:
        check_writable(layer, field)
    classes = classes_in(read_layers(layers, field, image))
    state = State(
        image.id(), path, field, [layer.id() for layer in layers], in_legend_order(classes, layers)
    )
    samples = f"{results_stem(path)}-reference"
    earlier = [each for each in project.mapLayers().values() if each.source().startswith(samples)]
    state.reference = earlier[-1].id() if earlier else ""
    return state


def default_path(project: QgsProject, image: QgsRasterLayer) -> str:
    """Beside the project if it is saved, else beside the image, and never in a temporary folder."""
    file = Path(layer_file(image))
    is_kept = file.is_file() and not is_temporary(str(file))
    folder = project.homePath() or (file.parent if is_kept else Path.home())
    if is_kept:
        return str(Path(folder, f"{file.stem}-labels.gpkg"))
    # A name alone does not tell the image, so labels that are there already may be another's.
    name = "-".join(re.findall(r"\w+", image.name()))
    return unused_path(str(Path(folder, name or "semilabel")), "labels.gpkg")
