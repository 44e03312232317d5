"""The toolbox entry that turns downloads into one layer, and writes their band table."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from qgis.core import (
    QgsProcessingParameterFile,
    QgsProcessingParameterFileDestination,
    QgsProcessingParameterRasterDestination,
)

from ..core import Feedback, Image, Raster, open_imagery
from ..core.runtime.translation import tr
from . import parameters as p
from .base import Entry, Results, Work
from .compat import FOLDER
from .layers.rasters import read_rasters
from .layers.styling import style_raster
from .request import Request


class VirtualRaster(QgsProcessingParameterRasterDestination):
    """A raster output that is a VRT, where the provider's others are GeoTIFFs."""

    def defaultFileExtension(self) -> str:
        return "vrt"

    def supportedOutputRasterLayerExtensions(self) -> list[str]:
        return ["vrt"]

    def isSupportedOutputValue(self, value: object, context: object) -> tuple[bool, str]:
        return True, ""  # the job checks it, and says what it writes

    def createFileFilter(self) -> str:
        return tr("Virtual rasters") + " (*.vrt)"

    def clone(self) -> VirtualRaster:
        return VirtualRaster(self)


class OpenImagery(Entry):
    """The entry `semilabel:openimagery`, which runs `open_imagery`."""

    def name(self) -> str:
        return "openimagery"

    def displayName(self) -> str:
        return tr("Open downloaded imagery")

    def tags(self) -> list[str]:
        return tr("sentinel,landsat,hls,cloud,mosaic,time series,stack").split(",")

    def help_paragraphs(self) -> Sequence[str]:
        return (
            tr(
                "Turns a folder of downloads, unpacked or not, or any rasters, into one layer. "
                "Dates are stacked, tiles are joined, and clouds are masked."
            ),
            tr(
                "The layer copies no pixels, so leave the files where they are. It shows the "
                "clearest date in true colour. Use it as the image in the other entries."
            ),
            tr(
                "The band table says what each band was taken for, and why. If a cell is wrong, "
                "correct it in a spreadsheet, and give the file as the corrected band table."
            ),
        )

    def initAlgorithm(self, configuration: object = None) -> None:
        folder = p.explained(
            QgsProcessingParameterFile("FOLDER", tr("Folder of downloads"), FOLDER, optional=True),
            tr("Its subfolders and its zip and tar archives are searched too."),
        )
        output = p.explained(
            VirtualRaster("OUTPUT", tr("Imagery")),
            tr("A virtual raster (.vrt), with each band named by its date."),
        )
        table = p.explained(
            QgsProcessingParameterFileDestination(
                "BAND_TABLE", tr("Band table"), p.csv_filter(), None, True, False
            ),
            tr("A row for each band of each file: its role, name, date, scale, offset and fill."),
        )
        self.add(folder, p.image(optional=True), p.bands_from(), output, table)

    def plan(self, request: Request) -> Work:
        rasters = []
        if request.has("FOLDER"):
            rasters.append(Raster(request.file("FOLDER")))
        if request.has("INPUT"):
            rasters += read_rasters(request)
        image = Image(rasters, bands_from=request.file("BANDS_FROM") or None)

        def work(request: Request, feedback: Feedback) -> Results:
            path = request.layer_output("OUTPUT")
            table = request.file_output("BAND_TABLE")
            open_imagery(image, path, band_table=table, feedback=feedback)
            style_raster(request.context, path, Path(path).with_suffix(".qml").read_text("utf-8"))
            results = {"OUTPUT": path}
            if table:
                results["BAND_TABLE"] = table
            return results

        return work
