"""The panel's reference sample: more points for it, and what it says of the map."""

from __future__ import annotations

from collections.abc import Mapping
from html import escape
from typing import Any

from qgis.core import QgsVectorLayer, QgsVectorLayerUtils

from ..algorithms.compat import plain
from ..core.intervals import accuracy_range
from ..core.labels.class_values import class_key
from ..core.labels.fields import STRATUM_FIELDS
from ..core.runtime.errors import LabelError
from ..core.runtime.translation import tr
from .widgets import file_link

# An interval narrows with the square root of the number of points.
_MORE_TO_HALVE = 3


def read_estimates(class_table: str) -> dict[str, list[float | None]]:
    """For each code, its hectares and the two ends of their interval."""
    rows = QgsVectorLayer(class_table, "", "ogr")
    names = "area_ha", "area_low_ha", "area_high_ha"
    return {str(row["code"]): [_number(row[name]) for name in names] for row in rows.getFeatures()}


def describe_assessment(results: Mapping[str, Any], sample: QgsVectorLayer, field: str) -> str:
    """The map's accuracy in words, as HTML, from the `results` of the toolbox's entry."""
    answers = [class_key(plain(each[field])) for each in sample.getFeatures()]
    labelled = len(answers) - answers.count(None)
    margin = results["OVERALL_ACCURACY_CI95"]
    accuracy = results["OVERALL_ACCURACY"]
    interval = ""
    text = tr(
        "The map is about {accuracy:.0%} right{interval}, from {labelled} labelled "
        "points of {count}: see {report}."
    )
    if margin is not None:
        interval = " ({:.0%}–{:.0%})".format(*accuracy_range(accuracy, margin, labelled))
        text += " " + tr("About {more:,} more points would halve the intervals.")
    return escape(text).format(
        accuracy=accuracy,
        interval=interval,
        labelled=labelled,
        count=len(answers),
        report=file_link(results["REPORT"]),
        more=_MORE_TO_HALVE * labelled,
    )


def add_points(sample: QgsVectorLayer, more: QgsVectorLayer) -> None:
    """Appends `more` to `sample`. Two random samples make one only if their strata are equal."""
    if _strata(sample) != _strata(more):
        raise LabelError(
            tr("These points were drawn on another map, so none can be added. Press New sample.")
        )
    features = []
    for number, point in enumerate(more.getFeatures(), len(sample) + 1):
        feature = QgsVectorLayerUtils.createFeature(sample, point.geometry())
        feature["fid"] = None
        feature["point"] = number
        for name in STRATUM_FIELDS:
            feature[name] = point[name]
        features.append(feature)
    if not sample.dataProvider().addFeatures(features)[0]:
        problem = tr("Cannot add points to “{layer}” ({reason}).")
        raise LabelError(
            problem.format(layer=sample.name(), reason=sample.dataProvider().lastError())
        )


def _strata(sample: QgsVectorLayer) -> set[tuple[float | None, ...]]:
    if not set(STRATUM_FIELDS) <= set(sample.fields().names()):
        return set()
    return {tuple(_number(each[name]) for name in STRATUM_FIELDS) for each in sample.getFeatures()}


def _number(value: Any) -> float | None:
    return None if plain(value) is None else float(value)
