"""Works out which reference class is which map class."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..labels.class_values import class_key
from ..legend import Legend, MapClass, one_class_legend
from ..mapping.class_map import ClassMap
from ..runtime.dependencies import require
from ..runtime.errors import LabelError
from ..runtime.feedback import Progress
from ..runtime.translation import tr
from .confusion import AssessedClass, Confusion

_UNMAPPED_COLOR = "#ffffff"


@dataclass(frozen=True)
class Matches:
    """For each reference class, its position in the map's legend, or None."""

    positions: Sequence[int | None]
    matching: str  # the rule that was used


def match_classes(
    mapped: Legend, reference: Legend, counts: np.ndarray, matching: str, progress: Progress
) -> Matches:
    """Pairs the classes by the rule `matching`. `counts` is (mapped, reference)."""
    is_named = any(each.label and _match(each, mapped, "name") is not None for each in reference)
    if matching == "clusters" or (matching == "auto" and mapped.clusters and not is_named):
        require("scipy")
        from scipy.optimize import linear_sum_assignment

        # Bian et al., equation 2: the one-to-one relabelling under which most samples agree.
        rows, columns = linear_sum_assignment(counts, maximize=True)
        pairs = {int(column): int(row) for row, column in zip(rows, columns)}
        progress.info(
            tr(
                "Clusters were matched to classes to agree best, which flatters a little: {pairs}."
            ).format(
                pairs=", ".join(f"{mapped[r].name} = {reference[c].name}" for c, r in pairs.items())
            )
        )
        return Matches([pairs.get(column) for column in range(len(reference))], "clusters")
    matches = [_match(each, mapped, matching) for each in reference]
    if all(match is None for match in matches):
        raise LabelError(
            tr(
                "No reference class ({reference}) is a class of the map ({mapped}). Choose a field "
                "that holds the map's codes or names. To assess clusters, match them as such."
            ).format(
                reference=", ".join(
                    each.label or str(each.code) for each in reference.classes[:10]
                ),
                mapped=", ".join(f"{each.code} {each.name}" for each in mapped.classes[:10]),
            )
        )
    numbered = []
    for each, match in zip(reference, matches):
        if match is None or each.label:
            continue
        if mapped[match].label not in ("", str(each.code)):
            numbered.append(f"{each.code} = {mapped[match].name}")
    if numbered:
        progress.warn(
            tr(
                "The reference holds numbers, but the map was trained on names, numbered in "
                "alphabetical order: {pairs}. If yours differ, choose a field of names."
            ).format(pairs=", ".join(numbered))
        )
    return Matches(_with_the_rest(matches, mapped, reference, progress), matching)


def _with_the_rest(
    matches: list[int | None], mapped: Legend, reference: Legend, progress: Progress
) -> list[int | None]:
    """On a map of one class, every other class of the reference is “the rest”."""
    rest = one_class_legend("")[1]
    if len(mapped) != 2 or mapped[1].name != rest.name or None not in matches:
        return matches
    others = [each.name for each, match in zip(reference, matches) if match != 0]
    note = tr("The map shows only “{found}”, so these count as “{rest}”: {others}.")
    progress.info(note.format(found=mapped[0].name, rest=rest.name, others=", ".join(others)))
    return [1 if match is None else match for match in matches]


def confusion_matrix(
    mapped: Legend, reference: Legend, counts: np.ndarray, matches: Matches
) -> tuple[Confusion, np.ndarray, np.ndarray]:
    """The square matrix over both sides' classes, and where each side's classes stand in it."""
    pairs = list(zip(reference, matches.positions))
    names = {at: each.name for each, at in pairs} if matches.matching == "clusters" else {}
    classes = [AssessedClass(c.code, names.get(at, c.name), c.color) for at, c in enumerate(mapped)]
    columns = []
    for each, match in pairs:
        columns.append(len(classes) if match is None else match)
        if match is None:
            has_code = not each.label and matches.matching in ("auto", "code")
            classes.append(
                AssessedClass(each.code if has_code else None, each.name, _UNMAPPED_COLOR)
            )
    order = sorted(range(len(classes)), key=lambda i: (classes[i].code is None, classes[i].code))
    places = np.argsort(order)
    rows = places[: len(mapped)]
    matrix = np.zeros((len(classes), len(classes)), np.int64)
    np.add.at(matrix, np.ix_(rows, places[columns]), counts)
    return Confusion(matrix, tuple(classes[index] for index in order)), rows, places[columns]


def refuse_class_lost_as_nodata(
    source: ClassMap, mapped: Legend, reference: Legend, matching: str
) -> None:
    """Stops if the reference has a class whose code the map's file declares to be nodata."""
    if matching not in ("auto", "code") or mapped.clusters or not source.nodata_may_be_a_class:
        return
    for each in reference:
        if not each.label and each.code == source.nodata:
            raise LabelError(
                tr(
                    "The reference has class {code}, but “{map}” declares {code} as nodata, so "
                    "it would be missing from every figure. If it is a class, untick “No data "
                    "value” in the layer's Transparency settings. If not, empty those labels."
                ).format(code=each.code, map=source.title)
            )


def _match(wanted: MapClass, mapped: Legend, matching: str) -> int | None:
    key = class_key(wanted.label or wanted.code)
    ways = {
        "code": ("codes",),
        "name": ("labels", "names"),
        "auto": ("labels", "names", "codes") if wanted.label else ("labels", "codes"),
    }
    for way in ways[matching]:
        for position, each in enumerate(mapped):
            parts = (each, *each.joined)
            values = {
                "labels": [part.label for part in parts],
                "names": [each.name],
                "codes": [str(part.code) for part in parts],
            }
            if key in map(class_key, values[way]):
                return position
    return None
