"""A recipe's images and labels, read in one way for the panel and the toolbox."""

from __future__ import annotations

from dataclasses import dataclass, replace

from qgis.core import QgsProcessingContext, QgsProcessingFeatureSource, QgsProject, QgsVectorLayer

from ...core import Image, Labels
from ...core.labels.class_list import LabelClass, coded, with_classes_in
from ...core.mapping.recipe import EDITS, TRAINING, Imagery, LabelLayer, Recipe
from ...core.runtime.errors import LabelError
from ...core.runtime.sources import same_file
from ...core.runtime.translation import tr
from .labels import describe_labels
from .rasters import describe_raster
from .sources import layer_file


@dataclass(frozen=True)
class RecipeLabels:
    """Labels that hold the codes of the `classes`: the recipe's, and any other that they have."""

    training: list[Labels]
    edits: Labels | None
    classes: list[LabelClass]


def read_imagery(imagery: Imagery, project: QgsProject | None) -> Image:
    """Where the project has a raster's layer, what is set on that layer counts."""
    layers = [project and project.mapLayer(each.layer_id) for each in imagery.sources]
    rasters = [
        describe_raster(layer) if layer is not None and layer.isValid() else each.raster
        for each, layer in zip(imagery.sources, layers)
    ]
    return replace(imagery.image(), rasters=rasters)


def read_recipe_labels(recipe: Recipe, project: QgsProject | None) -> RecipeLabels:
    """Those that teach, and the edits."""
    context = QgsProcessingContext()
    context.setProject(project)
    rasters = [project.mapLayer(each.layer_id) for each in recipe.image.sources] if project else []

    def read(entry: LabelLayer) -> Labels:
        layer = find_layer(entry, project) or open_layer(entry)
        source, known = QgsProcessingFeatureSource(layer, context), [*filter(None, rasters)]
        return describe_labels(context, source, layer, (entry.field, "", ""), known)

    training, edits = ([*map(read, recipe.having(role))] for role in (TRAINING, EDITS))
    classes = with_classes_in(recipe.classes, training + edits)
    return RecipeLabels(
        [coded(each, classes) for each in training],
        coded(edits[0], classes) if edits else None,
        classes,
    )


def entry_of(layer: QgsVectorLayer, role: str, field: str) -> LabelLayer:
    """A database's login stays out of it, so only the project can find such a layer."""
    path = layer_file(layer) if layer.providerType() == "ogr" else ""
    options = "".join(layer.source().partition("|")[1:]) if path else ""
    return LabelLayer(role, path, options, field, layer.id())


def find_layer(entry: LabelLayer, project: QgsProject | None) -> QgsVectorLayer | None:
    """The project's layer of that id, or else of that file."""
    layers = project.mapLayers().values() if project else ()
    for layer in sorted(layers, key=lambda layer: layer.id() != entry.layer_id):
        if isinstance(layer, QgsVectorLayer) and layer.isValid():
            own = entry_of(layer, entry.role, entry.field)
            is_its_file = same_file(own.path, entry.path) and own.options == entry.options
            if is_its_file or layer.id() == entry.layer_id:
                return layer
    return None


def open_layer(entry: LabelLayer, name: str = "") -> QgsVectorLayer:
    """From its file."""
    layer = QgsVectorLayer(entry.path + entry.options, name, "ogr")
    if not layer.isValid():
        raise LabelError(
            tr(
                "Cannot open the recipe's labels “{source}”. Keep their file with the recipe or, "
                "if they are in no file, open their project."
            ).format(source=entry.path + entry.options or entry.layer_id)
        )
    return layer
