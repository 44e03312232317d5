"""The layer that shows the image that the panel learns from, as the panel reads it."""

from __future__ import annotations

from collections.abc import Sequence

from qgis.core import QgsProject, QgsRasterDataProvider, QgsRasterLayer

from ..core.jobs.survey_image import ShownDate
from ..core.mapping.preview_file import discard, write_virtual
from ..core.output.styles import colour_style, ndvi_style
from . import group
from .memory_layer import MemoryLayer
from .state import State


class ImageView:
    """Shows the date and the composite that the `state` names."""

    def __init__(self, project: QgsProject, state: State) -> None:
        self._own = MemoryLayer(project, "semilabel/image", group.IMAGE)
        self._group = group.Group(project)
        self._state = state
        self.dates: Sequence[ShownDate] = ()
        self._files: dict[str, str] = {}

    @property
    def layer(self) -> QgsRasterLayer | None:
        """The layer, if the project has it."""
        return self._own.layer

    def show(self) -> None:
        """Draws the image, ticks its layer, and moves that over any raster that hides it."""
        if not self.dates:
            return
        state = self._state
        state.date %= len(self.dates)
        date = self.dates[state.date]
        composite = next(
            (c for c in date.composites if c.name == state.composite), date.composites[0]
        )
        if date.vrt not in self._files:
            self._files[date.vrt] = write_virtual(date.vrt)
        path = self._files[date.vrt]
        numbers = [band.index + 1 for band in composite.bands]
        name = f"{date.title}: {composite.name}" if len(self.dates) > 1 else composite.name
        if len(numbers) == 3:
            layer = self._own.show(path, name, colour_style(numbers, composite.ranges))
        else:
            layer = self._own.show(
                _ndvi_source(path, *numbers), name, ndvi_style(), "virtualraster"
            )
        self._group.show(layer.id(), True)
        self._group.uncover()

    def close(self) -> None:
        """Removes the layer."""
        self._own.close()
        while self._files:
            discard(self._files.popitem()[1])


def _ndvi_source(path: str, nir: int, red: int) -> str:
    options = QgsRasterLayer.LayerOptions(False)
    options.skipCrsValidation = True
    image = QgsRasterLayer(path, "", "gdal", options)
    recipe = QgsRasterDataProvider.VirtualRasterParameters()
    recipe.crs = image.crs()
    recipe.extent = image.extent()
    recipe.width = image.width()
    recipe.height = image.height()
    recipe.formula = f'("image@{nir}" - "image@{red}") / ("image@{nir}" + "image@{red}")'
    source = QgsRasterDataProvider.VirtualRasterInputLayers()
    source.name = "image"
    source.uri = path
    source.provider = "gdal"
    recipe.rInputLayers = [source]
    return str(QgsRasterDataProvider.encodeVirtualRasterProviderUri(recipe))
