"""The panel's first page: what to map, from which image, and with which classes or labels."""

from __future__ import annotations

from contextlib import suppress

from qgis.core import QgsMapLayer, QgsProject, QgsRasterLayer, QgsVectorLayer
from qgis.gui import QgsFieldComboBox, QgsFileWidget, QgsMapLayerComboBox
from qgis.PyQt.QtCore import pyqtSignal
from qgis.PyQt.QtGui import QShowEvent
from qgis.PyQt.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QPushButton, QWidget

from ..algorithms.compat import GEOMETRY_FILTER, POLYGON_FILTER, RASTER_FILTER
from ..algorithms.layers.rasters import describe_raster
from ..algorithms.layers.recipes import entry_of, find_layer, raster_layer
from ..core import SemilabelError
from ..core.mapping.recipe import (
    BROUGHT,
    BY_PARCEL,
    CHANGE,
    JOBS,
    LAND_COVER,
    OLD_MAP,
    ONE_CLASS,
    PARCELS,
    STUDY_AREA,
    TRAINING,
    UPDATE,
    LabelLayer,
    Recipe,
    Source,
)
from ..core.runtime.errors import LabelError
from ..core.runtime.translation import tr
from .image_chooser import ImageChooser
from .label_layers import check_field, check_writable
from .new_recipe import new_recipe
from .paths import labels_path_for
from .widgets import narrow, row


