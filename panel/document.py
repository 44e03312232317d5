"""What the panel works on: a recipe, its layers, and what can be done to them. It has no widget."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsFeature,
    QgsFeatureRequest,
    QgsGeometry,
    QgsProject,
    QgsVectorLayer,
    QgsVectorLayerUtils,
)

from ..algorithms.compat import POINT_LAYER, new_field, plain
from ..algorithms.layers.recipes import (
    RecipeLabels,
    entry_of,
    find_layer,
    key_of,
    open_layer,
    read_recipe_labels,
)
from ..algorithms.layers.vector_styles import (
    categorize,
    cross_out_the_rest,
    offer_choices,
    save_style,
)
from ..core.labels.class_list import (
    LabelClass,
    checked_name,
    with_class,
    with_classes,
    with_old_classes,
)
from ..core.labels.class_values import class_key
from ..core.labels.revisions import LABEL_FIELD
from ..core.legend import MapClass
from ..core.mapping.recipe import (
    BROUGHT,
    EDITS,
    OLD_MAP,
    ONE_CLASS,
    PARCELS,
    REFERENCE,
    REVISIONS,
    STUDY_AREA,
    TRAINING,
    LabelLayer,
    Recipe,
    recipe_path,
    save_recipe,
)
from ..core.runtime.errors import LabelError
from ..core.runtime.sources import same_file
from ..core.runtime.translation import tr
from . import group
from .history import Change, Edit, History
from .label_layers import (
    check_field,
    check_writable,
    hold_open,
    last_step_in,
    let_go,
    new_layer,
    step_column_of,
)

# The roles of the layers that the panel writes labels to.
WRITTEN = TRAINING, EDITS, REVISIONS
_GROUND = OLD_MAP, PARCELS, STUDY_AREA


class Document:
    """A recipe and its layers, with the changes that can be made to them.

    Every change is saved at once: labels in their files, the rest in the recipe at `path`.
    A brought layer is only read. What happens to its labels is recorded as revisions.
    """

    def __init__(self, project: QgsProject, recipe: Recipe) -> None:
        self._project = project
        self._group = group.Group(project)
        self.path = recipe_path(recipe.labels_path)
        self.history = History(project)
        self.recipe = replace(recipe, layers=())
        # A sample that was taken out of the project makes way for a new one.
        wanted = [e for e in recipe.layers if e.role != REFERENCE or find_layer(e, project)]
        self.update(layers=tuple(map(self._attach, wanted)), classes=recipe.classes)
        self._restyle()

    @property
    def classes(self) -> list[LabelClass]:
        """The classes, in the order of the panel's list."""
        return list(self.recipe.classes)

    @property
    def reference(self) -> tuple[QgsVectorLayer, str] | None:
        """The reference sample and its class field, if the project has it."""
        for entry in self.recipe.having(REFERENCE):
            layer = self._project.mapLayer(entry.layer_id)
            if layer is not None:
                return layer, entry.field
        return None

    def layers(self, *roles: str) -> list[QgsVectorLayer]:
        """Those of its layers with these `roles` that are in the project."""
        found = (self._project.mapLayer(e.layer_id) for e in self.recipe.layers if e.role in roles)
        return [layer for layer in found if layer is not None]

    def close(self) -> None:
        """Lets go of its files."""
        for layer in self.layers(*WRITTEN):
            let_go(layer)

    def update(self, **changes: Any) -> None:
        """Changes fields of the recipe."""
        recipe = replace(self.recipe, **changes)
        save_recipe(recipe, self.path)
        self.recipe = recipe

    def read(self) -> RecipeLabels:
        """The labels as they are now. A class made with QGIS's own tools joins the list."""
        found = read_recipe_labels(self.recipe, self._project)
        self._take_classes(found.classes)
        return found

    def use_reference(self, layer: QgsVectorLayer, field: str) -> None:
        """Makes `layer` the reference sample, in place of any earlier one."""
        self.forget_reference()
        self.update(layers=(*self.recipe.layers, entry_of(layer, REFERENCE, field)))

    def forget_reference(self) -> None:
        """Takes the sample out of the recipe, and leaves its layer."""
        self.update(layers=tuple(each for each in self.recipe.layers if each.role != REFERENCE))

    def add(
        self, role: str, shape: QgsGeometry, crs: QgsCoordinateReferenceSystem, label: LabelClass
    ) -> None:
        """Saves a `shape` in `crs` as a label or an edit. A new layer gets that CRS."""
        layer = self._layer_for(role, shape.type(), crs)
        changes = []
        step_column = step_column_of(layer) if role == TRAINING else -1
        step = self._last_step() + 1
        for part in self._in_layer_crs(shape, crs, layer).coerceToType(layer.wkbType()):
            feature = QgsVectorLayerUtils.createFeature(layer, part)
            feature[layer.fields().lookupField(self.recipe.class_field)] = label.value
            if step_column >= 0:
                feature[step_column] = step
            changes.append(Change(layer.id(), None, feature))
        self._save(changes, self.classes)

    def erase(self, role: str, area: QgsGeometry, crs: QgsCoordinateReferenceSystem) -> None:
        """Removes what `area` touches: points, or else strokes, or else polygons."""
        layers = self.layers(role, BROUGHT) if role == TRAINING else self.layers(role)
        for kind in sorted({layer.geometryType() for layer in layers}, key=int):
            changes = []
            for layer in (layer for layer in layers if layer.geometryType() == kind):
                shape = self._in_layer_crs(area, crs, layer)
                near = layer.getFeatures(QgsFeatureRequest(shape.boundingBox()))
                hits = [feature for feature in near if feature.geometry().intersects(shape)]
                changes += self._erased(layer, hits)
            if changes:
                self._save(changes, self.classes)
                return

    def reclass(self, layer: QgsVectorLayer, feature_id: int, label: LabelClass) -> None:
        """Gives one label of a training or brought layer another class."""
        feature = layer.getFeature(feature_id)
        if layer in self.layers(BROUGHT):
            change = self._revision(layer, feature, label.value)
        else:
            change = _changed(layer, feature, self._field_of(layer), label.value)
        self._save([change], self.classes)

    def assign(self, layer: QgsVectorLayer, feature_id: int, field: str, value: object) -> None:
        """Gives one point of the reference sample a new `value` in `field`."""
        self._save([_changed(layer, layer.getFeature(feature_id), field, value)], self.classes)

    def add_class(self, name: str) -> None:
        """Adds a class that has no labels yet."""
        self._check_can_add_class()
        self._save([], with_class(self.classes, name, self._uses_codes))

    def add_classes(self, legend: Sequence[MapClass]) -> None:
        """Adds the classes whose names are new, with their colours and, where free, their codes."""
        self._check_can_add_class()
        self._save([], with_classes(self.classes, legend, self._uses_codes))

    def adopt(self, old: Sequence[MapClass]) -> None:
        """Takes in those classes of the old map that it has not met before."""
        if new := [each for each in old if each.code not in self.recipe.old_codes]:
            self._take_classes(with_old_classes(self.classes, new, self._uses_codes))
            self.update(old_codes=(*self.recipe.old_codes, *(each.code for each in new)))
            self.history.forget()  # undoing must not take them away again

    def set_bias(self, old: LabelClass, bias: float) -> None:
        """Gives a class a new `bias`, which maps less or more of it."""
        if bias != old.bias:
            self._save([], self._classes_replacing(old, replace(old, bias=bias)))

    def parcel_at(
        self, point: QgsGeometry, crs: QgsCoordinateReferenceSystem
    ) -> QgsGeometry | None:
        """The smallest of its parcels that holds the `point`. Both are in `crs`."""
        for layer in self.layers(PARCELS):
            place = self._in_layer_crs(point, crs, layer)
            near = (
                each.geometry()
                for each in layer.getFeatures(QgsFeatureRequest(place.boundingBox()))
            )
            if holding := [each for each in near if each.intersects(place)]:
                parcel = min(holding, key=QgsGeometry.area)
                parcel.transform(QgsCoordinateTransform(layer.crs(), crs, self._project))
                return parcel
        return None

    def rename(self, old: LabelClass, name: str) -> None:
        """Renames a class, and its labels too where their field holds names."""
        name = checked_name([each for each in self.classes if each != old], name)
        new = replace(old, value=old.value if self._uses_codes else name, name=name)
        new = self._standing_for(new, old)
        self._save(self._reassigned(old, new), self._classes_replacing(old, new))

    def recolor(self, old: LabelClass, color: str) -> None:
        """Gives a class a new `color`, written as "#rrggbb"."""
        self._save([], self._classes_replacing(old, replace(old, color=color)))

    def recode(self, old: LabelClass, code: int) -> None:
        """Gives a class another pixel value. If a class has that `code`, the two swap."""
        other = next((each for each in self.classes if each.code == code), old)
        self._check_not_fixed(old, other)
        codes = {other: old.code, old: code}
        self._save([], [replace(each, code=codes.get(each, each.code)) for each in self.classes])

    def move(self, label: LabelClass, steps: int) -> None:
        """Moves a class down the list, or up it if `steps` is negative. Its code stays."""
        others = [each for each in self.classes if each != label]
        at = max(self.classes.index(label) + steps, 0)
        self._save([], [*others[:at], label, *others[at:]])

    def merge(self, old: LabelClass, into: LabelClass) -> None:
        """Gives the labels of `old` to another class, and drops `old`."""
        self._check_not_fixed(old)
        merged = self._standing_for(into, old)
        classes = [merged if each == into else each for each in self._classes_replacing(old)]
        self._save(self._reassigned(old, into), classes)

    def delete(self, old: LabelClass) -> None:
        """Deletes a class, with its labels and edits."""
        self._check_not_fixed(old)
        if len(self.classes) < 2:
            raise LabelError(tr("The last class cannot be deleted. Rename it instead."))
        changes = []
        field = self.recipe.class_field
        for layer in self.layers(TRAINING, EDITS):
            changes += _removed(layer, _features_with(layer, field, old.value))
        for layer in self.layers(BROUGHT):
            codes = self._codes_in(layer)
            own = [each for each in layer.getFeatures() if codes.get(each.id()) == old.code]
            changes += self._erased(layer, own)
        self._save(changes, self._classes_replacing(old))

    def undo(self) -> None:
        """Takes back the last change, if there is one."""
        if self.history.done:
            self._take_classes(self.history.undo().after)

    def redo(self) -> None:
        """Makes the last undone change again, if there is one."""
        if self.history.undone:
            self._take_classes(self.history.redo().after)

    @property
    def _uses_codes(self) -> bool:
        fields = (layer.fields() for layer in self.layers(*WRITTEN))
        is_numeric = any(f.at(f.lookupField(self.recipe.class_field)).isNumeric() for f in fields)
        return is_numeric or any(isinstance(each.value, int) for each in self.classes)

    def _attach(self, entry: LabelLayer) -> LabelLayer:
        name = f"{Path(entry.path).stem}: {entry.options.rpartition('=')[2]}".strip(": ")
        found = find_layer(entry, self._project)
        layer = open_layer(entry, name) if found is None else found
        if entry.role in (BROUGHT, *_GROUND):
            if entry.field:
                check_field(layer, entry.field)
            if found is None:
                self._group.add(layer, group.LABELS, visible=entry.role == BROUGHT)
        elif entry.role != REFERENCE:
            check_writable(layer, entry.field)
            if found is None or same_file(entry.path, self.recipe.labels_path):
                self._group.add(layer, group.EDITS if entry.role == EDITS else group.LABELS)
            hold_open(layer)
        return entry_of(layer, entry.role, entry.field)

    def _layer_for(
        self, role: str, kind: object, crs: QgsCoordinateReferenceSystem
    ) -> QgsVectorLayer:
        if not any(layer.geometryType() == kind for layer in self.layers(role)):
            field = new_field(self.recipe.class_field, int if self._uses_codes else str)
            entry = new_layer(self._project, self.recipe.labels_path, role, kind, field, crs)
            self.update(layers=(*self.recipe.layers, self._attach(entry)))
            self._restyle()
        return next(layer for layer in self.layers(role) if layer.geometryType() == kind)

    def _last_step(self) -> int:
        return max((last_step_in(layer) for layer in self.layers(BROUGHT, TRAINING)), default=0)

    def _field_of(self, layer: QgsVectorLayer) -> str:
        return next(
            each.field
            for each in self.recipe.having(BROUGHT, TRAINING)
            if each.layer_id == layer.id()
        )

    def _codes_in(self, layer: QgsVectorLayer) -> dict[int, object]:
        """For each label of a brought layer that is not erased, its class's code."""
        labels = self.read().training[self.layers(BROUGHT, TRAINING).index(layer)]
        return {feature.id: feature.value for feature in labels.features}

    def _erased(self, layer: QgsVectorLayer, features: Sequence[QgsFeature]) -> list[Change]:
        if layer not in self.layers(BROUGHT):
            return _removed(layer, features)
        in_use = self._codes_in(layer) if features else {}
        return [self._revision(layer, each, None) for each in features if each.id() in in_use]

    def _revision(self, layer: QgsVectorLayer, feature: QgsFeature, value: object) -> Change:
        """Records that a `feature` of a brought `layer` has another class, or None."""
        revisions = self._layer_for(REVISIONS, POINT_LAYER, layer.crs())
        place = self._in_layer_crs(feature.geometry().pointOnSurface(), layer.crs(), revisions)
        revision = QgsVectorLayerUtils.createFeature(revisions, place)
        revision[self.recipe.class_field] = value
        revision[LABEL_FIELD] = key_of(feature, self._field_of(layer))
        return Change(revisions.id(), None, revision)

    def _standing_for(self, new: LabelClass, old: LabelClass) -> LabelClass:
        """`new`, as the class of the brought labels of `old` too."""
        taken = [value for each in self.classes if each != old for value in each.brought_values]
        values = [*new.brought_values, *old.brought_values]
        if self.layers(BROUGHT) and old.value not in taken:
            values.append(old.value)
        return replace(new, brought_values=tuple(dict.fromkeys(values)))

    def _check_not_fixed(self, *classes: LabelClass) -> None:
        fixed = [str(code) for code in self.recipe.fixed_codes]
        if any(str(each.code) in fixed for each in classes):
            *others, codes = fixed
            if others:
                codes = ", ".join(others) + tr(" and ") + codes
            problem = tr(
                "In this kind of map, codes {codes} stay. You can rename and recolour them."
            )
            raise LabelError(problem.format(codes=codes))

    def _check_can_add_class(self) -> None:
        if self.recipe.job == ONE_CLASS:
            raise LabelError(tr("This map has one class. For more, start a map of land cover."))

    def _classes_replacing(self, old: LabelClass, *new: LabelClass) -> list[LabelClass]:
        """The classes, with the `new` ones in place of `old`. With none, `old` is left out."""
        classes: list[LabelClass] = []
        for each in self.classes:
            if each == old:
                classes.extend(new)
            else:
                classes.append(each)
        return classes

    def _save(self, changes: Sequence[Change], classes: Sequence[LabelClass]) -> None:
        self._take_classes(self.history.do(Edit(changes, self.classes, classes)).after)

    def _take_classes(self, classes: Sequence[LabelClass]) -> None:
        if list(classes) != self.classes:
            self.update(classes=tuple(classes), polygon_codes=self._polygon_codes_among(classes))
            self._restyle()

    def _polygon_codes_among(self, classes: Sequence[LabelClass]) -> tuple[int, ...]:
        """The codes that the classes chosen as polygons have among the new `classes`."""
        codes = {each.value: each.code for each in classes}
        new_codes = {each.code: codes.get(each.value, each.code) for each in self.classes}
        return tuple(new_codes.get(code, code) for code in self.recipe.polygon_codes)

    def _reassigned(self, old: LabelClass, new: LabelClass) -> list[Change]:
        """The changes that move the labels of `old` to `new`.

        The reference points follow, or the next report would count them as errors.
        """
        field = self.recipe.class_field
        places = [(layer, field, old.value, new.value) for layer in self.layers(*WRITTEN)]
        if self.reference:
            places.append((*self.reference, old.name, new.name))
        changes = []
        for layer, field, before, after in places:
            if after != before:
                features = _features_with(layer, field, before)
                changes += [_changed(layer, feature, field, after) for feature in features]
        return changes

    def _restyle(self) -> None:
        field = self.recipe.class_field
        edits = self.layers(EDITS)
        categories = [(each.value, each.name, each.color) for each in self.classes]
        for layer in self.layers(*WRITTEN):
            categorize(layer, field, categories, is_hollow=layer in edits)
            if layer in self.layers(REVISIONS):
                cross_out_the_rest(layer)
            offer_choices(layer, field, {each.name: each.value for each in self.classes})
            if same_file(layer.source().partition("|")[0], self.recipe.labels_path):
                save_style(layer)

    def _in_layer_crs(
        self, geometry: QgsGeometry, crs: QgsCoordinateReferenceSystem, layer: QgsVectorLayer
    ) -> QgsGeometry:
        moved = QgsGeometry(geometry)
        moved.transform(QgsCoordinateTransform(crs, layer.crs(), self._project))
        return moved


def _features_with(layer: QgsVectorLayer, field: str, value: object) -> list[QgsFeature]:
    return [f for f in layer.getFeatures() if class_key(plain(f[field])) == class_key(value)]


def _removed(layer: QgsVectorLayer, features: Sequence[QgsFeature]) -> list[Change]:
    return [Change(layer.id(), each, None) for each in sorted(features, key=lambda f: -f.id())]


def _changed(layer: QgsVectorLayer, feature: QgsFeature, field: str, value: object) -> Change:
    after = QgsFeature(feature)
    after[layer.fields().lookupField(field)] = value
    return Change(layer.id(), feature, after)
