"""Shows what the image's bands were taken for, and lets the user correct that."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from qgis.PyQt.QtCore import QModelIndex, Qt
from qgis.PyQt.QtGui import QBrush, QColor
from qgis.PyQt.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QPlainTextEdit,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableWidget,
    QTableWidgetItem,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from ..core import SemilabelError
from ..core.imagery.table.band_table import BandTable
from ..core.imagery.table.corrections import CHOICES, COLUMNS, EDITABLE, OPEN, cells_of
from ..core.output.band_table_file import Answers
from ..core.runtime.translation import tr
from .widgets import text_label

_SHOWN = (
    "file", "band", "role", "kind", "name", "date", "scale", "offset", "unit", "fill", "scheme",
    "acquisition", "reason",
)  # fmt: skip
_WIDEST_COLUMN = 170


class _Choices(QStyledItemDelegate):
    """Offers a list in the columns that have only a few possible values."""

    def createEditor(
        self, parent: QWidget, option: QStyleOptionViewItem, index: QModelIndex
    ) -> QWidget:
        choices = CHOICES.get(_SHOWN[index.column()])
        if choices is None:
            return super().createEditor(parent, option, index)
        editor = QComboBox(parent)
        editor.addItems(choices)
        return editor


class BandGrid(QTableWidget):
    """One image's band table. `answers` has the cells that the user has changed."""

    def __init__(self, table: BandTable) -> None:
        super().__init__(len(table.rows), len(_SHOWN))
        self._rows = table.rows
        self.answers: dict[tuple[int, str], str] = {}
        self.setHorizontalHeaderLabels(_SHOWN)
        self.setItemDelegate(_Choices(self))
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setWordWrap(False)
        # They are numbered as the lines of the file, which an error names.
        self.setVerticalHeaderLabels([str(at + 2) for at in range(len(table.rows))])
        for at, row in enumerate(table.rows):
            cells = dict(zip(COLUMNS, cells_of(row, ""))) | {"file": row.file_in_folder}
            for column, name in enumerate(_SHOWN):
                self.setItem(at, column, _item(cells[name], name in EDITABLE))
        self.resizeColumnsToContents()
        for column in range(len(_SHOWN)):
            self.setColumnWidth(column, min(self.columnWidth(column), _WIDEST_COLUMN))
        self.itemChanged.connect(self._take)

    def cell(self, row: int, column: str) -> QTableWidgetItem:
        """The item in that `row` and in the `column` of that name."""
        return self.item(row, _SHOWN.index(column))

    def _take(self, item: QTableWidgetItem) -> None:
        """Records an edit, also for the column's selected cells and those that ask the same."""
        column = _SHOWN[item.column()]
        doubt = self._rows[item.row()].doubt
        self.blockSignals(True)
        for at, row in enumerate(self._rows):
            other = self.cell(at, column)
            asks_the_same = other.text() == OPEN and row.doubt == doubt
            if at == item.row() or other.isSelected() or asks_the_same:
                other.setText(item.text())
                self.answers[at, column] = item.text()
        self.blockSignals(False)


def _item(text: str, is_editable: bool) -> QTableWidgetItem:
    item = QTableWidgetItem(text)
    if not is_editable:
        item.setFlags(item.flags() & ~Qt.ItemFlag.ItemIsEditable)
    if text == OPEN:
        item.setBackground(QBrush(QColor("#ffdd55")))
        item.setForeground(QBrush(QColor("black")))
    return item


class BandsDialog(QDialog):
    """The `notes` on the image, over a table for each of its dates. `save` gets their answers."""

    def __init__(
        self,
        notes: Sequence[str],
        tables: Sequence[BandTable],
        save: Callable[[Sequence[Answers]], None],
        parent: QWidget,
    ) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(tr("The image's bands"))
        self.resize(980, 560)
        self._save = save
        questions = dict.fromkeys(row.doubt for table in tables for row in table.rows if row.doubt)
        self.text = QPlainTextEdit("\n\n".join([*questions, *notes]))
        self.text.setReadOnly(True)
        self.grids = [BandGrid(table) for table in tables]
        tabs = QTabWidget()
        tabs.setTabBarAutoHide(True)
        for grid, title in zip(self.grids, (tr("Before"), tr("After"))):
            tabs.addTab(grid, title)
        self.hint = text_label()
        self.hint.setText(
            tr("Double-click a cell to correct it. A yellow question mark needs your answer.")
        )
        standard = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(standard.Ok | standard.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        page = QVBoxLayout(self)
        page.addWidget(self.text, 1)
        page.addWidget(tabs, 2)
        page.addWidget(self.hint)
        page.addWidget(buttons)

    def accept(self) -> None:
        """Saves the answers. If a cell cannot be read, the dialog stays open and says why."""
        try:
            self._save([grid.answers for grid in self.grids])
        except SemilabelError as error:
            self.hint.setText(str(error))
        else:
            super().accept()
