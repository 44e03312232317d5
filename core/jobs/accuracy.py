"""Assesses a class map against reference labels."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ..assessment.assessment import Assessment
from ..assessment.comparison import compare
from ..imagery.opening import open_image
from ..inputs import FilePath, Image, Labels, Raster, as_raster, sources_of
from ..labels.class_values import class_key
from ..labels.classes import sort_into_classes
from ..legend import MapClass
from ..mapping.class_map import ClassMap
from ..output.publishing import HTML_SUFFIXES, Outputs
from ..output.reports.accuracy import summary, write_report
from ..output.table_file import TABLE_SUFFIXES, TableFile
from ..runtime.feedback import Feedback
from ..runtime.running import running
from ..runtime.translation import tr
from ..settings import check_settings, check_type


def assess_accuracy(
    class_map: Raster | FilePath,
    reference: Labels,
    report: FilePath | None = None,
    *,
    class_table: FilePath | None = None,
    sampled_map: Raster | FilePath | None = None,
    images: Sequence[Image] = (),
    matching: str = "auto",
    shown_legend: Sequence[MapClass] = (),
    feedback: Feedback | None = None,
) -> Assessment:
    """Estimates the accuracy and class areas of `class_map` from `reference`.

    `report` and `class_table` are files to write. `sampled_map` is the map on which points that
    carry no strata were drawn. `matching` is the rule that pairs the classes, and `shown_legend`
    overrules the legend in the map's file. The report shows the `images`, one or two dates, beside
    the map.

    Example:
        assess_accuracy("map.tif", read_labels("reference.gpkg", "class"), "accuracy.html")
    """
    check_type("reference", reference, Labels)
    check_settings(matching=matching)
    inputs = sources_of(class_map, reference, sampled_map, *images)
    with running(feedback) as progress, Outputs(inputs, progress) as outputs:
        page = outputs.stage_if(report, HTML_SUFFIXES)
        table_file = TableFile(outputs, class_table, TABLE_SUFFIXES)
        counting, comparing, opening, reporting = progress.split(3, 1, len(images), 1 + len(images))
        has_class_0 = any(class_key(feature.value) == 0 for feature in reference.features)
        source = ClassMap(as_raster(class_map), shown_legend, has_class_0)
        sampled = ClassMap(as_raster(sampled_map), (), has_class_0) if sampled_map else None
        labels = sort_into_classes(reference, progress, source.names)
        census = source.census(counting).merged()
        assessment = compare(source, census, labels, matching, sampled, comparing)
        for line in summary(assessment):
            progress.info(line)
        table_file.write(assessment.class_table())
        if page:
            # What there is to say of the images was said when they were mapped.
            stacks = [open_image(image, replace(opening, warnings=[])) for image in images]
            write_report(page, assessment, source, census.legend, reference, stacks, reporting)
        else:
            progress.info(tr("No report was written. For one, name a file as REPORT."))
    return assessment
