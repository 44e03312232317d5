"""Draws rasters side by side, as QGIS styles them: preview.py OUTPUT.png RASTER..."""

import sys

from qgis.core import QgsApplication, QgsMapRendererSequentialJob, QgsMapSettings, QgsRasterLayer
from qgis.PyQt.QtCore import QSize
from qgis.PyQt.QtGui import QImage, QPainter

PANEL = QSize(540, 490)


def render(path: str) -> QImage:
    layer, settings = QgsRasterLayer(path), QgsMapSettings()
    settings.setLayers([layer])
    settings.setOutputSize(PANEL)
    settings.setExtent(layer.extent())
    job = QgsMapRendererSequentialJob(settings)
    job.start()
    job.waitForFinished()
    return job.renderedImage()


def main(output: str, *rasters: str) -> None:
    sheet = QImage(PANEL.width() * len(rasters), PANEL.height(), QImage.Format.Format_RGB32)
    painter = QPainter(sheet)
    for place, raster in enumerate(rasters):
        painter.drawImage(place * PANEL.width(), 0, render(raster))
    painter.end()
    if not sheet.save(output):
        sys.exit(f"Cannot write {output}")


if __name__ == "__main__":
    application = QgsApplication([], True)
    application.initQgis()
    main(*sys.argv[1:])
    application.exitQgis()
