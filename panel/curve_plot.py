"""A small plot of the classes' spectra or seasons, beside that of the pixel under the cursor."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from qgis.PyQt.QtCore import QPointF, QRectF, Qt
from qgis.PyQt.QtGui import QColor, QPainter, QPaintEvent, QPen, QPolygonF
from qgis.PyQt.QtWidgets import QWidget

from ..core.runtime.translation import tr

_HEIGHT = 70
_MARGIN = 6


class CurvePlot(QWidget):
    """Plots the `lines`, each (colour, values), over the `steps`, and `pixel` dashed on top."""

    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(_HEIGHT)
        self.setToolTip(tr("Each class's mean, and dashed the pixel under the cursor"))
        self.steps: Sequence[str] = ()
        self.lines: Sequence[tuple[str, np.ndarray]] = ()
        self.pixel: np.ndarray | None = None

    def show_classes(self, steps: Sequence[str], lines: Sequence[tuple[str, np.ndarray]]) -> None:
        """Replaces the classes' curves."""
        self.steps = steps
        self.lines = lines
        self.update()

    def show_pixel(self, values: np.ndarray) -> None:
        """Replaces the dashed curve. It has a gap where a value is NaN."""
        self.pixel = values
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        painter = QPainter(self)
        text = self.palette().text().color()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillRect(self.rect(), self.palette().base())
        area = QRectF(self.rect()).adjusted(_MARGIN, _MARGIN, -_MARGIN, 0)
        ends = (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight)
        for name, side in zip([*self.steps[:1], *self.steps[-1:]], ends):
            painter.drawText(area, int(side | Qt.AlignmentFlag.AlignBottom), name[:24])
        area.setBottom(area.bottom() - painter.fontMetrics().height() - 2)
        curves = [(QPen(QColor(color), 2), values) for color, values in self.lines]
        if self.pixel is not None:
            curves.append((QPen(text, 1.5, Qt.PenStyle.DashLine), self.pixel))
        known = np.concatenate([[], *(values[np.isfinite(values)] for _, values in curves)])
        if len(known) == 0:
            return
        for pen, values in curves:
            across = np.linspace(area.left(), area.right(), max(len(values), 2))
            down = np.interp(values, [known.min(), known.max() + 1e-9], [area.bottom(), area.top()])
            down = np.resize(down, len(across))  # a single value makes a level line
            points = [QPointF(x, y) for x, y in zip(across, down) if not np.isnan(y)]
            painter.setPen(pen)
            painter.drawPolyline(QPolygonF(points))
