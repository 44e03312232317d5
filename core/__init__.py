"""Semilabel without QGIS. These names are its public Python API; see docs/python.md."""

from .inputs import Extent, Image, LabelFeature, Labels, Polygons, Raster
from .jobs.accuracy import assess_accuracy
from .jobs.apply_model import apply_model, fit_correction
from .jobs.bagging import classify_by_bagging
from .jobs.bkm_svm import classify_by_bkm_svm
from .jobs.classify_parcels import classify_parcels
from .jobs.detect_change import detect_change
from .jobs.download_encoder import download_encoder
from .jobs.fetch_imagery import fetch_imagery
from .jobs.find_class import find_class
from .jobs.merge_classes import merge_classes
from .jobs.mosaic import write_mosaic
from .jobs.open_imagery import open_imagery
from .jobs.polygons import make_polygons
from .jobs.reference_sample import draw_reference_sample
from .jobs.sieve import sieve
from .jobs.suggest_labels import suggest_labels
from .jobs.transitions import find_transitions
from .labels.parcels import read_parcels
from .labels.vector_files import read_labels
from .mapping.live_map import LiveMap
from .model.model import Model
from .model.model_file import load_model, save_model
from .output.map_files import MapFiles
from .runtime.errors import CanceledError, SemilabelError
from .runtime.feedback import Feedback
from .settings import BaggingSettings, BkmSvmSettings, ChangeSettings, OneClassSettings

__all__ = [
    "BaggingSettings",
    "BkmSvmSettings",
    "CanceledError",
    "ChangeSettings",
    "Extent",
    "Feedback",
    "Image",
    "LabelFeature",
    "Labels",
    "LiveMap",
    "MapFiles",
    "Model",
    "OneClassSettings",
    "Polygons",
    "Raster",
    "SemilabelError",
    "apply_model",
    "assess_accuracy",
    "classify_by_bagging",
    "classify_by_bkm_svm",
    "classify_parcels",
    "detect_change",
    "download_encoder",
    "draw_reference_sample",
    "fetch_imagery",
    "find_class",
    "find_transitions",
    "fit_correction",
    "load_model",
    "make_polygons",
    "merge_classes",
    "open_imagery",
    "read_labels",
    "read_parcels",
    "save_model",
    "sieve",
    "suggest_labels",
    "write_mosaic",
]
