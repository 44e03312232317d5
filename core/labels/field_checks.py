"""Refuses a class field that holds something else: ids, measurements or garbled text."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence

from ..geometry.placing import parts_of
from ..inputs import LabelFeature, Labels
from ..legend import MAX_CLASSES, name_key
from ..runtime.errors import LabelError
from ..runtime.feedback import Progress
from ..runtime.translation import tr
from .class_values import ClassKey

_FEATURE_IDS = {"fid", "ogc_fid", "objectid"}
_CLASS_WORDS = re.compile("class|klass|code|label|cover|lulc|type|categor|legend|habitat|crop")
_SEVERAL_CLASSES = 9
_MANY_CLASSES = 20
_LARGEST_CODE = 2**31 - 2


def refuse_garbled_text(labels: Labels) -> None:
    """Stops at names read in the wrong encoding, in which different ones can become equal."""
    for feature in labels.features:
        value = feature.value
        if isinstance(value, bytes) or re.search("[\ufffd\udc80-\udcff]", str(value)):
            raise LabelError(
                tr(
                    "Field “{field}” of “{layer}” has unreadable letters in feature {id}. Save the "
                    "file as UTF-8, or set its encoding in the layer's properties."
                ).format(field=labels.field, layer=labels.name, id=feature.id)
            )


def refuse_other_data(
    labels: Labels, keys: Collection[ClassKey], features: Sequence[LabelFeature], progress: Progress
) -> None:
    """Stops unless the distinct `keys` that `features` hold can be classes."""
    texts = [key for key in keys if not re.fullmatch(r"[+-]?\d+", str(key))]
    fractions = [key for key in texts if re.fullmatch(r"[+-]?\d*[.,]\d+(e[+-]?\d+)?", str(key))]
    mostly_differ = len(features) > 0 and len(keys) >= 0.8 * len(features)
    # As text, "3.1" may be a class of a hierarchical legend; but then features would share it.
    is_real_field = any(isinstance(feature.value, float) for feature in features)
    if fractions and len(fractions) == len(texts) and (is_real_field or mostly_differ):
        problem = tr("holds measurements such as {value}").format(value=fractions[0])
    elif mostly_differ and _are_ids(name_key(labels.field), keys, features):
        problem = tr(
            "looks like unique ids or measurements: {values} values in {features} features"
        ).format(values=len(keys), features=len(features))
    elif len(keys) > MAX_CLASSES:
        problem = tr("has {values} classes, and the limit is {limit}").format(
            values=len(keys), limit=MAX_CLASSES
        )
    elif any(isinstance(key, int) and abs(key) > _LARGEST_CODE for key in keys):
        problem = tr("holds numbers beyond ±{limit}").format(limit=_LARGEST_CODE)
    else:
        if len(keys) == len(features) >= _SEVERAL_CLASSES and not _is_dissolved(features):
            progress.warn(
                tr(
                    "Every feature of “{layer}” is a class of its own. "
                    "Is “{field}” the right field?"
                ).format(layer=labels.name, field=labels.field)
            )
        return
    raise LabelError(
        tr(
            "Field “{field}” of “{layer}” {problem}. Choose a field in which the features of "
            "one class share a name or a whole number."
        ).format(field=labels.field, layer=labels.name, problem=problem)
    )


def _are_ids(field: str, keys: Collection[ClassKey], features: Sequence[LabelFeature]) -> bool:
    """Whether values that nearly all differ are ids, and not classes of one feature each."""
    if field in _FEATURE_IDS:
        return True
    if not all(re.search(r"\d", str(key)) for key in keys) or _is_dissolved(features):
        return False
    if _CLASS_WORDS.search(field):
        parts = (part for feature in features for part in parts_of(feature.geometry))
        are_points = all(part.GetDimension() == 0 for part in parts)
        return are_points and len(keys) >= _MANY_CLASSES
    if re.search(r"(^|_)id$", field):
        return len(keys) >= _SEVERAL_CLASSES
    return len(keys) >= _MANY_CLASSES


def _is_dissolved(features: Sequence[LabelFeature]) -> bool:
    in_several_parts = sum(len(parts_of(feature.geometry)) > 1 for feature in features)
    return in_several_parts >= len(features) / 4
