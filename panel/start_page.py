"""The panel's first page: choose the image, and name the classes or adopt existing labels."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from qgis.core import QgsProject, QgsVectorLayer
from qgis.gui import QgsFieldComboBox, QgsFileWidget, QgsMapLayerComboBox
from qgis.PyQt.QtCore import pyqtSignal
from qgis.PyQt.QtGui import QShowEvent
from qgis.PyQt.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QPushButton, QWidget

from ..algorithms.compat import GEOMETRY_FILTER
from ..algorithms.layers.recipes import entry_of, find_layer, open_layer, read_recipe_labels
from ..core import SemilabelError
from ..core.labels.class_list import LabelClass, legend_of, with_classes
from ..core.legend import MapClass
from ..core.mapping.recipe import (
    BROUGHT,
    REFERENCE,
    TRAINING,
    Imagery,
    LabelLayer,
    Recipe,
    load_recipe,
    recipe_path,
)
from ..core.methods.change.classes import change_legend, means_unchanged, named_unchanged
from ..core.runtime.errors import LabelError
from ..core.runtime.sources import same_file
from ..core.runtime.translation import tr
from .image_chooser import ImageChooser
from .label_layers import check_writable, in_legend_order, own_layers
from .paths import labels_path_for
from .widgets import row


class StartPage(QWidget):
    """`recipe` reads the form."""

    started = pyqtSignal()
    sample_wanted = pyqtSignal(str)

    def __init__(self, project: QgsProject, parent: QWidget) -> None:
        super().__init__(parent)
        self._project, self._proposed = project, ""
        self.image, self.after = ImageChooser(project), ImageChooser(project)
        self.compares = QCheckBox(tr("Map the change to a later date"))
        self.labels, self.field = QgsMapLayerComboBox(), QgsFieldComboBox()
        self.labels.setFilters(GEOMETRY_FILTER)
        self.labels.setAllowEmptyLayer(True, tr("None yet"))
        self.labels.setLayer(None)
        self.edits_labels = QCheckBox(tr("Add to this layer, and erase from it"))
        self.edits_labels.setToolTip(tr("Otherwise it is only read, and its file stays as it is"))
        self.classes, self.file = QLineEdit(), QgsFileWidget()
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
        form.addRow(self.compares)
        form.addRow(self.after)
        form.addRow(tr("Classes, with commas between"), self.classes)
        form.addRow(tr("Labels that you have already"), self.labels)
        form.addRow(tr("Their class field"), self.field)
        form.addRow(self.edits_labels)
        form.addRow(tr("Save new labels in"), self.file)
        form.addRow(self.start)
        form.addRow(row(self.sample, self.aerial_sample))
        self.image.changed.connect(self._propose_file)
        self.compares.toggled.connect(self._show_after)
        self.labels.layerChanged.connect(self._offer_fields)
        self.start.clicked.connect(self.started)
        self.classes.returnPressed.connect(self.started)
        self.sample.clicked.connect(lambda: self.sample_wanted.emit("satellite"))
        self.aerial_sample.clicked.connect(lambda: self.sample_wanted.emit("aerial"))
        self._show_after(False)
        self._offer_fields(None)

    def recipe(self) -> Recipe:
        """For what the form says."""
        image, after = (
            self.image.imagery(),
            self.after.imagery() if self.compares.isChecked() else None,
        )
        if not image.sources or (after and not after.sources):
            raise LabelError(tr("Add an image to the project or choose a folder, or try a sample."))
        if after == image:
            raise LabelError(
                tr("Both dates are the same image. Choose the later one below the tick.")
            )
        path = self.file.filePath() or self._default_path()
        path = path if path.lower().endswith(".gpkg") else f"{path}.gpkg"
        names = self.classes.text().replace(";", ",").split(",")
        recipe = new_recipe(self._project, (image, after), path, self._chosen_labels(), names)
        if len(recipe.classes) < 2:
            raise LabelError(tr("Name at least two classes, with commas between them."))
        return recipe

    def showEvent(self, event: QShowEvent) -> None:
        """The list of images does not tell when its choice is removed from the project."""
        if self.file.filePath() in ("", self._proposed):
            self._propose_file()

    def offer(self, recipe: Recipe) -> None:
        """Fills in the form so that it would go on with `recipe`."""
        self.image.choose(recipe.image)
        self.compares.setChecked(bool(recipe.after))
        if recipe.after:
            self.after.choose(recipe.after)
        self.classes.clear()
        self.edits_labels.setChecked(False)
        self.file.setFilePath(recipe.labels_path)
        self._proposed = ""

    def _chosen_labels(self) -> LabelLayer | None:
        layer, field = self.labels.currentLayer(), self.field.currentField()
        if layer is None:
            return None
        if not self.edits_labels.isChecked():
            return entry_of(layer, BROUGHT, field)
        check_writable(layer, field)
        return entry_of(layer, TRAINING, field)

    def _default_path(self) -> str:
        first = self.image.imagery().sources[:1]
        path = labels_path_for(self._project, first[0].raster) if first else ""
        return path.replace("-labels", "-change-labels") if self.compares.isChecked() else path

    def _propose_file(self) -> None:
        with suppress(SemilabelError):  # pressing Start tells what is wrong with the layer
            self._proposed = self._default_path()
            self.file.setFilePath(self._proposed)

    def _show_after(self, compares: bool) -> None:
        self.after.setVisible(compares)
        usual = tr("water, forest, grass, urban")
        self.classes.setPlaceholderText(
            tr("optional, such as: cleared, flooded") if compares else usual
        )
        self._propose_file()

    def _offer_fields(self, layer: QgsVectorLayer | None) -> None:
        self.field.setLayer(layer)
        self.field.setEnabled(layer is not None)
        self.edits_labels.setEnabled(layer is not None)
        self.edits_labels.setChecked(False)
        if layer is not None and layer.fields().lookupField("class") >= 0:
            self.field.setField(layer.fields().at(layer.fields().lookupField("class")).name())


def new_recipe(
    project: QgsProject,
    images: tuple[Imagery, Imagery | None],
    path: str,
    chosen: LabelLayer | None,
    names: Sequence[str] = (),
) -> Recipe:
    """With the `chosen` labels, the classes of these `names`, and all that `path` has already."""
    earlier = Recipe(*images, path, chosen.field if chosen else "class")
    if Path(recipe_path(path)).exists():
        earlier = load_recipe(recipe_path(path))
    field = chosen.field if chosen and chosen.role == TRAINING else earlier.class_field
    layers = own_layers(path, field)
    elsewhere = [each for each in earlier.having(BROUGHT, TRAINING) if _is_at_hand(each, project)]
    for entry in [chosen] if chosen else elsewhere:
        if not any(same_file(e.path, entry.path) and e.options == entry.options for e in layers):
            layers.insert(0, entry)
    layers += earlier.having(REFERENCE)
    recipe = replace(
        earlier, image=images[0], after=images[1], class_field=field, layers=tuple(layers)
    )
    classes = read_recipe_labels(recipe, project).classes
    if not earlier.classes:
        styled = [
            find_layer(each, project) or open_layer(each)
            for each in recipe.having(BROUGHT, TRAINING)
        ]
        classes = in_legend_order(classes, styled)
    typed = [MapClass(-1, name, "") for name in names if name.strip()]
    uses_codes = any(isinstance(each.value, int) for each in classes)
    if recipe.after:
        classes, typed = _of_change(classes, typed), []
    return replace(recipe, classes=tuple(with_classes(classes, typed, uses_codes)))


def _is_at_hand(entry: LabelLayer, project: QgsProject) -> bool:
    return Path(entry.path).is_file() or find_layer(entry, project) is not None


def _of_change(classes: Sequence[LabelClass], typed: Sequence[MapClass]) -> list[LabelClass]:
    """No change gets code 1, and the first kind of change code 2."""
    uses_codes = any(isinstance(each.value, int) for each in classes)
    unchanged, changed = change_legend([tr("change")])
    kinds = change_legend([each.name for each in typed]).classes[1:]
    typed = [
        each if means_unchanged(each.name) else replace(each, color=kind.color)
        for each, kind in zip(typed, kinds)
    ]
    found = with_classes(classes, typed, uses_codes)
    if not (uses_codes or any(means_unchanged(each.name) for each in found)):
        found = with_classes(found, [unchanged], uses_codes)
    found = with_classes(found, [changed] * (len(found) < 2), uses_codes)
    first = (named_unchanged(legend_of(found), None) or legend_of(found)[0]).code
    ordered = sorted(found, key=lambda each: each.code != first)
    if ordered[0].code == 1 and any(each.code == 2 for each in ordered):
        return found
    return [replace(each, code=code) for code, each in enumerate(ordered, 1)]
