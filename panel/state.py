"""What a project remembers of the panel."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field

from qgis.core import QgsProject

from ..core.labels.class_list import LabelClass

_ENTRY = "Semilabel", "panel"


@dataclass
class State:
    """Layers are given by their ids. `map_labels` tells the labels that the map was made from."""

    image: str
    path: str
    class_field: str
    layers: list[str]
    classes: list[LabelClass] = field(default_factory=list)
    current: int = 0
    opacity: int = 60
    shows_preview: bool = True
    shows_doubt: bool = False
    is_open: bool = True
    map: str = ""
    map_labels: str = ""
    reference: str = ""
    reference_field: str = "reference"
    hidden: list[str] = field(default_factory=list)
    encoder: str = "auto"

    def save(self, project: QgsProject) -> None:
        """Stores it in `project`."""
        project.writeEntry(*_ENTRY, json.dumps(asdict(self)))


def load_state(project: QgsProject) -> State | None:
    """What `project` has stored, unless that is nothing or cannot be read."""
    try:
        stored = json.loads(project.readEntry(*_ENTRY)[0])
        return State(**stored | {"classes": [LabelClass(**each) for each in stored["classes"]]})
    except (ValueError, TypeError, KeyError):
        return None


def forget_state(project: QgsProject) -> None:
    """Removes what `project` has stored."""
    project.removeEntry(*_ENTRY)
