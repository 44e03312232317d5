"""The public names, which `semilabel.core` loads when one is first used."""

# ruff: noqa: F401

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
