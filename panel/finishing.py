"""From the recipe to a saved map, a reference sample and a report."""

from __future__ import annotations

import hashlib
from html import escape
from pathlib import Path
from typing import Any, Callable

from qgis.core import QgsProject, QgsRasterLayer, QgsVectorLayer
from qgis.PyQt.QtCore import QObject, QUrl, pyqtSignal
from qgis.PyQt.QtGui import QDesktopServices

from ..algorithms.compat import plain
from ..algorithms.layers.recipes import RecipeLabels
from ..algorithms.layers.sources import layer_file
from ..algorithms.layers.vector_styles import style_numbered_points
from ..core.jobs.reference_sample import DEFAULT_MINIMUM
from ..core.labels.class_values import class_key
from ..core.runtime.sources import same_file
from ..core.runtime.translation import tr
from . import group
from .document import Document
from .paths import result_files, unused_path
from .runner import Runner
from .state import State
from .widgets import file_link


class Finishing(QObject):
    """Runs the toolbox entries. `said` gives HTML."""

    said = pyqtSignal(str)
    map_made = pyqtSignal()

    def __init__(
        self, project: QgsProject, state: State, document: Document, parent: QObject
    ) -> None:
        super().__init__(parent)
        self._project, self._state, self._document = project, state, document
        self._group, self.runner = group.Group(project), Runner(project, self)

    def is_current(self, labels: RecipeLabels) -> bool:
        """Whether the project has a map that was made from just these `labels` and settings."""
        has_map = self._project.mapLayer(self._state.map) is not None
        return has_map and self._state.map_digest == self._digest(labels)

    def make_map(self, labels: RecipeLabels, then: Callable[[], None] = lambda: None) -> None:
        """Maps the whole image to the recipe's files, in place of the last ones."""
        recipe, digest = self._document.recipe, self._digest(labels)
        files = result_files(recipe.map_path, recipe.extras)

        def load(results: dict[str, Any]) -> None:
            layer = self._raster(files["OUTPUT"], group.MAP)
            if (
                self._state.map != layer.id()
                and self._project.mapLayer(self._state.map) is not None
            ):
                self._project.removeMapLayer(self._state.map)
            self._group.show(layer.id(), True, with_legend=True)
            if "CONFIDENCE" in files:
                self._raster(files["CONFIDENCE"], group.EXTRA)
            self._state.map, self._state.map_digest = layer.id(), digest
            self.map_made.emit()
            self.said.emit(
                escape(tr("Saved in {folder}: {files}.")).format(
                    folder=escape(str(Path(recipe.map_path).parent)),
                    files=", ".join(map(file_link, files.values())),
                )
            )
            then()

        self.said.emit(escape(tr("Making the map…")))
        self.runner.run("runrecipe", {"RECIPE": self._document.path, **files}, load)

    def draw_sample(self, count: int, then: Callable[[], None]) -> None:
        """Draws `count` reference points on the map."""
        classes = self._document.classes
        parameters = {
            "MAP": self._state.map,
            "COUNT": count,
            "MINIMUM_PER_CLASS": min(DEFAULT_MINIMUM, count // len(classes) // 2),
            "OUTPUT": self._unused("reference.gpkg"),
        }

        def load(results: dict[str, Any]) -> None:
            layer = QgsVectorLayer(results["OUTPUT"], Path(results["OUTPUT"]).stem, "ogr")
            style_numbered_points(layer, "point", "reference", {c.name: c.name for c in classes})
            self._document.use_reference(self._group.add(layer, group.POINTS, False), "reference")
            self._state.reference_note = ""
            then()

        self.runner.run("referencesample", parameters, load)

    def report(self) -> None:
        """Assesses the map on the reference points that are labelled, and opens the report."""
        if (reference := self._document.reference) is None:
            return
        parameters = {
            "MAP": self._state.map,
            "REFERENCE": reference[0].id(),
            "CLASS_FIELD": reference[1],
            "REPORT": self._unused("accuracy.html"),
        }

        def open_report(results: dict[str, Any]) -> None:
            accuracy, margin = results["OVERALL_ACCURACY"], results["OVERALL_ACCURACY_CI95"]
            values = [plain(each[reference[1]]) for each in reference[0].getFeatures()]
            found = escape(
                tr(
                    "The map is about {accuracy:.0%} right, ± {margin}, from {labelled} labelled "
                    "points of {count}: see {report}."
                )
            ).format(
                accuracy=accuracy,
                margin="?" if margin is None else f"{margin:.0%}",
                labelled=sum(class_key(each) is not None for each in values),
                count=len(values),
                report=file_link(results["REPORT"]),
            )
            self.said.emit(f"{found} {escape(self._state.reference_note)}")
            QDesktopServices.openUrl(QUrl.fromLocalFile(results["REPORT"]))

        self.said.emit(escape(tr("Assessing the map…")))
        self.runner.run("accuracy", parameters, open_report)

    def _unused(self, ending: str) -> str:
        return unused_path(self._project, self._document.recipe.map_path, ending)

    def _raster(self, path: str, rank: int) -> QgsRasterLayer:
        """A layer that the project has of this file was reloaded by the run."""
        rasters = (
            each for each in self._project.mapLayers().values() if isinstance(each, QgsRasterLayer)
        )
        known = next((each for each in rasters if same_file(layer_file(each), path)), None)
        return self._group.add(known or QgsRasterLayer(path, Path(path).stem), rank, False)

    def _digest(self, labels: RecipeLabels) -> str:
        recipe = self._document.recipe
        layers = [*labels.training, *filter(None, [labels.edits])]
        shapes = [[(f.geometry, f.value) for f in each.features] for each in layers]
        steps = [feature.step for each in labels.training for feature in each.features]
        parts = shapes, labels.classes, recipe.encoder, recipe.smallest_patch, steps
        return hashlib.sha256(repr(parts).encode()).hexdigest()
