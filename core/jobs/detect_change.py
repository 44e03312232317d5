"""Change between two dates, from two images and labels, or none, to files."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ..inputs import FilePath, Image, Labels, sources_of
from ..legend import MapClass
from ..methods.change.description import describe_change
from ..methods.class_bias import ClassBias
from ..methods.prepared import prepare
from ..output.map_files import MapFiles, StagedFiles, as_map_files
from ..output.postprocessing import Postprocessing
from ..output.publishing import RASTER_SUFFIXES, Outputs
from ..output.rasters import write_magnitude
from ..runtime.dependencies import require
from ..runtime.errors import SettingError
from ..runtime.feedback import Feedback
from ..runtime.running import running
from ..runtime.translation import tr
from ..settings import ChangeSettings, check_type
from .classification import Classification, write_classification
from .reading import read_inputs


def detect_change(
    before: Image,
    after: Image,
    labels: Labels | Sequence[Labels] | None,
    files: MapFiles | FilePath,
    settings: ChangeSettings | None = None,
    *,
    magnitude: FilePath | None = None,
    validation: Labels | None = None,
    edits: Labels | None = None,
    smallest_patch: int = 0,
    class_bias: ClassBias | None = None,
    classes: Sequence[MapClass] = (),
    feedback: Feedback | None = None,
    threads: int | None = None,
) -> Classification:
    """Maps what changed from `before` to `after`, and returns the model with what it found.

    Args:
        before, after: the two dates. A mask or an extent of either holds for both.
        labels: None, or labels of unchanged ground and of each kind of change.
        files: the map's path, or `MapFiles` with every file that is wanted.
        settings: the method's settings, if not the defaults.
        magnitude: a GeoTIFF to write, of how much each pixel changed.
        validation: separate labels on which to score the model.
        edits: shapes whose ground gets their class on the map. They teach nothing.
        smallest_patch: a patch of fewer pixels joins its neighbour.
        class_bias: less or more of a class, such as {"change": 1.5}, from -6 to 6.
        classes: other names and colours for the map's codes.
        feedback: hears messages and progress, and can cancel.
        threads: at most this many; by default, one for each core.

    Example:
        detect_change(Image(["2020.tif"]), Image(["2024.tif"]), None, "change.tif")
    """
    settings = settings or ChangeSettings()
    files = as_map_files(files)
    check_type("settings", settings, ChangeSettings)
    if files.clusters or (files.suspects and not labels):
        raise SettingError(tr("Change has no clusters' map, and suspects only among labels."))
    require("scipy")
    postprocessing = Postprocessing(edits, smallest_patch, classes)
    sources = sources_of(before, after, labels, validation, edits)
    with running(feedback) as progress, Outputs(sources, progress) as outputs:
        staged = StagedFiles(files, outputs)
        magnitude_file = outputs.stage_if(magnitude, RASTER_SUFFIXES)
        if labels and settings.cluster_count:
            progress.warn(tr("CLUSTER_COUNT has no effect: the labels give the kinds of change."))
        reading, working = progress.split(2.3, 12)
        inputs = read_inputs([before, after], labels, validation, threads, reading, settings)
        effort = inputs.mapping_effort
        preparing, learning, measuring, writing = working.split(
            0.4, 0.6, effort if magnitude else 0, 2 * effort
        )
        prepared = prepare(inputs.scene, settings, preparing)
        prepared = replace(prepared, class_bias=class_bias or {})
        learned = prepared.learn(inputs.pixels, learning)
        fitted = describe_change(prepared, learned, progress)
        if magnitude_file:
            write_magnitude(inputs.scene.stack, magnitude_file, measuring)
        return write_classification(inputs, fitted, (), staged, postprocessing, writing)
