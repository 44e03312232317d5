"""A recipe: all that makes one map, as a JSON file. docs/panel.md describes it."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Callable

from ..inputs import FilePath, Image, Raster
from ..labels.class_list import LabelClass
from ..legend import parse_color, tidy
from ..runtime.errors import OutputError, SettingError
from ..runtime.redaction import without_secrets
from ..runtime.translation import tr
from ..settings import BaggingSettings, ChangeSettings, OneClassSettings, check_settings

FORMAT = "semilabel-recipe"
VERSION = 2
# The roles of a recipe's layers.
TRAINING = "training"
EDITS = "edits"
REFERENCE = "reference"
# The user's own labels, which are only read.
BROUGHT = "brought"
# The record of which of the user's own labels were erased or reclassed.
REVISIONS = "revisions"
# Polygons that are only read: an old map, parcels that a click takes whole, and a study area.
OLD_MAP = "old_map"
PARCELS = "parcels"
STUDY_AREA = "study_area"
JOBS = ("land_cover", "one_class", "change", "update", "parcels")
LAND_COVER, ONE_CLASS, CHANGE, UPDATE, BY_PARCEL = JOBS
# A drive, an address or a source such as GPKG:file:table.
_PREFIXED = re.compile(r"\w+:")


@dataclass(frozen=True)
class Source:
    """A raster, folder or archive. `layer_id` finds it in a project, where QGIS has any login."""

    raster: Raster
    layer_id: str = ""


@dataclass(frozen=True)
class Imagery:
    """What makes one image, with the user's corrected band table if there is one."""

    sources: tuple[Source, ...]
    bands_from: str = ""

    @property
    def title(self) -> str:
        """The sources' titles, for messages."""
        return ", ".join(each.raster.title for each in self.sources)

    def image(self) -> Image:
        """The `Image` of the stored sources and band table."""
        return Image([each.raster for each in self.sources], bands_from=self.bands_from or None)


@dataclass(frozen=True)
class LabelLayer:
    """A layer with a role such as `TRAINING`. Without a `path`, only its project has it.

    `options` are what follows the path in the layer's source, such as "|layername=points".
    """

    role: str
    path: str
    options: str
    field: str
    layer_id: str


@dataclass(frozen=True)
class Recipe:
    """All that makes one map. In its file, the paths are relative.

    Attributes:
        job: one of `JOBS`. Change is from `image` to `after`.
        old_map: the raster to update, unless a layer has that role. It brought the `old_codes`.
        minimum_area, polygon_codes: for the polygons among the extras. No code means all.
        labels_path: the GeoPackage that takes new labels, with their class in `class_field`.
        map_path: where the panel saves the map, with the `extras` beside it.
    """

    image: Imagery
    after: Imagery | None
    labels_path: str
    class_field: str
    layers: tuple[LabelLayer, ...] = ()
    classes: tuple[LabelClass, ...] = ()
    encoder: str = "auto"
    smallest_patch: int = 0
    map_path: str = ""
    extras: tuple[str, ...] = ("REPORT",)
    job: str = LAND_COVER
    old_map: Source | None = None
    old_codes: tuple[int, ...] = ()
    place: str = ""
    minimum_area: float = 0
    polygon_codes: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        check_settings(encoder=self.encoder, smallest_patch=self.smallest_patch)
        if self.job not in JOBS:
            raise ValueError(tr("“{job}” is no kind of map").format(job=self.job))

    @property
    def settings(self) -> BaggingSettings | ChangeSettings | OneClassSettings:
        """The settings of the method that makes this map."""
        if self.after:
            return ChangeSettings(encoder=self.encoder, unchanged_class=1)
        if self.job == ONE_CLASS:
            return OneClassSettings(encoder=self.encoder)
        return BaggingSettings(encoder=self.encoder)

    @property
    def fixed_codes(self) -> tuple[int, ...]:
        """The codes of the classes that the map has even without labels."""
        return (1, 2) if self.job in (CHANGE, ONE_CLASS) else self.old_codes

    def describe_files(self) -> list[str]:
        """A line for the log on each file that its map is made from."""
        lines = []
        for imagery in filter(None, (self.image, self.after)):
            paths = [os.fspath(each.raster.path) for each in imagery.sources]
            lines.append(tr("The recipe's image: {files}").format(files=", ".join(paths)))
            if imagery.bands_from:
                lines.append(tr("Its band table: {file}").format(file=imagery.bands_from))
        if self.old_map:
            lines.append(tr("The recipe's old map: {file}").format(file=self.old_map.raster.path))
        patterns = {
            OLD_MAP: tr("The recipe's old map: {file}"),
            PARCELS: tr("The recipe's parcels: {file}"),
            STUDY_AREA: tr("The recipe's study area: {file}"),
        }
        for layer in self.layers:
            if layer.role != REFERENCE:
                pattern = patterns.get(layer.role, tr("The recipe's labels: {file}"))
                lines.append(pattern.format(file=layer.path + layer.options or layer.layer_id))
        return [without_secrets(line) for line in lines]

    def having(self, *roles: str) -> list[LabelLayer]:
        """The layers that have one of these `roles`."""
        return [each for each in self.layers if each.role in roles]


