"""The steps that both methods take, from labels and image to files."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Callable

import numpy as np

from ..imagery.stack import Stack
from ..imagery.survey import survey
from ..inputs import Image, Labels, Raster, sources_of
from ..labels.classes import sort_into_classes
from ..labels.labelled_pixels import LabelledPixels
from ..legend import Legend
from ..maps.class_map import ClassMap
from ..model.model import Model
from ..model.model_file import save_model
from ..output.mapping import MapFiles, StagedRasters, stage_rasters, write_rasters
from ..output.publishing import RASTER_SUFFIXES, Outputs
from ..output.table import Table
from ..output.table_file import TableFile
from ..reports import classification as sections
from ..reports.page import HTML_SUFFIXES
from ..runtime.errors import SettingError
from ..runtime.feedback import Progress
from ..runtime.translation import tr
from ..settings import check_settings, check_type
from ..training.label_checks import gather_labels, label_counts, require_two_classes
from ..training.scene import Fitted, Scene
from ..training.validation import held_out_pixels, validate

# Mapping this many pixels takes about as long as fitting.
_PIXELS_PER_FIT = 6e6


@dataclass(frozen=True)
class Classification:
    model: Model
    samples: Table  # the pixels that the method labelled itself
    validation_accuracy: float | None
    clusters: Legend | None


def classify(
    fit: Callable[[Scene, LabelledPixels | None, Progress], Fitted],
    image: Image,
    labels: Labels | Sequence[Labels] | None,
    validation: Labels | None,
    files: MapFiles,
    seed: int,
    threads: int | None,
    progress: Progress,
) -> Classification:
    check_type("image", image, Image)
    check_settings(threads=threads)
    if files.report and not files.map:
        raise SettingError(tr("A report shows the map. Name a file for the map too."))
    known = sort_into_classes(labels, progress) if labels else None
    withheld = (
        sort_into_classes(validation, progress, known.legend.texts if known else ())
        if validation
        else None
    )
    stack = Stack(image, progress)
    with Outputs(sources_of(image, labels, validation), progress) as outputs:
        rasters = stage_rasters(files, outputs)
        clusters = outputs.stage_if(files.clusters, RASTER_SUFFIXES)
        model_file = outputs.stage_if(files.model, (".json",))
        report = outputs.stage_if(files.report, HTML_SUFFIXES)
        samples_file = TableFile(outputs, files.samples)
        maps = rasters != StagedRasters(None)
        effort = 0.1 + stack.extent.size / _PIXELS_PER_FIT
        steps = progress.split(
            0.2, 0.1, 0.1 * bool(withheld), 1, 0.2 * bool(withheld),
            effort * maps, effort / 3 * bool(clusters), (1 + effort / 5) * bool(report),
        )  # fmt: skip
        surveying, reading, withholding, fitting, validating, mapping, clustering, reporting = steps

        scene = Scene(stack, survey(stack, np.random.default_rng(seed), surveying), threads)
        pixels = None
        if known:
            pixels = gather_labels(stack, known, reading)
            require_two_classes(known, pixels.legend)
        held_out = held_out_pixels(scene, withheld, known, withholding) if withheld else None
        fitted = fit(scene, pixels, fitting)
        model = fitted.model
        confusions = (
            validate(model, scene, held_out.pixels, bool(report), validating) if held_out else {}
        )

        if maps:
            pixel_counts = write_rasters(model, stack, rasters, threads, mapping)
            for absent in np.flatnonzero(pixel_counts == 0).tolist():
                progress.warn(
                    tr("No pixel was mapped as “{name}”.").format(name=model.legend[absent].name)
                )
        if clusters and fitted.cluster_model:
            write_rasters(fitted.cluster_model, stack, StagedRasters(clusters), threads, clustering)
        samples_file.write(fitted.samples)
        if model_file:
            save_model(model, model_file)
        if report and rasters.map:
            body = [
                sections.map_section(ClassMap(Raster(rasters.map)), reporting),
                sections.labels_section(pixels.legend, label_counts(pixels)) if pixels else "",
                sections.signatures_section(model, *fitted.signatures),
                *fitted.report_sections(),
                sections.validation_section(confusions, held_out.trained_on) if held_out else "",
            ]
            sections.write_report(report, model, stack.title, known, body, progress.warnings)
    accuracy = confusions[max(confusions)].overall if confusions else None
    cluster_legend = fitted.cluster_model.legend if fitted.cluster_model else None
    return Classification(model, fitted.samples, accuracy, cluster_legend)
