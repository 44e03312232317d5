"""Where the panel proposes to keep its files."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from qgis.core import QgsProject

from ..algorithms.layers.sources import is_temporary
from ..core import Raster, SemilabelError
from ..core.mapping.recipe import load_recipe, recipe_path, results_stem
from ..core.runtime.sources import same_file

_ENDINGS = {
    "CONFIDENCE": "-confidence.tif",
    "DIFFERENCE": "-difference.tif",
    "MODEL": "-model.json",
    "REPORT": "-report.html",
    "POLYGONS": "-polygons.gpkg",
    "CLASSIFIED_PARCELS": "-parcels.gpkg",
}


def labels_path_for(project: QgsProject, image: Raster, kind: str = "") -> str:
    """A path for labels: beside a saved project, else the image, never in a temporary folder."""
    file = Path(image.path)
    ending = f"{kind}-labels" if kind else "labels"
    is_kept = file.exists() and not is_temporary(str(file))
    folder = project.homePath() or (file.parent if is_kept else Path.home())
    name = file.stem if is_kept else "-".join(re.findall(r"\w+", image.name)) or "semilabel"
    for number in count(1):
        path = str(Path(folder, f"{name}-{ending}{_number(number)}.gpkg"))
        if is_kept and not _is_for_another_image(path, file):
            break
        # A name alone does not tell the image, so labels that are there already may be another's.
        if not (Path(path).exists() or Path(recipe_path(path)).exists()):
            break
    return path


def _is_for_another_image(labels_path: str, image: Path) -> bool:
    """Whether the labels' recipe names another file that still exists."""
    try:
        earlier = load_recipe(recipe_path(labels_path)).image.sources[0].raster.path
    except SemilabelError:
        return False
    return Path(earlier).exists() and not same_file(image, earlier)


def unused_path(project: QgsProject, labels_path: str, ending: str) -> str:
    """A new file's path, named after the labels, and never in a temporary folder."""
    stem = Path(results_stem(labels_path))
    if is_temporary(labels_path):
        stem = Path(project.homePath() or Path.home(), stem.name)
    paths = (f"{stem}-{Path(ending).stem}{_number(n)}{Path(ending).suffix}" for n in count(1))
    return next(path for path in paths if not Path(path).exists())


def imagery_path(project: QgsProject) -> str:
    """A new layer's path, beside the project if it is saved."""
    folder = project.homePath() or Path.home()
    paths = (Path(folder, f"imagery{_number(n)}.vrt") for n in count(1))
    return str(next(path for path in paths if not path.exists()))


def beside_map(map_path: str, ending: str) -> str:
    """The path of a file that belongs to a map."""
    return f"{Path(map_path).with_suffix('')}{ending}"


def result_files(map_path: str, extras: Sequence[str]) -> dict[str, str]:
    """The paths of the map and its `extras`, by the names of the toolbox's outputs."""
    chosen = {name: beside_map(map_path, end) for name, end in _ENDINGS.items() if name in extras}
    return {"OUTPUT": map_path, **chosen}


def _number(number: int) -> str:
    return f"-{number}" if number > 1 else ""
