"""Small widgets that the panel's pages share."""

from __future__ import annotations

from html import escape
from pathlib import Path

from qgis.PyQt.QtCore import Qt, QUrl
from qgis.PyQt.QtWidgets import (
    QComboBox,
    QHBoxLayout,
    QLabel,
    QPushButton,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)


def text_label(is_rich: bool = False) -> QLabel:
    """A label that wraps. Unless it `is_rich`, it never takes a class's name for markup."""
    label = QLabel()
    label.setTextFormat(Qt.TextFormat.RichText if is_rich else Qt.TextFormat.PlainText)
    label.setOpenExternalLinks(is_rich)
    label.setWordWrap(True)
    label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    return label


def file_link(path: str) -> str:
    """HTML that opens a report, and for any other file its folder."""
    target = Path(path) if path.endswith(".html") else Path(path).parent
    url = QUrl.fromLocalFile(str(target)).toString(QUrl.ComponentFormattingOption.FullyEncoded)
    return f'<a href="{escape(url)}">{escape(Path(path).name)}</a>'


def as_text(name: str) -> str:
    """Escapes a `name` for a button or a menu, where & would mark a shortcut."""
    return name.replace("&", "&&")


def button(text: str, tip: str = "") -> QPushButton:
    """A push button with a tool `tip`."""
    made = QPushButton(text)
    made.setToolTip(tip)
    return made


def row(*widgets: QWidget) -> QHBoxLayout:
    """A layout of the `widgets` side by side, without margins."""
    layout = QHBoxLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    for widget in widgets:
        layout.addWidget(widget)
    return layout


def column(*rows: QHBoxLayout) -> QWidget:
    """The `rows` one under another, in a widget that can be hidden as a whole."""
    whole = QWidget()
    layout = QVBoxLayout(whole)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(3)
    for each in rows:
        layout.addLayout(each)
    return whole


def narrow(box: QComboBox) -> None:
    """Keeps a list of long names from widening the panel."""
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setMinimumContentsLength(8)
