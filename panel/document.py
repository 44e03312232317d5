"""The labels that the panel works on: their layers, their classes, and what can be done to them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsFeature,
    QgsFeatureRequest,
    QgsField,
    QgsGeometry,
    QgsProject,
    QgsVectorLayer,
    QgsVectorLayerUtils,
)

from ..algorithms.compat import new_field, plain
from ..algorithms.layers.vector_styles import categorize, offer_choices
from ..core.labels.class_list import LabelClass, checked_name, with_class
from ..core.labels.class_values import class_key
from .history import Change, Edit, History
from .label_layers import check_writable, new_layer
from .state import State

_STYLE_NAME = "semilabel"


class LabelSet:
    """Layers that share the class `field`. Missing ones are made in the file `path`."""

    def __init__(self, project: QgsProject, state: State) -> None:
        self._project, self._state = project, state
        self.path, self.field = state.path, state.class_field
        self.layer_ids, self.classes = list(state.layers), list(state.classes)
        self.history = History(project)
        for layer in self.layers:
            _hold_open(layer)

    @property
    def layers(self) -> list[QgsVectorLayer]:
        """Those of its layers that are still in the project."""
        found = map(self._project.mapLayer, self.layer_ids)
        return [layer for layer in found if layer is not None and layer.isValid()]

    def close(self) -> None:
        """Lets each GeoPackage take in its journal, so that it can be copied as one file."""
        for layer in filter(_is_geopackage, self.layers):
            layer.dataProvider().leaveUpdateMode()

    def layer_for(self, kind: object, crs: QgsCoordinateReferenceSystem) -> QgsVectorLayer:
        """The layer for a `kind` of geometry, which is made in `crs` if there is none."""
        for layer in self.layers:
            if layer.geometryType() == kind:
                return layer
        layer = new_layer(self._project, self.path, kind, self._field_definition(), crs)
        check_writable(layer, self.field)
        self.layer_ids.append(layer.id())
        _hold_open(layer)
        self._style(layer)
        return layer

    def add(
        self, geometry: QgsGeometry, crs: QgsCoordinateReferenceSystem, label: LabelClass
    ) -> None:
        """Saves a `geometry` that was drawn in `crs`."""
        layer = self.layer_for(geometry.type(), crs)
        (shape, *_) = self._moved(geometry, crs, layer).coerceToType(layer.wkbType())
        feature = QgsVectorLayerUtils.createFeature(layer, shape)
        feature[layer.fields().lookupField(self.field)] = label.value
        self._save([Change(layer.id(), None, feature)], self.classes)

    def erase(self, area: QgsGeometry, crs: QgsCoordinateReferenceSystem) -> None:
        """Removes the labels that `area` touches: points, or else strokes, or else polygons."""
        for layer in sorted(self.layers, key=lambda layer: int(layer.geometryType())):
            shape = self._moved(area, crs, layer)
            near = layer.getFeatures(QgsFeatureRequest(shape.boundingBox()))
            hits = sorted(
                (f for f in near if f.geometry().intersects(shape)), key=lambda f: -f.id()
            )
            if hits:
                self._save([Change(layer.id(), feature, None) for feature in hits], self.classes)
                return

    def assign(self, layer: QgsVectorLayer, feature_id: int, field: str, value: object) -> None:
        """Gives one feature of any layer a new `value` in `field`."""
        self._save([_changed(layer, layer.getFeature(feature_id), field, value)], self.classes)

    def add_class(self, name: str) -> None:
        """A class with no labels yet."""
        self._save([], with_class(self.classes, name, self._uses_codes))

    def rename(self, old: LabelClass, name: str) -> None:
        """Also in its labels, where the field holds names."""
        name = checked_name([each for each in self.classes if each != old], name)
        new = LabelClass(old.value if self._uses_codes else name, name, old.color)
        self._save(
            self._reassigned(old, new), [new if each == old else each for each in self.classes]
        )

    def recolor(self, old: LabelClass, color: str) -> None:
        """`color` is "#rrggbb"."""
        self._save(
            [], [replace(old, color=color) if each == old else each for each in self.classes]
        )

    def merge(self, old: LabelClass, into: LabelClass) -> None:
        """Gives the labels of `old` to another class, and drops `old`."""
        self._save(self._reassigned(old, into), [each for each in self.classes if each != old])

    def undo(self) -> None:
        """Does nothing if there is nothing to undo."""
        if self.history.done:
            self._take_classes(self.history.undo().after)

    def redo(self) -> None:
        """Does nothing if there is nothing to redo."""
        if self.history.undone:
            self._take_classes(self.history.redo().after)

    def restyle(self) -> None:
        """Draws every layer in the classes' colours, which is where a map takes them from."""
        for layer in self.layers:
            self._style(layer)

    @property
    def _uses_codes(self) -> bool:
        has_codes = any(isinstance(each.value, int) for each in self.classes)
        return has_codes or bool(self._field_definition().isNumeric())

    def _field_definition(self) -> QgsField:
        for layer in self.layers:
            own = layer.fields().at(layer.fields().lookupField(self.field))
            return new_field(self.field, int if own.isNumeric() else str)
        return new_field(self.field, str)

    def _save(self, changes: Sequence[Change], classes: Sequence[LabelClass]) -> None:
        self._take_classes(self.history.do(Edit(changes, self.classes, classes)).after)

    def _take_classes(self, classes: Sequence[LabelClass]) -> None:
        if list(classes) != self.classes:
            self.classes = list(classes)
            self.restyle()

    def _reassigned(self, old: LabelClass, new: LabelClass) -> list[Change]:
        """The reference points follow, or the next report would count them as errors."""
        places = [(layer, self.field, old.value, new.value) for layer in self.layers]
        reference = self._project.mapLayer(self._state.reference)
        if reference is not None:
            places.append((reference, self._state.reference_field, old.name, new.name))
        return [
            _changed(layer, feature, field, after)
            for layer, field, before, after in places
            for feature in (layer.getFeatures() if after != before else ())
            if class_key(plain(feature[field])) == class_key(before)
        ]

    def _style(self, layer: QgsVectorLayer) -> None:
        categorize(
            layer, self.field, [(each.value, each.name, each.color) for each in self.classes]
        )
        offer_choices(layer, self.field, {each.name: each.value for each in self.classes})
        if layer.source().startswith(f"{self.path}|"):  # our own file, which then opens styled
            _save_style(layer)

    def _moved(
        self, geometry: QgsGeometry, crs: QgsCoordinateReferenceSystem, layer: QgsVectorLayer
    ) -> QgsGeometry:
        moved = QgsGeometry(geometry)
        moved.transform(QgsCoordinateTransform(crs, layer.crs(), self._project))
        return moved


def _save_style(layer: QgsVectorLayer) -> None:
    own_count, ids, names, *_ = layer.listStylesInDatabase()
    for style_id, name in zip(ids[: max(own_count, 0)], names):
        if name == _STYLE_NAME:  # QGIS 3.22 would ask before it replaced this
            layer.deleteStyleFromDatabase(style_id)
    layer.saveStyleToDatabase(_STYLE_NAME, "", True, "")


def _is_geopackage(layer: QgsVectorLayer) -> bool:
    return bool(layer.storageType() == "GPKG")


def _hold_open(layer: QgsVectorLayer) -> None:
    """QGIS reads a GeoPackage without locks, which fails once anything writes to it."""
    if _is_geopackage(layer):
        layer.dataProvider().enterUpdateMode()
        layer.dataProvider().reloadData()


def _changed(layer: QgsVectorLayer, feature: QgsFeature, field: str, value: object) -> Change:
    after = QgsFeature(feature)
    after[layer.fields().lookupField(field)] = value
    return Change(layer.id(), feature, after)
