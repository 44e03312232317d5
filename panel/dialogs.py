"""The dialog that asks where to save the map."""

from __future__ import annotations

from pathlib import Path

from qgis.gui import QgsFileWidget
from qgis.PyQt.QtCore import Qt, pyqtSignal
from qgis.PyQt.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QSpinBox,
    QWidget,
)

from ..core.mapping.recipe import Recipe
from ..core.runtime.sources import same_file
from ..core.runtime.translation import tr
from .paths import result_files
from .widgets import text_label


class SaveDialog(QDialog):
    """`chosen` gives the recipe's new `map_path`, `extras` and `smallest_patch`."""

    chosen = pyqtSignal(dict)

    def __init__(self, recipe: Recipe, path: str, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(tr("Make the map"))
        self.setMinimumWidth(480)
        self._own = (
            [*result_files(recipe.map_path, recipe.extras).values()] if recipe.map_path else []
        )
        self.file, self.patch, self.warning = QgsFileWidget(), QSpinBox(), text_label()
        self.file.setStorageMode(QgsFileWidget.StorageMode.SaveFile)
        self.file.setFilter("GeoTIFF (*.tif)")
        self.file.setConfirmOverwrite(False)
        self.file.setFilePath(path)
        self.patch.setRange(1, 1_000_000)
        self.patch.setSpecialValueText(tr("keep all"))
        self.patch.setSuffix(tr(" pixels"))
        self.patch.setValue(recipe.smallest_patch)
        titles = {
            "CONFIDENCE": tr("Confidence"),
            "MODEL": tr("The model"),
            "REPORT": tr("A report"),
        }
        self.extras = {name: QCheckBox(title) for name, title in titles.items()}
        kinds = QDialogButtonBox.StandardButton
        self.buttons = QDialogButtonBox(kinds.Ok | kinds.Cancel)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        form = QFormLayout(self)
        form.addRow(tr("Save the map as"), self.file)
        form.addRow(tr("Smallest patch"), self.patch)
        for at, (name, box) in enumerate(self.extras.items()):
            box.setChecked(name in recipe.extras)
            form.addRow("" if at else tr("Beside it"), box)
        form.addRow(self.warning)
        form.addRow(self.buttons)

    def accept(self) -> None:
        """A file that is not the panel's own is replaced only at the second press."""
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
                {"map_path": path, "extras": extras, "smallest_patch": self.patch.value()}
            )
