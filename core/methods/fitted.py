"""What a method hands back."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Callable
from weakref import WeakKeyDictionary

import numpy as np

from ..features.encoder.fitting import is_fine
from ..features.extraction import Extractor
from ..geometry.ground_area import pixel_metres
from ..imagery.pairs.pair import Pair
from ..imagery.sampling.scene import Scene
from ..legend import Legend
from ..model.appearance import Appearance, describe_appearance
from ..model.ensemble import Ensemble
from ..model.ground import Ground
from ..model.model import Model
from ..table import Table

_DESCRIBED_PIXELS = 5000
_GROUND_PIXELS = 400
_FINE_BLUR = 3
# A live map makes a model of one scene after every click.
_appearances: WeakKeyDictionary[Scene, Appearance] = WeakKeyDictionary()


@dataclass(frozen=True)
class Fitted:
    """A trained model, and what there is to tell about it.

    Attributes:
        model: the model that makes the map.
        samples: the pixels that the method labelled itself.
        signatures: (pixels, bands) values that show what the classes look like, and their classes.
        notes: sentences for the log and the report.
        cluster_model: the model that maps the clusters, where the method has any.
        suspects: the labels that look wrong, where the method can tell.
        members: how many learners the model was made from.
        smaller_model: the model as it would be with fewer.
    """

    model: Model
    samples: Table
    signatures: tuple[np.ndarray, np.ndarray]
    notes: Sequence[str]
    cluster_model: Model | None = None
    suspects: Table | None = None
    members: int = 1
    smaller_model: Callable[[int], Model] | None = None


def model_of(
    scene: Scene,
    method: str,
    settings: Mapping[str, object],
    extractor: Extractor,
    ensemble: Ensemble,
    legend: Legend,
) -> Model:
    """A model of the parts given, which also remembers what the scene's bands were like."""
    stack = scene.stack
    if scene not in _appearances:
        _appearances[scene] = describe_appearance(scene.sample.draw(_DESCRIBED_PIXELS).values)
    kept = scene.sample.draw(_GROUND_PIXELS)
    return Model(
        method,
        settings,
        len(stack.all_bands),
        tuple(stack.bands),
        _appearances[scene],
        pixel_metres(stack.grid),
        extractor,
        ensemble,
        legend,
        real_values=stack.frame.table.real_values,
        pair=stack.transform if isinstance(stack, Pair) else None,
        ground=Ground(stack.grid, kept.rows, kept.columns, kept.values),
        blur=blur_for(scene, extractor) if ensemble.voting == "soft" else 0,
    )


def blur_for(scene: Scene, extractor: Extractor) -> int:
    """How many times a model blurs its scores.

    Only fine imagery is blurred. On a satellite image it would erase roads one pixel wide.
    """
    has_context = extractor.halo > 0
    return _FINE_BLUR if has_context and is_fine(scene.stack) else 0
