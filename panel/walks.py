"""Walks from place to place, at each of which one class key gives the answer."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsGeometry,
    QgsPointXY,
    QgsVectorLayer,
)

from ..algorithms.compat import plain
from ..core.labels.class_list import LabelClass
from ..core.labels.class_values import class_key
from ..core.mapping.recipe import BROUGHT, TRAINING
from ..core.methods.label_checks import Suspect
from ..core.runtime.translation import tr
from .document import Document


@dataclass(frozen=True)
class Stop:
    """A `point` in `crs`, and the `question` that the panel asks there."""

    point: QgsPointXY
    crs: QgsCoordinateReferenceSystem
    question: str


class Walk(Protocol):
    """A series of stops. `stop` is None at the end, and while the next is being worked out."""

    @property
    def stop(self) -> Stop | None:
        """Where the walk stands."""

    def answer(self, label: LabelClass) -> None:
        """Saves the class of the stop, and moves on."""

    def skip(self) -> None:
        """Moves on without an answer."""


class SuggestionWalk:
    """Each stop is the engine's best suggestion, given all the answers before it."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self.passed_over: list[tuple[float, float]] = []
        self.stop: Stop | None = None

    def go_to(self, place: tuple[float, float], crs: QgsCoordinateReferenceSystem) -> None:
        """Takes the engine's suggestion."""
        self.stop = Stop(QgsPointXY(*place), crs, tr("A label here would help most. What is it?"))

    def answer(self, label: LabelClass) -> None:
        if self.stop:
            point = QgsGeometry.fromPointXY(self.stop.point)
            self._document.add(TRAINING, point, self.stop.crs, label)
            self.stop = None

    def skip(self) -> None:
        if self.stop:
            self.passed_over.append((self.stop.point.x(), self.stop.point.y()))
            self.stop = None


class SuspectWalk:
    """The labels that looked wrong when the walk began."""

    def __init__(
        self,
        document: Document,
        suspects: Sequence[tuple[Suspect, tuple[float, float]]],
        crs: QgsCoordinateReferenceSystem,
    ) -> None:
        self._document = document
        self._suspects = list(suspects)
        self._crs = crs
        self._layers = document.layers(BROUGHT, TRAINING)

    @property
    def stop(self) -> Stop | None:
        if not self._suspects:
            return None
        suspect, place = self._suspects[0]
        question = tr(
            "This label says “{name}”, but looks like “{likelier}”. Which is it? {count} to go."
        ).format(name=suspect.name, likelier=suspect.likelier, count=len(self._suspects))
        return Stop(QgsPointXY(*place), self._crs, question)

    def answer(self, label: LabelClass) -> None:
        own = self._suspects[0][0].label
        layer = self._layers[own.layer]
        if layer.getFeature(own.feature.id).isValid():  # an undo may have taken it away
            self._document.reclass(layer, own.feature.id, label)
        self.skip()

    def skip(self) -> None:
        self._suspects.pop(0)


class ReferenceWalk:
    """The points of a reference sample whose `field` is still empty. Undo goes back."""

    def __init__(self, document: Document, layer: QgsVectorLayer, field: str) -> None:
        self._document = document
        self._layer = layer
        self._field = field
        self._skipped: set[int] = set()

    @property
    def stop(self) -> Stop | None:
        pending = self._pending()
        if not pending:
            return None
        question = tr("What is really in the outlined pixel? {count} to go.").format(
            count=len(pending)
        )
        point = self._layer.getFeature(pending[0]).geometry().pointOnSurface().asPoint()
        return Stop(point, self._layer.crs(), question)

    def answer(self, label: LabelClass) -> None:
        self._document.assign(self._layer, self._pending()[0], self._field, label.name)

    def skip(self) -> None:
        self._skipped.add(self._pending()[0])

    def _pending(self) -> list[int]:
        empty = (
            f.id() for f in self._layer.getFeatures() if class_key(plain(f[self._field])) is None
        )
        return [each for each in empty if each not in self._skipped]
