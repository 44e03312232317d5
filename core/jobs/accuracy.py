"""Assesses a class map against reference labels."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..assessment.area_estimates import estimate_areas
from ..assessment.assessment import Assessment
from ..assessment.confusion import cross_tabulate
from ..assessment.matching import confusion_matrix, match_classes
from ..inputs import FilePath, Labels, Raster, as_raster, sources_of
from ..labels.claims import Claims
from ..labels.classes import sort_into_classes
from ..legend import Legend, MapClass
from ..maps.class_map import ClassMap
from ..output.publishing import Outputs
from ..output.table_file import TABLE_SUFFIXES, TableFile
from ..reports.accuracy import summary, write_report
from ..reports.page import HTML_SUFFIXES
from ..runtime.dependencies import require
from ..runtime.errors import LabelError
from ..runtime.feedback import Feedback, Progress
from ..runtime.running import running
from ..runtime.translation import tr
from ..settings import check_settings


def assess_accuracy(
    class_map: Raster | FilePath,
    reference: Labels,
    report: FilePath | None = None,
    *,
    class_table: FilePath | None = None,
    matching: str = "auto",
    shown_legend: Sequence[MapClass] = (),
    feedback: Feedback | None = None,
) -> Assessment:
    check_settings(matching=matching)
    if report:
        require("matplotlib")
    with running(feedback) as progress:
        counting, comparing = progress.split(3, 1)
        labels = sort_into_classes(reference, progress)
        source = ClassMap(as_raster(class_map), shown_legend)
        claims = Claims(labels, source.grid, source.title)
        with Outputs(sources_of(class_map, reference), progress) as outputs:
            page = outputs.stage_if(report, HTML_SUFFIXES)
            table_file = TableFile(outputs, class_table, TABLE_SUFFIXES)
            census = source.census(counting)
            counts, used = _compare(source, census.legend, claims, len(labels.legend), comparing)
            if not used:
                raise LabelError(
                    tr(
                        "No feature of “{layer}” lies on a valid pixel of “{map}”. "
                        "Check that they show the same place, and the CRS of each."
                    ).format(layer=reference.name, map=source.title)
                )
            if used < len(labels.labels):
                progress.warn(
                    tr(
                        "{count} reference feature(s) are not counted: they lie on nodata, off "
                        "the map, or on another feature's pixels."
                    ).format(count=len(labels.labels) - used)
                )
            matches = match_classes(census.legend, labels.legend, counts, matching, progress)
            confusion = confusion_matrix(census.legend, labels.legend, counts, matches, matching)
            positions = [each.map_position for each in confusion.classes]
            areas = np.array([0 if at is None else census.areas[at] for at in positions], float)
            assessment = Assessment(
                confusion,
                estimate_areas(confusion.matrix, areas),
                areas,
                census.has_area,
                has_intervals=claims.all_points,
            )
            _explain_gaps(assessment, progress)
            for line in summary(assessment):
                progress.info(line)
            table_file.write(assessment.class_table())
            if page:
                write_report(page, assessment, source, census.legend, reference, progress.warnings)
    return assessment


def _compare(
    source: ClassMap, legend: Legend, claims: Claims, reference_classes: int, progress: Progress
) -> tuple[np.ndarray, int]:
    """The (map classes, reference classes) counts, and how many features gave any."""
    shape = len(legend), reference_classes
    counts, used = np.zeros(shape, np.int64), set[int]()
    # Dropping points that disagree within a pixel would hide just the map's mixed pixels.
    for tile in (claims.points if claims.all_points else claims.tiles)(1024, progress):
        codes = tile.pick(source.read(tile.window))
        shapes, mapped = tile.shapes[~np.isnan(codes)], codes[~np.isnan(codes)]
        counts += cross_tabulate(
            np.searchsorted(legend.codes, mapped), claims.classes[shapes], shape
        )
        used.update(claims.shapes[index].feature for index in np.unique(shapes))
    return counts, len(used)


def _explain_gaps(assessment: Assessment, progress: Progress) -> None:
    matrix, on_map = assessment.confusion.matrix, assessment.mapped_areas > 0
    unassessed = assessment.mapped_areas[assessment.unsampled].sum() / assessment.mapped_areas.sum()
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
            (matrix.sum(axis=1) == 1) & assessment.has_intervals,
            tr("One sample alone lies in {names}, so the intervals assume the worst there."),
        ),
    )
    for concerned, message in gaps:
        names = [f"“{c.name}”" for c, hit in zip(assessment.confusion.classes, concerned) if hit]
        if names:
            progress.warn(message.format(names=", ".join(names), share=unassessed))
    if not assessment.has_area:
        progress.warn(tr("The map has no CRS, so it has no hectares. Assign one to get areas."))
