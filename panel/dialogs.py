"""The dialog that asks where to save the map."""

from __future__ import annotations

from pathlib import Path

from qgis.gui import QgsCheckableComboBox, QgsFileWidget
from qgis.PyQt.QtCore import Qt, pyqtSignal
from qgis.PyQt.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFormLayout,
    QLineEdit,
    QSpinBox,
    QWidget,
)

from ..core.mapping.recipe import BY_PARCEL, UPDATE, Recipe
from ..core.runtime.sources import same_file
from ..core.runtime.translation import tr
from .paths import result_files
from .widgets import text_label


class SaveDialog(QDialog):
    """Asks what to save, and where. `chosen` gives the answers, as fields of the recipe."""

    chosen = pyqtSignal(dict)

    def __init__(self, recipe: Recipe, path: str, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(tr("Make the map"))
        self.setMinimumWidth(480)
        self._own: list[str] = []
        if recipe.map_path:
            self._own = list(result_files(recipe.map_path, recipe.extras).values())
        self.file = QgsFileWidget()
        self.patch = QSpinBox()
        self.warning = text_label()
        self.file.setStorageMode(QgsFileWidget.StorageMode.SaveFile)
        self.file.setFilter("GeoTIFF (*.tif)")
        self.file.setConfirmOverwrite(False)
        self.file.setFilePath(path)
        self.patch.setRange(1, 1_000_000)
        self.patch.setSpecialValueText(tr("keep all"))
        self.patch.setSuffix(tr(" pixels"))
        self.patch.setValue(recipe.smallest_patch)
        self.place = QLineEdit(recipe.place)
        self.place.setPlaceholderText(tr("for the report's title"))
        titles = {
            "REPORT": tr("Report"),
            "POLYGONS": tr("Polygons"),
            "CONFIDENCE": tr("Confidence"),
            "MODEL": tr("Model"),
        }
        if recipe.job == UPDATE:
            titles["DIFFERENCE"] = tr("Difference from the old map")
        if recipe.job == BY_PARCEL:
            titles["CLASSIFIED_PARCELS"] = tr("Classified parcels")
        self.extras = {name: QCheckBox(title) for name, title in titles.items()}
        self.minimum_area = QDoubleSpinBox()
        self.minimum_area.setRange(0, 1e9)
        self.minimum_area.setSuffix(" m²")
        self.minimum_area.setValue(recipe.minimum_area)
        self.polygon_classes = QgsCheckableComboBox()
        self.polygon_classes.setDefaultText(tr("all"))
        for each in recipe.classes:
            is_chosen = each.code in recipe.polygon_codes
            state = Qt.CheckState.Checked if is_chosen else Qt.CheckState.Unchecked
            self.polygon_classes.addItemWithCheckState(each.name, state, each.code)
        kinds = QDialogButtonBox.StandardButton
        self.buttons = QDialogButtonBox(kinds.Ok | kinds.Cancel)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        form = QFormLayout(self)
        form.addRow(tr("Save the map as"), self.file)
        form.addRow(tr("Name of the place"), self.place)
        form.addRow(tr("Smallest patch"), self.patch)
        for at, (name, box) in enumerate(self.extras.items()):
            box.setChecked(name in recipe.extras)
            form.addRow("" if at else tr("Beside it"), box)
        form.addRow(tr("Polygons of"), self.polygon_classes)
        form.addRow(tr("Their minimum area"), self.minimum_area)
        form.addRow(self.warning)
        form.addRow(self.buttons)
        self.extras["POLYGONS"].toggled.connect(self._offer_polygons)
        self._offer_polygons("POLYGONS" in recipe.extras)

    def _offer_polygons(self, are_wanted: bool) -> None:
        """Enables the polygons' options, and ticks Confidence, from which they get their mean."""
        self.polygon_classes.setEnabled(are_wanted)
        self.minimum_area.setEnabled(are_wanted)
        self.extras["CONFIDENCE"].setEnabled(not are_wanted)
        if are_wanted:
            self.extras["CONFIDENCE"].setChecked(True)

    def accept(self) -> None:
        """Emits the choices. To replace a file that is not the panel's takes a second press."""
        path = self.file.filePath()
        path = path if path.lower().endswith((".tif", ".tiff")) else f"{path}.tif"
        extras = tuple(name for name, box in self.extras.items() if box.isChecked())
        files = filter(Path.exists, map(Path, result_files(path, extras).values()))
        others = [each.name for each in files if not any(same_file(each, own) for own in self._own)]
        warning = tr("{files} exists. Press OK again to replace it.").format(
            files=", ".join(others)
        )
        if not (Path(path).is_absolute() and Path(path).parent.is_dir()):
            self.warning.setText(tr("Choose a file in a folder that exists."))
        elif others and self.warning.text() != warning:
            self.warning.setText(warning)
        else:
            super().accept()
            self.chosen.emit(
                {
                    "map_path": path,
                    "extras": extras,
                    "smallest_patch": self.patch.value(),
                    "place": self.place.text(),
                    "minimum_area": self.minimum_area.value(),
                    "polygon_codes": tuple(map(int, self.polygon_classes.checkedItemsData())),
                }
            )