class StartPage(QWidget):
    """A form that shows only the rows that the chosen `job` needs. `recipe` reads it."""

    started = pyqtSignal()
    sample_wanted = pyqtSignal(str)

    def __init__(self, project: QgsProject, parent: QWidget) -> None:
        super().__init__(parent)
        self._project = project
        self._proposed = ""
        self._make_widgets()
        self._form = QFormLayout(self)
        for title, widget in (
            (tr("What to map"), self.job),
            (tr("Image"), self.image),
            (tr("Later date"), self.after),
            (tr("Old map"), self.old_map),
            (tr("Its class field"), self.old_field),
            (tr("Classes"), self.classes),
            (tr("Study area"), self.area),
            (tr("Parcels"), self.parcels),
            (tr("Your labels"), self.labels),
            (tr("Their class field"), self.field),
            (" ", self.edits_labels),
            (tr("Save labels in"), self.file),
        ):
            self._form.addRow(title, widget)
        self._form.addRow(self.start)
        self._form.addRow(row(self.sample, self.aerial_sample))
        self.image.changed.connect(self._propose_file)
        self.job.currentIndexChanged.connect(self._on_job)
        self.old_map.layerChanged.connect(self._on_old_map)
        self.labels.layerChanged.connect(self._on_labels)
        self.start.clicked.connect(self.started)
        self.classes.returnPressed.connect(self.started)
        self.sample.clicked.connect(lambda: self.sample_wanted.emit("satellite"))
        self.aerial_sample.clicked.connect(lambda: self.sample_wanted.emit("aerial"))
        self._on_job()

    def _make_widgets(self) -> None:
        self.job = QComboBox()
        titles = (
            tr("Land cover"),
            tr("One class"),
            tr("Change"),
            tr("An update of a map"),
            tr("Parcels"),
        )
        for title, job in zip(titles, JOBS):
            self.job.addItem(title, job)
        self.image = ImageChooser(self._project)
        self.after = ImageChooser(self._project)
        self.old_map = _optional_layer(RASTER_FILTER | POLYGON_FILTER, tr("Choose one"))
        self.area = _optional_layer(POLYGON_FILTER, tr("The whole image"))
        self.parcels = _optional_layer(POLYGON_FILTER, tr("None"))
        self.parcels.setToolTip(tr("A click then labels the whole parcel under it"))
        self.labels = _optional_layer(GEOMETRY_FILTER, tr("None yet"))
        self.field = QgsFieldComboBox()
        self.old_field = QgsFieldComboBox()
        self.edits_labels = QCheckBox(tr("Add to it, and erase from it"))
        self.edits_labels.setToolTip(tr("Otherwise it is only read, and its file stays as it is"))
        self.classes = QLineEdit()
        self.file = QgsFileWidget()
        self.file.setStorageMode(QgsFileWidget.StorageMode.SaveFile)
        self.file.setFilter("GeoPackage (*.gpkg)")
        self.file.setConfirmOverwrite(False)
        self.start = QPushButton(tr("Start labelling"))
        self.sample = QPushButton(tr("Try the sample"))
        self.aerial_sample = QPushButton(tr("Try the aerial sample"))

    def recipe(self) -> Recipe:
        """The recipe that the form describes."""
        job = self._job
        image = self.image.imagery()
        after = self.after.imagery() if job == CHANGE else None
        if not image.sources or (after and not after.sources):
            raise LabelError(tr("Add an image to the project or choose a folder, or try a sample."))
        if after == image:
            raise LabelError(tr("Both dates are the same image. Choose another as the later date."))
        path = self.file.filePath() or self._default_path()
        path = path if path.lower().endswith(".gpkg") else f"{path}.gpkg"
        old_map, layers = self._ground()
        asked = Recipe(image, after, path, "", layers, job=job, old_map=old_map)
        names = self.classes.text().replace(";", ",").split(",")
        recipe = new_recipe(self._project, asked, self._chosen_labels(), names)
        if len(recipe.classes) < 2 and job != UPDATE:
            raise LabelError(
                tr("Name at least two classes, with commas between them, or map one class.")
            )
        return recipe

    def showEvent(self, event: QShowEvent) -> None:
        """Proposes the file again: the list of images is silent when its choice is removed."""
        if self.file.filePath() in ("", self._proposed):
            self._propose_file()

    def offer(self, recipe: Recipe) -> None:
        """Fills in the form so that it would go on with `recipe`."""
        self.job.setCurrentIndex(JOBS.index(recipe.job))
        self.image.choose(recipe.image)
        if recipe.after:
            self.after.choose(recipe.after)
        for role, box in (
            (OLD_MAP, self.old_map),
            (STUDY_AREA, self.area),
            (PARCELS, self.parcels),
        ):
            found = [find_layer(each, self._project) for each in recipe.having(role)]
            box.setLayer(found[0] if found else None)
        for entry in recipe.having(OLD_MAP):
            self.old_field.setField(entry.field)
        if recipe.old_map:
            self.old_map.setLayer(raster_layer(recipe.old_map, self._project))
        self.classes.clear()
        self.edits_labels.setChecked(False)
        self.file.setFilePath(recipe.labels_path)
        self._proposed = ""

    def clear(self) -> None:
        """Empties the form, as for a new project."""
        self.job.setCurrentIndex(0)
        for chooser in (self.image, self.after):
            chooser.clear()
        for box in (self.old_map, self.area, self.parcels, self.labels):
            box.setLayer(None)
        self.classes.clear()
        self.file.setFilePath("")

    @property
    def _job(self) -> str:
        return str(self.job.currentData())

    def _ground(self) -> tuple[Source | None, tuple[LabelLayer, ...]]:
        """The old map if that is a raster, and the layers of polygons that are only read."""
        old = self.old_map.currentLayer() if self._job == UPDATE else None
        if self._job == UPDATE and old is None:
            raise LabelError(tr("Choose the old map: a class raster, or polygons with a class."))
        if self._job == BY_PARCEL and self.parcels.currentLayer() is None:
            raise LabelError(tr("Add the parcels to the project, and choose their layer."))
        chosen = (STUDY_AREA, self.area.currentLayer()), (PARCELS, self.parcels.currentLayer())
        layers = [entry_of(layer, role, "") for role, layer in chosen if layer is not None]
        if isinstance(old, QgsRasterLayer):
            return Source(describe_raster(old), old.id()), tuple(layers)
        if old is not None:
            check_field(old, self.old_field.currentField())
            layers.append(entry_of(old, OLD_MAP, self.old_field.currentField()))
        return None, tuple(layers)

    def _chosen_labels(self) -> LabelLayer | None:
        layer = self.labels.currentLayer()
        field = self.field.currentField()
        if layer is None:
            return None
        if self._job == ONE_CLASS:
            return entry_of(layer, BROUGHT, "")
        if not self.edits_labels.isChecked():
            check_field(layer, field)
            return entry_of(layer, BROUGHT, field)
        check_writable(layer, field)
        return entry_of(layer, TRAINING, field)

    def _default_path(self) -> str:
        first = self.image.imagery().sources[:1]
        kind = "" if self._job == LAND_COVER else self._job.replace("_", "-")
        return labels_path_for(self._project, first[0].raster, kind) if first else ""

    def _propose_file(self) -> None:
        with suppress(SemilabelError):  # pressing Start tells what is wrong with the layer
            self._proposed = self._default_path()
            self.file.setFilePath(self._proposed)

    def _on_job(self, *_: object) -> None:
        hints = {
            ONE_CLASS: tr("its name, such as: mangrove"),
            CHANGE: tr("optional, such as: cleared, flooded"),
            UPDATE: tr("any that the old map lacks"),
            BY_PARCEL: tr("wheat, maize, fallow"),
        }
        self.classes.setPlaceholderText(hints.get(self._job, tr("water, forest, grass, urban")))
        self._show_rows()
        self._propose_file()

    def _on_old_map(self, layer: QgsMapLayer | None) -> None:
        _offer_fields(self.old_field, layer)
        self._show_rows()

    def _on_labels(self, layer: QgsVectorLayer | None) -> None:
        _offer_fields(self.field, layer)
        self.edits_labels.setChecked(False)
        self._show_rows()

    def _show_rows(self) -> None:
        is_update = self._job == UPDATE
        has_classed_labels = self.labels.currentLayer() is not None and self._job != ONE_CLASS
        for widget, is_shown in (
            (self.after, self._job == CHANGE),
            (self.old_map, is_update),
            (self.old_field, is_update and isinstance(self.old_map.currentLayer(), QgsVectorLayer)),
            (self.field, has_classed_labels),
            (self.edits_labels, has_classed_labels),
        ):
            widget.setVisible(is_shown)
            self._form.labelForField(widget).setVisible(is_shown)


def _optional_layer(kinds: object, nothing: str) -> QgsMapLayerComboBox:
    box = QgsMapLayerComboBox()
    box.setFilters(kinds)
    box.setAllowEmptyLayer(True, nothing)
    box.setLayer(None)
    narrow(box)
    return box


def _offer_fields(box: QgsFieldComboBox, layer: QgsMapLayer | None) -> None:
    box.setLayer(layer)
    if isinstance(layer, QgsVectorLayer):
        usual = layer.fields().lookupField("class")
        if usual >= 0:
            box.setField(layer.fields().at(usual).name())
