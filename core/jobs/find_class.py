"""Maps one class, from places where it is and perhaps some where it is not."""

from __future__ import annotations

from dataclasses import replace

from ..inputs import FilePath, Image, LabelFeature, Labels
from ..legend import FOUND, MapClass, one_class_legend, tidy
from ..output.map_files import MapFiles
from ..runtime.feedback import Feedback
from ..settings import DEFAULT_SEED, OneClassSettings, check_settings, check_type
from .bagging import classify_by_bagging
from .classification import Classification


def find_class(
    image: Image,
    presence: Labels,
    files: MapFiles | FilePath,
    *,
    absence: Labels | None = None,
    name: str = "",
    class_bias: float = 0,
    encoder: str = "auto",
    seed: int = DEFAULT_SEED,
    feedback: Feedback | None = None,
    threads: int | None = None,
) -> Classification:
    """Maps the class as 1, and the rest as 2. Every feature counts, whatever its fields say.

    Args:
        presence, absence: where the class is, and where it is not.
        files: the map's path, or `MapFiles`, whose `likeness` is the class's probability.
        name: the class's name in the legend. By default, that of the `presence` layer.
        class_bias: less or more of the class, from -6 to 6.

    Example:
        find_class(Image(["scene.tif"]), read_labels("mangrove.gpkg", "species"), "map.tif")
    """
    check_type("presence", presence, Labels)
    check_type("absence", absence, Labels, type(None))
    check_settings(class_bias=class_bias)
    found, rest = one_class_legend(tidy(name) or presence.name)
    labels = [_as_class(presence, found)]
    if absence:
        labels.append(_as_class(absence, rest))
    return classify_by_bagging(
        image,
        labels,
        files,
        OneClassSettings(encoder, seed),
        class_bias={FOUND: class_bias} if class_bias else None,
        feedback=feedback,
        threads=threads,
    )


def _as_class(layer: Labels, own: MapClass) -> Labels:
    features = [
        LabelFeature(each.id, each.geometry, own.code, own.name, own.color, step=each.step)
        for each in layer.features
    ]
    return replace(layer, features=features, field_type=int)
