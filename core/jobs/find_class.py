"""Maps one class, from places where it is and perhaps some where it is not."""

from __future__ import annotations

from dataclasses import replace

from ..inputs import FilePath, Image, Labels, sources_of
from ..legend import tidy
from ..methods.background import FOUND, REST, REST_COLOR, Background
from ..methods.bagging.description import describe_bagging
from ..methods.prepared import prepare
from ..output.finishing import Finishing
from ..output.map_files import MapFiles, StagedFiles, as_map_files
from ..output.publishing import Outputs
from ..runtime.dependencies import require
from ..runtime.errors import LabelError
from ..runtime.feedback import Feedback
from ..runtime.running import running
from ..runtime.translation import tr
from ..settings import DEFAULT_RECALL, DEFAULT_SEED, BaggingSettings, check_settings, check_type
from .classification import Classification, write_classification
from .reading import read_inputs

_FOUND_COLOR = "#cc3377"


def find_class(
    image: Image,
    presence: Labels,
    files: MapFiles | FilePath,
    *,
    absence: Labels | None = None,
    name: str = "",
    recall: float = DEFAULT_RECALL,
    encoder: str = "auto",
    seed: int = DEFAULT_SEED,
    feedback: Feedback | None = None,
    threads: int | None = None,
) -> Classification:
    """Maps the class as 1, and the rest as 2. Every feature counts, whatever its fields say.

    Args:
        presence, absence: where the class is, and where it is not.
        files: the map's path, or `MapFiles`, whose `likeness` is the class's probability.
        name: the class's, in the legend. By default, that of the `presence` layer.
        recall: the share of the presences that the map should find without having seen them.

    Example:
        find_class(Image(["scene.tif"]), read_labels("mangrove.gpkg", "species"), "map.tif")
    """
    check_type("presence", presence, Labels)
    check_type("absence", absence, Labels, type(None))
    check_settings(recall=recall)
    settings, files = BaggingSettings(seed=seed, encoder=encoder), as_map_files(files)
    require("scipy")
    labels = [_as_class(presence, FOUND, tidy(name) or presence.name, _FOUND_COLOR)]
    if absence:
        labels.append(_as_class(absence, REST, tr("the rest"), REST_COLOR))
    with running(feedback) as progress, Outputs(sources_of(image, labels), progress) as outputs:
        staged = StagedFiles(files, outputs)
        reading, working = progress.split(1, 12)
        inputs = read_inputs([image], labels, None, threads, reading)
        if not (inputs.pixels and FOUND in inputs.pixels.legend.codes):
            problem = tr("No feature of “{layer}” lies on a valid pixel. Check its place and CRS.")
            raise LabelError(problem.format(layer=presence.name))
        preparing, learning, writing = working.split(0.15, 0.85, inputs.mapping_effort)
        prepared = prepare(inputs.scene, settings, preparing)
        prepared = replace(prepared, prior=Background(prepared.space, recall))
        fitted = describe_bagging(prepared, prepared.learn(inputs.pixels, learning), progress)
        return write_classification(inputs, fitted, (), staged, Finishing(), writing)


def _as_class(layer: Labels, code: int, name: str, color: str) -> Labels:
    features = [
        replace(each, value=code, name=name, color=color, style_name="", style_color="", step=0)
        for each in layer.features
    ]
    return replace(layer, features=features, field_type=int)
