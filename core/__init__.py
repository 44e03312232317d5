"""Semilabel without QGIS. These names are its public Python API; see docs/python.md."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .api import *  # noqa: F403

# ruff: noqa: F405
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


def __getattr__(name: str) -> object:
    """Loads a public name on first use, since these need GDAL and the estimators do not."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from . import api

    return getattr(api, name)
