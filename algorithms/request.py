"""One run's parameter values."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import Any

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsFeatureSink,
    QgsFields,
    QgsMapLayer,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingFeatureSource,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingParameters,
    QgsProcessingUtils,
    QgsRasterLayer,
    QgsRectangle,
    QgsVectorLayer,
    QgsWkbTypes,
)

from ..core import SemilabelError
from ..core.legend import tidy
from ..core.runtime.translation import tr
from .compat import plain


@dataclass(frozen=True)
class Request:
    """The `parameters` of a run, each read by its name through a getter of its type."""

    algorithm: QgsProcessingAlgorithm
    parameters: dict[str, Any]
    context: QgsProcessingContext

    def integer(self, name: str) -> int:
        """A whole number, or 0 if an optional one was left out."""
        return int(self.algorithm.parameterAsInt(self.parameters, name, self.context))

    def number(self, name: str) -> float:
        """A number with fractions."""
        return float(self.algorithm.parameterAsDouble(self.parameters, name, self.context))

    def flag(self, name: str) -> bool:
        """Whether a check box is ticked."""
        return bool(self.algorithm.parameterAsBoolean(self.parameters, name, self.context))

    def text(self, name: str) -> str:
        """A text or a field's name, or "" if it was left out."""
        return str(self.algorithm.parameterAsString(self.parameters, name, self.context))

    def choice(self, name: str) -> str:
        """One of a parameter's options."""
        return str(self.algorithm.parameterAsEnumString(self.parameters, name, self.context))

    def date(self, name: str) -> str:
        """A date in the form 2024-06-30, or the value as it was given if that is no date."""
        day = QgsProcessingParameters.parameterAsDate(
            self.algorithm.parameterDefinition(name), self.parameters, self.context
        )
        return str(day.toString("yyyy-MM-dd") or self.value(name))

    def file(self, name: str) -> str:
        """The path of a file or folder to read."""
        return str(self.algorithm.parameterAsFile(self.parameters, name, self.context))

    def matrix(self, name: str) -> list[object]:
        """A table's cells, row after row."""
        cells = self.algorithm.parameterAsMatrix(self.parameters, name, self.context)
        return [plain(cell) for cell in cells] if self.has(name) else []

    def pairs(self, name: str) -> list[tuple[str, str]]:
        """The rows of a table of two columns, as text, without those that are empty."""
        cells = [tidy(cell) for cell in self.matrix(name)]
        left = cells[::2]
        right = [*cells[1::2], ""]  # the last row may lack its second cell
        return [row for row in zip(left, right) if any(row)]

    def extent(self, name: str) -> tuple[QgsRectangle, QgsCoordinateReferenceSystem]:
        """A rectangle, and the CRS that it is in."""
        arguments = self.parameters, name, self.context
        box = self.algorithm.parameterAsExtent(*arguments)
        crs = self.algorithm.parameterAsExtentCrs(*arguments)
        return box, crs

    def layer(self, name: str) -> QgsMapLayer | None:
        """A layer of any kind, or None if it cannot be opened."""
        return self.algorithm.parameterAsLayer(self.parameters, name, self.context)

    def raster_layer(self, name: str) -> QgsRasterLayer | None:
        """A raster layer, or None if it cannot be opened."""
        return self.algorithm.parameterAsRasterLayer(self.parameters, name, self.context)

    def source(self, name: str) -> QgsProcessingFeatureSource | None:
        """The features of a vector layer, within its selection or filter if that was asked for."""
        return self.algorithm.parameterAsSource(self.parameters, name, self.context)

    def sink(
        self,
        name: str,
        fields: QgsFields,
        geometry: QgsWkbTypes.Type,
        crs: QgsCoordinateReferenceSystem,
    ) -> tuple[QgsFeatureSink | None, str]:
        """A new layer to add features to, and its source."""
        return self.algorithm.parameterAsSink(
            self.parameters, name, self.context, fields, geometry, crs
        )

    def layer_output(self, name: str) -> str:
        """Where a layer goes. Asking also puts it among the layers to load."""
        return str(self.algorithm.parameterAsOutputLayer(self.parameters, name, self.context))

    def value(self, name: str) -> object:
        """The value as it was given, but out of the wrapper in which dialogs put a destination."""
        value = self.parameters.get(name)
        if isinstance(value, QgsProcessingOutputLayerDefinition):
            return value.sink.valueAsString(self.context.expressionContext())[0]
        return plain(value)

    def has(self, name: str) -> bool:
        """Whether an optional parameter was given."""
        return self.value(name) not in (None, "", [])

    def layers(self, name: str) -> list[QgsMapLayer]:
        """A list of layers. QGIS alone would skip those that it cannot open."""
        layers = self.algorithm.parameterAsLayerList(self.parameters, name, self.context)
        given = self.parameters.get(name)
        if isinstance(given, list) and len(layers) < len(given):
            raise unopened(", ".join(map(str, given)))
        return list(layers)

    def layers_or_paths(self, name: str) -> list[QgsMapLayer | str]:
        """A list of layers, in which a file or folder that is not loaded stays a path."""
        given = self.parameters.get(name)
        found: list[QgsMapLayer | str] = []
        for each in given if isinstance(given, list) else [given]:
            is_path = isinstance(each, str) and os.path.exists(each)
            loaded = is_path and QgsProcessingUtils.mapLayerFromString(each, self.context, False)
            if is_path and not (isinstance(loaded, QgsRasterLayer) and loaded.isValid()):
                found.append(each)
            elif layers := self.algorithm.parameterAsLayerList({name: [each]}, name, self.context):
                found += layers
            else:
                raise unopened(str(each))
        return found

    def raster_output(self, name: str) -> str | None:
        """Where an optional raster goes, or None if it is not wanted."""
        return self.layer_output(name) if self.has(name) else None

    def file_output(self, name: str) -> str | None:
        """Where an optional file goes, or None if it is not wanted."""
        return self.algorithm.parameterAsFileOutput(self.parameters, name, self.context) or None

    def vector_layer(self, name: str) -> QgsVectorLayer | None:
        """The whole layer, even where only its selected or filtered features were asked for."""
        value = self.parameters.get(name)
        if not isinstance(value, QgsProcessingFeatureSourceDefinition):
            return self.algorithm.parameterAsVectorLayer(self.parameters, name, self.context)
        reference = value.source.valueAsString(self.context.expressionContext())[0]
        return QgsProcessingUtils.mapLayerFromString(reference, self.context)


def unopened(source: str) -> SemilabelError:
    """The error for a layer that QGIS could not open."""
    return SemilabelError(
        tr("Cannot open “{source}”. Check the path, and that the file is whole.").format(
            source=source
        )
    )
