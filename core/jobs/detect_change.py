"""Change between two dates, from two images and labels, or none, to files."""

from __future__ import annotations

from collections.abc import Sequence

from ..assessment.validation import held_out_pixels
from ..features.at_pixels import features_at
from ..imagery.pairs.pairing import pair_scenes, without_limits
from ..imagery.pairs.stack import PairStack
from ..imagery.scene import Scene
from ..inputs import FilePath, Image, Labels, sources_of
from ..labels.classes import SortedLabels, sort_into_classes
from ..legend import MapClass
from ..methods.change.classes import sort_change_labels
from ..methods.change.description import describe_change
from ..methods.change.fit import ChangeLearner
from ..methods.label_checks import gather_labels, require_two_classes
from ..output.finishing import Finishing
from ..output.map_files import MapFiles, StagedFiles, as_map_files
from ..output.publishing import RASTER_SUFFIXES, Outputs
from ..output.rasters import write_magnitude
from ..runtime.dependencies import require
from ..runtime.errors import SettingError
from ..runtime.feedback import Feedback, Progress
from ..runtime.running import running
from ..runtime.translation import tr
from ..settings import ChangeSettings, check_type
from .classification import Classification, write_classification
from .reading import Inputs, open_scene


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
        classes: other names and colours for the map's codes.
        feedback: hears messages and progress, and can cancel.
        threads: at most this many; by default, one for each core.
    """
    settings, files = settings or ChangeSettings(), as_map_files(files)
    check_type("settings", settings, ChangeSettings)
    if files.clusters or (files.suspects and not labels):
        raise SettingError(tr("Change has no clusters' map, and suspects only among labels."))
    require("scipy")
    finishing = Finishing(edits, smallest_patch, classes)
    sources = sources_of(before, after, labels, validation, edits)
    with running(feedback) as progress, Outputs(sources, progress) as outputs:
        staged = StagedFiles(files, outputs)
        magnitude_file = outputs.stage_if(magnitude, RASTER_SUFFIXES)
        opening, gathering, working = progress.split(2, 0.3, 12)
        known, unchanged = None, 1
        if labels:
            known, unchanged = sort_change_labels(
                sort_into_classes(labels, progress), settings, progress
            )
            if settings.cluster_count:
                progress.warn(
                    tr("CLUSTER_COUNT has no effect: the labels give the kinds of change.")
                )
        names = known.legend.texts if known else ()
        withheld = sort_into_classes(validation, progress, names) if validation else None
        scene, pair = _open_pair([before, after], known, settings, threads, opening)
        pixels = gather_labels(scene, known, gathering) if known else None
        if known and pixels is not None and not settings.corrects:
            require_two_classes(known, pixels.legend)
        held_out = held_out_pixels(scene, withheld, known, gathering) if withheld else None
        inputs, labelled = Inputs(scene, pixels or None, held_out), None
        sampling, extracting, fitting, measuring, writing = working.split(
            0.3, 0.1, 0.6, inputs.mapping_effort * bool(magnitude), 2 * inputs.mapping_effort
        )
        learner = ChangeLearner(scene, pair, settings, sampling)
        if pixels:
            extractor = learner.space.extractor
            labelled = (
                pixels,
                features_at(pair, extractor, pixels.rows, pixels.columns, threads, extracting),
            )
        found = learner.fit(labelled, unchanged, fitting)
        fitted = describe_change(scene, learner.space, labelled, found, progress)
        if magnitude_file:
            write_magnitude(pair, magnitude_file, measuring)
        return write_classification(inputs, fitted, (), staged, finishing, writing)


def _open_pair(
    images: Sequence[Image],
    labels: SortedLabels | None,
    settings: ChangeSettings,
    threads: int | None,
    progress: Progress,
) -> tuple[Scene, PairStack]:
    *opening, pairing = progress.split(1, 1, 2)
    scenes = []
    for name, image, step in zip(("before", "after"), images, opening):
        check_type(name, image, Image)
        progress.info(f"{name.upper()}:")
        scenes.append(open_scene(without_limits(image), labels, threads, step))
    return pair_scenes(scenes[0], scenes[1], images, settings, pairing)
