"""What a method hands back."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Callable

import numpy as np

from ..learning.ensemble import Ensemble
from ..model.model import Model
from ..output.table import Table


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
        smaller_ensemble: the model's ensemble as it would be with fewer.
    """

    model: Model
    samples: Table
    signatures: tuple[np.ndarray, np.ndarray]
    notes: Sequence[str]
    cluster_model: Model | None = None
    suspects: Table | None = None
    members: int = 1
    smaller_ensemble: Callable[[int], Ensemble] | None = None
