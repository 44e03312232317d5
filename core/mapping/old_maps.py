"""Opens an old map, as a class raster or as polygons."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..geometry.grid import Window
from ..geometry.shapes import shapes_on
from ..imagery.mappable import Learnable
from ..inputs import FilePath, Labels, Raster, as_raster
from ..labels.classes import sort_into_classes
from ..labels.edits import Edits
from ..labels.old_map import OldMap, lay_old_map
from ..legend import MapClass
from ..runtime.errors import SettingError
from ..runtime.feedback import Progress
from ..runtime.translation import tr
from ..settings import BaggingSettings
from .class_map import ClassMap


@dataclass(frozen=True)
class OldMapSource:
    """An old map as a raster or polygons. The legend `shown` overrules that in a raster's file."""

    layer: Raster | Labels
    shown: Sequence[MapClass] = ()

    def laid_on(self, image: Learnable, progress: Progress) -> OldMap:
        """The old map on the grid of `image`. Only its part on the image is read."""
        if isinstance(self.layer, Labels):
            return _of_polygons(self.layer, image, progress)
        source = ClassMap(self.layer, self.shown)
        read = source.reader_on(image.grid)
        return lay_old_map(source.title, read, source.legend_of, image, progress)


def old_map_source(
    old_map: Raster | FilePath | Labels | None, shown: Sequence[MapClass], settings: object
) -> OldMapSource | None:
    """The source of a user's `old_map`, or None. Stops if the `settings` cannot use one."""
    if old_map is None:
        return None
    if not (
        isinstance(settings, BaggingSettings)
        and (settings.learner, settings.voting) == ("kernel", "soft")
    ):
        raise SettingError(tr("An old map needs bagging with LEARNER=kernel and VOTING=soft."))
    return OldMapSource(old_map if isinstance(old_map, Labels) else as_raster(old_map), shown)


def _of_polygons(layer: Labels, image: Learnable, progress: Progress) -> OldMap:
    known = sort_into_classes(layer, progress)
    shapes = shapes_on(image.grid, [each.feature.geometry for each in known.labels], layer.crs)
    # Where they overlap, the smaller is the more exact.
    shapes.sort(key=lambda shape: -shape.window.size)
    codes = [known.legend[known.classes[shape.feature]].code for shape in shapes]
    polygons = Edits(known.legend, shapes, codes)

    def read(window: Window) -> np.ndarray:
        is_covered, found = polygons.read(window)
        return np.where(is_covered, found, np.nan)

    return lay_old_map(layer.name, read, lambda _: known.legend, image, progress)
