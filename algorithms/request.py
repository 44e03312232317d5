"""One run's parameter values."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from qgis.core import (
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingUtils,
    QgsVectorLayer,
)

from ..core import SemilabelError
from ..core.runtime.translation import tr
from .compat import plain


@dataclass(frozen=True)
class Request:
    algorithm: QgsProcessingAlgorithm
    parameters: dict[str, Any]
    context: QgsProcessingContext

    def get(self, kind: str, name: str, *more: object) -> Any:
        """`get("Int", "SEED")` is the algorithm's `parameterAsInt` for SEED."""
        convert = getattr(self.algorithm, f"parameterAs{kind}")
        return convert(self.parameters, name, self.context, *more)

    def value(self, name: str) -> object:
        """As it was given, but out of the wrapper in which dialogs put a destination."""
        value = self.parameters.get(name)
        if isinstance(value, QgsProcessingOutputLayerDefinition):
            return value.sink.valueAsString(self.context.expressionContext())[0]
        return plain(value)

    def has(self, name: str) -> bool:
        return self.value(name) not in (None, "")

    def layers(self, name: str) -> list[Any]:
        """A list of layers. QGIS alone would skip those that it cannot open."""
        layers, given = self.get("LayerList", name), self.parameters.get(name)
        if isinstance(given, list) and len(layers) < len(given):
            raise unopened(", ".join(map(str, given)))
        return list(layers)

    def raster_output(self, name: str) -> str | None:
        return self.get("OutputLayer", name) if self.has(name) else None

    def file_output(self, name: str) -> str | None:
        return self.get("FileOutput", name) or None

    def vector_layer(self, name: str) -> QgsVectorLayer | None:
        """Also where only selected or filtered features were asked for."""
        value = self.parameters.get(name)
        if not isinstance(value, QgsProcessingFeatureSourceDefinition):
            return self.get("VectorLayer", name)
        reference = value.source.valueAsString(self.context.expressionContext())[0]
        return QgsProcessingUtils.mapLayerFromString(reference, self.context)

    def is_in_project(self, layer: Any) -> bool:
        """Other layers were loaded for this run alone, and without their styles."""
        project = self.context.project()
        return project is not None and project.mapLayer(layer.id()) is not None


def unopened(source: str) -> SemilabelError:
    """The error for a layer that QGIS could not open."""
    return SemilabelError(
        tr("Cannot open “{source}”. Check the path, and that the file is whole.").format(
            source=source
        )
    )