def recipe_path(labels_path: str) -> str:
    """The path of the recipe that belongs to a file of labels."""
    return f"{results_stem(labels_path)}-recipe.json"


def results_stem(labels_path: str) -> str:
    """The common start of the paths of the files that belong to a file of labels."""
    return str(Path(labels_path).with_suffix("")).removesuffix("-labels")


def save_recipe(recipe: Recipe, path: FilePath) -> None:
    """Writes `recipe` to `path` in one step, so that a crash cannot leave half a file."""
    folder = Path(path).absolute().parent
    unfinished = Path(f"{os.fspath(path)}.part")

    def relative(whole: str) -> str:
        is_near = os.path.isabs(whole) and Path(whole).drive == folder.drive
        if not is_near or whole.startswith("/vsi"):
            return without_secrets(whole)
        path = Path(os.path.relpath(whole, folder)).as_posix()
        return f"./{path}" if _PREFIXED.match(path) else path

    document = {"format": FORMAT, "version": VERSION, **asdict(_with_paths(recipe, relative))}
    try:
        unfinished.write_text(json.dumps(document, ensure_ascii=False, indent=1), encoding="utf-8")
        unfinished.replace(path)
    except OSError as error:
        problem = tr("Cannot write “{path}” ({reason}). Choose another place for the labels.")
        raise OutputError(problem.format(path=path, reason=error.strerror)) from error


def load_recipe(path: FilePath) -> Recipe:
    """Reads the recipe at `path`, or raises a `SettingError`."""
    folder = Path(path).absolute().parent

    def whole(stored: str) -> str:
        if not stored or stored.startswith("/"):
            return stored
        is_file = os.path.exists(folder / stored) or not _PREFIXED.match(stored)
        return os.path.normpath(folder / stored) if is_file else stored

    try:
        document = json.loads(Path(path).read_bytes())
        version = document.pop("version")
        if document.pop("format") != FORMAT or not 1 <= version <= VERSION:
            raise ValueError(tr("it is of another kind, or of a newer Semilabel"))
        if version == 1:
            document = _from_version_1(document)
        return _with_paths(_recipe(document), whole)
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        problem = tr("Cannot read the recipe “{path}” ({reason}). Choose one that the panel saved.")
        raise SettingError(problem.format(path=path, reason=error)) from error


def _from_version_1(document: dict[str, Any]) -> dict[str, Any]:
    """Upgrades version 1, which did not tell the user's own layers from the panel's."""
    for layer in document["layers"]:
        if layer["role"] == TRAINING and layer["path"] != document["labels_path"]:
            layer["role"] = BROUGHT
    for each in document["classes"]:
        each["brought_values"] = []
    document["job"] = CHANGE if document["after"] else LAND_COVER
    return document


def _with_paths(recipe: Recipe, change: Callable[[str], str]) -> Recipe:
    def moved_source(source: Source) -> Source:
        path = change(os.fspath(source.raster.path))
        return replace(source, raster=replace(source.raster, path=path))

    def moved(imagery: Imagery) -> Imagery:
        return Imagery(tuple(map(moved_source, imagery.sources)), change(imagery.bands_from))

    return replace(
        recipe,
        image=moved(recipe.image),
        after=recipe.after and moved(recipe.after),
        old_map=recipe.old_map and moved_source(recipe.old_map),
        labels_path=change(recipe.labels_path),
        layers=tuple(replace(each, path=change(each.path)) for each in recipe.layers),
        map_path=change(recipe.map_path),
    )


def _recipe(document: dict[str, Any]) -> Recipe:
    typed: dict[str, Any] = {
        "image": _imagery(document["image"]),
        "after": document["after"] and _imagery(document["after"]),
        "layers": tuple(LabelLayer(**each) for each in document["layers"]),
        "classes": _classes(document["classes"]),
        "old_map": _source(document["old_map"]) if document.get("old_map") else None,
    }
    for name in ("extras", "old_codes", "polygon_codes"):
        typed[name] = tuple(document.get(name, ()))
    return Recipe(**document | typed)


def _imagery(entry: dict[str, Any]) -> Imagery:
    return Imagery(tuple(map(_source, entry["sources"])), entry["bands_from"])


def _source(entry: dict[str, Any]) -> Source:
    return Source(Raster.of(entry["raster"]), entry["layer_id"])


def _classes(entries: Sequence[dict[str, Any]]) -> tuple[LabelClass, ...]:
    classes = [
        LabelClass(
            e["value"],
            tidy(e["name"]),
            parse_color(e["color"]),
            int(e["code"]),
            tuple(e["brought_values"]),
            float(e.get("bias", 0)),
        )
        for e in entries
    ]
    if len({each.code for each in classes}) < len(classes) or not all(c.color for c in classes):
        raise ValueError(tr("each class needs a colour, and a code of its own"))
    return tuple(classes)
