"""Both dates of a pair side by side, around the pixel that is being judged."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from qgis.PyQt.QtCore import QRectF, Qt
from qgis.PyQt.QtGui import QColor, QImage, QPainter, QPaintEvent, QPen
from qgis.PyQt.QtWidgets import QWidget

from ..core.runtime.translation import tr

_HEIGHT = 120
_GAP = 6


class DatesBeside(QWidget):
    """Shows two `pictures` of (rows, columns, 4) bytes, and outlines their middle pixels."""

    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(_HEIGHT)
        self.setToolTip(tr("Both dates around the cursor, or around the point that is asked about"))
        self.pictures: Sequence[np.ndarray] = ()

    def show_pictures(self, pictures: Sequence[np.ndarray]) -> None:
        """Replaces the pictures. The earlier date comes first."""
        self.pictures = [np.ascontiguousarray(each) for each in pictures]
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        painter = QPainter(self)
        caption = painter.fontMetrics().height()
        side = min(self.height() - caption, (self.width() - _GAP) / 2)
        for place, title in enumerate((tr("Before"), tr("After"))):
            left = (self.width() - _GAP) / 2 - side + place * (side + _GAP)
            painter.setPen(self.palette().text().color())
            painter.drawText(QRectF(left, 0, side, caption), int(Qt.AlignmentFlag.AlignLeft), title)
            frame = QRectF(left, caption, side, side)
            painter.fillRect(frame, self.palette().base())
            if self.pictures:
                _draw(painter, frame, self.pictures[place])


def _draw(painter: QPainter, frame: QRectF, picture: np.ndarray) -> None:
    rows, columns, _ = picture.shape
    pixels = picture.tobytes()
    painter.drawImage(frame, QImage(pixels, columns, rows, QImage.Format.Format_RGBA8888))
    size = frame.width() / columns + 4
    outline = QRectF(0, 0, size, size)
    outline.moveCenter(frame.center())
    for color, width in (("#000000", 3), ("#ffff00", 1)):
        painter.setPen(QPen(QColor(color), width))
        painter.drawRect(outline)
