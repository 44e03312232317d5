"""What a project remembers of the panel: where its recipe is, and how it was being viewed."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from qgis.core import QgsProject

from ..algorithms.layers.rasters import describe_raster
from ..algorithms.layers.recipes import entry_of
from ..algorithms.layers.sources import layer_file
from ..core.labels.class_list import LabelClass
from ..core.labels.class_values import class_key
from ..core.mapping.recipe import BROUGHT, REFERENCE, TRAINING, Imagery, Recipe, Source, load_recipe

_ENTRY = "Semilabel", "panel"
_VERSION = 3
STEPS = ("label", "check", "deliver")
LABEL, CHECK, DELIVER = STEPS


@dataclass
class State:
    """How the panel is being viewed, and what it has made. Layers are given by their ids.

    `map_digest` tells what the saved map was made from. The `estimates` are of that map: for a
    code, its hectares, and the two ends of their interval.
    """

    current: int = 0
    opacity: int = 60
    shows_preview: bool = True
    shows_uncertainty: bool = False
    is_open: bool = True
    date: int = 0
    composite: str = ""
    map: str = ""
    map_digest: str = ""
    hidden: list[str] = field(default_factory=list)
    reference_note: str = ""
    step: str = LABEL
    polygons: dict[str, str] = field(default_factory=dict)  # by the names of their files
    estimates: dict[str, list[float | None]] = field(default_factory=dict)

    def save(self, project: QgsProject, recipe_path: str) -> None:
        """Stores it in `project`, with the path as the project writes its layers'."""
        stored = {"version": _VERSION, "recipe": project.writePath(recipe_path), **asdict(self)}
        project.writeEntry(*_ENTRY, json.dumps(stored))


def load_state(project: QgsProject) -> tuple[Recipe, State] | None:
    """What `project` has stored, unless that is nothing or cannot be read."""
    try:
        stored = json.loads(project.readEntry(*_ENTRY)[0])
        version = stored.pop("version", 1)
        if version < 3:
            stored["shows_uncertainty"] = stored.pop("shows_doubt")
        if version == 1:
            return _from_version_1(project, stored)
        path = project.readPath(stored.pop("recipe"))
        return load_recipe(path), State(**stored)
    except (ValueError, TypeError, KeyError):
        return None


def forget_state(project: QgsProject) -> None:
    """Removes what `project` has stored."""
    project.removeEntry(*_ENTRY)


def _from_version_1(project: QgsProject, stored: dict[str, Any]) -> tuple[Recipe, State] | None:
    """Version 0.2.0 kept all in the project, and its maps numbered names in alphabetical order."""
    if (image := project.mapLayer(stored["image"])) is None:
        return None
    roles = [(each, TRAINING, stored["class_field"]) for each in stored["layers"]]
    roles.append((stored["reference"], REFERENCE, stored["reference_field"]))
    found = [(project.mapLayer(each), role, name) for each, role, name in roles]
    found = [(layer, role, name) for layer, role, name in found if layer is not None]
    layers = [entry_of(layer, role, name) for layer, role, name in found]
    # The project may have moved since, with its layers.
    file_name = stored["path"].replace("\\", "/").rpartition("/")[2]
    moved = (layer_file(layer) for layer, _, _ in found)
    path = next((each for each in moved if each.endswith(file_name)), stored["path"])
    classes = [LabelClass(**each, code=0) for each in stored["classes"]]
    names = sorted(str(class_key(each.value)) for each in classes)
    codes = [
        c.value if isinstance(c.value, int) else names.index(str(class_key(c.value))) + 1
        for c in classes
    ]
    layers = [
        replace(each, role=BROUGHT) if each.role == TRAINING and each.path != path else each
        for each in layers
    ]
    recipe = Recipe(
        Imagery((Source(describe_raster(image), image.id()),)),
        None,
        path,
        stored["class_field"],
        tuple(layers),
        tuple(replace(each, code=code) for each, code in zip(classes, codes)),
    )
    return recipe, State(**{name: stored[name] for name in asdict(State()) if name in stored})
