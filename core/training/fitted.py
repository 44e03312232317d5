"""What a method hands back."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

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
    """

    model: Model
    samples: Table
    signatures: tuple[np.ndarray, np.ndarray]
    notes: Sequence[str]
    cluster_model: Model | None = None
    suspects: Table | None = None
