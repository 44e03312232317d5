"""The toolbox entry that goes from a place and dates to imagery."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from qgis.core import (
    QgsProcessingParameterDateTime,
    QgsProcessingParameterEnum,
    QgsProcessingParameterExtent,
    QgsProcessingParameterString,
)
from qgis.PyQt.QtCore import QDate

from ..core import Feedback, fetch_imagery
from ..core.catalogue.client import host_of
from ..core.catalogue.search import PRESETS
from ..core.jobs.fetch_imagery import DEFAULT_CATALOG, DEFAULT_MAX_DATES
from ..core.runtime.translation import tr
from . import parameters as p
from .base import Entry, Results, Work
from .compat import DATE
from .layers.rasters import read_extent
from .layers.styling import style_raster
from .open_imagery import VirtualRaster
from .request import Request


class FetchImagery(Entry):
    """The entry `semilabel:fetchimagery`, which runs `fetch_imagery`."""

    def name(self) -> str:
        return "fetchimagery"

    def displayName(self) -> str:
        return tr("Fetch imagery")

    def tags(self) -> list[str]:
        return tr("stac,catalogue,download,sentinel,landsat,composite").split(",")

    def help_paragraphs(self) -> Sequence[str]:
        return (
            tr(
                "Finds the clearest days of a period, and downloads only your extent of them, "
                "as one layer. It needs no account."
            ),
            tr(
                "Running it sends the extent and the dates to the catalogue: Earth Search ({0}), "
                "Planetary Computer ({1}), or the one that you give. The pixels come from where "
                "the catalogue says."
            ).format(*map(host_of, PRESETS.values())),
            tr(
                "The pixels are saved in a folder beside the layer, so it works offline. "
                "A second run to the same output fetches only what is missing."
            ),
        )

    def initAlgorithm(self, configuration: object = None) -> None:
        start = QgsProcessingParameterDateTime("START", tr("From"), DATE)
        start.setGuiDefaultValueOverride(QDate.currentDate().addYears(-1))
        end = QgsProcessingParameterDateTime("END", tr("To"), DATE)
        end.setGuiDefaultValueOverride(QDate.currentDate())
        listed = QgsProcessingParameterEnum(
            "LISTED_CATALOG",
            tr("Catalogue"),
            list(PRESETS),
            defaultValue=DEFAULT_CATALOG,
            usesStaticStrings=True,
        )
        self.add(
            p.explained(
                QgsProcessingParameterExtent("EXTENT", tr("Extent")),
                tr("The site. Without a CRS, it is in the project's, or else in degrees."),
            ),
            p.explained(start, tr("The period's first day, such as 2024-05-01.")),
            p.explained(end, tr("Its last day.")),
            p.explained(listed, tr("Both have Sentinel-2. Planetary Computer has Landsat too.")),
            p.explained(
                QgsProcessingParameterString("CATALOG", tr("Or another catalogue"), optional=True),
                tr(
                    "An API's address, an item file or a name from the list. It overrules the list."
                ),
            ),
            p.explained(
                QgsProcessingParameterString("COLLECTION", tr("Collection"), optional=True),
                tr("Sentinel-2 L2A if empty. Landsat is landsat-c2-l2, on Planetary Computer."),
            ),
            p.number(
                "MAX_DATES",
                tr("Most dates"),
                DEFAULT_MAX_DATES,
                tr("They are spread over the period, and chosen by the cloud inside the extent."),
            ),
            p.choice(
                "COMPOSITE",
                tr("Composite"),
                tr("none keeps each date. median makes one cloud-free image of them."),
            ),
            p.explained(
                VirtualRaster("OUTPUT", tr("Imagery")),
                tr("A virtual raster (.vrt). Its pixels go in a folder beside it."),
            ),
        )

    def plan(self, request: Request) -> Work:
        extent = read_extent(request)
        start = request.date("START")
        end = request.date("END")
        catalog = request.text("CATALOG").strip() or request.choice("LISTED_CATALOG")
        collection = request.text("COLLECTION")
        max_dates = request.integer("MAX_DATES")
        composite = request.choice("COMPOSITE")

        def work(request: Request, feedback: Feedback) -> Results:
            path = request.layer_output("OUTPUT")
            fetch_imagery(
                extent,
                start,
                end,
                path,
                catalog=catalog,
                collection=collection,
                max_dates=max_dates,
                composite=composite,
                feedback=feedback,
            )
            style_raster(request.context, path, Path(path).with_suffix(".qml").read_text("utf-8"))
            return {"OUTPUT": path}

        return work
