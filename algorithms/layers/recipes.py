"""A recipe's images and labels, read in one way for the panel and the toolbox."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Callable, TypeVar

from qgis.core import (
    QgsFeature,
    QgsProcessingContext,
    QgsProcessingFeatureSource,
    QgsProject,
    QgsRasterLayer,
    QgsVectorLayer,
)

from ...core import Image, Labels
from ...core.labels.class_list import LabelClass, coded, with_classes_in
from ...core.labels.class_values import class_key
from ...core.labels.parcels import Parcels
from ...core.labels.revisions import LABEL_FIELD, label_key, revised
from ...core.legend import FOUND
from ...core.mapping.recipe import (
    BROUGHT,
    EDITS,
    OLD_MAP,
    PARCELS,
    REVISIONS,
    STUDY_AREA,
    TRAINING,
    Imagery,
    LabelLayer,
    Recipe,
    Source,
)
from ...core.runtime.errors import LabelError
from ...core.runtime.redaction import without_secrets
from ...core.runtime.sources import same_file
from ...core.runtime.translation import tr
from ..compat import plain
from .labels import describe_labels
from .parcels import describe_parcels
from .rasters import describe_extent, describe_polygons, describe_raster, shown_legend
from .sources import gdal_source, layer_file

Described = TypeVar("Described")


@dataclass(frozen=True)
class RecipeLabels:
    """Labels that hold the codes of the `classes`: the recipe's, and any other that they have.

    `training` has a layer for each of the recipe's that is brought or of training, in its order.
    """

    training: list[Labels]
    edits: Labels | None
    classes: list[LabelClass]
    warnings: Sequence[str] = ()
    class_bias: Mapping[str | int, float] = field(default_factory=dict)


def read_recipe_images(recipe: Recipe, project: QgsProject | None) -> list[Image]:
    """The recipe's image, and any later date, within its study area."""
    images = [_read_imagery(each, project) for each in (recipe.image, recipe.after) if each]
    for entry in recipe.having(STUDY_AREA):
        layer = _layer(entry, project)
        extent = describe_extent(layer.extent(), layer.crs())
        images[0] = replace(images[0], mask=describe_polygons(layer), extent=extent)
    return images


def read_recipe_old_map(recipe: Recipe, project: QgsProject | None) -> dict[str, Any]:
    """The arguments that give a job or a live map its old map, if it has one."""
    if recipe.old_map:
        layer = raster_layer(recipe.old_map, project)
        if layer is None:
            return {"old_map": recipe.old_map.raster}
        return {"old_map": describe_raster(layer), "shown_legend": shown_legend(layer)}
    entries = recipe.having(OLD_MAP)
    return {"old_map": _describe(describe_labels, entries[0], recipe, project)} if entries else {}


def read_recipe_parcels(recipe: Recipe, project: QgsProject | None) -> Parcels:
    """The recipe's parcels, which get their classes from its labels."""
    entries = recipe.having(PARCELS)
    if not entries:
        raise LabelError(tr("This recipe has no parcels. Leave that output out."))
    return _describe(describe_parcels, entries[0], recipe, project)


def _describe(
    describe: Callable[..., Described],
    entry: LabelLayer,
    recipe: Recipe,
    project: QgsProject | None,
) -> Described:
    context = QgsProcessingContext()
    layer = _layer(entry, project)
    context.setProject(project)
    found = (raster_layer(each, project) for each in recipe.image.sources)
    rasters = [each for each in found if each]
    source = QgsProcessingFeatureSource(layer, context)
    return describe(context, source, layer, (entry.field or None, "", ""), rasters)


def _read_imagery(imagery: Imagery, project: QgsProject | None) -> Image:
    """The image, with what is set on the project's layer of each raster, where it has one."""
    rasters = []
    for source in imagery.sources:
        layer = raster_layer(source, project)
        rasters.append(source.raster if layer is None else describe_raster(layer))
    return replace(imagery.image(), rasters=rasters)


def raster_layer(source: Source, project: QgsProject | None) -> QgsRasterLayer | None:
    """The layer that `source` was chosen as, unless the two no longer name one file."""
    layer = project.mapLayer(source.layer_id) if project else None
    if not (isinstance(layer, QgsRasterLayer) and layer.isValid()):
        return None
    named = os.fspath(source.raster.path)
    shown = gdal_source(layer)
    is_same = same_file(named, shown) or without_secrets(named) == without_secrets(shown)
    return layer if is_same else None


