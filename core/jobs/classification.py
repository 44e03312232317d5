"""The results of either method."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..assessment.validation import validate
from ..imagery.description import describe_rare_fill
from ..imagery.mappable import Mappable
from ..inputs import Raster
from ..legend import Legend, Provenance
from ..mapping.class_counts import describe_counts
from ..mapping.class_map import ClassMap
from ..methods.fitted import Fitted
from ..methods.label_checks import label_counts
from ..model.model import Model
from ..model.model_file import save_model
from ..output.map_files import RasterPaths, StagedFiles
from ..output.postprocessing import Postprocessing
from ..output.rasters import write_rasters
from ..output.reports import classification as report
from ..output.reports.bands import bands_section
from ..output.reports.provenance import provenance_of
from ..runtime.feedback import Progress
from ..runtime.translation import tr
from ..table import Table
from .reading import Inputs


@dataclass(frozen=True)
class Classification:
    """What a method returns.

    Attributes:
        model: the fitted model.
        samples: the pixels that the method labelled itself.
        validation_accuracy: the share of validation pixels that are right, if any were given.
        clusters: the legend of BKM-SVM's clusters.
        suspects: bagging's points on the labels that look wrong.
    """

    model: Model
    samples: Table
    validation_accuracy: float | None
    clusters: Legend | None
    suspects: Table | None


def write_classification(
    inputs: Inputs,
    fitted: Fitted,
    sections: Sequence[str],
    files: StagedFiles,
    postprocessing: Postprocessing,
    progress: Progress,
    job: str = "",
) -> Classification:
    """Validates the model and writes `files`. The report has the method's `sections`.

    The `job` titles it, if that is neither land cover nor change.
    """
    scene = inputs.scene
    pixels = inputs.pixels
    held_out = inputs.held_out
    model = fitted.model
    validating, clustering, mapping = progress.split(
        1 if held_out else 0, 2 if files.clusters else 0, 8
    )
    for note in fitted.notes:
        progress.info(note)
    confusions = {}
    if held_out:
        confusions = validate(fitted, scene, held_out.pixels, bool(files.report), validating)
    if files.clusters and fitted.cluster_model:
        write_rasters(
            fitted.cluster_model,
            scene.stack,
            RasterPaths(files.clusters),
            Postprocessing(),
            scene.threads,
            clustering,
        )
    files.samples.write(fitted.samples)
    if fitted.suspects:
        files.suspects.write(fitted.suspects)
    if files.report:
        sections = [
            report.labels_section(pixels.legend, label_counts(pixels)) if pixels else "",
            report.signatures_section(model, *fitted.signatures),
            bands_section(scene, pixels) if pixels else "",
            report.notes_section(fitted.notes),
            *sections,
            report.validation_section(confusions, held_out.trained_on) if held_out else "",
        ]
    job = job or (tr("Change") if model.pair else tr("Land cover"))
    made = provenance_of(model, scene.stack, pixels, postprocessing, files.place, job)
    write_map_files(
        model, scene.stack, made, sections, files, postprocessing, scene.threads, mapping
    )
    accuracy = confusions[max(confusions)].overall if confusions else None
    clusters = fitted.cluster_model.legend if fitted.cluster_model else None
    return Classification(model, fitted.samples, accuracy, clusters, fitted.suspects)


def write_map_files(
    model: Model,
    stack: Mappable,
    provenance: Provenance,
    sections: Sequence[str],
    files: StagedFiles,
    postprocessing: Postprocessing,
    threads: int | None,
    progress: Progress,
) -> None:
    """Writes the rasters, the model's file, and a report with the map and then `sections`."""
    mapping, reporting = progress.split(5, 1 if files.report else 0)
    if any(files.rasters):
        counts = write_rasters(
            replace(model, legend=replace(model.legend, provenance=provenance)),
            stack,
            files.rasters,
            postprocessing,
            threads,
            mapping,
        )
        describe_rare_fill(stack, progress)
        describe_counts(counts, model.legend, progress)
    if files.model:
        save_model(model, files.model)
    if files.report and files.map:
        report.write_report(files.report, ClassMap(Raster(files.map)), stack, sections, reporting)
