"""Changes to labels that are saved at once, and can be undone."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

from qgis.core import QgsFeature, QgsProject, QgsVectorLayer

from ..algorithms.compat import plain
from ..core.labels.class_list import LabelClass
from ..core.runtime.errors import LabelError
from ..core.runtime.translation import tr


@dataclass(frozen=True)
class Change:
    """A feature of the layer `layer_id`, `before` and `after`. None where it does not exist."""

    layer_id: str
    before: QgsFeature | None
    after: QgsFeature | None


@dataclass(frozen=True)
class Edit:
    """One step of the history, with the classes before and after it."""

    changes: Sequence[Change]
    before: Sequence[LabelClass]
    after: Sequence[LabelClass]

    def reversed(self) -> Edit:
        """The edit that undoes this one."""
        changes = [Change(each.layer_id, each.after, each.before) for each in self.changes[::-1]]
        return Edit(changes, self.after, self.before)


class History:
    """Saves and undoes edits. It writes past QGIS's edit buffer, so a crash loses nothing."""

    def __init__(self, project: QgsProject) -> None:
        self._project = project
        self.done: list[Edit] = []
        self.undone: list[Edit] = []
        self._unused_ids = count(-1, -1)  # for features that are erased, and may come back

    def do(self, edit: Edit) -> Edit:
        """Saves a new edit."""
        self._apply(edit)
        self.done.append(edit)
        self.undone.clear()
        return edit

    def undo(self) -> Edit:
        """Takes back the last edit, and returns what was saved for that."""
        edit = self.done[-1].reversed()
        self._apply(edit)
        self.undone.append(self.done.pop())
        return edit

    def redo(self) -> Edit:
        """Saves the last edit that was undone."""
        self._apply(self.undone[-1])
        self.done.append(self.undone.pop())
        return self.done[-1]

    def forget(self) -> None:
        """Makes all edits so far final."""
        self.done.clear()
        self.undone.clear()

    def _apply(self, edit: Edit) -> None:
        layer_ids = dict.fromkeys(change.layer_id for change in edit.changes)
        layers = [each for each in map(self._project.mapLayer, layer_ids) if each is not None]
        for layer in layers:  # before any is written, or half of the edit would be saved
            if layer.isEditable():
                problem = tr("“{layer}” is being edited in QGIS. Switch off Toggle Editing first.")
                raise LabelError(problem.format(layer=layer.name()))
        for layer in layers:
            if not self._write(
                layer, [each for each in edit.changes if each.layer_id == layer.id()]
            ):
                raise LabelError(
                    tr("Cannot save the label in “{layer}” ({reason}).").format(
                        layer=layer.name(), reason=layer.dataProvider().lastError()
                    )
                )
            layer.updateExtents()
            layer.triggerRepaint()

    def _write(self, layer: QgsVectorLayer, changes: Sequence[Change]) -> bool:
        provider = layer.dataProvider()
        values = {}
        for change in changes:
            before, after = change.before, change.after
            if before is not None and after is not None:
                pairs = enumerate(zip(before.attributes(), after.attributes()))
                values[after.id()] = {field: new for field, (old, new) in pairs if old != new}
            elif before is not None:
                ids = sorted(layer.allFeatureIds())
                if not provider.deleteFeatures([before.id()]):
                    return False
                # A shapefile closes the gap, which gives every later feature a new id.
                remaining = (each for each in ids if each != before.id())
                new_ids = dict(zip(remaining, sorted(layer.allFeatureIds())))
                new_ids[before.id()] = next(self._unused_ids)
                self._renumber(layer, new_ids, before)
            elif after is not None:
                is_saved, (saved,) = provider.addFeatures([_with_free_key(layer, after)])
                if not is_saved:
                    return False
                self._renumber(layer, {after.id(): saved.id()}, after)
        return not values or bool(provider.changeAttributeValues(values))

    def _renumber(self, layer: QgsVectorLayer, new_ids: dict[int, int], also: QgsFeature) -> None:
        """Keeps the history's features pointing at the right rows of the file."""
        features: list[QgsFeature | None] = [also]
        for edit in self.done + self.undone:
            for change in edit.changes:
                if change.layer_id == layer.id():
                    features += [change.before, change.after]
        # Each object is renumbered only once, since its new id may be another's old one.
        distinct = {id(each): each for each in features if each is not None}
        for feature in distinct.values():
            feature.setId(new_ids.get(feature.id(), feature.id()))


def _with_free_key(layer: QgsVectorLayer, feature: QgsFeature) -> QgsFeature:
    """A copy to add. It keeps its key, and so its place among the edits, if that key is free."""
    copy = QgsFeature(feature)
    for field in layer.primaryKeyAttributes():
        key = plain(copy.attribute(field))
        if not isinstance(key, int) or layer.dataProvider().uniqueValues(field) & {key}:
            copy.setAttribute(field, None)
    return copy
