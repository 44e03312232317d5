"""The toolbox entry that turns a folder of downloads into one layer."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from qgis.core import QgsProcessingParameterFile, QgsProcessingParameterRasterDestination

from ..core import Feedback, open_imagery
from ..core.runtime.translation import tr
from . import parameters as p
from .base import Entry, Results, Work
from .compat import FOLDER
from .layers.styling import style_raster
from .request import Request


class _VirtualRaster(QgsProcessingParameterRasterDestination):
    """A raster output that is a VRT, where the provider's others are GeoTIFFs."""

    def defaultFileExtension(self) -> str:
        return "vrt"

    def supportedOutputRasterLayerExtensions(self) -> list[str]:
        return ["vrt"]

    def isSupportedOutputValue(self, value: object, context: object) -> tuple[bool, str]:
        return True, ""  # the job checks it, and says what it writes

    def createFileFilter(self) -> str:
        return tr("Virtual rasters") + " (*.vrt)"

    def clone(self) -> _VirtualRaster:
        return _VirtualRaster(self)


class OpenImagery(Entry):
    """`semilabel:openimagery`, over `open_imagery`."""

    def name(self) -> str:
        return "openimagery"

    def displayName(self) -> str:
        return tr("Open downloaded imagery")

    def tags(self) -> list[str]:
        return tr("sentinel,landsat,hls,cloud,mosaic,time series,stack").split(",")

    def help_paragraphs(self) -> Sequence[str]:
        return (
            tr(
                "Turns a folder of Sentinel-2, Landsat Level 2 or HLS products, unpacked or not, "
                "into one layer. Dates are stacked, tiles are joined, and clouds are masked."
            ),
            tr(
                "The layer copies no pixels, so leave the products where they are. It shows the "
                "clearest date in true colour. Use it as the image in the other entries."
            ),
        )

    def initAlgorithm(self, configuration: object = None) -> None:
        folder = p.explained(
            QgsProcessingParameterFile("FOLDER", tr("Folder of products"), FOLDER),
            tr("Its subfolders and its zip and tar archives are searched too."),
        )
        output = p.explained(
            _VirtualRaster("OUTPUT", tr("Imagery")),
            tr("A virtual raster (.vrt) of reflectance, with each band named by its date."),
        )
        self.add(folder, output)

    def plan(self, request: Request) -> Work:
        folder = request.file("FOLDER")

        def work(request: Request, feedback: Feedback) -> Results:
            path = request.layer_output("OUTPUT")
            open_imagery(folder, path, feedback=feedback)
            style_raster(request.context, path, Path(path).with_suffix(".qml").read_text("utf-8"))
            return {"OUTPUT": path}

        return work
