"""The toolbox entry that makes the map that the panel previews."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from qgis.core import QgsProcessingParameterFile

from ..core import Feedback, classify_by_bagging, detect_change
from ..core.jobs.classify_parcels import clashing_fields
from ..core.labels.class_list import legend_of
from ..core.mapping.recipe import load_recipe
from ..core.runtime.translation import tr
from . import parameters as p
from .base import Entry, Results, Work
from .classifier import run_classification
from .classify_parcels import run_on_parcels
from .layers.recipes import (
    read_recipe_images,
    read_recipe_labels,
    read_recipe_old_map,
    read_recipe_parcels,
)
from .request import Request


class RunRecipe(Entry):
    """The entry `semilabel:runrecipe`, which runs `classify_by_bagging` or `detect_change`."""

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
        parcels = p.polygon_output(
            "CLASSIFIED_PARCELS",
            tr("Classified parcels"),
            tr("For a recipe that has parcels. If need be, the new fields begin with map_."),
            optional=True,
        )
        self.add(*p.map_outputs(), *p.training_outputs(), p.difference(), p.advanced(parcels))

    def plan(self, request: Request) -> Work:
        path = request.file("RECIPE")
        project = request.context.project()
        recipe = load_recipe(path)
        labels = read_recipe_labels(recipe, project)
        images = read_recipe_images(recipe, project)
        training = [each for each in labels.training if each.features]
        options = {
            "edits": labels.edits,
            "smallest_patch": recipe.smallest_patch,
            "class_bias": labels.class_bias,
            "classes": legend_of(labels.classes).classes,
            **read_recipe_old_map(recipe, project),
        }
        job = detect_change if recipe.after else classify_by_bagging
        parcels = (
            read_recipe_parcels(recipe, project) if request.has("CLASSIFIED_PARCELS") else None
        )

        def work(request: Request, feedback: Feedback) -> Results:
            for line in recipe.describe_files():
                feedback.info(line)
            for warning in labels.warnings:
                feedback.warn(warning)
            results = run_classification(
                request, feedback, job, [*images, training], recipe.settings, options, recipe.place
            )
            if parcels:
                given = {
                    "image": replace(images[0], extent=None),
                    "parcels": parcels,
                    "labels": training,
                    "class_bias": labels.class_bias,
                    "encoder": recipe.encoder,
                }
                prefix = ""
                while clashing_fields(parcels, prefix):
                    prefix += "map_"
                name = "CLASSIFIED_PARCELS"
                results[name] = run_on_parcels(request, name, prefix, feedback, given)
            return results

        return work
