"""Semilabeled bagging, from an image and labels to files."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ..inputs import FilePath, Image, Labels, Raster, sources_of
from ..legend import MapClass
from ..mapping.old_maps import old_map_source
from ..methods.bagging.description import describe_bagging
from ..methods.class_bias import ClassBias
from ..methods.prepared import prepare
from ..output.map_files import MapFiles, StagedFiles, as_map_files
from ..output.postprocessing import Postprocessing
from ..output.publishing import Outputs
from ..runtime.dependencies import require
from ..runtime.errors import LabelError, SettingError
from ..runtime.feedback import Feedback
from ..runtime.running import running
from ..runtime.translation import tr
from ..settings import BaggingSettings, OneClassSettings, check_type
from .classification import Classification, write_classification
from .reading import read_inputs


def classify_by_bagging(
    image: Image,
    labels: Labels | Sequence[Labels] | None,
    files: MapFiles | FilePath,
    settings: BaggingSettings | OneClassSettings | None = None,
    *,
    old_map: Raster | FilePath | Labels | None = None,
    shown_legend: Sequence[MapClass] = (),
    validation: Labels | None = None,
    edits: Labels | None = None,
    smallest_patch: int = 0,
    class_bias: ClassBias | None = None,
    classes: Sequence[MapClass] = (),
    feedback: Feedback | None = None,
    threads: int | None = None,
) -> Classification:
    """Trains on a few labels, maps the image, and returns the model with what it found.

    Args:
        image: the rasters to map.
        labels: one layer of training labels, or several.
        files: the map's path, or `MapFiles` with every file that is wanted.
        settings: the method's settings, if not the defaults.
        old_map: a class raster or polygons to update. With one, `labels` may be None.
        shown_legend: overrules the legend in the old map's file.
        validation: separate labels on which to score the model.
        edits: shapes whose ground gets their class on the map. They teach nothing.
        smallest_patch: a patch of fewer pixels joins its neighbour.
        class_bias: less or more of a class, such as {"forest": 1.5}, from -6 to 6.
        classes: other names and colours for the map's codes.
        feedback: hears messages and progress, and can cancel.
        threads: at most this many; by default, one for each core.

    Example:
        classify_by_bagging(Image(["scene.tif"]), read_labels("training.gpkg", "class"), "map.tif")
    """
    settings = settings or BaggingSettings()
    files = as_map_files(files)
    check_type("settings", settings, BaggingSettings, OneClassSettings)
    chain = settings.chain
    if files.clusters:
        raise SettingError(tr("Bagging makes no clusters. Use BKM-SVM, or leave that file out."))
    old = old_map_source(old_map, shown_legend, settings)
    require("scipy")
    if chain.learner == "svm":
        require("scikit-learn")
    postprocessing = Postprocessing(edits, smallest_patch, classes)
    sources = sources_of(image, labels, old_map, validation, edits)
    with running(feedback) as progress, Outputs(sources, progress) as outputs:
        staged = StagedFiles(files, outputs, has_old_map=old is not None)
        if chain.hidden_units and chain.learner != "mlp":
            progress.warn(tr("HIDDEN_UNITS has no effect. To use it, set LEARNER to mlp."))
        reading, working = progress.split(1, 12)
        inputs = read_inputs([image], labels, validation, threads, reading, old_map=old)
        if isinstance(settings, OneClassSettings):
            inputs.require_presences()
        elif not inputs.old_map:
            inputs.require_two_classes()
            if inputs.pixels is None:
                problem = tr(
                    "Bagging needs training labels or an old map. Without any, use BKM-SVM."
                )
                raise LabelError(problem)
        preparing, learning, writing = working.split(0.15, 0.85, inputs.mapping_effort)
        prepared = prepare(inputs.scene, settings, preparing, inputs.old_map)
        prepared = replace(prepared, class_bias=class_bias or {})
        learned = prepared.learn(inputs.pixels, learning)
        if learned.model is None:
            raise LabelError(tr("The old map has one class on the image. Add labels of another."))
        fitted = describe_bagging(prepared, learned, progress)
        job = tr("Updated map") if old else ""
        if isinstance(settings, OneClassSettings):
            job = tr("Extent of {name}").format(name=fitted.model.legend[0].name)
        return write_classification(inputs, fitted, (), staged, postprocessing, writing, job)
