"""From the recipe to a saved map, a reference sample and a report."""

from __future__ import annotations

import hashlib
import os
from html import escape
from pathlib import Path
from typing import Any, Callable

from qgis.core import QgsProcessingUtils, QgsProject, QgsRasterLayer, QgsVectorLayer
from qgis.PyQt.QtCore import QObject, QUrl, pyqtSignal
from qgis.PyQt.QtGui import QDesktopServices

from ..algorithms.layers.recipes import RecipeLabels, raster_layer
from ..algorithms.layers.sources import layer_file
from ..algorithms.layers.vector_styles import style_numbered_points
from ..core import Raster, SemilabelError
from ..core.jobs.reference_sample import DEFAULT_MINIMUM
from ..core.mapping.class_map import ClassMap
from ..core.mapping.recipe import Imagery
from ..core.runtime.sources import same_file
from ..core.runtime.translation import tr
from . import group
from .document import Document
from .paths import result_files, unused_path
from .reference import add_points, describe_assessment, read_estimates
from .runner import Runner
from .state import State
from .widgets import file_link


class Delivery(QObject):
    """Runs toolbox entries and loads their results. `said` gives the status, as HTML."""

    said = pyqtSignal(str)
    map_made = pyqtSignal()

    def __init__(
        self, project: QgsProject, state: State, document: Document, parent: QObject
    ) -> None:
        super().__init__(parent)
        self._project = project
        self._state = state
        self._document = document
        self._group = group.Group(project)
        self.runner = Runner(project, self)

    def is_current(self, labels: RecipeLabels) -> bool:
        """Whether the project has a map that was made from just these `labels` and settings."""
        has_map = self._project.mapLayer(self._state.map) is not None
        return has_map and self._state.map_digest == self._digest(labels)

    def make_map(self, labels: RecipeLabels, then: Callable[[], None] | None = None) -> None:
        """Maps the whole image to the recipe's files, in place of the last ones.

        Without anything to do `then`, a map that had been assessed is assessed again.
        """
        recipe = self._document.recipe
        digest = self._digest(labels)
        files = result_files(recipe.map_path, recipe.extras)
        was_assessed = bool(self._state.estimates)

        def finish() -> None:
            self.said.emit(self._saved_files())
            if then:
                then()
            elif was_assessed:
                self.assess(opens_report=False)

        def load(results: dict[str, Any]) -> None:
            self._load(results)
            self._state.map_digest = digest
            self._state.estimates = {}
            self.map_made.emit()
            if "POLYGONS" in files:
                self._make_polygons(files, finish)
            else:
                finish()

        outputs = {name: path for name, path in files.items() if name != "POLYGONS"}
        self.runner.run("runrecipe", {"RECIPE": self._document.path, **outputs}, load)
        self.said.emit(escape(tr("Making the map…")))

    def draw_sample(self, count: int, then: Callable[[], None]) -> None:
        """Draws `count` reference points on the map."""

        def load(results: dict[str, Any]) -> None:
            layer = QgsVectorLayer(results["OUTPUT"], Path(results["OUTPUT"]).stem, "ogr")
            choices = {each.name: each.name for each in self._document.classes}
            style_numbered_points(layer, "point", "reference", choices)
            self._document.use_reference(self._group.add(layer, group.POINTS, False), "reference")
            self._state.reference_note = ""
            then()

        self._draw_points(count, {"OUTPUT": self._unused_path("reference.gpkg")}, load)

    def enlarge_sample(self, count: int, then: Callable[[], None]) -> None:
        """Adds `count` points to the reference sample."""
        if (reference := self._document.reference) is None:
            return
        sample, _ = reference

        def add(results: dict[str, Any]) -> None:
            try:
                add_points(sample, QgsVectorLayer(results["OUTPUT"], "", "ogr"))
            except SemilabelError as error:
                self.runner.failed.emit(str(error))
            else:
                then()

        scratch = QgsProcessingUtils.generateTempFilename("points.gpkg")
        self._draw_points(count, {"OUTPUT": scratch, "SEED": len(sample)}, add)

    def assess(self, opens_report: bool = True) -> None:
        """Assesses the map on the reference points that are labelled, and writes its report."""
        if (reference := self._document.reference) is None:
            return
        sample, field = reference
        recipe = self._document.recipe
        own_report = result_files(recipe.map_path, recipe.extras).get("REPORT")
        parameters = {
            "MAP": self._state.map,
            "REFERENCE": sample.id(),
            "CLASS_FIELD": field,
            "REPORT": own_report or self._unused_path("report.html"),
            "CLASS_TABLE": QgsProcessingUtils.generateTempFilename("classes.gpkg"),
            "IMAGE": self._sources(recipe.image),
            "BANDS_FROM": recipe.image.bands_from,
        }
        if recipe.after:
            parameters["LATER_IMAGE"] = self._sources(recipe.after)
            parameters["AFTER_BANDS_FROM"] = recipe.after.bands_from

        def show(results: dict[str, Any]) -> None:
            self._state.estimates = read_estimates(results["CLASS_TABLE"])
            accuracy = describe_assessment(results, sample, field)
            lines = [accuracy, escape(self._state.reference_note)]
            if not opens_report:
                lines.insert(0, self._saved_files())
            self.said.emit("<br>".join(filter(None, lines)))
            if opens_report:
                QDesktopServices.openUrl(QUrl.fromLocalFile(results["REPORT"]))

        self.runner.run("accuracy", parameters, show)
        self.said.emit(escape(tr("Assessing the map…")))

    def _load(self, results: dict[str, Any]) -> None:
        layer = self._raster(results["OUTPUT"], group.MAP)
        earlier = self._state.map
        if earlier != layer.id() and self._project.mapLayer(earlier) is not None:
            self._project.removeMapLayer(earlier)
        self._state.map = layer.id()
        self._group.show(layer.id(), True, with_legend=True)
        for name in ("CONFIDENCE", "DIFFERENCE"):
            if name in results:
                self._raster(results[name], group.EXTRA)
        if "CLASSIFIED_PARCELS" in results:
            self._show_polygons(results["CLASSIFIED_PARCELS"])

    def _make_polygons(self, files: dict[str, str], then: Callable[[], None]) -> None:
        recipe = self._document.recipe
        legend = ClassMap(Raster(files["OUTPUT"])).stored
        codes = [code for code in recipe.polygon_codes if code in legend.codes]
        if recipe.polygon_codes and not codes:
            self.runner.failed.emit(
                tr("The map has none of the classes that were chosen as polygons.")
            )
            return
        parameters = {
            "MAP": self._state.map,
            "CONFIDENCE": files.get("CONFIDENCE"),
            "CLASSES": ",".join(map(str, codes)),
            "MINIMUM_AREA": recipe.minimum_area,
            "OUTPUT": files["POLYGONS"],
        }

        def load(results: dict[str, Any]) -> None:
            self._show_polygons(results["OUTPUT"])
            then()

        self.runner.run("polygons", parameters, load)
        self.said.emit(escape(tr("Making the polygons…")))

    def _show_polygons(self, source: str) -> None:
        """Shows polygons in place of the map and of the last run's, whose classes may differ."""
        path = source.partition("|")[0]
        earlier = self._project.mapLayer(self._state.polygons.get(Path(path).name, ""))
        if earlier is not None:
            self._project.removeMapLayer(earlier)
        layer = self._group.add(QgsVectorLayer(source, Path(path).stem, "ogr"), group.MAP)
        self._state.polygons[Path(path).name] = layer.id()
        self._group.show(layer.id(), True, with_legend=True)
        self._group.show(self._state.map, False)

    def _saved_files(self) -> str:
        recipe = self._document.recipe
        return escape(tr("Saved in {folder}: {files}.")).format(
            folder=escape(str(Path(recipe.map_path).parent)),
            files=", ".join(map(file_link, result_files(recipe.map_path, recipe.extras).values())),
        )

    def _draw_points(
        self, count: int, others: dict[str, Any], then: Callable[[dict[str, Any]], None]
    ) -> None:
        minimum = min(DEFAULT_MINIMUM, count // len(self._document.classes) // 2)
        parameters = {"MAP": self._state.map, "COUNT": count, "MINIMUM_PER_CLASS": minimum}
        self.runner.run("referencesample", parameters | others, then)

    def _sources(self, imagery: Imagery) -> list[str]:
        """Each raster's layer id or else its path. A layer knows what was set on it in QGIS."""
        return [
            each.layer_id if raster_layer(each, self._project) else os.fspath(each.raster.path)
            for each in imagery.sources
        ]

    def _unused_path(self, ending: str) -> str:
        return unused_path(self._project, self._document.recipe.map_path, ending)

    def _raster(self, path: str, rank: int) -> QgsRasterLayer:
        """The file's layer, put in the group. The run has reloaded one that the project had."""
        rasters = (
            each for each in self._project.mapLayers().values() if isinstance(each, QgsRasterLayer)
        )
        known = next((each for each in rasters if same_file(layer_file(each), path)), None)
        return self._group.add(known or QgsRasterLayer(path, Path(path).stem), rank, False)

    def _digest(self, labels: RecipeLabels) -> str:
        recipe = self._document.recipe
        layers = list(labels.training)
        if labels.edits:
            layers.append(labels.edits)
        shapes = [[(f.geometry, f.value) for f in each.features] for each in layers]
        steps = [feature.step for each in labels.training for feature in each.features]
        parts = shapes, labels.classes, recipe.encoder, recipe.smallest_patch, steps
        return hashlib.sha256(repr(parts).encode()).hexdigest()
