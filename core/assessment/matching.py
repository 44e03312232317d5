"""Works out which reference class is which map class."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..legend import Legend, MapClass, name_key
from ..runtime.dependencies import require
from ..runtime.errors import LabelError
from ..runtime.feedback import Progress
from ..runtime.translation import tr
from .confusion import AssessedClass, Confusion

_UNMAPPED_COLOR = "#ffffff"


def match_classes(
    mapped: Legend, reference: Legend, counts: np.ndarray, matching: str, progress: Progress
) -> list[int | None]:
    """Each reference class's position in the map's legend. `counts` is (mapped, reference)."""
    if _by_overlap(mapped, matching):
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
        return [pairs.get(column) for column in range(len(reference))]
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
    numbered = [
        f"{each.code} = {mapped[match].name}"
        for each, match in zip(reference, matches)
        if match is not None and not each.label and mapped[match].label not in ("", str(each.code))
    ]
    if numbered:
        progress.warn(
            tr(
                "The reference holds numbers, but the map was trained on names, numbered in "
                "alphabetical order: {pairs}. If yours differ, choose a field of names."
            ).format(pairs=", ".join(numbered))
        )
    return matches


def confusion_matrix(
    mapped: Legend,
    reference: Legend,
    counts: np.ndarray,
    matches: Sequence[int | None],
    matching: str,
) -> Confusion:
    """Square, over the classes of both sides, in code order."""
    by_overlap = _by_overlap(mapped, matching)
    names = {match: each.name for each, match in zip(reference, matches)} if by_overlap else {}
    classes = [
        AssessedClass(each.code, names.get(position, each.name), each.color, position)
        for position, each in enumerate(mapped)
    ]
    columns = []
    for each, match in zip(reference, matches):
        columns.append(len(classes) if match is None else match)
        if match is None:
            code = None if each.label or by_overlap or matching == "name" else each.code
            classes.append(AssessedClass(code, each.name, _UNMAPPED_COLOR, None))
    matrix = np.zeros((len(classes), len(classes)), np.int64)
    for source, column in enumerate(columns):
        matrix[: len(mapped), column] += counts[:, source]
    order = sorted(range(len(classes)), key=lambda i: (classes[i].code is None, classes[i].code))
    return Confusion(matrix[np.ix_(order, order)], tuple(classes[index] for index in order))


def _by_overlap(mapped: Legend, matching: str) -> bool:
    return matching == "clusters" or (matching == "auto" and mapped.clusters)


def _match(wanted: MapClass, mapped: Legend, matching: str) -> int | None:
    text = name_key(wanted.label or wanted.code)
    attributes = {
        "code": ("code",),
        "name": ("label", "name"),
        "auto": ("label", "name", "code") if wanted.label else ("label", "code"),
    }
    for attribute in attributes[matching]:
        keys = [name_key(getattr(each, attribute)) for each in mapped]
        if keys.count(text) > 1:
            raise LabelError(
                tr(
                    "Several classes of the map are named “{name}”. Merge them, or give the "
                    "reference the map's codes."
                ).format(name=wanted.label or wanted.code)
            )
        if text in keys:
            return keys.index(text)
    return None
