"""Counts what a model maps, and tells the user of classes that were lost."""

from __future__ import annotations

import numpy as np

from ..legend import Legend
from ..model.model import UNMAPPED
from ..runtime.feedback import Progress
from ..runtime.translation import tr


def count_classes(classes: np.ndarray, old: np.ndarray | None, class_count: int) -> np.ndarray:
    """(3, classes): the pixels that each class has, that it had on the `old` map, and has kept."""
    counts = np.zeros((3, class_count), np.int64)
    for position in range(class_count):
        # Far quicker than bincount, which would first widen every byte.
        has_it = classes == position
        counts[0, position] = np.count_nonzero(has_it)
        if old is not None:
            had_it = (old == position) & (classes != UNMAPPED)
            counts[1, position] = np.count_nonzero(had_it)
            counts[2, position] = np.count_nonzero(had_it & has_it)
    return counts


def describe_counts(counts: np.ndarray, legend: Legend, progress: Progress) -> None:
    """Names the classes with no pixel, and says how much of an old map was kept."""
    mapped, had, kept = counts
    for absent in np.flatnonzero(mapped == 0).tolist():
        progress.warn(tr("No pixel was mapped as “{name}”.").format(name=legend[absent].name))
    if not had.any():
        return
    shares = {at: kept[at] / had[at] for at in np.flatnonzero(had).tolist()}
    progress.info(
        tr("{share:.0%} of the old map keeps its class: {classes}.").format(
            share=kept.sum() / had.sum(),
            classes=", ".join(f"{legend[at].name} {share:.0%}" for at, share in shares.items()),
        )
    )
    if lost := [legend[at].name for at, share in shares.items() if share < 0.5]:
        warning = tr(
            "Most of the old ground of these classes looks like another class: {names}. "
            "If the old map is right about them, label a few places, or raise their CLASS_BIAS."
        )
        progress.warn(warning.format(names=", ".join(lost)))
