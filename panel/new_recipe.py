"""Joins what the first page asks for to all that its file of labels holds from an earlier day."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from qgis.core import QgsProject

from ..algorithms.layers.recipes import find_layer, open_layer, read_recipe_labels
from ..core.labels.class_list import LabelClass, checked_name, legend_of, with_classes
from ..core.legend import MapClass, one_class_legend
from ..core.mapping.recipe import (
    BROUGHT,
    BY_PARCEL,
    CHANGE,
    ONE_CLASS,
    REFERENCE,
    TRAINING,
    UPDATE,
    Imagery,
    LabelLayer,
    Recipe,
    load_recipe,
    recipe_path,
)
from ..core.methods.change.classes import change_legend, means_unchanged, named_unchanged
from ..core.runtime.errors import LabelError
from ..core.runtime.sources import same_file
from ..core.runtime.translation import tr
from .label_layers import in_legend_order, own_layers

_EXTRAS = {UPDATE: ("REPORT", "DIFFERENCE"), BY_PARCEL: ("REPORT", "CLASSIFIED_PARCELS")}


def new_recipe(
    project: QgsProject, asked: Recipe, chosen: LabelLayer | None, names: Sequence[str] = ()
) -> Recipe:
    """The `asked` recipe, with the `chosen` labels and the classes of these `names`."""
    earlier = _earlier(asked, chosen)
    field = chosen.field if chosen and chosen.role == TRAINING else earlier.class_field
    layers = own_layers(asked.labels_path, field)
    elsewhere = [each for each in earlier.having(BROUGHT, TRAINING) if _is_at_hand(each, project)]
    further = [chosen] if chosen else elsewhere
    for entry in further:
        if not any(same_file(e.path, entry.path) and e.options == entry.options for e in layers):
            layers.insert(0, entry)
    recipe = replace(
        earlier,
        job=asked.job,
        image=_with_corrections(asked.image, earlier.image),
        after=asked.after and _with_corrections(asked.after, earlier.after),
        old_map=asked.old_map,
        class_field=field,
        layers=(*layers, *earlier.having(REFERENCE), *asked.layers),
    )
    typed = [MapClass(-1, name, "") for name in names if name.strip()]
    if recipe.job == ONE_CLASS:
        return recipe if recipe.classes else replace(recipe, classes=_of_one_class(typed))
    classes = read_recipe_labels(recipe, project).classes
    if not earlier.classes:
        styled = [
            find_layer(each, project) or open_layer(each)
            for each in recipe.having(BROUGHT, TRAINING)
        ]
        classes = in_legend_order(classes, styled)
    if recipe.job == CHANGE:
        return replace(recipe, classes=tuple(_of_change(classes, typed)))
    uses_codes = any(isinstance(each.value, int) for each in classes)
    return replace(recipe, classes=tuple(with_classes(classes, typed, uses_codes)))


def _earlier(asked: Recipe, chosen: LabelLayer | None) -> Recipe:
    path = recipe_path(asked.labels_path)
    if not Path(path).exists():
        field = chosen.field if chosen and chosen.field else "class"
        return replace(
            asked, layers=(), class_field=field, extras=_EXTRAS.get(asked.job, asked.extras)
        )
    earlier = load_recipe(path)
    if earlier.job != asked.job:
        problem = tr(
            "“{file}” holds the labels of another kind of map. Save new labels in another file."
        )
        raise LabelError(problem.format(file=Path(asked.labels_path).name))
    return earlier


def _with_corrections(asked: Imagery, earlier: Imagery | None) -> Imagery:
    """The `asked` imagery, with the band table that was corrected `earlier` for the same files."""
    if asked.bands_from or earlier is None or len(asked.sources) != len(earlier.sources):
        return asked
    pairs = zip(asked.sources, earlier.sources)
    if all(same_file(new.raster.path, old.raster.path) for new, old in pairs):
        return replace(asked, bands_from=earlier.bands_from)
    return asked


def _of_one_class(typed: Sequence[MapClass]) -> tuple[LabelClass, ...]:
    if len(typed) != 1:
        raise LabelError(tr("Name the one thing that you want to find."))
    found, rest = one_class_legend(typed[0].name)
    last = LabelClass(rest.name, rest.name, rest.color, rest.code)
    name = checked_name([last], found.name)
    return LabelClass(name, name, found.color, found.code), last


def _is_at_hand(entry: LabelLayer, project: QgsProject) -> bool:
    return Path(entry.path).is_file() or find_layer(entry, project) is not None


def _of_change(classes: Sequence[LabelClass], typed: Sequence[MapClass]) -> list[LabelClass]:
    """The classes of a map of change. No change gets code 1, and the first kind of change 2."""
    uses_codes = any(isinstance(each.value, int) for each in classes)
    unchanged, changed = change_legend([tr("change")])
    kinds = change_legend([each.name for each in typed]).classes[1:]
    typed = [
        each if means_unchanged(each.name) else replace(each, color=kind.color)
        for each, kind in zip(typed, kinds)
    ]
    found = with_classes(classes, typed, uses_codes)
    if not (uses_codes or any(means_unchanged(each.name) for each in found)):
        found = with_classes(found, [unchanged], uses_codes)
    if len(found) < 2:
        found = with_classes(found, [changed], uses_codes)
    legend = legend_of(found)
    first = named_unchanged(legend, None) or legend[0]
    ordered = sorted(found, key=lambda each: each.code != first.code)
    if ordered[0].code == 1 and any(each.code == 2 for each in ordered):
        return found
    return [replace(each, code=code) for code, each in enumerate(ordered, 1)]
