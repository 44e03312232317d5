"""What the user has changed, in the panel, of labels whose own file is only read."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..inputs import Labels
from .class_list import LabelClass
from .class_values import class_key

# The field of a revision that says which label it is of. An empty class erases that label.
LABEL_FIELD = "revises"


def label_key(geometry: bytes, value: object) -> str:
    """A key that finds a label again after its file's rows move, unless the label was changed."""
    return hashlib.sha256(geometry + repr(class_key(value)).encode()).hexdigest()[:16]


def revised(
    layer: Labels, revisions: Mapping[int, object], classes: Sequence[LabelClass]
) -> Labels:
    """`layer`, with the values that `classes` have today. `revisions` are by feature id."""
    renamed = {class_key(old): each.value for each in classes for old in each.brought_values}
    features = []
    for feature in layer.features:
        if feature.id not in revisions:
            value = renamed.get(class_key(feature.value), feature.value)
            features.append(replace(feature, value=value))
        elif class_key(revisions[feature.id]) is not None:
            features.append(replace(feature, value=revisions[feature.id]))
    return replace(layer, features=features)
