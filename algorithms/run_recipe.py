"""The toolbox entry that makes the map that the panel previews."""

from __future__ import annotations

from collections.abc import Sequence

from qgis.core import QgsProcessingParameterFile

from ..core import Feedback, classify_by_bagging, detect_change
from ..core.labels.class_list import legend_of
from ..core.mapping.recipe import load_recipe
from ..core.runtime.translation import tr
from . import parameters as p
from .base import Entry, Results, Work
from .classifier import run_classification
from .layers.recipes import read_imagery, read_recipe_labels
from .request import Request


class RunRecipe(Entry):
    """`semilabel:runrecipe`, over `classify_by_bagging` or `detect_change`."""

    def name(self) -> str:
        return "runrecipe"

    def displayName(self) -> str:
        return tr("Make the map of a recipe")

    def help_paragraphs(self) -> Sequence[str]:
        return (
            tr(
                "The panel keeps its image, labels, edits, classes and settings in a recipe, "
                "beside the labels. This makes the same map from it, in a model or a script."
            ),
        )

    def initAlgorithm(self, configuration: object = None) -> None:
        json = tr("JSON files") + " (*.json)"
        recipe = QgsProcessingParameterFile("RECIPE", tr("Recipe"), fileFilter=json)
        self.add(p.explained(recipe, tr("The file that ends in -recipe.json.")))
        self.add(*p.map_outputs(), *p.training_outputs())

    def plan(self, request: Request) -> Work:
        path, project = request.file("RECIPE"), request.context.project()
        recipe = load_recipe(path)
        labels = read_recipe_labels(recipe, project)
        images = [read_imagery(each, project) for each in (recipe.image, recipe.after) if each]
        options: dict[str, object] = {
            "edits": labels.edits,
            "smallest_patch": recipe.smallest_patch,
        }
        if recipe.after:
            options["classes"] = legend_of(labels.classes).classes
        job = detect_change if recipe.after else classify_by_bagging
        inputs = *images, [each for each in labels.training if each.features]

        def work(request: Request, feedback: Feedback) -> Results:
            for line in recipe.describe_files():
                feedback.info(line)
            for warning in labels.warnings:
                feedback.warn(warning)
            return run_classification(request, feedback, job, inputs, recipe.settings, options)

        return work
