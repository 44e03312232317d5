"""From the labels to a saved map, a reference sample and a report."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Callable

from qgis.core import QgsMapLayer, QgsProject, QgsRasterLayer, QgsVectorLayer
from qgis.PyQt.QtCore import QObject, QUrl, pyqtSignal
from qgis.PyQt.QtGui import QDesktopServices

from ..algorithms.layers.placement import show_above_rasters
from ..algorithms.layers.vector_styles import style_numbered_points
from ..core import Labels
from ..core.jobs.reference_sample import DEFAULT_MINIMUM
from ..core.runtime.translation import tr
from .document import LabelSet
from .runner import Runner, unused_path
from .state import State


class Finishing(QObject):
    """Runs the toolbox entries. Every result is a new file beside the labels."""

    said = pyqtSignal(str)
    map_made = pyqtSignal()

    def __init__(self, project: QgsProject, state: State, labels: LabelSet) -> None:
        super().__init__()
        self._project, self._state, self._labels = project, state, labels
        self.runner = Runner(project)

    @property
    def reference(self) -> QgsVectorLayer | None:
        """The reference sample, if the project has it."""
        return self._project.mapLayer(self._state.reference)

    def is_current(self, labels: Sequence[Labels]) -> bool:
        """Whether the project has a map that was made from just these `labels`."""
        has_map = self._project.mapLayer(self._state.map) is not None
        return has_map and self._state.map_labels == _digest(labels)

    def make_map(self, labels: Sequence[Labels], then: Callable[[], None] = lambda: None) -> None:
        """Maps the whole image. The new layer takes the place of the panel's last map."""
        first, *more = [layer.id() for layer in self._labels.layers]
        parameters = {
            "INPUT": [self._state.image],
            "TRAINING": first,
            "MORE_TRAINING": more or None,
            "CLASS_FIELD": self._labels.field,
            "ENCODER": self._state.encoder,
            "OUTPUT": unused_path(self._state.path, "map.tif"),
        }

        def load(results: dict[str, Any]) -> None:
            if self._project.mapLayer(self._state.map) is not None:
                self._project.removeMapLayer(self._state.map)
            layer = self._add(QgsRasterLayer(results["OUTPUT"], Path(results["OUTPUT"]).stem))
            self._state.map, self._state.map_labels = layer.id(), _digest(labels)
            self.map_made.emit()
            self.said.emit(tr("The map is saved as {path}.").format(path=results["OUTPUT"]))
            then()

        self.said.emit(tr("Making the map…"))
        self.runner.run("bagging", parameters, load)

    def draw_sample(self, count: int, then: Callable[[], None]) -> None:
        """Draws `count` reference points on the map."""
        classes = self._labels.classes
        parameters = {
            "MAP": self._state.map,
            "COUNT": count,
            "MINIMUM_PER_CLASS": min(DEFAULT_MINIMUM, count // len(classes) // 2),
            "OUTPUT": unused_path(self._state.path, "reference.gpkg"),
        }

        def load(results: dict[str, Any]) -> None:
            layer = QgsVectorLayer(results["OUTPUT"], Path(results["OUTPUT"]).stem, "ogr")
            style_numbered_points(layer, "point", "reference", {c.name: c.name for c in classes})
            self._state.reference, self._state.reference_field = self._add(layer).id(), "reference"
            then()

        self.runner.run("referencesample", parameters, load)

    def report(self) -> None:
        """Assesses the map on the reference points that are labelled, and opens the report."""
        parameters = {
            "MAP": self._state.map,
            "REFERENCE": self._state.reference,
            "CLASS_FIELD": self._state.reference_field,
            "REPORT": unused_path(self._state.path, "accuracy.html"),
        }

        def open_report(results: dict[str, Any]) -> None:
            self.said.emit(
                tr("The map is about {accuracy:.0%} right. The report is {path}.").format(
                    accuracy=results["OVERALL_ACCURACY"], path=results["REPORT"]
                )
            )
            QDesktopServices.openUrl(QUrl.fromLocalFile(results["REPORT"]))

        self.said.emit(tr("Assessing the map…"))
        self.runner.run("accuracy", parameters, open_report)

    def _add(self, layer: QgsMapLayer) -> QgsMapLayer:
        show_above_rasters(self._project.addMapLayer(layer))
        return layer


def _digest(labels: Sequence[Labels]) -> str:
    features = sorted(
        repr((f.geometry, f.value, f.name, f.style_color)) for each in labels for f in each.features
    )
    return hashlib.sha256("".join(features).encode()).hexdigest()
