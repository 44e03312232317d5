"""Compares a class map with reference labels."""

from __future__ import annotations

import numpy as np

from ..labels.classes import SortedLabels
from ..labels.digests import were_trained_on
from ..labels.rasterised import RasterisedLabels
from ..mapping.class_map import Census, ClassMap
from ..runtime.errors import LabelError
from ..runtime.feedback import Progress
from ..runtime.translation import tr
from .area_estimates import OFF_THE_MAP, StratifiedSample, estimate_areas
from .assessment import Assessment
from .confusion import cross_tabulate
from .matching import confusion_matrix, match_classes, refuse_class_lost_as_nodata
from .reference_pixels import reference_pixels, stored_strata, strata_of_map


def compare(
    source: ClassMap,
    census: Census,
    labels: SortedLabels,
    matching: str,
    sampled_map: ClassMap | None,
    progress: Progress,
) -> Assessment:
    """Assesses `source`, whose classes `census` has counted.

    The strata are those that the points carry, else the classes of `sampled_map`, else the
    classes of `source` itself.
    """
    rasterised = RasterisedLabels(labels, source.grid, source.title)
    reading, stratifying = progress.split(1, 1 if sampled_map else 0.01)
    refuse_class_lost_as_nodata(source, census.legend, labels.legend, matching)
    pixels = reference_pixels(source, census, rasterised, reading)
    design = stored_strata(labels, progress) if rasterised.all_points else None
    if sampled_map and not design:
        design = strata_of_map(sampled_map, labels, stratifying)
    strata = design[0][pixels.features] if design else pixels.mapped
    is_independent = _independent(labels, census, source.title, progress)[pixels.features]
    on_map = pixels.mapped != OFF_THE_MAP
    _explain_uncounted(labels, pixels.features[on_map], source.title, progress)
    kept = is_independent & (strata >= 0)
    if not (kept & on_map).any():
        raise _nothing_on_the_map(labels, source.title)

    reference = np.array(labels.classes)[pixels.features]
    counted = kept & on_map
    shape = len(census.legend), len(labels.legend)
    counts = cross_tabulate(
        pixels.mapped[counted], reference[counted], shape, pixels.counts[counted]
    )
    matches = match_classes(census.legend, labels.legend, counts, matching, progress)
    confusion, rows, columns = confusion_matrix(census.legend, labels.legend, counts, matches)
    sample = StratifiedSample(
        strata[kept],
        np.where(on_map, rows[pixels.mapped], OFF_THE_MAP)[kept],
        columns[reference][kept],
        pixels.counts[kept],
        design[1] if design else census.areas,
    )
    mapped_areas = np.bincount(rows, census.areas, len(confusion.classes))
    assessment = Assessment(
        confusion,
        estimate_areas(sample, len(confusion.classes), census.areas.sum()),
        mapped_areas,
        census.has_area,
        has_intervals=rasterised.all_points,
        unsampled=(mapped_areas > 0) & (confusion.matrix.sum(axis=1) == 0) & (design is None),
    )
    if rasterised.all_points and not design:
        progress.info(
            tr(
                "The points carry no strata, so they are taken to be random within this map's "
                "classes. If they were drawn on another map, give that as SAMPLED_MAP."
            )
        )
    _explain_gaps(assessment, design is not None, progress)
    return assessment


def _independent(
    labels: SortedLabels, census: Census, title: str, progress: Progress
) -> np.ndarray:
    """Which features the map was not trained on."""
    trained_on = were_trained_on(labels, census.legend.trained_on)
    if trained_on.all():
        raise LabelError(
            tr(
                "“{map}” was trained on every feature of “{layer}”, so they cannot test it. "
                "Use “Draw a reference sample”, and label those points."
            ).format(map=title, layer=labels.name)
        )
    if trained_on.any():
        progress.warn(
            tr("Left out {count} feature(s) that the map was trained on: {features}.").format(
                count=trained_on.sum(), features=labels.describe(np.flatnonzero(trained_on))
            )
        )
    return ~trained_on


def _explain_uncounted(
    labels: SortedLabels, counted: np.ndarray, title: str, progress: Progress
) -> None:
    others = np.setdiff1d(np.arange(len(labels.labels)), counted)
    if len(others) and len(counted):
        progress.warn(
            tr(
                "{count} reference feature(s) are not counted: they lie on nodata, off “{map}”, "
                "or on another feature's pixels: {features}."
            ).format(count=len(others), map=title, features=labels.describe(others))
        )


def _nothing_on_the_map(labels: SortedLabels, title: str) -> LabelError:
    return LabelError(
        tr(
            "No feature of “{layer}” that can be used lies on a valid pixel of “{map}”. "
            "Check that they show the same place, and the CRS of each."
        ).format(layer=labels.name, map=title)
    )


def _explain_gaps(assessment: Assessment, has_own_strata: bool, progress: Progress) -> None:
    matrix = assessment.confusion.matrix
    on_map = assessment.mapped_areas > 0
    unassessed = 1 - assessment.estimates.areas.sum() / assessment.mapped_areas.sum()
    if has_own_strata and unassessed > 0.001:
        progress.warn(
            tr(
                "The labelled points stand for only {share:.1%} of this map, and the estimates "
                "are for that part. Label every point, or draw a sample on this map."
            ).format(share=1 - unassessed)
        )
    gaps = (
        (
            assessment.unsampled,
            tr(
                "No reference sample lies in the mapped area of {names}. That {share:.1%} of the "
                "map is left out of the estimates, and these classes get no area."
            ),
        ),
        (
            ~on_map & (matrix.sum(axis=0) > 0),
            tr("Only the reference has {names}. Those samples count as errors of the map."),
        ),
        (
            (matrix.sum(axis=1) > 0) & (matrix.sum(axis=0) == 0),
            tr("Only the map has {names}. Every sample mapped so counts as an error."),
        ),
        (
            (matrix.sum(axis=1) == 1) & (assessment.has_intervals and not has_own_strata),
            tr("One sample alone lies in {names}, so the intervals assume the worst there."),
        ),
    )
    for concerned, message in gaps:
        names = [f"“{c.name}”" for c, hit in zip(assessment.confusion.classes, concerned) if hit]
        if names:
            progress.warn(message.format(names=", ".join(names), share=unassessed))
    if not assessment.has_area:
        progress.warn(tr("The map has no CRS, so it has no hectares. Assign one to get areas."))
