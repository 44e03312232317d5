"""What happens to a map between the classifier and its file."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..geometry.grid import Grid
from ..inputs import Labels
from ..labels.edits import Edits, place_edits
from ..legend import Legend, MapClass
from ..runtime.feedback import Progress
from ..settings import check_settings


@dataclass(frozen=True)
class Postprocessing:
    """Changes to the finished map, none of which reaches the model.

    Attributes:
        edits: shapes whose ground gets their class, last of all.
        smallest_patch: a patch of fewer pixels joins its neighbour.
        classes: give the model's classes of the same codes other names and colours.
    """

    edits: Labels | None = None
    smallest_patch: int = 0
    classes: Sequence[MapClass] = ()

    def __post_init__(self) -> None:
        check_settings(smallest_patch=self.smallest_patch)

    def placed(self, legend: Legend, grid: Grid, progress: Progress) -> Edits:
        """The edits on `grid`, with the legend of the finished map."""
        own = {each.code: each for each in self.classes}
        classes = tuple(own.get(each.code, each) for each in legend)
        return place_edits(self.edits, replace(legend, classes=classes), grid, progress)
