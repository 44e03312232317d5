"""A recipe's images and labels, read in one way for the panel and the toolbox."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace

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
from ...core.labels.revisions import LABEL_FIELD, label_key, revised
from ...core.mapping.recipe import (
    BROUGHT,
    EDITS,
    REVISIONS,
    TRAINING,
    Imagery,
    LabelLayer,
    Recipe,
    Source,
)
from ...core.runtime.errors import LabelError
from ...core.runtime.sources import same_file, without_secrets
from ...core.runtime.translation import tr
from ..compat import plain
from .labels import describe_labels
from .rasters import describe_raster
from .sources import gdal_source, layer_file


@dataclass(frozen=True)
class RecipeLabels:
    """Labels that hold the codes of the `classes`: the recipe's, and any other that they have.

    `training` has a layer for each of the recipe's that is brought or of training, in its order.
    """

    training: list[Labels]
    edits: Labels | None
    classes: list[LabelClass]
    warnings: Sequence[str] = ()


def read_imagery(imagery: Imagery, project: QgsProject | None) -> Image:
    """Where the project has a layer of a raster's file, what is set on that layer counts."""
    rasters = []
    for source in imagery.sources:
        layer = raster_layer(source, project)
        rasters.append(source.raster if layer is None else describe_raster(layer))
    return replace(imagery.image(), rasters=rasters)


def raster_layer(source: Source, project: QgsProject | None) -> QgsRasterLayer | None:
    """The layer that it was chosen as, unless the two no longer name one file."""
    layer = project.mapLayer(source.layer_id) if project else None
    if not (isinstance(layer, QgsRasterLayer) and layer.isValid()):
        return None
    named, shown = os.fspath(source.raster.path), gdal_source(layer)
    is_same = same_file(named, shown) or without_secrets(named) == without_secrets(shown)
    return layer if is_same else None


def read_recipe_labels(recipe: Recipe, project: QgsProject | None) -> RecipeLabels:
    """Those that teach, and the edits."""
    context = QgsProcessingContext()
    context.setProject(project)
    rasters = [raster_layer(each, project) for each in recipe.image.sources]

    revisions = _revisions(recipe, project)
    unused = set(revisions)

    def read(entry: LabelLayer) -> Labels:
        layer = _layer(entry, project)
        source, known = QgsProcessingFeatureSource(layer, context), [*filter(None, rasters)]
        labels = describe_labels(context, source, layer, (entry.field, "", ""), known)
        if entry.role != BROUGHT:
            return labels
        features = layer.getFeatures() if revisions else ()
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
    return RecipeLabels(
        [coded(each, classes) for each in training],
        coded(edits[0], classes) if edits else None,
        classes,
        [warning.format(count=len(unused))] if unused and recipe.having(BROUGHT) else [],
    )


def key_of(feature: QgsFeature, field: str) -> str:
    """That by which a revision names a brought label."""
    return label_key(bytes(feature.geometry().asWkb()), plain(feature[field]))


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
    """A database's login stays out of it, so only the project can find such a layer."""
    path = layer_file(layer) if layer.providerType() == "ogr" else ""
    options = "".join(layer.source().partition("|")[1:]) if path else ""
    return LabelLayer(role, path, options, field, layer.id())


def find_layer(entry: LabelLayer, project: QgsProject | None) -> QgsVectorLayer | None:
    """The project's layer of its file. The id only decides among those, or where there is none."""
    layers = project.mapLayers().values() if project else ()
    for layer in sorted(layers, key=lambda layer: layer.id() != entry.layer_id):
        if not (isinstance(layer, QgsVectorLayer) and layer.isValid()):
            continue
        own, has_its_id = entry_of(layer, entry.role, entry.field), layer.id() == entry.layer_id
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