def read_recipe_labels(recipe: Recipe, project: QgsProject | None) -> RecipeLabels:
    """The recipe's training labels, with their revisions applied, and its edits."""
    revisions = _revisions(recipe, project)
    unused = set(revisions)

    def read(entry: LabelLayer) -> Labels:
        labels = _describe(describe_labels, entry, recipe, project)
        if entry.role != BROUGHT:
            return labels
        if not entry.field:  # sightings of the one class
            value = next(each.value for each in recipe.classes if each.code == FOUND)
            labels = replace(
                labels, features=[replace(each, value=value) for each in labels.features]
            )
        elif entry.layer_id in (each.layer_id for each in recipe.having(PARCELS)):
            classed = [each for each in labels.features if class_key(each.value) is not None]
            labels = replace(labels, features=classed)
        features = _layer(entry, project).getFeatures() if revisions else ()
        keys = {feature.id(): key_of(feature, entry.field) for feature in features}
        unused.difference_update(keys.values())
        own = {number: revisions[key] for number, key in keys.items() if key in revisions}
        return revised(labels, own, recipe.classes)

    training = [read(each) for each in recipe.having(BROUGHT, TRAINING)]
    edits = [read(each) for each in recipe.having(EDITS)]
    classes = with_classes_in(recipe.classes, training + edits)
    warning = tr(
        "{count} label(s) that you erased or reclassed here have since changed in their own "
        "layer, or left it. That layer counts."
    )
    training = [coded(each, classes) for each in training]
    mapped = {*recipe.fixed_codes, *(each.value for layer in training for each in layer.features)}
    warnings = []
    if unused and recipe.having(BROUGHT):
        warnings.append(warning.format(count=len(unused)))
    return RecipeLabels(
        training,
        coded(edits[0], classes) if edits else None,
        classes,
        warnings,
        {each.code: each.bias for each in classes if each.bias and each.code in mapped},
    )


def key_of(feature: QgsFeature, field: str) -> str:
    """The key by which a revision names a brought label."""
    return label_key(bytes(feature.geometry().asWkb()), plain(feature[field]) if field else None)


def _revisions(recipe: Recipe, project: QgsProject | None) -> dict[str, object]:
    """The class of each revised label's key. The last revision counts."""
    found = {}
    for entry in recipe.having(REVISIONS):
        layer = _layer(entry, project)
        for feature in sorted(layer.getFeatures(), key=QgsFeature.id):
            found[feature[LABEL_FIELD]] = plain(feature[entry.field])
    return found


def _layer(entry: LabelLayer, project: QgsProject | None) -> QgsVectorLayer:
    layer = find_layer(entry, project)
    return open_layer(entry) if layer is None else layer


def entry_of(layer: QgsVectorLayer, role: str, field: str) -> LabelLayer:
    """A recipe's entry for `layer`.

    A database's login stays out of it, so only the project can find such a layer.
    """
    path = layer_file(layer) if layer.providerType() == "ogr" else ""
    options = "".join(layer.source().partition("|")[1:]) if path else ""
    return LabelLayer(role, path, options, field, layer.id())


def find_layer(entry: LabelLayer, project: QgsProject | None) -> QgsVectorLayer | None:
    """The project's layer of the entry's file. Its id decides among several, or without a file."""
    layers = project.mapLayers().values() if project else ()
    for layer in sorted(layers, key=lambda layer: layer.id() != entry.layer_id):
        if not (isinstance(layer, QgsVectorLayer) and layer.isValid()):
            continue
        own = entry_of(layer, entry.role, entry.field)
        has_its_id = layer.id() == entry.layer_id
        if not entry.path and has_its_id:
            return layer
        # The filter of the layer that was chosen may have changed since.
        is_its_table = _table(own) == _table(entry) if has_its_id else own.options == entry.options
        if same_file(own.path, entry.path) and is_its_table:
            return layer
    return None


def _table(entry: LabelLayer) -> str:
    return entry.options.partition("|subset=")[0]


def open_layer(entry: LabelLayer, name: str = "") -> QgsVectorLayer:
    """A new layer from the entry's file. Raises a `LabelError` if that cannot be opened."""
    layer = QgsVectorLayer(entry.path + entry.options, name, "ogr")
    if not layer.isValid():
        raise LabelError(
            tr(
                "Cannot open the recipe's layer “{source}”. Keep its file with the recipe or, "
                "if it is in no file, open its project."
            ).format(source=entry.path + entry.options or entry.layer_id)
        )
    return layer
