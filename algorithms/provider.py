"""The Semilabel group in the Processing toolbox."""

from __future__ import annotations

from qgis.core import QgsProcessingProvider
from qgis.PyQt.QtGui import QIcon

from ..core.output.publishing import RASTER_SUFFIXES
from ..core.output.table_file import POINT_SUFFIXES, TABLE_SUFFIXES
from ..core.runtime.version import version
from .accuracy import Accuracy
from .apply_model import ApplyModel
from .bagging import Bagging
from .base import ICONS
from .bkm_svm import BkmSvm
from .classify_parcels import ClassifyParcels
from .compat import raster_format
from .detect_change import DetectChange
from .download_encoder import DownloadEncoder
from .fetch_imagery import FetchImagery
from .find_class import FindClass
from .load_sample import LoadSample
from .merge_classes import MergeClasses
from .open_imagery import OpenImagery
from .polygons import Polygons
from .reference_sample import ReferenceSample
from .run_recipe import RunRecipe
from .sieve import Sieve
from .suggest_labels import SuggestLabels
from .transitions import FindTransitions

ENTRIES = (
    LoadSample,
    FetchImagery,
    OpenImagery,
    DownloadEncoder,
    Bagging,
    FindClass,
    ClassifyParcels,
    BkmSvm,
    DetectChange,
    ApplyModel,
    RunRecipe,
    SuggestLabels,
    MergeClasses,
    Sieve,
    ReferenceSample,
    Accuracy,
    Polygons,
    FindTransitions,
)


class SemilabelProvider(QgsProcessingProvider):
    """The Semilabel group of the toolbox."""

    def id(self) -> str:
        return "semilabel"

    def name(self) -> str:
        return "Semilabel"

    def versionInfo(self) -> str:
        return version()

    def svgIconPath(self) -> str:
        return str(ICONS / "semilabel.svg")

    def icon(self) -> QIcon:
        return QIcon(self.svgIconPath())

    def supportedOutputRasterLayerExtensions(self) -> list[str]:
        return [suffix[1:] for suffix in RASTER_SUFFIXES]

    def supportedOutputRasterLayerFormatAndExtensions(self) -> list[object]:
        """The raster formats, for which QGIS 4 asks in place of the extensions."""
        return [raster_format("GTiff", suffix[1:]) for suffix in RASTER_SUFFIXES]

    def supportedOutputVectorLayerExtensions(self) -> list[str]:
        return [suffix[1:] for suffix in dict.fromkeys(POINT_SUFFIXES + TABLE_SUFFIXES)]

    def loadAlgorithms(self) -> None:
        for entry in ENTRIES:
            self.addAlgorithm(entry())
