"""Change between two dates, from two images and labels, or none, to files."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, replace

from ..assessment.validation import held_out_pixels
from ..features.at_pixels import features_at
from ..features.space import fit_feature_space
from ..imagery.pairs.pairing import pair_scenes
from ..imagery.pairs.stack import PairStack
from ..imagery.scene import Scene
from ..inputs import FilePath, Image, Labels, sources_of
from ..labels.classes import SortedLabels, sort_into_classes
from ..labels.labelled_pixels import LabelledPixels
from ..legend import MapClass
from ..methods.bagging.description import describe_bagging
from ..methods.bagging.fit import fit_bagging
from ..methods.change.classes import unchanged_class, with_unchanged_first
from ..methods.change.fit import fit_unlabelled_change
from ..methods.fitted import Fitted
from ..methods.label_checks import gather_labels, require_two_classes
from ..output.map_files import MapFiles, StagedFiles, as_map_files
from ..output.publishing import RASTER_SUFFIXES, Outputs
from ..output.rasters import write_magnitude
from ..runtime.dependencies import require
from ..runtime.errors import LabelError, SettingError
from ..runtime.feedback import Feedback, Progress
from ..runtime.running import running
from ..runtime.translation import tr
from ..settings import BaggingSettings, ChangeSettings, check_type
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
        feedback: hears messages and progress, and can cancel.
        threads: at most this many; by default, one for each core.
    """
    settings, files = settings or ChangeSettings(), as_map_files(files)
    check_type("settings", settings, ChangeSettings)
    if files.clusters or (files.suspects and not labels):
        raise SettingError(tr("Change has no clusters' map, and suspects only among labels."))
    require("scipy")
    sources = sources_of(before, after, labels, validation)
    with running(feedback) as progress, Outputs(sources, progress) as outputs:
        staged = StagedFiles(files, outputs)
        magnitude_file = outputs.stage_if(magnitude, RASTER_SUFFIXES)
        opening, gathering, working = progress.split(2, 0.3, 12)
        known, unchanged = _sorted(labels, settings, progress) if labels else (None, None)
        names = known.legend.texts if known else ()
        withheld = sort_into_classes(validation, progress, names) if validation else None
        scene, pair = _open_pair(before, after, known, settings, threads, opening)
        pixels = gather_labels(scene, known, gathering) if known else None
        held_out = held_out_pixels(scene, withheld, known, gathering) if withheld else None
        inputs = Inputs(scene, pixels, held_out)
        effort = inputs.mapping_effort
        fitting, measuring, writing = working.split(1, effort * bool(magnitude), 2 * effort)
        if pixels and unchanged:
            fitted = _fit_to_labels(scene, pixels, unchanged, settings, fitting)
        else:
            fitted = fit_unlabelled_change(scene, pair, settings, fitting)
        fitted = replace(fitted, model=replace(fitted.model, settings=asdict(settings)))
        if magnitude_file:
            write_magnitude(pair, magnitude_file, measuring)
        return write_classification(inputs, fitted, (), staged, writing)


def _sorted(
    labels: Labels | Sequence[Labels], settings: ChangeSettings, progress: Progress
) -> tuple[SortedLabels, MapClass]:
    known = sort_into_classes(labels, progress)
    require_two_classes(known, known.legend)
    at = unchanged_class(known.legend, settings.unchanged_class, known.name)
    unchanged = known.legend[at]
    progress.info(tr("The class “{name}” stands for no change.").format(name=unchanged.name))
    if settings.cluster_count:
        progress.warn(tr("CLUSTER_COUNT has no effect, since the labels give the kinds of change."))
    known = with_unchanged_first(known, unchanged)
    return known, known.legend[0 if unchanged.label else at]


def _open_pair(
    before: Image,
    after: Image,
    labels: SortedLabels | None,
    settings: ChangeSettings,
    threads: int | None,
    progress: Progress,
) -> tuple[Scene, PairStack]:
    *opening, pairing = progress.split(1, 1, 2)
    scenes = []
    for name, image, step in zip(("before", "after"), (before, after), opening):
        check_type(name, image, Image)
        progress.info(f"{name.upper()}:")
        scenes.append(open_scene(replace(image, mask=None, extent=None), labels, threads, step))
    limits = replace(before, mask=before.mask or after.mask, extent=before.extent or after.extent)
    return pair_scenes(scenes[0], scenes[1], limits, settings, pairing)


def _fit_to_labels(
    scene: Scene,
    pixels: LabelledPixels,
    unchanged: MapClass,
    settings: ChangeSettings,
    progress: Progress,
) -> Fitted:
    require_two_classes(pixels.labels, pixels.legend)
    if unchanged.code not in pixels.legend.codes:
        raise LabelError(
            tr(
                "No label of “{name}” lies where both dates have data. Label some unchanged "
                "ground there."
            ).format(name=unchanged.name)
        )
    sampling, extracting, fitting = progress.split(2, 1, 4)
    space = fit_feature_space(scene, "auto", settings.encoder, sampling)
    features = features_at(
        scene.stack, space.extractor, pixels.rows, pixels.columns, scene.threads, extracting
    )
    chain = BaggingSettings(seed=settings.seed, encoder=settings.encoder)
    at = pixels.legend.codes.index(unchanged.code)
    fit = fit_bagging(scene, space, pixels, features, chain, fitting, unchanged=at)
    return describe_bagging(scene, space, pixels, features, fit, progress)
